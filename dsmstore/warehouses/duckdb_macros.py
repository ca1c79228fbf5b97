"""The macros of an exported DuckDB file. They are plain SQL, so they work in any DuckDB."""

from dsmstore.catalog.catalog import ONE_PAIR, TABLE_OF_PAIRS
from dsmstore.discovery.dense import Adapt, Dense
from dsmstore.discovery.methods import built_in_methods
from dsmstore.engines.quoting import literal
from dsmstore.engines.scripts import compose, scripts
from dsmstore.models.spaces.measures import LENCI_BENOTTO
from dsmstore.models.spaces.steps import roles
from dsmstore.warehouses.contents import Contents
from dsmstore.warehouses.plans import every_scorer, scoring, searching
from dsmstore.warehouses.queries import ONE_TERM, stored_search, with_scores
from dsmstore.warehouses.searches import FALLBACK, HYBRID, USUAL_K, not_held, summary, too_deep
from dsmstore.warehouses.vector_queries import vector_of, vector_score, vector_search

MACROS = (*built_in_methods().keys() - {HYBRID}, "score_pairs", "shared_features", "hypernyms", "hyponyms")
OWN_MEASURE = "A measure of your own, exported by dsmstore."  # the comment by which --replace knows such a macro


def plain_macros(contents: Contents) -> list[str]:
    scorers, lookup = every_scorer(), contents.lookup
    macros = [
        f"{name}(u, v) AS ({compose(f'SELECT {name} FROM scores', pairs=ONE_PAIR, **scoring([scorer]), **lookup)})"
        for name, scorer in scorers.items()
    ]
    steps = scoring([scorers[name] for name in LENCI_BENOTTO]) | {"pairs": TABLE_OF_PAIRS}
    scored = compose(f"{with_scores(list(LENCI_BENOTTO), 'hyponym, hypernym')} ORDER BY position", **steps, **lookup)
    vector = vector_of(contents.reader.embedding.array_type, lookup)
    macros += [
        f"score_pairs(pairs_table) AS TABLE {scored}",
        f"embedding(u) AS ({vector}), (u, v) AS ({vector_score('embedding', lookup)})",
        *(f"{name}(u, v) AS ({vector_score(name, lookup)})" for name in ("hyperscore", "adapt")),
    ]
    statements = [f"CREATE MACRO {macro}" for macro in macros]
    for measure in contents.own_measures:
        # A parameter would replace any column u or v that the user's query makes.
        pairs = "SELECT 1 AS position, dsm_u::VARCHAR AS hyponym, dsm_v::VARCHAR AS hypernym"
        query = compose(f"SELECT {measure.column} FROM scores", pairs=pairs, **scoring([measure]), **lookup)
        statements.append(f"CREATE MACRO {measure.column}(dsm_u, dsm_v) AS ({query})")
        statements.append(f"COMMENT ON MACRO {measure.column} IS {literal(OWN_MEASURE)}")
    for hyponyms in (False, True):
        role = roles(hyponyms)[1]
        statements.append(f"CREATE MACRO {role}s{_search(contents, hyponyms)}")
        statements.append(f"COMMENT ON MACRO TABLE {role}s IS {literal(summary(role, contents.depths.get(role)))}")
    return statements


def _search(contents: Contents, hyponyms: bool) -> str:
    """Return the macro hypernyms() or hyponyms().

    Each measure's query is a string, so only the chosen one is planned.
    """
    role = roles(hyponyms)[1]
    depth, k = contents.depths.get(role), f"coalesce(k, {USUAL_K})"
    searches = {name: searching(scorer, hyponyms) for name, scorer in every_scorer(contents.own_measures).items()}
    if Dense.is_in(contents.reader):
        searches |= {name: vector_search(name, hyponyms) for name in (*Dense.methods(), *Adapt.methods())}
    if depth:
        searches[HYBRID] = stored_search(hyponyms)
        k = f"if(lower(measure) = '{HYBRID}' AND k > {depth}, error({literal(too_deep(role, str(depth)))}), {k})"
    shared = {"asked": "FROM dsm_given", "terms": scripts("portable")["terms"].body} | contents.lookup
    cases = {HYBRID: f"error({literal(not_held(role))})"} | {
        name: literal(compose(select, **shared | steps).replace("$k", "(SELECT depth FROM dsm_given)"))
        for name, (select, steps) in searches.items()
    }
    unknown = "error('There is no measure named ' || measure || ' in this export')"
    query = f"CASE lower(measure) {' '.join(f'WHEN {literal(name)} THEN {sql}' for name, sql in cases.items())}"
    body = f"WITH dsm_given AS ({ONE_TERM}, {k} AS depth) FROM query({query} ELSE {unknown} END) ORDER BY rank"
    return f"(u, k := NULL, measure := {literal(HYBRID if depth else FALLBACK)}) AS TABLE {body}"
