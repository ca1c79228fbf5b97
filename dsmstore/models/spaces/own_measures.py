"""Reads a user's own measure, from a .sql file or a string, and splits it into aggregates and a formula over them.

`SELECT sum(sqrt(hyponym_weight)) / hyponym_total AS score FROM shared` becomes one aggregate, which is given a name
such as `shared_3fa1c2d4`, and the formula `shared_3fa1c2d4 / hyponym_total`. That is the form of a built-in measure.
"""

import re
from collections.abc import Callable
from contextlib import closing
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from dsmstore.engines.duck import Session, querying
from dsmstore.engines.scripts import QUOTED, Script, names_in, scripts, with_siblings
from dsmstore.engines.translate import to_python
from dsmstore.errors import InputError, QueryError, UsageError
from dsmstore.models.spaces.measures import (
    FEATURE_COLUMNS,
    FEATURE_TEXTS,
    RESERVED,
    Aggregate,
    Measure,
    built_in,
    built_in_measure,
    columns,
    ready_made_sums,
)

CURE = "Write: SELECT <formula> AS score FROM shared. `dsmstore measures --columns` lists what it can read"
OTHER_CHOICES = "a .sql file, or a formula such as 'invcl / cosine'"
# These two are matched against a query whose strings and brackets have been blanked.
ONE_SELECT = re.compile(
    r"(?is)SELECT\b(?!\s+DISTINCT\b)([^,]*)\bAS\s+\w+\s+FROM\s+(?:overlap|shared(?:\s+WHERE\b(.*))?)"
)
CALL_END = re.compile(
    r"(?i)\(( *)\)(\s*WITHIN\s+GROUP\s*\( *\))?(?:\s*FILTER\s*\((?P<filter> *)\))?(?P<over>\s*OVER\b)?"
)
# An expression made of only these parts is above 0 for every feature.
POSITIVE = re.compile(
    r"(?i)(?:\w+_(?:weight|rank)|sqrt|least|greatest|pow(?:er)?|(?:0?\.0*)?[1-9][\d.]*+|[\s(),+*/^])+"
)


class _Call(NamedTuple):
    """A call of an aggregate function."""

    function: str
    argument: str
    condition: str  # that of its FILTER clause, or ""
    unfiltered: str  # its text without that clause

    @property
    def text(self) -> str:
        return self.unfiltered + f" FILTER (WHERE {self.condition})" * bool(self.condition)

    @property
    def is_additive(self) -> bool:
        return "sum" in self.function or "count" in self.function


def is_own(given: str) -> bool:
    """Whether a measure was given as a .sql file, a query or a formula, and not by the name of a built-in one."""
    return _is_file(given) or bool(re.search(r"(?i)\bSELECT\s|[(*+]|\s[-/]\s|\b(hyponym|hypernym|shared)_", given))


def load_measure(session: Session, given: str) -> Measure:
    """Read and check a user's measure. A file gives its name to the measure, and a query that of its column."""
    where, text = (given, _read_file(given)) if _is_file(given) else ("The measure", given)
    if not _is_file(given) and "select" not in _words(text):
        if "," in _outermost(Script.parse("", text).body):
            raise UsageError(f"{given!r} is a list with a formula in it. Give each measure by itself, with its own -m.")
        text = f"SELECT {text}\nAS score FROM shared"
    session, script = session.fork(), Script.parse("", text)
    aliases = re.findall(r"(?i)\bAS\s+(\w+)\s+FROM\b", _outermost(script.body))
    column = aliases[0].lower() if aliases and not _is_file(given) else "score"
    name = Path(given).stem.lower() if _is_file(given) else column
    if name in (*scripts("measures"), *RESERVED, *columns()):
        raise UsageError(f"{where}: the name {name!r} is taken. Rename {'the file' if _is_file(given) else 'it'}.")
    try:
        with querying():
            if len(session.connection.extract_statements(text)) != 1:
                raise QueryError("it must hold exactly one query")
        expression, aggregates = _split(session, script.body, column) or _as_subquery(script.body, column)
        measure = Measure(name, expression, script.summary, aggregates)
        _check(session, measure, script.body, column)
    except QueryError as error:
        raise InputError(where, _cause_of(str(error)), CURE, _line_of(str(error), text)) from None
    return measure


