"""The steps from words to scores that depend on the chosen measures. The rest are files in sql/steps/."""

from dsmstore.spaces.measures import Measure, sums_read_by, term_of


def pair_steps(measures: list[Measure]) -> dict[str, str]:
    """Steps from `pair_ids` to `scores`, with one aggregation over one feature join for all the measures."""
    sums = sums_read_by(measures)
    zeros = "".join(f", coalesce({name}, 0) AS {name}" for name in sums)
    join = f" LEFT JOIN ({_aggregation(sums)}) USING (hyponym_id, hypernym_id)" if sums else ""
    scores = ", ".join(f"{measure.score} AS {measure.column}" for measure in measures)
    return {
        "sums": f"SELECT hyponym_id, hypernym_id{zeros} FROM pair_ids{join}",
        "scores": f"SELECT hyponym_id, hypernym_id, {scores} FROM overlap",
    }


def search_steps(measure: Measure, hyponyms: bool) -> dict[str, str]:
    """Steps from `sought` and `candidates` to `scored`, which `ranking` reads."""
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
    """What the term and its candidates are in a search."""
    return ("hypernym", "hyponym") if hyponyms else ("hyponym", "hypernym")


def _aggregation(sums: list[str]) -> str:
    columns = ", ".join(f"sum{term_of(name)}::DOUBLE AS {name}" for name in sums)
    return f"SELECT hyponym_id, hypernym_id, {columns} FROM shared GROUP BY hyponym_id, hypernym_id"
