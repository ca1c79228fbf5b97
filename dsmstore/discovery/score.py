"""Scores for pairs of words."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.arguments import Methods, Pairs
from dsmstore.discovery.backgrounds import Background
from dsmstore.discovery.decided import decided_in
from dsmstore.discovery.evidence import Method
from dsmstore.discovery.hybrid.method import Hybrid, Question
from dsmstore.discovery.inputs import as_texts, given_pairs
from dsmstore.discovery.methods import DEFAULT, check_background, choose
from dsmstore.discovery.notes import missing_words, note_terms
from dsmstore.discovery.reader import Reader
from dsmstore.formats.arrays import Array, to_arrow, to_numpy
from dsmstore.models.spaces.measures import RESERVED

BYTES_PER_PAIR, WORKING_BYTES = 60, 100  # while all are held, and while a batch is scored


def ask(
    reader: Reader, pairs: Pairs, measures: Methods | None, background: "Background | None", encoding: str | None
) -> pa.Table:
    """Run `score` as the Python API offers it: read the caller's pairs, and return the table."""
    methods = choose(reader, measures, None if background is None else [DEFAULT])
    return score(reader, given_pairs(pairs, reader.session.resources, encoding), methods, background=background)


def score(
    reader: Reader,
    pairs: pa.Table,
    methods: Sequence[Method],
    quiet: bool = False,
    background: "Background | None" = None,
) -> pa.Table:
    """Return hyponym, hypernym, a score for each method, `missing` (any unknown word), and the other given columns."""
    check_background(background, methods)
    both, rows, given = as_texts(pairs.column(0), pairs.column(1)), len(pairs), pairs.columns
    resources = reader.session.resources
    resources.require(both.nbytes + rows * (BYTES_PER_PAIR + 8 * len(methods)), f"Scoring {rows:,} pairs")
    encoded = both.dictionary_encode()
    places = to_numpy(encoded.indices)
    kinds, missing = list(dict.fromkeys(method.evidence for method in methods)), None
    columns: dict[str, pa.Array] = {}
    for kind in kinds:  # each looks the words up for itself
        measures = [method.measure for method in methods if method.evidence is kind]
        evidence = reader.evidence(kind)
        decided = decided_in(reader) if kind is Hybrid else None
        labels = decided.labels(both[:rows], both[rows:]) if decided else np.zeros(rows, np.int8)
        if isinstance(evidence, Hybrid):
            wanted = both.filter(to_arrow(np.tile(labels != 0, 2)))
            evidence = evidence.asked(Question(background=background, wanted=wanted))
        found = evidence.look_up(encoded.dictionary)
        ids = found.terms.ids[places].reshape(2, rows)
        known, scores = ids.min(axis=0) >= 0, np.full((len(measures), rows), np.nan)
        step = resources.batch(WORKING_BYTES, rows)
        for start in range(0, rows, step):
            if len(some := start + known[start : start + step].nonzero()[0]):
                scores[:, some] = found.evidence.score(ids[0, some], ids[1, some], measures)
        scores[:, labels != 0] = labels[labels != 0] > 0
        columns |= zip((measure.name for measure in measures), _with_nulls(scores), strict=True)
        lacking = missing_words(found.terms, places[:rows], places[rows:])
        missing = lacking if missing is None else pc.coalesce(missing, lacking)
        if not quiet:
            which = ", ".join(measure.name for measure in measures) + " is" if len(kinds) > 1 else "scores are"
            note_terms(found, "word", f"so {which} NULL")
    names = [method.name for method in methods]
    others = [one.cast(one.type.value_type) if pa.types.is_dictionary(one.type) else one for one in given[2:]]
    return pa.Table.from_arrays(
        [both[:rows], both[rows:], *map(columns.get, names), missing, *others],
        ["hyponym", "hypernym", *names, "missing", *free_names(pairs.schema.names[2:], names)],
    )


def free_names(given: list[str], measures: list[str]) -> list[str]:
    """Names for the input's other columns. One that the output already has gets `_input` added."""
    taken, names = {*RESERVED, *measures}, []
    for name in given:
        while name.lower() in taken:
            name += "_input"
        taken.add(name.lower())
        names.append(name)
    return names


def _with_nulls(scores: Array) -> list[pa.Array]:
    """Turn each row of a matrix into an Arrow column, with NULL for NaN."""
    flat, length = to_arrow(scores.ravel()), scores.shape[1]
    if (is_null := np.isnan(scores.ravel())).any():
        flat = pc.if_else(to_arrow(is_null), pa.nulls(len(flat), flat.type), flat)
    return [flat.slice(row * length, length) for row in range(len(scores))]
