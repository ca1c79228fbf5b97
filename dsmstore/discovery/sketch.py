"""Finding a word by its first letters, and its strongest features."""

import numpy as np
import pyarrow as pa

from dsmstore.discovery.evidence import Features
from dsmstore.discovery.notes import note_terms
from dsmstore.discovery.reader import Reader
from dsmstore.engines.scripts import scripts
from dsmstore.errors import check_range
from dsmstore.formats.arrays import to_arrow, to_table, to_texts
from dsmstore.models.ranking.order import places_in_groups

MOST_ROWS = 1_000_000


def completions(reader: Reader, prefix: str, k: int) -> pa.Table:
    check_range("k", k, 1, MOST_ROWS)
    prefix = prefix.encode(errors="replace").decode().lstrip()
    parameters = {"prefix": prefix, "key": prefix.lower().replace("_", " "), "k": k}
    return reader.session.query(scripts("exploring")["completions"].body, parameters)


def strongest_features(reader: Reader, word: str, k: int) -> pa.Table:
    """The top k of each link. Links come in order of `link_share`, their part of the word's total weight."""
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
