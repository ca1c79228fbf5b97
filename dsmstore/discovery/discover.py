"""The best hypernyms, or hyponyms, of terms."""

from pathlib import Path
from typing import Any

from dsmstore.discovery.evidence import Evidence, Reader
from dsmstore.discovery.inputs import load_terms, note_unknown
from dsmstore.discovery.methods import DEFAULT, Name, choose
from dsmstore.engines.duck import Rows
from dsmstore.engines.scripts import compose
from dsmstore.errors import UsageError
from dsmstore.spaces.queries import roles


def discover(
    reader: Reader,
    terms: Any,
    method: Name | None = None,
    k: int = 10,
    candidates: Any = None,
    hyponyms: bool = False,
    any_pos: bool = False,
    encoding: str | None = None,
    semeval: bool = False,
) -> Rows:
    """term, rank, hypernym and score, for the given terms or, with None, for every word.

    With `semeval`, it is term and a list of answers, in a row for each given term, repeated or unknown.
    """
    if k < 1:
        raise UsageError("-k must be 1 or more.")
    chosen, *more = choose(reader, method or DEFAULT)
    if more:
        raise UsageError("discover ranks by one method. Give only one.")
    session = reader.session.fork()
    evidence = chosen.evidence(reader, session)
    words = f"({evidence.vocabulary})"
    # Looking up a term may add it to the vocabulary, so the vocabulary is taken first.
    if candidates is None:
        session.keep("candidates", f"SELECT word_id, pos, word AS spelling FROM {words}")
    if terms is None:
        session.keep("terms", f"SELECT word_id AS position, word AS term, word_id, NULL AS choices FROM {words}")
    if candidates is not None:
        _look_up(evidence, "listed", Path(candidates) if isinstance(candidates, str) else candidates, encoding)
    if terms is not None:
        _look_up(evidence, "terms", terms, encoding)
    evidence.settle("terms", *["listed"] * (candidates is not None))
    if candidates is not None:
        note_unknown(evidence, "FROM listed WHERE word_id IS NULL", "candidate", "so never an answer")
        # Where several candidates mean one word, it appears once: as stored if that is listed, or else as first.
        spelling = "arg_min(term, (term <> word, position)) AS spelling"
        session.keep(
            "candidates", f"SELECT word_id, pos, {spelling} FROM listed JOIN {words} USING (word_id) GROUP BY ALL"
        )
    note_unknown(evidence, "FROM terms WHERE word_id IS NULL", "term", "so there is no answer")
    evidence.note_guesses("terms")
    pos = "NULL::VARCHAR AS pos" if any_pos or candidates is not None else "pos"
    session.keep("wanted", f"SELECT word_id, {pos} FROM {words} SEMI JOIN terms USING (word_id)")
    evidence.search(chosen, k, hyponyms)
    if not semeval:
        return session.rows(answers(hyponyms))
    plain = "replace(CASE WHEN pos IS NULL THEN spelling ELSE left(spelling, -2) END, '_', ' ')"
    numbered = "FROM terms" if terms is None else "SELECT row_number() OVER () AS position, term FROM given_asked_terms"
    spelled = f"SELECT word_id, {plain if candidates is None else 'spelling'} AS answer FROM candidates"
    return session.rows(
        compose("SELECT term, answers FROM submission ORDER BY position", lines=numbered, spelled=spelled)
    )


def answers(hyponyms: bool) -> str:
    """The last step of a search, which the macros share. An unknown term keeps a row, of NULLs."""
    return f"""
        SELECT term, rank, spelling AS {roles(hyponyms)[1]}, score
        FROM terms
        LEFT JOIN found ON term_id = terms.word_id
        LEFT JOIN candidates ON candidates.word_id = other_id
        WHERE rank IS NOT NULL OR terms.word_id IS NULL
        ORDER BY position, rank
    """


def _look_up(evidence: Evidence, name: str, terms: Any, encoding: str | None) -> None:
    """Make the table `name`: position, term, word_id, choices."""
    load_terms(evidence.session, f"asked_{name}", terms, encoding)
    evidence.look_up("lookup", f"FROM asked_{name}")
    evidence.session.keep(name, f"FROM asked_{name} LEFT JOIN lookup USING (term)")
