"""The head of a term is the part that says what kind of thing it is: a `wind turbine` is a `turbine`.

Every function here takes lower-case terms, and works for phrases and for compounds written as one word.
"""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.formats.arrays import Array, to_arrow, to_numpy, to_texts
from dsmstore.language.compounds import compound_heads
from dsmstore.language.definition import Language, matching
from dsmstore.language.identification import split_by_language

MOST_HEAD_WORDS = 8
NEGATING_PREFIXES = "anti|ex|non|post|pre|pseudo"  # Latin and Greek, so many languages share them


def heads_of(terms: pa.Array, language: Language) -> tuple[Array, pa.Array]:
    """Every head of every term, as two columns: the term's position, and the head. A term's longest head comes first.

    `acute heart failure in dogs` has `acute heart failure`, `heart failure` and `failure`. `mercury (planet)` has
    `mercury`. A simple word has none, and neither has `non-antibiotic`, which is no antibiotic.
    """
    found = [(np.zeros(0, np.int64), to_texts([]))]
    for places, some, own in split_by_language(terms.cast(pa.large_string()), language):
        phrases = main_phrases(some, own)
        is_shorter = to_numpy(pc.not_equal(phrases, some))
        found.append((places[is_shorter], phrases.filter(to_arrow(is_shorter))))
        found += [(places[rows], heads) for rows, heads in _shorter_phrases(phrases, own)]
        if own.closes_compounds:
            last_words = pc.replace_substring_regex(phrases, "(?s)^.*[ -]", "")
            rows, heads = compound_heads(last_words, own)
            found.append((places[rows], heads))
    owners = np.concatenate([rows for rows, _ in found])
    order = np.argsort(owners, kind="stable")
    return owners[order], pa.concat_arrays([heads for _, heads in found]).take(to_arrow(order))


def head_words(terms: pa.Array, language: Language) -> pa.Array:
    """Each term's shortest head, or the term itself if it has none: `failure`, or `turbine` for `windturbine`."""
    owners, heads = heads_of(terms, language)
    chosen = np.arange(len(terms))
    np.maximum.at(chosen, owners, len(terms) + np.arange(len(owners)))
    return pa.concat_arrays([terms.cast(heads.type), heads]).take(to_arrow(chosen))


def words_of(terms: pa.Array) -> tuple[Array, pa.Array]:
    """The words of every term, as two columns: the term's position, and the word. A hyphen separates words too."""
    lists = pc.split_pattern_regex(terms.cast(pa.large_string()), "[ ,()-]+")
    words = lists.flatten()
    kept = to_numpy(pc.binary_length(words)) > 0
    return to_numpy(pc.list_parent_indices(lists))[kept], words.filter(to_arrow(kept))


def main_phrases(terms: pa.Array, language: Language) -> pa.Array:
    """Cut each term at its first comma, bracket or preposition: `loss of power` becomes `loss`."""
    prepositions = f"{language.words['of']} {language.words['prepositions']}".split()
    starts = [f" {re.escape(word)}" + ("" if word.endswith("'") else " ") for word in prepositions]
    return pc.replace_substring_regex(terms, "(?s)(.)(?:" + "|".join([", ", r" \(", *starts]) + ").*", r"\1")


def _shorter_phrases(phrases: pa.Array, language: Language) -> list[tuple[Array, pa.Array]]:
    """Take the modifiers off the phrases, one word in each round. Return the positions and texts of every round."""
    is_first, rounds = language.head == "first", []
    rows = np.flatnonzero(matching(phrases, "[ -]"))
    rest = phrases.take(to_arrow(rows))
    modifier = "([^ -])[ -]+[^ -]+$" if is_first else "^[^ -]+[ -]+([^ -])"
    negated = f"^(?:{NEGATING_PREFIXES})-" + ("[^ -]+$" if is_first else "")
    while len(rows):
        goes_on = matching(rest, modifier) & ~matching(rest, negated)
        rows, rest = rows[goes_on], pc.replace_substring_regex(rest.filter(to_arrow(goes_on)), modifier, r"\1")
        is_short = to_numpy(pc.count_substring(rest, " ")) < MOST_HEAD_WORDS
        rounds.append((rows[is_short], rest.filter(to_arrow(is_short))))
    return rounds
