"""The HTML that a notebook shows for `explain` and `taxonomy`. Nothing is imported until one is drawn."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pyarrow as pa

    from dsmstore.formats.thesauri.hierarchy import Hierarchy


def pair_cell(rows: pa.Table, hyponym: str, hypernym: str, spellings: Callable[[str], list[str]]) -> str:
    """Return the HTML that a notebook shows for `explain`. It has no script, so an untrusted notebook shows it too."""
    from dsmstore.formats.pages.pair import pair_picture
    from dsmstore.formats.pages.rendering import inlined

    picture = pair_picture(rows.to_pylist(), hyponym, hypernym, spellings)
    return f'<style>{inlined("base.css", "pair.css")}</style><div class="dsm framed">{picture}</div>'


def tree_cell(hierarchy: Hierarchy, **page: Any) -> str:
    """Return the saved page inside a frame, so that its script cannot reach the notebook."""
    from dsmstore.formats.pages.rendering import templates
    from dsmstore.formats.pages.tree import tree_page

    return templates().get_template("tree_frame.html").render(page=tree_page(hierarchy, **page))
