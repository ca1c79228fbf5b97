"""Building, replacing and dropping named spaces."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

from dsmstore.engines.duck import Session, read_parquet
from dsmstore.engines.scripts import scripts
from dsmstore.errors import UsageError, unknown_choice
from dsmstore.ingestion.revision import Revision, revising
from dsmstore.models.spaces.marginals import links_matching
from dsmstore.reporting import listed, log
from dsmstore.storage.manifest import DEFAULT_SPACE, Recipe

NAME = re.compile(r"\w[\w.-]{0,63}")


def put_space(
    folder: Path,
    session: Session,
    name: str,
    weighting: str | None = None,
    links: str | Sequence[str] = (),
    min_weight: float | None = None,
    top_features: int | None = None,
) -> None:
    """Build a space, replacing any of that name. With no `weighting`, it keeps its own or takes the default's."""
    if not NAME.fullmatch(name):
        raise UsageError(f"{name!r} cannot name a space. Use up to 64 letters, digits, dots, - and _.")
    check_limits(min_weight, top_features)
    weighting, globs = (weighting and known_weighting(weighting), [links] if isinstance(links, str) else list(links))
    # The manifest holds plain numbers, and not NumPy's.
    least, most = None if min_weight is None else float(min_weight), top_features and int(top_features)
    with revising(folder, session) as revision:
        _check_links(revision, globs)
        weighting = weighting or revision.recipes.get(name, revision.recipes[DEFAULT_SPACE]).weighting
        revision.recipes[name] = Recipe(weighting, globs, least, most)
        revision.commit(rebuild=[name])


def drop_space(folder: Path, session: Session, name: str) -> None:
    if name == DEFAULT_SPACE:
        raise UsageError("The space default always exists. It can be replaced, but not dropped.")
    with revising(folder, session) as revision:
        if revision.recipes.pop(name, None) is None:
            raise unknown_choice("space", name, revision.recipes)
        revision.commit()
    log.info(f"Dropped the space {name}. `dsmstore vacuum` frees its files.")


def known_weighting(name: str) -> str:
    if name.lower() not in scripts("weightings"):
        raise unknown_choice("weighting", name, scripts("weightings"))
    return name.lower()


def check_limits(min_weight: float | None, top_features: int | None) -> None:
    if min_weight is not None and not (math.isfinite(min_weight) and abs(min_weight) < 1e38):
        raise UsageError("--min-weight must be a finite number.")
    if top_features is not None and not 1 <= top_features < math.inf:
        raise UsageError("--top-features must be 1 or more.")


def check_links(links: list[str], globs: list[str]) -> None:
    """Refuse a glob that matches no link. It is probably mistyped, and would silently give the wrong space."""
    for glob in globs:
        if not links_matching(links, glob.removeprefix("!")).any():
            raise UsageError(f"--links {glob!r} matches no link. The commonest are: {listed(links, most=10)}.")


def _check_links(revision: Revision, globs: list[str]) -> None:
    if not globs:
        return
    transaction = revision.transaction
    files = transaction.checked([transaction.manifest.space(DEFAULT_SPACE).files["links"]])
    query = f"SELECT link FROM {read_parquet(files)} ORDER BY tuples DESC, link"
    check_links([link for (link,) in revision.session.fetch(query)], globs)
