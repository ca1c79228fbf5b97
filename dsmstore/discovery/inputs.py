"""Pairs and terms from a caller, as temporary tables, and a note on those that are unknown."""

from collections.abc import Collection, Iterable
from os import PathLike
from typing import Any

from dsmstore.discovery.evidence import Evidence
from dsmstore.engines.duck import Session
from dsmstore.errors import UsageError
from dsmstore.reporting import counted, listed, log

MOST_SUGGESTED_FOR = 3


def load_pairs(session: Session, pairs: Any, encoding: str | None = None) -> None:
    """Make the table `given_pairs`: hyponym, hypernym and any other columns, in input order."""
    if _is_table(pairs):
        from dsmstore.formats.inputs.pairs import read_pairs

        session.attach("given_pairs", read_pairs(pairs, session.resources, encoding))
        return
    pairs = list(pairs)
    if len(pairs) == 2 and all(isinstance(word, str) for word in pairs):
        pairs = [pairs]
    if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in pairs):
        raise UsageError("Give pairs as (hyponym, hypernym) tuples, as a table, or as the path of a file.")
    session.keep(
        "given_pairs",
        "SELECT unnest($hyponyms::VARCHAR[]) AS hyponym, unnest($hypernyms::VARCHAR[]) AS hypernym",
        hyponyms=_texts([pair[0] for pair in pairs]),
        hypernyms=_texts([pair[1] for pair in pairs]),
    )


def load_terms(session: Session, name: str, terms: Any, encoding: str | None = None) -> None:
    """Make a table of (position, term), with each term once. A string is a term, and a Path is a file."""
    if not isinstance(terms, str) and _is_table(terms):
        from dsmstore.formats.arrays import to_table
        from dsmstore.formats.inputs.terms import read_terms

        session.attach(f"given_{name}", to_table(term=read_terms(terms, session.resources, encoding)))
    else:
        listing = _texts([terms] if isinstance(terms, str) else list(terms))
        session.keep(f"given_{name}", "SELECT unnest($terms::VARCHAR[]) AS term", terms=listing)
    numbered = f"SELECT row_number() OVER () AS position, term FROM given_{name}"
    session.keep(name, f"SELECT min(position) AS position, term FROM ({numbered}) GROUP BY term")


def look_up_terms(evidence: Evidence, name: str, terms: Any, encoding: str | None) -> None:
    """Make the table `name`: position, term, word_id, choices."""
    load_terms(evidence.session, f"asked_{name}", terms, encoding)
    evidence.look_up("lookup", f"FROM asked_{name}")
    evidence.session.keep(name, f"FROM asked_{name} LEFT JOIN lookup USING (term)")


def note_unknown(evidence: Evidence, unknown: str, noun: str, result: str) -> None:
    """One summary of the query `unknown`, which gives (term, choices) for each term that was not found."""
    rows = evidence.session.fetch(f"SELECT term, choices, count(*) OVER () FROM ({unknown}) ORDER BY term LIMIT 5")
    if not rows:
        return
    total, notes = rows[0][2], []
    for term, choices, _ in rows:
        close = _similar(evidence, term) if total <= MOST_SUGGESTED_FOR and not choices else None
        notes.append(f"{term!r}" + (f" (ambiguous: {choices})" if choices else f" (try {close!r})" if close else ""))
    log.warning(f"{counted(total, noun)} not found, {result}: {listed(notes, total)}.")


def _similar(evidence: Evidence, term: str) -> str | None:
    likeness = "jaro_winkler_similarity(key, regexp_replace(lower($term), '-[nvjr]$', ''))"
    near = f"{likeness} > 0.9 AND length($term) - length(key) <= 4"
    query = f"SELECT word FROM ({evidence.stored_words}) WHERE {near} ORDER BY {likeness} DESC, word LIMIT 1"
    return next((word for (word,) in evidence.session.fetch(query, term=term)), None)


def _is_table(source: Any) -> bool:
    is_frame = hasattr(source, "columns") or hasattr(source, "schema") or isinstance(source, dict)
    return is_frame or isinstance(source, str | PathLike) or not isinstance(source, Iterable)


def _texts(words: Collection[Any]) -> list[str]:
    texts = [word.as_py() if hasattr(word, "as_py") else word for word in words]
    try:
        "".join(texts).encode()
    except (TypeError, UnicodeError) as error:
        raise UsageError(f"Words must be text ({error}).") from None
    return texts
