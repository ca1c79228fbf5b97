"""Tuple files: word, link, context and weight."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.errors import InputError, UsageError
from dsmstore.formats.arrays import Array, to_arrow, to_numpy
from dsmstore.formats.tables import cells
from dsmstore.formats.tables.chunks import BadRow, Chunk, as_text
from dsmstore.formats.tables.layout import column_key, is_number
from dsmstore.formats.tables.reader import Shape, open_table
from dsmstore.formats.tables.roles import counts_rows, filled_columns, holds_numbers, named_roles, names_roles
from dsmstore.resources import Resources

NAMES = {
    "word": ("word", "word1", "w1", "target", "term", "lemma"),
    "link": ("link", "relation", "rel", "dependency", "dep", "deprel"),
    "context": ("context", "word2", "w2", "feature", "collocate"),
    "weight": ("weight", "count", "frequency", "freq", "score", "value", "lmi", "pmi", "ppmi", "f", "n"),
}
COUNTS = ("count", "frequency", "freq", "f", "n")
FIXED_LINK = "with"
# A space holds its weights as FLOAT. Within these limits nothing overflows or rounds to zero.
SMALLEST_WEIGHT, LARGEST_WEIGHT = 1e-30, 1e30


class TupleBatch(NamedTuple):
    word: pa.DictionaryArray
    link: pa.DictionaryArray
    context: pa.DictionaryArray
    weight: Array


class TupleReader:
    def __init__(
        self,
        source: Any,
        resources: Resources,
        format: str | None = None,
        columns: Sequence[str] | None = None,
        encoding: str | None = None,
        told: set[str] | None = None,
    ) -> None:
        """A guessed layout is logged. Readers that share the set `told` log each layout only once."""
        if columns is not None and not 2 <= len(columns) == len(set(columns)) <= 4:
            raise UsageError("--columns takes different columns for word,[link,]context[,weight].")
        wanted = {column_key(name) for name in columns or () if not name.isdecimal()}

        def is_header(row: Sequence[str]) -> bool:
            named = bool(wanted) and wanted <= set(map(column_key, row))
            return named or names_roles(row, NAMES, "word", "context")

        self.table = open_table(source, Shape(is_header, (4, 3), as_dictionaries=True), resources, format, encoding)
        self._may_be_numbered = False
        self._roles = self._chosen(columns) if columns else self._guessed()
        unused = set(range(self.table.width)) - set(self._roles.values())
        self._must_be_empty = set() if columns or self.table.header else unused
        self._is_guess, self._told = not columns and not self._is_named(), set() if told is None else told

    @property
    def has_weights(self) -> bool:
        return "weight" in self._roles

    @property
    def options(self) -> dict[str, Any]:
        """How the file was read. The same content with the same options always gives the same tuples."""
        columns = {role: position + 1 for role, position in self._roles.items()}
        return {"columns": columns, "skipped_lines": self.table.skip, "fields": self.table.width}

    def batches(self, skipped: Callable[[BadRow], None] | None = None) -> Iterator[TupleBatch]:
        surplus = 0  # the rows whose word is a number, minus the other rows
        for batch in self.table.map(self._convert, skipped):
            if self._may_be_numbered:
                are_numbers = to_numpy(pc.match_substring_regex(batch.word.dictionary, r"^[-+.,\d]+$"))
                surplus += 2 * int(are_numbers[to_numpy(batch.word.indices)].sum()) - len(batch.word)
            yield batch
        if surplus > 0:
            raise self._numbered(sorted(self._roles.values()))
        if self._is_guess and (layout := f"{self.table.layout()} {self._roles}") not in self._told:
            self._told.add(layout)
            self.table.tell(self._roles)

    def _is_named(self) -> bool:
        """Whether the header names every role, and is certainly a header: `target rel feature` could be a tuple."""
        keys = set(map(column_key, self.table.header or ()))
        is_sure = self.has_weights or not self.table.is_text or {"word", "context"} <= keys
        return is_sure and self._roles.items() <= named_roles(self.table.header, NAMES).items()

    def _guessed(self) -> dict[str, int]:
        table = self.table
        filled = filled_columns(table.sample, table.width)
        named = named_roles(table.header, NAMES)
        if {"word", "context"} <= named.keys():
            # A column that is left over could be the link or the weight under another name.
            others = [column for column in filled if column not in named.values() and (table.header or ())[column]]
            if len(named) == len(NAMES) or not others:
                return named
        elif len(filled) in (3, 4) and (roles := self._unnamed(filled)).items() >= named.items():
            return roles
        raise self._unclear("cannot tell which columns hold the word, link, context and weight")

    def _unnamed(self, filled: list[int]) -> dict[str, int]:
        table, (first, *rest) = self.table, filled
        if table.counts_first and not holds_numbers(table.sample, rest[-1]):
            return self._in_order([*rest, first])
        has_numbers = bool(table.sample) and all(is_number(row[first]) for row in table.sample)
        if has_numbers and not holds_numbers(table.sample, rest[-1]):
            if len(filled) == 4:
                raise self._numbered(filled)
            self._may_be_numbered = True  # a sorted file starts with the words that are numbers, so the rest decides
        if has_numbers and counts_rows(table.sample, first):
            raise self._numbered(filled)
        return self._in_order(filled)

    def _numbered(self, filled: list[int]) -> InputError:
        first, others = filled[0] + 1, ",".join(str(column + 1) for column in filled[1:])
        readings = f"{others},{first} if it is a count, {others} if it is an id, or {first},{others} if it is the word"
        cause = "a number comes first in each row, where the word should be"
        return InputError(self.table.name, cause, f"Give --columns {readings}")

    def _chosen(self, columns: Sequence[str]) -> dict[str, int]:
        keys = [column_key(name) for name in self.table.header or ()]
        positions = []
        for name in columns:
            if column_key(name) in keys:
                positions.append(keys.index(column_key(name)))
            elif name.isdecimal() and 1 <= int(name) <= self.table.width:
                positions.append(int(name) - 1)
            else:
                raise self._unclear(f"--columns asks for {name!r}, and there is no such column")
        return self._in_order(positions)

    def _in_order(self, positions: list[int]) -> dict[str, int]:
        roles = list(NAMES)
        if len(positions) == 2 or (len(positions) == 3 and holds_numbers(self.table.sample, positions[2])):
            roles.remove("link")
        return dict(zip(roles, positions, strict=False))

    def _unclear(self, cause: str) -> InputError:
        first = self.table.header or next(iter(self.table.sample), [])
        shown = ", ".join(cell[:40] for cell in first[:20])
        cure = "Name them in that order with --columns, by header or by number, such as --columns 1,2,3,4"
        return InputError(self.table.name, f"{cause}; the first row is: {shown}", cure)

    def _convert(self, chunk: Chunk) -> TupleBatch:
        rows = len(chunk.table)
        word, context = (cells.words(chunk, self._roles[role], role) for role in ("word", "context"))
        if "link" in self._roles:
            link = cells.words(chunk, self._roles["link"], "link")
        else:
            link = pa.DictionaryArray.from_arrays(to_arrow(np.zeros(rows, np.int32)), [FIXED_LINK])
        weight = self._weights(chunk, self._roles["weight"]) if self.has_weights else np.ones(rows)
        for column in self._must_be_empty:
            lengths = pc.utf8_length(pc.utf8_trim_whitespace(as_text(chunk.table.column(column))))
            chunk.reject(to_numpy(lengths) > 0, column, "the row has an extra field, {}", "Correct the row")
        kept = map(chunk.kept, (word, link, context))
        return TupleBatch(*kept, weight=to_numpy(chunk.kept(to_arrow(weight))))  # type: ignore[misc]

    def _weights(self, chunk: Chunk, column: int) -> Array:
        table = self.table
        # Semicolons come with a decimal comma, and counts are whole: either way, 1.200 may well be twelve hundred.
        may_group = table.delimiter == ";" or (table.header is not None and column_key(table.header[column]) in COUNTS)
        weights = cells.numbers(chunk, column, "weight", [row[column] for row in table.sample], may_group)
        if weights.min(initial=1) >= SMALLEST_WEIGHT and weights.max(initial=1) <= LARGEST_WEIGHT:
            return weights
        sizes = np.abs(weights)
        if (extreme := (sizes > LARGEST_WEIGHT) | ((sizes < SMALLEST_WEIGHT) & (sizes > 0))).any():
            cause = f"the size of the weight {{}} is outside {SMALLEST_WEIGHT:g} to {LARGEST_WEIGHT:g}"
            chunk.reject(extreme, column, cause, "Rescale the weights")
        return weights
