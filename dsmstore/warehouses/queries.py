"""Generates the parts of exported queries that are not about features: is-a measures, inputs and final SELECTs."""

from dsmstore.engines.scripts import formula
from dsmstore.models.spaces.steps import roles

ONE_TERM = "SELECT 1 AS position, u::VARCHAR AS term"


def isa_search_steps(name: str, hyponyms: bool) -> dict[str, str]:
    """Return the steps that score every candidate for each word in `sought`, by a measure of is-a pairs."""
    term, other = roles(hyponyms)
    pairs = f"SELECT sought.word_id AS {term}_id, candidates.word_id AS {other}_id FROM sought CROSS JOIN candidates"
    scored = f"SELECT {term}_id AS term_id, {other}_id AS other_id, {name} AS score FROM scores WHERE score > 0"
    return isa_steps([name]) | {"scored": scored, "pair_ids": pairs}


def isa_steps(names: list[str]) -> dict[str, str]:
    """Return the steps that turn `pair_ids` into `scores`, for measures of is-a pairs."""
    columns = ", ".join(f"({formula('isa', name, 'isa_pair')})::DOUBLE AS {name}" for name in names)
    return {
        "vocabulary": "SELECT word_id, word, pos, key FROM dsm.isa_words",
        "scores": f"SELECT hyponym_id, hypernym_id, {columns} FROM isa_pair",
    }


def stored_search(hyponyms: bool) -> tuple[str, dict[str, str]]:
    """Return a SELECT and its steps, which read each asked term's top `$k` from the answers that were exported."""
    other = roles(hyponyms)[1]
    select = f"""
        SELECT terms.term, rank, {other}, score
        FROM terms
        LEFT JOIN (FROM dsm.{other}s WHERE rank <= $k) AS held USING (word_id)
        ORDER BY position, rank
    """
    return select, {"vocabulary": "SELECT word_id, word, pos, key FROM dsm.hybrid_words"}


def distinct_pairs(table: str) -> str:
    """Return the step `pairs` for a table whose rows have no order, so that every position is 0."""
    return f"SELECT DISTINCT 0 AS position, hyponym, hypernym FROM {table}"


def sorted_terms(table: str) -> str:
    """Return the step `asked` for a table whose rows have no order. The answers are then sorted by term."""
    return f"SELECT term AS position, term FROM {table}"


def with_scores(columns: list[str], first: str) -> str:
    """Return the last step of scoring: each pair with its scores, which are NULL if a word is unknown."""
    listing = ", ".join([first, *columns, "missing"])
    return f"SELECT {listing} FROM resolved LEFT JOIN scores USING (hyponym_id, hypernym_id)"


def answers(hyponyms: bool) -> str:
    """Return the final SELECT of a search. An unknown term gets one row, with NULL for its answer."""
    return f"""
        SELECT term, rank, spelling AS {roles(hyponyms)[1]}, score
        FROM terms
        LEFT JOIN found ON term_id = terms.word_id
        LEFT JOIN candidates ON candidates.word_id = other_id
        WHERE rank IS NOT NULL OR terms.word_id IS NULL
        ORDER BY position, rank
    """
