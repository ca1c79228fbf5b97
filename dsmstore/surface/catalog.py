"""The public views and macros. They are put together from the same steps as the commands."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

from dsmstore.discovery import discover, score
from dsmstore.discovery.evidence import Reader
from dsmstore.discovery.isa import IsA, define_isa, isa_search_steps
from dsmstore.embeddings.stored import OpenEmbedding
from dsmstore.engines.duck import Session
from dsmstore.engines.quoting import literal
from dsmstore.engines.scripts import compose, scripts
from dsmstore.formats.files.s3 import S3Path, location
from dsmstore.spaces.measures import LENCI_BENOTTO, Measure, built_in, load_measure
from dsmstore.spaces.queries import pair_steps, search_steps
from dsmstore.spaces.space import OpenSpace
from dsmstore.storage.manifest import Manifest
from dsmstore.surface.kernel_macros import OVERLAP, define_kernel_macros, measure_macro
from dsmstore.surface.vector_macros import define_vector_macros

# A macro's parameters replace any column with the same name, so no step has a column u, v, k or measure.
ONE_PAIR = "SELECT 1 AS position, u::VARCHAR AS hyponym, v::VARCHAR AS hypernym"


def open_reader(
    path: Path, manifest: Manifest, session: Session, space: str, embedding: str | None = None, plain: bool = False
) -> Reader:
    """With `plain`, no macro calls back into Python, so they work in any DuckDB."""
    if isinstance(folder := location(path), S3Path):
        from dsmstore.formats.files.s3_mount import mount

        mount(session, folder)
    vectors = OpenEmbedding(session, folder, manifest, embedding)
    reader = Reader(folder.resolve(), manifest, session, OpenSpace(session, folder, manifest, space), vectors)
    define_vector_macros(vectors)
    for view in scripts("views").values():
        session.define(view.name, partial("CREATE VIEW {0.name} AS {0.body}".format, view))
    if not plain:
        define_kernel_macros(reader.space)
    for measure in built_in():
        session.define(measure, partial(_built_in_macro, session, measure, plain))
    session.define("score_pairs", partial(_score_pairs, session, plain))
    session.define("shared_features", _shared_features)
    session.define("hypernyms", partial(_search, session, "hypernyms"))
    session.define("hyponyms", partial(_search, session, "hyponyms"))
    define_isa(reader, ONE_PAIR)
    return reader


def _join_macro(measure: Measure) -> str:
    body = compose(f"SELECT {measure.column} FROM scores", pairs=ONE_PAIR, **pair_steps([measure]))
    return f"CREATE OR REPLACE MACRO {measure.column}(u, v) AS ({body})"


def _built_in_macro(session: Session, name: str, plain: bool) -> str:
    return (_join_macro if plain else measure_macro)(load_measure(session, name))


def _score_pairs(session: Session, plain: bool) -> str:
    measures = [load_measure(session, name) for name in LENCI_BENOTTO]
    pairs = "SELECT row_number() OVER () AS position, hyponym::VARCHAR AS hyponym, hypernym::VARCHAR AS hypernym"
    answers = score.with_scores([measure.column for measure in measures], "hyponym, hypernym")
    steps = pair_steps(measures) | ({} if plain else {"overlap": OVERLAP})
    body = compose(f"{answers} ORDER BY position", pairs=f"{pairs} FROM query_table(pairs_table)", **steps)
    return f"CREATE MACRO score_pairs(pairs_table) AS TABLE {body}"


def _shared_features() -> str:
    body = compose(scripts("macros")["shared_features"].body, pairs=ONE_PAIR)
    return f"CREATE MACRO shared_features(u, v) AS TABLE {body}"


def _search(session: Session, name: str) -> str:
    """`measure` is a constant, so the planner drops the branches of all the other measures."""
    hyponyms = name == "hyponyms"
    branches = []
    for measure in (load_measure(session, name) for name in built_in()):
        steps = search_steps(measure, hyponyms) | {"sought": "", "candidates": ""}
        branches.append(f"FROM ({compose('FROM scored', **steps)}) WHERE lower(measure) = {literal(measure.name)}")
    is_known = _is_one_of([*built_in(), *IsA.methods()])
    term = f"CASE WHEN {is_known} THEN u::VARCHAR ELSE error('There is no measure named ' || measure) END"
    steps = {
        "asked": f"SELECT 1 AS position, {term} AS term",
        "terms": "FROM asked LEFT JOIN lookup USING (term)",
        "sought": "SELECT word_id, pos FROM vocabulary SEMI JOIN terms USING (word_id)",
        "candidates": "SELECT word_id, pos, word AS spelling FROM vocabulary",
        "found": "FROM ranking WHERE rank <= k",
    }
    answers = discover.answers(hyponyms)
    by_features = compose(answers, **steps, scored="\nUNION ALL\n".join(branches))
    searches = [f"FROM ({by_features}) WHERE NOT {_is_one_of(IsA.methods())}"] + [
        f"FROM ({compose(answers, **steps, **isa_search_steps(method, hyponyms))}) WHERE {_is_one_of([method])}"
        for method in IsA.methods()
    ]
    body = f"FROM ({' UNION ALL '.join(searches)}) ORDER BY rank"
    return f"CREATE MACRO {name}(u, k := 10, measure := 'invcl') AS TABLE {body}"


def _is_one_of(measures: Iterable[str]) -> str:
    return f"lower(measure) IN ({', '.join(map(literal, measures))})"