def _is_file(given: str) -> bool:
    return given.lower().endswith(".sql")


def _read_file(path: str) -> str:
    try:
        return Path(path).read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise InputError(path, f"cannot be read ({error})", "Give a SQL file in UTF-8") from None


def _split(session: Session, body: str, column: str) -> tuple[str, tuple[Aggregate, ...]] | None:
    """Return the formula and the aggregates of a plain SELECT of one column. For any other query, return None."""
    match = ONE_SELECT.fullmatch(_outermost(body))
    if not match or not re.search(rf"(?i)\bAS\s+{column}\s+FROM\b", match[0]):
        return None
    formula, condition = (body[slice(*match.span(group))].strip() for group in (1, 2))
    clauses = {"group", "having", "order", "limit", "offset", "using"} & set(names_in(match[2] or ""))
    if clauses or {"select", "over", "overlap", "shared"} & _words(f"{formula} {condition}"):
        return None
    aggregates: list[Aggregate] = []

    def named(call: _Call) -> str:
        conditions = " AND ".join(f"({one})" for one in (call.condition, condition) if one)
        aggregates.append(_aggregate(session, call._replace(condition=conditions)))
        return aggregates[-1].name

    formula = _replace_calls(formula, named) if _reads_shared(body) else formula
    if any(_words(one.call) & {*ready_made_sums(), *built_in()} for one in aggregates):
        return None  # an aggregate of an aggregate needs two passes over the features
    if condition and not aggregates:
        raise QueryError('"WHERE" chooses the features that aggregates read, and there is no aggregate')
    if aggregates and not any(POSITIVE.fullmatch(one.term or "") for one in aggregates):
        # A search treats a pair whose sums are all 0 as sharing no feature, but these sums can be 0 by accident.
        aggregates.append(ready_made_sums()["shared_count"])
    return with_siblings(formula, "measures", "overlap"), tuple(aggregates)


def _aggregate(session: Session, call: _Call) -> Aggregate:
    counts_rows = call.function == "count" and call.argument in ("*", "", "1")
    term = "1" if counts_rows else call.argument if call.function == "sum" else None
    if term and call.condition:
        term = f"CASE WHEN {call.condition} THEN {term} END"
    readable = {name: name for name in FEATURE_COLUMNS if name not in FEATURE_TEXTS}
    if term and to_python(session, f"({term})", readable, null="0.0") is None:
        term = None
    for known in ready_made_sums().values():
        if term and f"({term})".lower().replace(" ", "") == str(known.term).replace(" ", ""):
            return known
    return Aggregate(f"shared_{sha256(call.text.encode()).hexdigest()[:8]}", call.text, call.is_additive, term)


def _as_subquery(body: str, column: str) -> tuple[str, tuple[Aggregate, ...]]:
    """Run the whole query for each pair, over that pair's `overlap` and `shared`, which is passed to it as lists."""
    if "overlap" not in _words(body) and not re.search(rf"(?i)\bAS\s+({'|'.join(built_in())})\b", body):
        body = with_siblings(body, "measures", "overlap")
    words, lists = _words(body), dict[str, Aggregate]()
    read = [name for name in columns() if name in words]
    read += [f"{built_in_measure(name).expression} AS {name}" for name in built_in() if name in words]
    tables = f"overlap AS (SELECT {', '.join(read) or 1})"
    if _reads_shared(body):
        for name in (name for name in FEATURE_COLUMNS if name in words or name == "hyponym_rank"):
            lists[name] = Aggregate(f"list_of_{name}", f"array_agg({name} ORDER BY hyponym_rank)", False)
        tables += f", shared AS (SELECT {', '.join(f'unnest({one.name}) AS {name}' for name, one in lists.items())})"
        body = _replace_calls(body, lambda call: f"coalesce({call.text}, 0)" if call.is_additive else call.text)
    return f"(WITH {tables} SELECT dsm_query.{column} FROM (\n{body}\n) AS dsm_query)", tuple(lists.values())


