"""The export to dbt: a project with a model for each SQL step, from the tuples to the scores and the top k."""

import json
import re
import shutil
from pathlib import Path
from string import Template
from textwrap import indent

from dsmstore.catalog.taxonomy import NAMES as TAXONOMY_TABLES
from dsmstore.engines.quoting import literal
from dsmstore.engines.scripts import QUOTED, names_in, scripts
from dsmstore.formats.files.folders import filling
from dsmstore.warehouses.contents import Contents
from dsmstore.warehouses.files import write_tables
from dsmstore.warehouses.plans import (
    NAMES_FROM_IDS,
    WORDS_AS_IDS,
    Steps,
    Writer,
    link_patterns,
    measures_of_features,
    portable,
    scoring,
    searching,
    weighing,
)
from dsmstore.warehouses.queries import distinct_pairs, sorted_terms, with_scores

SKELETON = Path(__file__).with_name("dbt_project")
WEIGHED = ("observations", "word_marginals", "feature_marginals", "features", "words")
MODELS = (*WEIGHED, "terms", "variants", "given_terms", "given_pairs")
NAMES = {name: f"{{{{ ref('{name}') }}}}" for name in MODELS} | {
    "given_tuples": "{{ source('warehouse', 'tuples') }}",
    "dsm.variants": "{{ ref('variants') }}",
    "weighted": "{{ ref('weighted_' ~ var('weighting')) }}",
    "$kept_links": "{{ text(var('kept_links')) }}",
    "$dropped_links": "{{ text(var('dropped_links')) }}",
    "$min_weight": "{{ var('min_weight') | float }}",
    "$top_features": "{{ var('top_features') | int or 'NULL' }}",
    "$k": "{{ var('k') | int }}",
}


def to_dbt(contents: Contents, path: Path, replace: bool) -> None:
    recipe = contents.reader.manifest.space(contents.reader.space.name).recipe
    settings = vars(recipe) | link_patterns(recipe.links)
    project = Template((SKELETON / "dbt_project.yml").read_text(encoding="utf-8"))
    files = {f"models/{name}.sql": f"{sql}\n" for name, sql in _models(contents).items()} | {
        "models/scores.yml": _describe_scores(),
        "dbt_project.yml": project.substitute({name: _yaml(value) for name, value in settings.items()}),
    }
    with filling(path, replace) as draft:
        shutil.copytree(SKELETON, draft, dirs_exist_ok=True, copy_function=shutil.copyfile)
        for name, text in files.items():
            (draft / name).parent.mkdir(exist_ok=True)
            (draft / name).write_text(text, encoding="utf-8")
        (draft / "data").mkdir()
        sources = ("tuples", *TAXONOMY_TABLES)
        tables = {name: view.body for name, view in contents.views.items() if name in sources or contents.has(name)}
        write_tables(contents.session, tables, draft / "data")


def _models(contents: Contents) -> dict[str, str]:
    measures = measures_of_features(map(portable, contents.own_measures))
    steps = {name: script.body for name, script in scripts("portable").items()} | weighing("none")
    models = {name: _model(steps[name], steps) for name in WEIGHED}
    for name, script in scripts("weightings").items():
        sql = _model(weighing(name)["weighted"], steps)
        models[f"weightings/weighted_{name}"] = f"-- {script.summary}\n{sql}"
    models["terms"] = _model(steps["terms"], {"asked": sorted_terms("given_terms")} | contents.lookup)
    for name, measure in measures.items():
        sql = _model(*searching(measure, hyponyms=False), has_own_sql=name not in scripts("measures"))
        models[f"searches/search_{name}"] = f"-- {_as_text(measure.summary)}\n{sql}"
    pairs = {"pairs": distinct_pairs("given_pairs")} | contents.lookup
    select = with_scores([measure.column for measure in measures.values()], "hyponym, hypernym")
    models["scores"] = _model(select, scoring([*measures.values()]) | pairs, bool(contents.own_measures))
    if contents.has_variants:
        models["variants"] = _variants(contents)
    return models


def _variants(contents: Contents) -> str:
    """Return SQL that lists the store's variants inline. A dbt seed file would turn the word `null` into NULL."""
    ((lines,),) = contents.session.fetch("SELECT string_agg(variant || chr(9) || word, chr(10)) FROM dsm.variants")
    columns = "split_part(line, chr(9), 1) AS variant, split_part(line, chr(9), 2) AS word"
    rows = f"SELECT unnest(string_to_array({_as_text(literal(lines or ''))}, chr(10))) AS line"
    return f"-- Other spellings of words, as the store's text has them.\nSELECT {columns}\nFROM ({rows}) AS lines"


def _as_text(sql: str) -> str:
    """Escape text so that dbt's Jinja does not read any of it as a template tag."""
    return sql.replace("{", "{{ '{' }}")


def _without_tags(text: re.Match[str]) -> str:
    """Split a SQL string wherever Jinja would see a template tag: '{{' becomes ('{' || '{')."""
    split = re.sub(r"\{(?=[{%#])", "{' || '", text[0])
    return text[0] if split == text[0] else f"({split})"


def _model(select: str, steps: Steps, has_own_sql: bool = False) -> str:
    """Return a SQL step as a dbt model, with separate text for DuckDB and PostgreSQL only where they need it."""
    inner = Writer("postgres", NAMES)
    names = NAMES | {name: f"({' '.join(inner.transpile(sql).split())})" for name, sql in WORDS_AS_IDS.items()}
    postgres, duckdb = Writer("postgres", names, native=False), Writer("duckdb", names)

    def for_both(sql: str) -> str:
        sql = re.sub(QUOTED, _without_tags, sql)
        if not has_own_sql and not {"nfc_normalize", "folded"} & set(names_in(sql)):
            return postgres.transpile(sql)
        first, second = (indent(writer.transpile(sql), "  ") for writer in (postgres, duckdb))
        return f"{{% if target.type == 'postgres' %}}\n{first}\n{{% else %}}\n{second}\n{{% endif %}}"

    return postgres.write(select, NAMES_FROM_IDS | steps | dict.fromkeys([*MODELS, "weighted"], ""), for_both)


def _describe_scores() -> str:
    lines = [
        "models:",
        "  - name: scores",
        "    description: Each distinct pair. u is the hyponym, v the hypernym, and S their shared features.",
        "    columns:",
        "      - {name: missing, description: The words that were not found. The scores are then NULL.}",
    ]
    for name, script in scripts("measures").items():
        description = f"{script.summary} Formula: {script.fields['formula']}. Source: {script.fields['source']}."
        limits = "{low: 0, high: 1.000001}" if script.fields["range"] == "0 to 1" else "{}"
        lines += [
            f"      - name: {name}",
            f"        description: {_yaml(description)}",
            f"        data_tests: [between: {{arguments: {limits}}}]",
        ]
    return "\n".join(lines) + "\n"


def _yaml(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
