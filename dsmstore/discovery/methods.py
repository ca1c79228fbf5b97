"""The methods that `score`, `discover` and `evaluate` accept."""

from collections.abc import Sequence
from functools import cache
from os import PathLike

from dsmstore.arguments import Methods
from dsmstore.discovery.dense import Adapt, Dense
from dsmstore.discovery.evidence import Evidence, Features, Method
from dsmstore.discovery.hybrid.method import Hybrid
from dsmstore.discovery.isa import IsA
from dsmstore.discovery.reader import Reader
from dsmstore.engines.duck import Rows, Session
from dsmstore.engines.scripts import formula
from dsmstore.errors import UsageError, unknown_choice
from dsmstore.models.spaces.measures import FEATURE_COLUMNS, LENCI_BENOTTO, Measure, columns
from dsmstore.models.spaces.own_measures import OTHER_CHOICES, is_own, load_measure

DEFAULT = "hybrid"  # of `discover`
# Each kind of evidence, with the folder of sql/ that has its formulas and the step that they read.
EVIDENCE: dict[type[Evidence], tuple[str, str] | None] = {
    Features: ("measures", "overlap"),
    IsA: ("isa", "isa_pair"),
    Dense: ("similarities", "products"),
    Adapt: ("similarities", "products"),
    Hybrid: None,
}


def choose(reader: Reader, names: Methods | None, default: Sequence[str] | None = None) -> list[Method]:
    """Return the methods that some names, .sql files or queries stand for. Commas may separate names."""
    if default is None:
        default = list(Dense.methods()) if _prefers_vectors(reader) else LENCI_BENOTTO
    methods = [_method(reader, name) for name in names_given(names, default)]
    check_names([method.name for method in methods])
    return methods


def check_names(names: list[str]) -> None:
    if repeated := [name for name in names if names.count(name) > 1]:
        raise UsageError(f"Two measures have the same name, {repeated[0]}. Rename a file, or a query's column.")


def check_background(background: object, methods: Sequence[Method]) -> None:
    if background is not None and all(method.evidence is not Hybrid for method in methods):
        raise UsageError(f"Only hybrid uses a background, and {methods[0].name} does not. Leave out -m.")


def names_given(names: Methods | None, default: Sequence[str]) -> list[str]:
    given = map(str, [names] if isinstance(names, str | PathLike) else names or default)
    single = [one.strip() for name in given for one in ([name] if is_own(name) else name.lower().split(","))]
    return list(dict.fromkeys(single))


@cache
def built_in_methods() -> dict[str, Method]:
    return {
        name: Method(kind, Measure(name, formula(place[0], name, place[1]) if place else ""))
        for kind, place in EVIDENCE.items()
        for name in kind.methods()
    }


def list_measures(session: Session) -> Rows:
    found = [script for evidence in EVIDENCE for script in evidence.methods().values()]
    rows = [(s.name, s.fields["formula"], s.fields["range"], s.summary, s.fields["source"]) for s in found]
    return session.values(["measure", "formula", "range", "summary", "source"], rows)


def list_columns(session: Session) -> Rows:
    """List the columns that a user's measure can read: those of the table `shared`, then the precomputed sums."""
    return session.values(["column", "meaning"], list((FEATURE_COLUMNS | columns()).items()))


def _prefers_vectors(reader: Reader) -> bool:
    return reader.embedding.was_named or (Dense.is_in(reader) and not Features.is_in(reader))


def _method(reader: Reader, given: str) -> Method:
    if given in built_in_methods():
        return built_in_methods()[given]
    if not is_own(given):
        raise unknown_choice("measure", given, [*built_in_methods(), OTHER_CHOICES])
    return Method(Features, load_measure(reader.session, given))
