"""A word in its sentences. The index says which row groups of the text to read."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from dsmstore.corpus.tokens import NEW_LINE, split_tokens
from dsmstore.errors import UsageError, check_range
from dsmstore.formats.arrays import Array, from_offsets, to_arrow, to_numpy, to_table, to_texts
from dsmstore.formats.files.s3 import Location, for_arrow
from dsmstore.resources import Resources
from dsmstore.storage.manifest import Manifest, Source, locate
from dsmstore.storage.parquet import row_groups
from dsmstore.storage.tables import read_table
from dsmstore.text import index
from dsmstore.text.forms import Forms, Slot
from dsmstore.tuples.order import group_starts, order_by

SCHEMA = pa.schema(dict.fromkeys(("document", "before", "word", "after"), pa.string()))
CONTEXT_TOKENS = 200  # on each side, since text without stops is one long sentence
LONGEST_WORD = 1000
MOST_SPELLINGS = 100  # of one phrase


class Concordance:
    def __init__(self, folder: Location, manifest: Manifest, resources: Resources) -> None:
        self._folder, self._manifest, self._resources = folder, manifest, resources
        self._sources = [source for source in manifest.sources if source.keeps_text]
        if not self._sources:
            raise UsageError(
                "The store holds no text. Give it some with dsmstore extract, and leave out --no-keep-text."
            )

    def lines(self, word: str, k: int | None = None) -> pa.Table:
        """Each occurrence in order, or the first k. `before`, `word` and `after` join to a sentence."""
        if k is not None:
            check_range("k", k, 1, 2**62)
        phrases = self.phrases(word)
        found, rows = [pa.Table.from_batches([], SCHEMA)], 0
        for lines in (lines for source in self._sources for lines in self._in_source(source, phrases)):
            found.append(lines)
            if k is not None and (rows := rows + len(lines)) >= k:
                break
        return pa.concat_tables(found).slice(0, k)

    def phrases(self, word: str) -> list[list[Slot]]:
        check_range("The length of a word", len(word), 0, LONGEST_WORD)
        return self._forms.phrases(word.encode(errors="replace").decode())

    def spellings(self, word: str) -> list[str]:
        """In lower case, with a space between tokens."""
        ways = (product(*(slot.lowered() for slot in phrase)) for phrase in self.phrases(word))
        return sorted({" ".join(tokens) for some in ways for tokens in islice(some, MOST_SPELLINGS)})

    @cached_property
    def _forms(self) -> Forms:
        variants = self._manifest.terms.get("variants")
        inflections = read_table(locate(self._folder, self._manifest.text["inflections"]))
        return Forms(inflections, read_table(locate(self._folder, variants)) if variants else None)

    def _in_source(self, source: Source, phrases: list[list[Slot]]) -> Iterator[pa.Table]:
        return self._in_groups(source, self._groups(source, phrases), phrases)

    def _in_groups(self, source: Source, groups: Array, phrases: list[list[Slot]]) -> Iterator[pa.Table]:
        if not len(groups):
            return iter(())
        path = locate(self._folder, source.files["text"])
        metadata = pq.read_metadata(for_arrow(path))

        def search(group: int) -> pa.Table:
            with pq.ParquetFile(for_arrow(path), metadata=metadata, pre_buffer=False) as parquet:
                return _lines(parquet.read_row_group(group, ["document", "sentence"], use_threads=False), phrases)

        return self._resources.map(search, groups.tolist())

    def _groups(self, source: Source, phrases: list[list[Slot]]) -> Array:
        """The row groups that may have some form of each token of some phrase."""
        places = [[index.places_of(to_texts(slot.lowered())) for slot in phrase] for phrase in phrases]
        likely = []
        for filters in row_groups(locate(self._folder, source.files["index"])):
            has = [np.all([index.may_have(filters, slot).any(axis=1) for slot in phrase], axis=0) for phrase in places]
            likely.append(np.any(has, axis=0))
        return np.flatnonzero(np.concatenate(likely))


def _lines(rows: pa.Table, phrases: list[list[Slot]]) -> pa.Table:
    # Only a sentence that is not ASCII can write a form in a way that this pattern misses.
    pattern = "|".join(re.escape(form) for phrase in phrases for form in phrase[0].lowered() if form.isascii())
    has_form = pc.match_substring_regex(rows["sentence"], pattern, ignore_case=True)
    rows = rows.filter(pc.or_(has_form, pc.invert(pc.string_is_ascii(rows["sentence"]))))
    if not len(rows):
        return pa.Table.from_batches([], SCHEMA)
    content = "\n".join(rows["sentence"].to_pylist()).encode()
    tokens = split_tokens(content)
    forms, sentence = to_numpy(tokens.forms.indices), np.cumsum(tokens.gaps == NEW_LINE) - 1
    first, last = occurrences(tokens.forms.dictionary, forms, sentence, phrases)
    earliest = np.maximum(np.searchsorted(sentence, sentence[first]), first - CONTEXT_TOKENS)
    latest = np.minimum(np.searchsorted(sentence, sentence[first], "right") - 1, last + CONTEXT_TOKENS)
    ends, characters = tokens.ends, to_arrow(np.frombuffer(content, np.uint8))

    def between(starts: Array, stops: Array) -> pa.Array:
        text = to_numpy(pa.ListViewArray.from_arrays(to_arrow(starts), to_arrow(stops - starts), characters).flatten())
        return from_offsets(np.append(0, np.cumsum(stops - starts)).astype(np.int64), text)

    return to_table(
        document=rows["document"].take(to_arrow(sentence[first])),
        before=between(tokens.at[earliest], tokens.at[first]),
        word=between(tokens.at[first], ends[last]),
        after=between(ends[last], ends[latest]),
    ).cast(SCHEMA)


def occurrences(texts: pa.Array, forms: Array, sentence: Array, phrases: list[list[Slot]]) -> tuple[Array, Array]:
    """The first and last tokens of each, in order. Of those that start together, the longest counts."""
    firsts, lasts = [], []
    for phrase in phrases:
        reach = len(phrase) - 1
        starts = np.flatnonzero(phrase[0].takes(texts).take(forms[: max(0, len(forms) - reach)]))
        for step, slot in enumerate(phrase[1:], 1):
            starts = starts[slot.takes(texts).take(forms[starts + step])]
        firsts.append(starts := starts[sentence[starts] == sentence[starts + reach]])
        lasts.append(starts + reach)
    first, last = np.concatenate(firsts), np.concatenate(lasts)
    order = order_by(first, -last)
    order = order[group_starts(first[order])]
    return first[order], last[order]
