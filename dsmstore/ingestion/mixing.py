"""Setting the default space's weighting, and refusing to add sources whose weights are in different units."""

from dataclasses import replace

from dsmstore.errors import StoreError
from dsmstore.ingestion.revision import Revision
from dsmstore.storage.manifest import DEFAULT_SPACE, PATTERNS_ONLY, Recipe


def set_weighting(revision: Revision, given: set[str], asked: str | None) -> None:
    """Use the `asked` weighting, if any, unless the store would then add raw counts to ready-made weights.

    `given` has the digests of the command's sources.
    """
    recipe = revision.recipes.get(DEFAULT_SPACE, Recipe())
    before, sources = recipe.weighting, [source for source in revision.sources if source.weights != PATTERNS_ONLY]
    old = {source.weights for source in sources if source.digest not in given}
    new = {source.weights for source in sources if source.digest in given}
    if old and asked and (asked == "none") != (before == "none"):
        held, offered = ("ready-made weights", "raw counts")[:: 1 if before == "none" else -1]
        cause = f"The store holds {held} (weighting {before}), and --weighting {asked} adds {offered}"
        cure = f"If both are of one kind, first run: dsmstore space STORE default --weighting {asked}"
    elif before != "none" and not asked and "fractional" in new and old and "fractional" not in old:
        cause = f"The store holds raw counts (weighting {before}), and the new weights are not whole numbers"
        cure = f"If they are counts too, say so with --weighting {before}"
    elif (asked or before) == "none" and {"counted", "fractional"} <= old | new and new != old:
        cause = "Rows without a weight are raw counts, and other rows have ready-made weights"
        cure = "If both are of one kind, give every row a weight"
    else:
        revision.recipes[DEFAULT_SPACE] = replace(recipe, weighting=asked or before)
        return
    raise StoreError(f"{cause}. The two cannot be added, so nothing was changed: use another store. {cure}")
