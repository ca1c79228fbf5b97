"""The best hypernyms, or hyponyms, of terms."""

from pathlib import Path
from typing import Any

from dsmstore.discovery.evidence import Evidence, Reader
from dsmstore.discovery.hybrid.method import Hybrid
from dsmstore.discovery.inputs import look_up_terms, note_unknown
from dsmstore.discovery.methods import DEFAULT, Name, choose
from dsmstore.engines.duck import Rows
from dsmstore.engines.scripts import compose
from dsmstore.errors import UsageError, check_range
from dsmstore.spaces.queries import roles

MOST_ANSWERS = 1_000_000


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
    show_evidence: bool = False,
    examples: Any = None,
) -> Rows:
    """term, rank, hypernym and score, for the given terms or, with None, for every word.

    With `semeval`, it is term and a list of answers, in a row for each given term, repeated or unknown.
    """
    check_range("-k", k, 1, MOST_ANSWERS)
    if semeval and show_evidence:
        raise UsageError("A SemEval submission has no place for --evidence. Choose another --format.")
    chosen, *more = choose(reader, method or DEFAULT)
    if more:
        raise UsageError("discover ranks by one method. Give only one.")
    session = reader.session.fork()
    evidence = chosen.evidence(reader, session)
    words = f"({evidence.vocabulary})"
    if examples is not None:
        if not isinstance(evidence, Hybrid):
            raise UsageError(f"Only hybrid learns from examples, and {chosen.name} does not. Leave out -m.")
        evidence.read_examples(examples, encoding)
    prepare(evidence, terms, candidates, encoding)
    pos = "NULL::VARCHAR AS pos" if any_pos or candidates is not None else "pos"
    session.keep("wanted", f"SELECT word_id, {pos} FROM {words} SEMI JOIN terms USING (word_id)")
    evidence.search(chosen, k, hyponyms)
    if show_evidence:
        from dsmstore.discovery.hybrid.support import with_evidence

        hybrid = evidence if isinstance(evidence, Hybrid) else Hybrid(reader, session)
        pair = ("hyponym", "term") if hyponyms else ("term", "hypernym")
        return session.rows(with_evidence(hybrid, answers(hyponyms), *pair))
    if not semeval:
        return session.rows(answers(hyponyms))
    plain = "replace(CASE WHEN pos IS NULL THEN spelling ELSE left(spelling, -2) END, '_', ' ')"
    numbered = "FROM terms" if terms is None else "SELECT row_number() OVER () AS position, term FROM given_asked_terms"
    spelled = f"SELECT word_id, {plain if candidates is None else 'spelling'} AS answer FROM candidates"
    return session.rows(
        compose("SELECT term, answers FROM submission ORDER BY position", lines=numbered, spelled=spelled)
    )


def prepare(evidence: Evidence, terms: Any, candidates: Any, encoding: str | None) -> None:
    """Make the tables `terms` and `candidates`, and warn of what is unknown. None means every word."""
    session, words = evidence.session, f"({evidence.vocabulary})"
    # Looking up a term may add it to the vocabulary, so the vocabulary is taken first.
    if candidates is None:
        session.keep("candidates", evidence.every_word)
    if terms is None:
        session.keep(
            "terms",
            f"SELECT word_id AS position, word AS term, word_id, NULL AS choices FROM ({evidence.stored_words})",
        )
    if candidates is not None:
        look_up_terms(evidence, "listed", Path(candidates) if isinstance(candidates, str) else candidates, encoding)
    if terms is not None:
        look_up_terms(evidence, "terms", terms, encoding)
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
