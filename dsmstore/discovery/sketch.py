"""Finding a word by its first letters, and its strongest features."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dsmstore.discovery.dense import Dense
from dsmstore.discovery.evidence import Features
from dsmstore.discovery.isa import IsA
from dsmstore.discovery.notes import note_terms
from dsmstore.discovery.reader import Reader
from dsmstore.engines.scripts import scripts
from dsmstore.errors import check_range
from dsmstore.extraction.kept_text.concordance import Concordance
from dsmstore.formats.arrays import to_arrow, to_table, to_texts
from dsmstore.models.ranking.order import places_in_groups

MOST_ROWS = 1_000_000


class Reading(NamedTuple):
    """The stored word that a typed word means. `others` are its other parts of speech, or suggestions if it is None."""

    word: str | None
    others: list[str]
    is_in_text: bool = False  # the text has it, though it is no stored word, as with a rare phrase

    @property
    def is_misspelt(self) -> bool:
        return self.word is None and bool(self.others)


def look_up(reader: Reader, text: str) -> Reading:
    vocabularies = [reader.evidence(kind).vocabulary for kind in (Features, IsA, Dense) if kind.is_in(reader)]
    for vocabulary in vocabularies:
        found = vocabulary.find(to_texts([text]))
        if found.ids[0] >= 0:
            word = vocabulary.spell(found.ids)[0].as_py()
            alike = completions(reader, word[:-2], 4)["word"].to_pylist() if vocabulary.is_tagged else []
            return Reading(word, [other for other in alike if other != word and other[:-1] == word[:-1]])
        if choices := found.detail("choices")[0].as_py():
            return Reading(None, choices.split(", "))
    has_text = any(source.keeps_text for source in reader.manifest.sources)
    if has_text and Concordance(reader.folder, reader.manifest, reader.session.resources).lines(text, 1):
        return Reading(None, [], True)
    return Reading(None, [word for vocabulary in vocabularies if (word := vocabulary.closest(text))][:1])


def completions(reader: Reader, prefix: str, k: int) -> pa.Table:
    check_range("k", k, 1, MOST_ROWS)
    prefix = prefix.encode(errors="replace").decode().lstrip()
    parameters = {"prefix": prefix, "key": prefix.lower().replace("_", " "), "k": k}
    return reader.session.query(scripts("exploring")["completions"].body, parameters)


def strongest_features(reader: Reader, word: str, k: int) -> pa.Table:
    """Return a word's k heaviest features for each link. Links are ordered by their share of the word's weight."""
    check_range("k", k, 1, MOST_ROWS)
    found = reader.evidence(Features).look_up(to_texts([word]))
    note_terms(found, "word", "so it has no features")
    ids = found.terms.ids[found.terms.ids >= 0]
    rows = reader.space.rows.read(ids)  # in order of rank
    links = rows.features // max(1, reader.space.files["contexts"].rows)
    shares = np.bincount(links, rows.weights)[links] / rows.weights.sum(dtype=float)
    order = links.argsort(stable=True)
    order = order[places_in_groups(links[order]) < k]
    order = order[np.argsort(-shares[order], stable=True)]
    return to_table(
        word=found.evidence.vocabulary.spell(ids.repeat(len(order))),
        **reader.space.names(rows.features[order]),
        weight=to_arrow(rows.weights[order]),
        link_share=shares[order],
    )
