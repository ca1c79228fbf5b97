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
from dsmstore.formats.tables.layout import column_key
from dsmstore.formats.tables.reader import Shape, open_table
from dsmstore.formats.tables.roles import filled_columns, holds_numbers, named_roles, names_roles
from dsmstore.resources import Resources

NAMES = {
    "word": ("word", "word1", "w1", "target", "term", "lemma"),
    "link": ("link", "relation", "rel", "dependency", "dep", "deprel"),
    "context": ("context", "word2", "w2", "feature", "collocate"),
    "weight": ("weight", "count", "frequency", "freq", "score", "value", "lmi", "pmi", "ppmi", "f", "n"),
}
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
    ) -> None:
        if columns is not None and not 2 <= len(columns) == len(set(columns)) <= 4:
            raise UsageError("--columns takes different columns for word,[link,]context[,weight].")
        wanted = {column_key(name) for name in columns or () if not name.isdecimal()}

        def is_header(row: Sequence[str]) -> bool:
            named = bool(wanted) and wanted <= set(map(column_key, row))
            return named or names_roles(row, NAMES, "word", "context")

        self.table = open_table(source, Shape(is_header, (4, 3)), resources, format, encoding)
        self._roles = self._chosen(columns) if columns else self._guessed()
        unused = set(range(self.table.width)) - set(self._roles.values())
        self._must_be_empty = set() if columns or self.table.header else unused

    @property
    def has_weights(self) -> bool:
        return "weight" in self._roles

    @property
    def options(self) -> dict[str, Any]:
        """How the content was understood. The same content and options give the same tuples."""
        columns = {role: position + 1 for role, position in self._roles.items()}
        return {"columns": columns, "skipped_lines": self.table.skip, "fields": self.table.width}

    def batches(self, skipped: Callable[[BadRow], None] | None = None) -> Iterator[TupleBatch]:
        return self.table.map(self._convert, skipped)

    def _guessed(self) -> dict[str, int]:
        table = self.table
        filled = filled_columns(table.sample, table.width)
        named = named_roles(table.header, NAMES)
        if {"word", "context"} <= named.keys():
            # A column that is left over could be the link or the weight under another name.
            others = [column for column in filled if column not in named.values() and (table.header or ())[column]]
            if len(named) == len(NAMES) or not others:
                return named
        elif len(filled) in (3, 4) and (roles := self._in_order(filled)).items() >= named.items():
            return roles
        raise self._unclear("cannot tell which columns hold the word, link, context and weight")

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
        weights = cells.numbers(chunk, column, "weight", [row[column] for row in self.table.sample])
        sizes = np.abs(weights)
        if (extreme := (sizes > LARGEST_WEIGHT) | ((sizes < SMALLEST_WEIGHT) & (sizes > 0))).any():
            cause = f"the size of the weight {{}} is outside {SMALLEST_WEIGHT:g} to {LARGEST_WEIGHT:g}"
            chunk.reject(extreme, column, cause, "Rescale the weights")
        return weights
