"""Scores for pairs of words."""

from typing import Any

from dsmstore.discovery.evidence import Method, Reader
from dsmstore.discovery.inputs import load_pairs, note_unknown
from dsmstore.discovery.methods import Names, choose
from dsmstore.engines.duck import Rows, Session
from dsmstore.engines.quoting import identifier
from dsmstore.engines.scripts import compose, scripts
from dsmstore.spaces.measures import RESERVED


def score(reader: Reader, pairs: Any, measures: Names = None, encoding: str | None = None) -> Rows:
    """hyponym, hypernym, a column for each measure, missing, and the input's other columns."""
    session, methods = reader.session.fork(), choose(reader, measures)
    load_pairs(session, pairs, encoding)
    return score_given(reader, session, methods)


def score_given(reader: Reader, session: Session, methods: list[Method], quiet: bool = False) -> Rows:
    """Score the table `given_pairs`. Each kind of evidence looks the words up for itself."""
    others = _other_columns(session, methods)
    renamed = "".join(f", #{at} AS {name}" for at, name in enumerate(others, 3))
    session.keep("pairs", f"SELECT row_number() OVER () AS position, hyponym, hypernym{renamed} FROM given_pairs")
    kinds = list(dict.fromkeys(method.evidence for method in methods))
    for number, kind in enumerate(kinds):
        evidence, its = kind(reader, session), [method for method in methods if method.evidence is kind]
        evidence.look_up("lookup", scripts("steps")["asked"].body)
        evidence.settle("lookup")
        session.keep("pair_ids", compose("FROM pair_ids", lookup=""))
        evidence.score(its)
        session.keep(f"scored_{number}", compose(with_scores([method.column for method in its]), lookup=""))
        if not quiet:
            unknown = "SELECT DISTINCT term, choices FROM asked LEFT JOIN lookup USING (term) WHERE word_id IS NULL"
            scores = ", ".join(method.name for method in its) + " is" if len(kinds) > 1 else "scores are"
            note_unknown(evidence, compose(unknown, lookup=""), "word", f"so {scores} NULL")
            evidence.note_guesses("lookup")
    missing = f"coalesce({', '.join(f'scored_{number}.missing' for number in range(len(kinds)))}) AS missing"
    columns = ", ".join(["hyponym", "hypernym", *(method.column for method in methods), missing, *others])
    joins = " ".join(f"JOIN scored_{number} USING (position)" for number in range(len(kinds)))
    return session.rows(f"SELECT {columns} FROM pairs {joins} ORDER BY position")


def with_scores(columns: list[str], first: str = "position") -> str:
    """Each pair with its scores, which are NULL where a word is missing."""
    listing = ", ".join([first, *columns, "missing"])
    return f"SELECT {listing} FROM resolved LEFT JOIN scores USING (hyponym_id, hypernym_id)"


def _other_columns(session: Session, methods: list[Method]) -> list[str]:
    given = [name for name, *_ in session.fetch("DESCRIBE given_pairs")[2:]]
    return list(map(identifier, free_names(given, [method.name for method in methods])))


def free_names(given: list[str], measures: list[str]) -> list[str]:
    """Names for the input's other columns. One that the output already has gets `_input` added."""
    taken, names = {*RESERVED, *measures}, []
    for name in given:
        while name.lower() in taken:
            name += "_input"
        taken.add(name.lower())
        names.append(name)
    return names
