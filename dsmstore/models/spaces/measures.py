"""Measures: SQL files that hold a formula over a pair's overlap sums and its words' totals."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from dsmstore.engines.duck import Session
from dsmstore.engines.quoting import identifier
from dsmstore.engines.scripts import Script, formula, names_in, scripts, with_siblings
from dsmstore.errors import InputError, QueryError, UsageError

LENCI_BENOTTO = ("cosine", "weedsprec", "cosweeds", "clarkede", "invcl")
BASELINE = "frequency"
ROLES = ("hyponym", "hypernym")
TOTALS = {
    "features": "The number of the {}'s features.",
    "total": "The sum of the {}'s weights.",
    "norm": "The Euclidean length of the {}'s weights.",
    "frequency": "The {}'s total before weighting.",
    "entropy": "The entropy of the {}'s unweighted row, in bits.",
    "feature_entropy": "The median entropy of the {}'s top 50 features, in bits.",
}
RESERVED = ("hyponym", "hypernym", "missing", "position", "hyponym_id", "hypernym_id")


@dataclass(frozen=True)
class Measure:
    name: str
    expression: str

    @cached_property
    def sums(self) -> list[str]:
        """The overlap sums that it reads. No others are worked out."""
        return [name for name in scripts("sums") if name in names_in(self.expression)]

    @cached_property
    def totals(self) -> list[str]:
        """The totals that it reads, of either word."""
        read = names_in(self.expression)
        return [name for name in TOTALS if any(f"{role}_{name}" in read for role in ROLES)]

    @property
    def score(self) -> str:
        """SQL for the score, which is NULL where the formula is not a finite number."""
        return f"CASE WHEN isfinite(({self.expression})::DOUBLE) THEN ({self.expression})::DOUBLE END"

    @property
    def column(self) -> str:
        return identifier(self.name)


def built_in() -> list[str]:
    return list(dict.fromkeys([*LENCI_BENOTTO, *scripts("measures")]))


def columns() -> dict[str, str]:
    """What a measure can read from `overlap`, besides the built-in measures."""
    sums = {name: script.summary for name, script in scripts("sums").items()}
    return sums | {f"{role}_{name}": text.format(role) for role in ROLES for name, text in TOTALS.items()}


def load_measure(session: Session, name: str) -> Measure:
    """A built-in measure by its name, or a user's own by the path of its .sql file."""
    return _read_measure(session.fork(), Path(name)) if is_file(name) else built_in_measure(name)


def is_file(name: str) -> bool:
    return name.lower().endswith(".sql")


def sums_read_by(measures: Iterable[Measure]) -> list[str]:
    return sorted({name for measure in measures for name in measure.sums})


@cache
def term_of(sum_name: str) -> str:
    """What an overlap sum adds up for each shared feature."""
    return formula("sums", sum_name, "shared").removeprefix("sum")


@cache
def built_in_measure(name: str) -> Measure:
    return Measure(name, formula("measures", name, "overlap"))


def _read_measure(session: Session, path: Path) -> Measure:
    try:
        script = Script.parse(path.stem.lower(), path.read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeError) as error:
        raise InputError(str(path), f"cannot be read ({error})", "Give a SQL file in UTF-8") from None
    if script.name in (*scripts("measures"), *RESERVED, *columns()) or not script.name:
        raise UsageError(f"{path}: the name {script.name!r} is taken. Rename the file.")
    blank = ", ".join(f"NULL::DOUBLE AS {name}" for name in [*columns(), *scripts("measures")])
    body = f"FROM (\n{script.body}\n)"
    cure = "Write: SELECT <formula> AS score FROM overlap. `dsmstore measures --columns` lists what it can read"
    try:
        # Binding the file in a subquery checks it and runs none of it.
        described = session.fetch(f"DESCRIBE WITH overlap AS (SELECT {blank}) {body}")
    except QueryError as error:
        cause = re.sub(r"\s+", " ", str(error).split("\n\nLINE")[0]).rstrip(".!")
        raise InputError(str(path), cause, cure) from None
    kinds = {name.lower(): kind for name, kind, *_ in described}
    if not re.fullmatch(r"DOUBLE|FLOAT|DECIMAL\S*|U?\w*INT(EGER)?", kinds.get("score", "")):
        raise InputError(str(path), "it gives no numeric column named score", cure)
    ((from_nothing,),) = session.fetch(f"WITH overlap AS (SELECT {blank} LIMIT 0) SELECT count(*) {body}")
    if from_nothing or "over" in names_in(script.body):
        raise InputError(str(path), "a measure sees one pair at a time, so it takes no aggregate or window", cure)
    expression = script.expression("overlap")
    if expression and not {"overlap", "as", "distinct"} & set(names_in(expression)) and len(described) == 1:
        return Measure(script.name, with_siblings(expression, "measures", "overlap"))
    # Anything else runs as a subquery for each pair, over an `overlap` of that one pair.
    read = [name for name in columns() if name in names_in(script.body)]
    read += [f"{built_in_measure(name).expression} AS {name}" for name in built_in() if name in names_in(script.body)]
    return Measure(script.name, f"(WITH overlap AS (SELECT {', '.join(read) or 1}) SELECT score {body})")
