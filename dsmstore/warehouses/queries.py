"""Generates the SQL steps that depend on which measures are asked for. The fixed steps are files in sql/steps/."""

from dsmstore.engines.scripts import formula
from dsmstore.models.spaces.measures import Measure, sums_read_by, term_of

ONE_TERM = "SELECT 1 AS position, u::VARCHAR AS term"


def pair_steps(measures: list[Measure]) -> dict[str, str]:
    """Return the steps that turn `pair_ids` into `scores`. All the measures share one join of the features."""
    sums = sums_read_by(measures)
    zeros = "".join(f", coalesce({name}, 0) AS {name}" for name in sums)
    join = f" LEFT JOIN ({_aggregation(sums)}) USING (hyponym_id, hypernym_id)" if sums else ""
    scores = ", ".join(f"{measure.score} AS {measure.column}" for measure in measures)
    return {
        "sums": f"SELECT hyponym_id, hypernym_id{zeros} FROM pair_ids{join}",
        "scores": f"SELECT hyponym_id, hypernym_id, {scores} FROM overlap",
    }


def search_steps(measure: Measure, hyponyms: bool) -> dict[str, str]:
    """Return the steps that score each term in `sought` against the `candidates`, as the step `scored`."""
    term, other = roles(hyponyms)
    if measure.sums:
        sums = f"{_aggregation(measure.sums)} HAVING {' + '.join(measure.sums)} > 0"
    else:
        sums = (
            f"SELECT sought.word_id AS {term}_id, candidates.word_id AS {other}_id FROM sought JOIN candidates ON true"
        )
    names = ", ".join(f"{role}_{column}" for role in (term, other) for column in ("id", "weight", "rank"))
    return {
        "pair_features": f"FROM term_features AS renamed({names})",
        "sums": sums,
        "scored": f"SELECT {term}_id AS term_id, {other}_id AS other_id, {measure.score} AS score FROM overlap",
    }


def roles(hyponyms: bool) -> tuple[str, str]:
    """Return the role of a search's term and that of its answers: ("hyponym", "hypernym"), or the reverse."""
    return ("hypernym", "hyponym") if hyponyms else ("hyponym", "hypernym")


def _aggregation(sums: list[str]) -> str:
    columns = ", ".join(f"sum{term_of(name)}::DOUBLE AS {name}" for name in sums)
    return f"SELECT hyponym_id, hypernym_id, {columns} FROM shared GROUP BY hyponym_id, hypernym_id"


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
    """Return a SELECT and its steps, which read the top `$k` exported answers of each term in `asked`."""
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
