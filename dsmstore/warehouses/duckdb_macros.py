"""The macros of an exported DuckDB file. They are plain SQL, so they work in any DuckDB."""

from collections.abc import Iterable

from dsmstore.discovery.isa import IsA
from dsmstore.discovery.methods import built_in_methods
from dsmstore.discovery.reader import Reader
from dsmstore.engines.quoting import literal
from dsmstore.engines.scripts import compose, formula
from dsmstore.spaces.measures import LENCI_BENOTTO, Measure
from dsmstore.surface.catalog import ONE_PAIR
from dsmstore.warehouses.contents import Contents
from dsmstore.warehouses.plans import Steps, every_scorer, scoring, searching
from dsmstore.warehouses.queries import search_steps, with_scores

MACROS = (*built_in_methods().keys() - {"hybrid"}, "score_pairs", "shared_features", "hypernyms", "hyponyms")
VECTOR_STEPS = {
    "asked": "SELECT piece AS term FROM pieces",
    "vocabulary": "SELECT word_id, word, pos, key FROM dsm.vectors",
    "owned": "SELECT term AS owner, part_id FROM parts",
}


def plain_macros(contents: Contents) -> list[str]:
    reader, scorers, lookup = contents.reader, every_scorer(), contents.lookup
    macros = [
        f"{name}(u, v) AS ({compose(f'SELECT {name} FROM scores', pairs=ONE_PAIR, **scoring([scorer]), **lookup)})"
        for name, scorer in scorers.items()
    ]
    pairs = "SELECT row_number() OVER () AS position, hyponym::VARCHAR AS hyponym, hypernym::VARCHAR AS hypernym"
    steps = scoring([scorers[name] for name in LENCI_BENOTTO]) | {"pairs": f"{pairs} FROM query_table(pairs_table)"}
    scored = compose(f"{with_scores(list(LENCI_BENOTTO), 'hyponym, hypernym')} ORDER BY position", **steps, **lookup)
    macros += [f"score_pairs(pairs_table) AS TABLE {scored}", _search(False, lookup), _search(True, lookup)]
    return [f"CREATE MACRO {macro}" for macro in macros + _of_vectors(reader, VECTOR_STEPS | lookup)]


def _search(hyponyms: bool, lookup: Steps) -> str:
    """`measure` is a constant, so the planner drops the branches of all the other measures."""
    scorers = every_scorer()
    measures = [scorer for scorer in scorers.values() if isinstance(scorer, Measure)]
    term = f"CASE WHEN {_is_one_of(scorers)} THEN u::VARCHAR ELSE error('There is no measure named ' || measure) END"
    shared = lookup | {
        "asked": f"SELECT 1 AS position, {term} AS term",
        "terms": "FROM asked LEFT JOIN lookup USING (term)",
        "found": "FROM ranking WHERE rank <= k",
    }
    branches = [
        f"FROM ({compose('FROM scored', **search_steps(measure, hyponyms), sought='', candidates='')})"
        f" WHERE {_is_one_of([measure.name])}"
        for measure in measures
    ]
    select, steps = searching(measures[0], hyponyms)
    by_features = compose(select, **steps | shared | {"scored": "\nUNION ALL\n".join(branches), "sums": ""})
    searches = [f"FROM ({by_features}) WHERE NOT {_is_one_of(IsA.methods())}"] + [
        f"FROM ({compose(select, **searching(name, hyponyms)[1] | shared)}) WHERE {_is_one_of([name])}"
        for name in IsA.methods()
    ]
    body = f"FROM ({' UNION ALL '.join(searches)}) ORDER BY rank"
    return f"{'hyponyms' if hyponyms else 'hypernyms'}(u, k := 10, measure := 'invcl') AS TABLE {body}"


def _of_vectors(reader: Reader, steps: Steps) -> list[str]:
    def score(name: str) -> str:
        return compose(
            f"SELECT {formula('similarities', name, 'products')} FROM products",
            vector_terms="SELECT unnest([u::VARCHAR, v::VARCHAR]) AS term",
            pair_ids="SELECT u::VARCHAR AS hyponym_id, v::VARCHAR AS hypernym_id",
            **steps,
        )

    select = f"SELECT vector::{reader.embedding.array_type} FROM averages"
    vector = compose(select, vector_terms="SELECT u::VARCHAR AS term", **steps)
    return [
        f"embedding(u) AS ({vector}), (u, v) AS ({score('embedding')})",
        f"hyperscore(u, v) AS ({score('hyperscore')})",
    ]


def _is_one_of(measures: Iterable[str]) -> str:
    return f"lower(measure) IN ({', '.join(map(literal, measures))})"
