"""Finding a word in its sentences. An index says which row groups of the text need to be read."""

import math
import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property, partial
from itertools import chain, islice, product, repeat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from ahocorasick_rs import BytesAhoCorasick, MatchKind

from dsmstore.errors import UsageError, check_range
from dsmstore.extraction.kept_text import index
from dsmstore.extraction.kept_text.forms import Forms, Slot
from dsmstore.extraction.kept_text.sentences import pages_of
from dsmstore.formats.arrays import Array, from_offsets, to_arrow, to_numpy, to_table, to_texts
from dsmstore.formats.files.s3 import Location, for_arrow
from dsmstore.language.tokens import NEW_LINE, split_tokens
from dsmstore.resources import Resources
from dsmstore.storage.locating import locate
from dsmstore.storage.manifest import Manifest, Source
from dsmstore.storage.parquet import row_groups
from dsmstore.storage.sorting.order import group_starts, order_by
from dsmstore.storage.tables import read_table

SCHEMA = pa.schema(dict.fromkeys(("document", "before", "word", "after"), pa.string()) | {"page": pa.int32()})
CONTEXT_TOKENS = 200  # the most shown on each side, since text without full stops is one long sentence
LONGEST_WORD = 1000
MOST_SPELLINGS = 100  # of one phrase
HIDE_ASCII = "\N{SOFT HYPHEN}\N{KELVIN SIGN}İ"  # these disappear or become ASCII when a word is normalised
COPIES = 3  # how often the lines are held in memory on their way to a frame or a query


class Concordance:
    def __init__(self, folder: Location, manifest: Manifest, resources: Resources) -> None:
        self._folder, self._manifest, self._resources = folder, manifest, resources
        self._sources = [source for source in manifest.sources if source.keeps_text]
        self._metadata = cache(lambda path: pq.read_metadata(for_arrow(path)))
        if not self._sources:
            raise UsageError(
                "The store holds no text. Give it some with dsmstore extract, and leave out --no-keep-text."
            )

    def lines(self, word: str, k: int | None = None) -> pa.Table:
        """Return every occurrence in order, or the first k. Joining `before`, `word` and `after` gives the sentence."""
        if k is not None:
            check_range("k", k, 1, 2**62)
        phrases = self.phrases(word)
        groups = [self._groups(source, phrases) for source in self._sources]
        searches = map(self._in_groups, self._sources, groups, repeat(phrases))
        found, rows, size = [pa.Table.from_batches([], SCHEMA)], 0, 0
        for done, lines in enumerate(chain.from_iterable(searches), 1):
            found.append(lines)
            rows, size = rows + len(lines), size + COPIES * lines.nbytes
            if k is not None and rows >= k:
                break
            if size > self._resources.memory:  # estimate the whole from the part that has been read
                growth = min(sum(map(len, groups)) / done, (k or math.inf) / rows)
                self._resources.require(int(size * growth), f"A concordance of about {int(rows * growth):,} lines")
        return pa.concat_tables(found).slice(0, k)

    def parts(self, word: str) -> list[Callable[[], pa.Table]]:
        """Return functions that each find some of a word's lines, in order. Each reads a row group on each thread."""
        phrases, step = self.phrases(word), self._resources.threads

        def read(source: Source, groups: Array) -> pa.Table:
            return pa.concat_tables(self._in_groups(source, groups, phrases))

        likely = ((source, self._groups(source, phrases)) for source in self._sources)
        return [
            partial(read, one, groups[at : at + step]) for one, groups in likely for at in range(0, len(groups), step)
        ]

    def phrases(self, word: str) -> list[list[Slot]]:
        check_range("The length of a word", len(word), 0, LONGEST_WORD)
        return self._forms.phrases(word.encode(errors="replace").decode())

    def spellings(self, word: str) -> list[str]:
        """Return the ways in which the text may write a word, in lower case and with a space between tokens."""
        ways = (product(*(slot.lowered() for slot in phrase)) for phrase in self.phrases(word))
        return sorted({" ".join(tokens) for some in ways for tokens in islice(some, MOST_SPELLINGS)})

    @cached_property
    def _forms(self) -> Forms:
        variants = self._manifest.terms.get("variants")
        inflections = read_table(locate(self._folder, self._manifest.text["inflections"]))
        return Forms(inflections, read_table(locate(self._folder, variants)) if variants else None)

    def _in_groups(self, source: Source, groups: Array, phrases: list[list[Slot]]) -> Iterator[pa.Table]:
        if not len(groups):
            return iter(())
        path = locate(self._folder, source.files["text"])
        metadata, sieve = self._metadata(path), _sieve(phrases)

        def search(group: int) -> pa.Table:
            with pq.ParquetFile(for_arrow(path), metadata=metadata, pre_buffer=False) as parquet:
                rows = parquet.read_row_group(
                    group, ["document", "sentence", "page"][: 2 + source.has_pages], use_threads=False
                )
            return _lines(_sifted(rows, sieve) if sieve else rows, phrases)

        return self._resources.map(search, groups.tolist())

    def _groups(self, source: Source, phrases: list[list[Slot]]) -> Array:
        """Return the row groups that may contain one of the phrases, according to the index."""
        places = [[index.places_of(to_texts(slot.lowered())) for slot in phrase] for phrase in phrases]
        likely = []
        for filters in row_groups(locate(self._folder, source.files["index"])):
            has = [np.all([index.may_have(filters, slot).any(axis=1) for slot in phrase], axis=0) for phrase in places]
            likely.append(np.any(has, axis=0))
        return np.flatnonzero(np.concatenate(likely))


def _sieve(phrases: list[list[Slot]]) -> BytesAhoCorasick | None:
    """Return a fast search for ASCII strings, one of which every occurrence must contain, or None if there are none.

    For `café-bar` that is `caf`, which is there however the accent and the hyphen are written.
    """

    def stretches(slot: Slot) -> list[str]:
        return [max(re.split("[^a-z0-9]", form), key=len) for form in slot.lowered()]

    best = (max(map(stretches, phrase), key=lambda some: min(map(len, some), default=0)) for phrase in phrases)
    wanted = {stretch for some in best for stretch in some}
    patterns = [text.encode() for text in (*sorted(wanted), *HIDE_ASCII)]
    return None if "" in wanted else BytesAhoCorasick(patterns, MatchKind.LeftmostFirst)


def _sifted(rows: pa.Table, sieve: BytesAhoCorasick) -> pa.Table:
    """Keep the sentences in which the sieve finds a match."""
    _, offsets, content = pc.ascii_lower(rows["sentence"].combine_chunks()).buffers()
    matches = np.array(sieve.find_matches_as_indexes(content.to_pybytes()), np.int32).reshape(-1, 3)
    touched = matches[:, 1:] - [0, 1]  # a match may span two sentences, and hide one that opens the second
    return rows.take(
        to_arrow(np.unique(np.frombuffer(offsets, np.int32, len(rows)).searchsorted(touched, "right") - 1))
    )


def _lines(rows: pa.Table, phrases: list[list[Slot]]) -> pa.Table:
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
        page=pages_of(rows).take(to_arrow(sentence[first])),
    ).cast(SCHEMA)


def occurrences(texts: pa.Array, forms: Array, sentence: Array, phrases: list[list[Slot]]) -> tuple[Array, Array]:
    """Return the first and last token of each occurrence, in order.

    Of those that start together, the longest is kept.
    """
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
