"""Warnings about terms that are unknown, or that were found under another spelling."""

import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.discovery.evidence import Found
from dsmstore.formats.arrays import Array, to_arrow, to_numpy, to_table, to_texts
from dsmstore.models.lookup import Lookup, Vocabulary
from dsmstore.reporting import counted, listed, log

MOST_SUGGESTED_FOR = 3
MOST_LISTED = 5


def note_terms(found: Found, noun: str, result: str) -> None:
    """Log those warnings for a question's terms. `result` ends the warning, as in "so there is no answer"."""
    vocabulary, lookup = found.evidence.vocabulary, found.terms
    note_unknown(vocabulary, lookup, lookup.ids < 0, noun, result)
    if found.guessed is not None:
        note_unknown(vocabulary, lookup, found.guessed, "term", "so judged without the text")
    if lookup.inexact is not None and (taken := _is_guess(lookup) & (lookup.ids >= 0)).any():
        pairs = to_table(term=lookup.terms, word_id=lookup.ids).filter(to_arrow(taken)).slice(0, MOST_LISTED)
        notes = [f"{row['term']!r} as {vocabulary.words[row['word_id']].as_py()!r}" for row in pairs.to_pylist()]
        log.info(f"Read {listed(notes, int(taken.sum()))}.")


def note_unknown(vocabulary: Vocabulary, lookup: Lookup, unknown: Array, noun: str, result: str) -> None:
    """Log one warning that names the terms for which `unknown` is true, and suggests similar words."""
    if not unknown.any():
        return
    rows = to_table(term=lookup.terms, choices=lookup.detail("choices")).filter(to_arrow(unknown))
    notes = []
    for row in rows.sort_by("term").slice(0, MOST_LISTED).to_pylist():
        term, choices = row["term"], row["choices"]
        close = vocabulary.closest(term) if len(rows) <= MOST_SUGGESTED_FOR and not choices else None
        notes.append(f"{term!r}" + (f" (ambiguous: {choices})" if choices else f" (try {close!r})" if close else ""))
    log.warning(f"{counted(len(rows), noun)} not found, {result}: {listed(notes, len(rows))}.")


def missing_words(lookup: Lookup, hyponyms: Array, hypernyms: Array) -> pa.Array:
    """For pairs of positions in a lookup, name the words that were not found, as the SQL step `resolved` does."""
    if lookup.ids.min(initial=0) >= 0:
        return pa.nulls(len(hyponyms), pa.large_string())
    opening, closing, comma, nothing = to_texts([" (ambiguous: ", ")", ", ", ""])
    choices = lookup.detail("choices").cast(pa.large_string())
    named = pc.coalesce(pc.binary_join_element_wise(lookup.terms, opening, choices, closing, nothing), lookup.terms)
    unknown = pc.if_else(to_arrow(lookup.ids < 0), named, pa.nulls(len(named), named.type))
    first, second = unknown.take(to_arrow(hyponyms)), unknown.take(to_arrow(hypernyms))
    return pc.coalesce(pc.binary_join_element_wise(first, second, comma), first, second)


def _is_guess(lookup: Lookup) -> Array:
    return to_numpy(pc.and_kleene(pc.is_valid(flags := lookup.detail("is_guess")), flags))