def _check(session: Session, measure: Measure, body: str, column: str) -> None:
    """Raise a QueryError unless the measure gives a number for each pair. It is tried on tables of NULLs."""
    overlap = ", ".join(f"NULL::DOUBLE AS {name}" for name in columns())
    if column not in names_in(body):
        raise QueryError(f"it gives no numeric column named {column}")
    if not _reads_shared(body):
        blank = overlap + "".join(f", NULL::DOUBLE AS {name}" for name in built_in())
        ((rows,),) = session.fetch(f"WITH overlap AS (SELECT {blank} LIMIT 0) SELECT count(*) FROM (\n{body}\n)")
        if rows or "over" in _words(body):
            raise QueryError("overlap holds one pair at a time, so an aggregate or a window must read shared")
    shared = ", ".join(
        f"NULL::{'VARCHAR' if name in FEATURE_TEXTS else 'DOUBLE'} AS {name}" for name in FEATURE_COLUMNS
    )
    own = {one.name: one.call for one in measure.aggregates if one.name not in columns()}
    calls = "".join(f", {call} AS {name}" for name, call in own.items())
    tables = f"(SELECT {overlap}), (SELECT count(*){calls} FROM (SELECT {shared}, {overlap}))"
    ((_, kind, *_),) = session.fetch(f"DESCRIBE SELECT ({measure.expression}) FROM {tables}")
    if not re.fullmatch(r"DOUBLE|FLOAT|DECIMAL\S*|U?\w*INT(EGER)?", kind):
        raise QueryError(f"it gives no numeric column named {column}")


def _cause_of(error: str) -> str:
    if (unknown := re.search(r'Referenced column "(\w+)"', error)) and unknown[1].lower() in FEATURE_COLUMNS:
        return f"{unknown[1]} differs for each feature, so it must be inside an aggregate over shared"
    return re.sub(r"\s+", " ", error.split("\n\nLINE")[0]).rstrip(".!?")


def _line_of(error: str, text: str) -> int:
    """Return the line of a syntax error, or the first with the name that the error is about, or the query's first."""
    if error.startswith("Parser") and (given := re.search(r"\nLINE (\d+):", error)):
        return int(given[1])
    lines = [_words(line.partition("--")[0]) for line in text.splitlines()]
    name = re.search(r"(?:with name |[\"'])(\w+)", error)
    naming = [number for number, words in enumerate(lines, 1) if name and name[1].lower() in words]
    return next(iter(naming or [number for number, words in enumerate(lines, 1) if words]), 1)


def _replace_calls(sql: str, replacement: Callable[[_Call], str]) -> str:
    """Replace each outermost call of an aggregate function, with its FILTER clause. Window functions are left."""
    result, done = "", 0
    for name in re.finditer(r"(?<![\w.])(\w+)\s*(?=\()", _without_strings(sql)):
        if name.start() < done or name[1].lower() not in _aggregate_functions():
            continue
        rest = sql[name.end() :]
        if (end := CALL_END.match(_outermost(rest))) and not end["over"]:
            condition = re.sub(r"(?i)^\s*WHERE\b", "", rest[slice(*end.span("filter"))]).strip()
            unfiltered = name[1] + rest[: max(end.end(1) + 1, end.end(2))]
            call = _Call(name[1].lower(), rest[1 : end.end(1)].strip(), condition, unfiltered)
            result, done = result + sql[done : name.start()] + replacement(call), name.end() + end.end()
    return result + sql[done:]


@cache
def _aggregate_functions() -> set[str]:
    with closing(Session(threads=1)) as session:
        rows = session.fetch("SELECT function_name FROM duckdb_functions() WHERE function_type = 'aggregate'")
    unlisted = {"geomean", "geometric_mean", "wavg", "weighted_avg", "percentile_cont", "percentile_disc"}
    return unlisted | {name for (name,) in rows}


def _reads_shared(body: str) -> bool:
    return bool(re.search(r'(?i)(\bFROM|\bJOIN|,)\s*"?shared\b', _without_strings(body)))


def _words(sql: str) -> set[str]:
    return set(names_in(_without_strings(sql)))


def _without_strings(sql: str) -> str:
    """Return text of the same length, with spaces in place of each quoted string."""
    return re.sub(QUOTED, lambda match: " " * len(match[0]), sql)


def _outermost(sql: str) -> str:
    """Return text of the same length, with spaces in place of strings and of whatever is inside brackets."""
    kept, depth = [], 0
    for character in _without_strings(sql):
        depth -= character in ")]"
        kept.append(" " if depth > 0 else character)
        depth += character in "(["
    return "".join(kept)
