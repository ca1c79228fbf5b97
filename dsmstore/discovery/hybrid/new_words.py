"""Nouns that the store lacks. They get ids after its own, and are judged by their spelling."""

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.formats.arrays import Array, to_arrow
from dsmstore.models.lookup import Lookup, places_in

if TYPE_CHECKING:
    from dsmstore.discovery.hybrid.index import Index


def numbered(lookups: list[Lookup | None], stored: int) -> tuple[pa.Array, list[Lookup | None]]:
    """The sorted keys of the new nouns among some lookups, and the lookups with their ids."""
    stems = {place: _new_stems(one) for place, one in enumerate(lookups) if one is not None and one.inexact is not None}
    if not stems:
        return pa.nulls(0, pa.large_string()), lookups
    keys, with_ids = pa.concat_arrays(list(stems.values())).drop_null().unique().sort(), list(lookups)
    for place, lookup in enumerate(lookups):
        if lookup is not None and place in stems:
            new = places_in(stems[place], keys)
            with_ids[place] = lookup._replace(ids=np.where(new < 0, lookup.ids, stored + new))
    return keys, with_ids


def without_blanks(index: "Index", lookup: Lookup, spared: Array) -> Lookup:
    """A new word is unknown after all, unless its spelling says something or it is among the `spared`."""
    if not len(new := np.flatnonzero(lookup.ids >= index.stored)):
        return lookup
    ids = lookup.ids.copy()
    ids[new[index.are_blank(ids[new]) & ~np.isin(ids[new], spared)]] = -1
    return lookup._replace(ids=ids)


def _new_stems(lookup: Lookup) -> pa.Array:
    """For each term, its stem if it is a noun that is neither found nor ambiguous, and otherwise NULL."""
    stems, is_new = lookup.detail("stem").cast(pa.large_string()), pc.is_null(lookup.detail("choices"))
    return pc.if_else(pc.and_(is_new, to_arrow(lookup.ids < 0)), stems, pa.nulls(len(stems), stems.type))
