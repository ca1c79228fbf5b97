"""Builds the queries that weight, score and search in other engines, out of named steps of a WITH clause.

A step is a file of sql/steps/, unless sql/portable/ has one of the same name. A file in sql/postgres/ or sql/spark/ is
written in that engine's own SQL, and only changes how a join is carried out.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from textwrap import indent
from typing import NamedTuple

from dsmstore.discovery.isa import IsA
from dsmstore.engines.dialects import transpile, with_float_rules
from dsmstore.engines.scripts import formula, names_in, needed_steps, scripts
from dsmstore.models.spaces.measures import Measure, built_in, built_in_measure, ready_made_sums
from dsmstore.models.spaces.steps import pair_steps, search_steps
from dsmstore.warehouses.queries import answers, isa_search_steps, isa_steps

Steps = dict[str, str]
Scorer = Measure | str  # a measure of features, or the name of a measure of is-a pairs, such as "hearst"

# Each total that a weighting can read, with the table that holds it and what it is grouped by.
MARGINALS = {
    "word_total": ("word_marginals", "word"),
    "feature_total": ("feature_marginals", "link, context"),
    "word_link_total": ("word_link_marginals", "word, link"),
    "link_total": ("link_marginals", "link"),
    "context_total": ("context_marginals", "context"),
}
# Tuples outside a store have no ids, so each word serves as its own id. No word holds a tab.
WORDS_AS_IDS = {
    "dsm.words": "SELECT word AS word_id, * FROM words",
    "dsm.weights": "SELECT word AS word_id, link || chr(9) || context AS feature_id, weight, rank FROM features",
}
NAMES_FROM_IDS = {
    "shared_with_names": """
        SELECT *, split_part(feature_id, chr(9), 1) AS link, split_part(feature_id, chr(9), 2) AS context FROM shared
    """
}


class Writer(NamedTuple):
    """Writes queries for one engine. `names` maps tables and parameters to their text there: see `transpile`."""

    dialect: str
    names: Mapping[str, str]
    lookup: Mapping[str, str] = {}  # a store's rules for finding a word from another spelling
    native: bool = True  # whether to use the engine's own steps

    def write(self, select: str, steps: Steps | None = None, each: Callable[[str], str] | None = None) -> str:
        """Return `select`, after a WITH clause of the steps that it needs. A step given as "" is an existing table."""
        own = _bodies(self.dialect) if self.native else {}
        needed = needed_steps(select, **_bodies("portable") | own | dict(self.lookup) | (steps or {}))
        texts = {
            name: self._fill(sql) if sql == own.get(name) else (each or self.transpile)(sql)
            for name, sql in needed.items()
        }
        listing = ",\n".join(f"{name} AS (\n{indent(text, '  ')}\n)" for name, text in texts.items())
        return f"WITH {listing}\n" * bool(texts) + self.transpile(select)

    def transpile(self, sql: str) -> str:
        return transpile(sql, self.dialect, self.names)

    def _fill(self, sql: str) -> str:
        return re.sub(r"\$\w+|\bdsm\.\w+", lambda match: self.names[match[0]], sql)


def weighing(weighting: str) -> Steps:
    """Return the steps that turn `given_tuples` into weighted `features` and `words`, with only the needed totals."""
    expression, entropy = formula("weightings", weighting, "counts"), formula("portable", "entropy", "observations")
    read = names_in(expression)
    joins = [f"JOIN {table} USING ({keys})" for total, (table, keys) in MARGINALS.items() if total in read]
    joins += ["CROSS JOIN (SELECT sum(observed) AS total FROM observations) AS whole"] * ("total" in read)
    return {
        "weighted": f"SELECT word, link, context, observed, {expression} AS weight FROM observations {' '.join(joins)}",
        "asked": "SELECT word AS term FROM word_marginals",
    } | {
        table: f"SELECT {keys}, sum(observed) AS {total}{f', {entropy} AS entropy' * (number < 2)}"
        f" FROM observations GROUP BY {keys}"
        for number, (total, (table, keys)) in enumerate(MARGINALS.items())
    }


def link_patterns(globs: list[str]) -> dict[str, str]:
    """Translate the globs of `--links` to two regular expressions, for the links to keep and to drop."""

    def piece(match: re.Match[str]) -> str:
        if match[2]:
            return f"[{'^' * bool(match[1])}{re.escape(match[2]).replace(re.escape('-'), '-')}]"
        return {"*": ".*", "?": "."}.get(match[0], re.escape(match[0]))

    def either(some: list[str]) -> str:
        patterns = (re.sub(r"\[(!?+)(.[^]]*)\]|.", piece, glob) for glob in some)
        return f"(?s)^({'|'.join(dict.fromkeys([*patterns, *map(re.escape, some)]))})$"

    dropped = [glob[1:] for glob in globs if glob.startswith("!")]
    kept = [glob for glob in globs if not glob.startswith("!")]
    return {"kept_links": either(kept) if kept else ".*", "dropped_links": either(dropped)}


def scoring(scorers: list[Scorer]) -> Steps:
    """Return the steps that turn `pairs` into `scores`. The measures must all read features, or all is-a pairs."""
    if measures := [scorer for scorer in scorers if isinstance(scorer, Measure)]:
        return pair_steps(measures)
    return isa_steps(list(map(name_of, scorers)))


def searching(scorer: Scorer, hyponyms: bool, any_pos: bool = False) -> tuple[str, Steps]:
    """Return a SELECT and its steps, which find the top `$k` answers of each term in the table `asked`."""
    steps = search_steps(scorer, hyponyms) if isinstance(scorer, Measure) else isa_search_steps(scorer, hyponyms)
    return answers(hyponyms), steps | ranked(any_pos)


def ranked(any_pos: bool) -> Steps:
    """Return the steps that every search shares: they choose the terms and candidates, and keep the top `$k`."""
    return {
        "sought": f"SELECT word_id, {'NULL::VARCHAR AS ' * any_pos}pos FROM vocabulary SEMI JOIN terms USING (word_id)",
        "candidates": "SELECT word_id, pos, word AS spelling FROM vocabulary",
        "found": "FROM ranking WHERE rank <= $k",
    }


def portable(measure: Measure) -> Measure:
    """Rewrite a user's measure to give DuckDB's answers in other engines, where `ln(0)` is NULL or an error."""
    aggregates = [
        one if one.name in ready_made_sums() else one._replace(call=with_float_rules(one.call))
        for one in measure.own_aggregates
    ]
    return replace(measure, expression=with_float_rules(measure.expression), own_aggregates=tuple(aggregates))


def measures_of_features(own: Iterable[Measure] = ()) -> dict[str, Measure]:
    return {measure.name: measure for measure in [*map(built_in_measure, built_in()), *own]}


def every_scorer(own: Iterable[Measure] = ()) -> dict[str, Scorer]:
    return {**measures_of_features(own), **{name: name for name in IsA.methods()}}


def name_of(scorer: Scorer) -> str:
    return scorer.name if isinstance(scorer, Measure) else scorer


def _bodies(folder: str) -> Steps:
    return {name: script.body for name, script in scripts(folder).items()}
