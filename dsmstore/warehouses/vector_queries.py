"""The measures of dense vectors in plain DuckDB SQL, for exported macros with the arguments `u` and `v`."""

from dsmstore.engines.scripts import compose, formula, scripts
from dsmstore.models.spaces.steps import roles
from dsmstore.warehouses.plans import Steps, ranked
from dsmstore.warehouses.queries import answers

SEVERAL_WORDS = r"'[^\s\pZ_][\s\pZ_]+[^\s\pZ_]'"
PARTS = {
    "asked": "SELECT piece AS term FROM pieces",
    "vocabulary": "SELECT word_id, word, pos, key FROM dsm.vectors",
    "owned": "SELECT term AS owner, part_id FROM parts",
}


def vector_of(array_type: str, lookup: Steps) -> str:
    select = f"SELECT vector::{array_type} FROM averages"
    return compose(select, vector_terms="SELECT u::VARCHAR AS term", **PARTS, **lookup)


def vector_score(name: str, lookup: Steps) -> str:
    return compose(
        f"SELECT {formula('similarities', name, 'products')} FROM products",
        vector_terms="SELECT unnest([u::VARCHAR, v::VARCHAR]) AS term",
        pair_ids="SELECT u::VARCHAR AS hyponym_id, v::VARCHAR AS hypernym_id",
        **_parts(name),
        **lookup,
    )


def vector_search(name: str, hyponyms: bool) -> tuple[str, Steps]:
    """Return a SELECT and its steps for the top `$k` of the term in `dsm_given`. An unknown phrase gets id -1."""
    term, other = roles(hyponyms)
    found = "SELECT DISTINCT term, if(whole, part_id, -1) AS word_id FROM parts"
    steps = _parts(name) | ranked(any_pos=False)
    if name == "adapt":
        steps["candidates"] += f" WHERE NOT regexp_matches(key, {SEVERAL_WORDS})"
    return answers(hyponyms), steps | {
        "vector_terms": "SELECT term FROM dsm_given",
        "terms": f"FROM dsm_given LEFT JOIN ({found}) USING (term)",
        "sought": "SELECT word_id, pos FROM terms LEFT JOIN vocabulary USING (word_id)",
        "products": f"""
            SELECT
                terms.word_id AS term_id,
                other.word_id AS other_id,
                list_dot_product(averages.vector, other.vector::DOUBLE[]) AS product,
                sqrt(list_dot_product(averages.vector, averages.vector)) AS {term}_norm,
                other.norm AS {other}_norm
            FROM dsm.vectors AS other CROSS JOIN terms JOIN averages ON owner = term
        """,
        "scored": f"SELECT term_id, other_id, {formula('similarities', name, 'products')} AS score FROM products",
    }


def _parts(name: str) -> Steps:
    """Return the steps that split a term into known words. `adapt` always averages a phrase's words."""
    if name != "adapt":
        return dict(PARTS)
    return PARTS | {"pieces": f"FROM ({scripts('steps')['pieces'].body}) WHERE size < 2 OR NOT whole"}
