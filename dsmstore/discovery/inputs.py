"""Read the pairs and terms that a caller gives, whether as lists, tables or files, into Arrow."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.arguments import Examples, Pairs, Terms
from dsmstore.errors import UsageError
from dsmstore.formats.arrays import to_arrow, to_numpy, to_table, to_texts
from dsmstore.resources import Resources


def given_pairs(pairs: Pairs, resources: Resources, encoding: str | None = None) -> pa.Table:
    """Return a table of hyponym, hypernym and any other columns, in the order given."""
    if _is_table(pairs):
        from dsmstore.formats.inputs.pairs import read_pairs

        return read_pairs(pairs, resources, encoding)
    rows: list[Any] = list(pairs)  # type: ignore[arg-type]
    if len(rows) == 2 and all(isinstance(word, str) for word in rows):
        rows = [rows]
    if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in rows):
        raise UsageError("Give pairs as (hyponym, hypernym) tuples, as a table, or as the path of a file.")
    return to_table(hyponym=_texts(pair[0] for pair in rows), hypernym=_texts(pair[1] for pair in rows))


def given_terms(terms: Terms, resources: Resources, encoding: str | None = None) -> pa.Array:
    """The terms in order, with repeats. A string is a term, and a Path is a file."""
    return defined_terms(terms, resources, encoding)[0]


def defined_terms(terms: Terms, resources: Resources, encoding: str | None = None) -> tuple[pa.Array, pa.Table | None]:
    """Return the terms, and a table of term and definition for those that have one, or else None."""
    if isinstance(terms, str):
        return _texts([terms]), None
    if not _is_table(terms):
        return _texts(terms), None  # type: ignore[arg-type]
    from dsmstore.formats.inputs.terms import read_defined_terms

    rows = read_defined_terms(terms, resources, encoding)
    defined = rows.filter(to_arrow(to_numpy(pc.binary_length(rows["definition"])) > 0))
    return as_texts(rows["term"]), defined if len(defined) else None


def given_list(terms: Terms, resources: Resources, encoding: str | None = None) -> pa.Array:
    """Return the distinct terms of a list such as --candidates. Here a string is the name of a file, not a term."""
    return given_terms(Path(terms) if isinstance(terms, str) else terms, resources, encoding).unique()


def given_examples(examples: Examples, resources: Resources, encoding: str | None = None) -> pa.Table:
    """Return a table of hyponym, hypernym and label, which says whether the pair is true."""
    from dsmstore.formats.inputs.examples import read_labelled_examples

    rows = [
        (term, word, label)
        for label, lists in zip((True, False), read_labelled_examples(examples, resources, encoding), strict=True)
        for term, words in lists.items()
        for word in words
    ]
    hyponyms, hypernyms, labels = zip(*rows, strict=True)
    return to_table(hyponym=_texts(hyponyms), hypernym=_texts(hypernyms), label=np.array(labels))


def as_texts(*columns: pa.ChunkedArray) -> pa.Array:
    """Concatenate text columns into one array of large strings."""
    kind = pa.large_string()
    chunks = [chunk if chunk.type == kind else chunk.cast(kind) for column in columns for chunk in column.chunks]
    return pa.concat_arrays(chunks or [to_texts([])])


def _is_table(source: object) -> bool:
    if isinstance(source, tuple | list):
        return False
    is_frame = hasattr(type(source), "columns") or hasattr(type(source), "schema") or isinstance(source, dict)
    return is_frame or isinstance(source, str | PathLike) or not isinstance(source, Iterable)


def _texts(words: Iterable[Any]) -> pa.Array:
    texts = [word.as_py() if isinstance(word, pa.Scalar) else word for word in words]
    try:
        "".join(texts).encode()
    except (TypeError, UnicodeError) as error:
        raise UsageError(f"Words must be text ({error}).") from None
    return to_texts(texts)
