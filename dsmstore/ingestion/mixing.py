"""Refusing to add sources whose weights are in different units."""

from dsmstore.errors import StoreError
from dsmstore.storage.manifest import PATTERNS_ONLY, Source


def refuse_mixing(sources: list[Source], given: set[str], before: str, asked: str | None) -> None:
    """Raw counts and ready-made weights cannot be added, since their sum would mean nothing.

    `given` has the digests of the command's sources. `before` is the store's weighting, and `asked` the command's.
    """
    sources = [source for source in sources if source.weights != PATTERNS_ONLY]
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
        return
    raise StoreError(f"{cause}. The two cannot be added, so nothing was changed: use another store. {cure}")
