"""The Python side of the SQL macros: `score` and `discover` for a table of arguments, with columns u, v and k."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.discovery.dense import Dense
from dsmstore.discovery.discover import MOST_ANSWERS, Search, discover
from dsmstore.discovery.inputs import as_texts
from dsmstore.discovery.methods import built_in_methods
from dsmstore.discovery.reader import Reader
from dsmstore.discovery.score import score
from dsmstore.errors import unknown_choice
from dsmstore.formats.arrays import places_in, to_arrow, to_numpy, to_table, to_texts
from dsmstore.formats.outputs.vectors import to_lists

ANSWERS = pa.large_list(pa.struct({"rank": pa.int64(), "other": pa.large_string(), "score": pa.float64()}))


class Macros:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self.methods = dict(built_in_methods())  # a user's own measures are added

    def score(self, name: str, rows: pa.Table) -> pa.Array:
        return self.scores([name], rows).flatten()[0]

    def scores(self, names: list[str], rows: pa.Table) -> pa.Array:
        """Score each pair (u, v). Return a struct with a field for each method, and `missing` for an unknown word."""
        pairs = to_table(hyponym=_words(rows["u"]), hypernym=_words(rows["v"]))
        methods = [self.methods[name] for name in names]
        if any(issubclass(method.evidence, Dense) for method in methods) and not Dense.is_in(self._reader):
            return pa.nulls(len(rows), pa.struct({method.name: pa.float64() for method in methods}))
        scored = score(self._reader, pairs, methods, quiet=True)
        return pa.StructArray.from_arrays(
            [column.combine_chunks() for column in scored.columns[2:]], scored.schema.names[2:]
        )

    def searches(self, hyponyms: bool, rows: pa.Table) -> pa.Array:
        """Return the k best answers for each term u, by the method that v names, as a list for each row."""
        rows = to_table(term=_words(rows["u"]), method=_words(rows["v"]), k=rows["k"])
        encoded = pc.binary_join_element_wise(rows["method"], _words(rows["k"]), to_texts([" "])[0])
        settings = places_in(encoded.combine_chunks(), encoded.unique())
        places, lists = np.zeros(len(rows), np.int64), [pa.nulls(1, ANSWERS)]  # the first has no answers
        for setting in np.unique(settings):
            some = rows.filter(to_arrow(settings == setting))
            name, k = some["method"][0].as_py().lower(), some["k"][0].as_py() or 0
            if k < 1 or not name:
                continue
            if name not in self.methods:
                raise unknown_choice("measure", name, self.methods)
            terms = as_texts(some["term"]).dictionary_encode()
            search = Search(self.methods[name], min(k, MOST_ANSWERS), hyponyms=hyponyms)
            found = discover(self._reader, terms.dictionary, search, quiet=True).table.combine_chunks()
            starts = places_in(as_texts(found["term"]), terms.dictionary).searchsorted(
                np.arange(len(terms.dictionary) + 1)
            )
            answers = pa.StructArray.from_arrays(
                [one.combine_chunks() for one in found.columns[1:]], ANSWERS.value_type.names
            )
            places[settings == setting] = sum(map(len, lists)) + to_numpy(terms.indices)
            lists.append(pa.LargeListArray.from_arrays(to_arrow(starts), answers))
        return pa.concat_arrays(lists).take(to_arrow(places))

    def vectors(self, rows: pa.Table) -> pa.Array:
        """Return the vector of each term in the column u, or NULL for an unknown term."""
        if not Dense.is_in(self._reader):
            return pa.nulls(len(rows), pa.list_(pa.float32()))
        terms = _words(rows["u"]).dictionary_encode()
        found = self._reader.evidence(Dense).look_up(terms.dictionary)
        assert isinstance(found.evidence, Dense)
        ids = found.terms.ids[to_numpy(terms.indices)]
        known = np.unique(ids[ids >= 0])
        places = pc.if_else(to_arrow(ids >= 0), to_arrow(known.searchsorted(ids)), pa.nulls(len(ids), pa.int64()))
        return to_lists(found.evidence.vectors(known)[0].astype(np.float32)).take(places)


def _words(column: pa.ChunkedArray) -> pa.Array:
    """Return a column as text. NULL becomes the empty string, which is not a word of any store."""
    return pc.coalesce(as_texts(column), to_texts([""])[0])
