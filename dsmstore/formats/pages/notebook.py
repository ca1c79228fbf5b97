"""The pictures, as a notebook's cell takes them. Nothing is imported until one is drawn."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pyarrow as pa

    from dsmstore.formats.thesauri.hierarchy import Hierarchy


def pair_cell(rows: pa.Table, hyponym: str, hypernym: str, spellings: Callable[[str], list[str]]) -> str:
    """It has no script, so it shows in a notebook that is not trusted too."""
    from dsmstore.formats.pages.pair import pair_picture
    from dsmstore.formats.pages.rendering import inlined

    picture = pair_picture(rows.to_pylist(), hyponym, hypernym, spellings)
    return f'<style>{inlined("base.css", "pair.css")}</style><div class="dsm framed">{picture}</div>'


def tree_cell(hierarchy: Hierarchy) -> str:
    """The saved page, in a frame that keeps its script from the notebook."""
    from dsmstore.formats.pages.rendering import templates
    from dsmstore.formats.pages.tree import tree_page

    return templates().get_template("tree_frame.html").render(page=tree_page(hierarchy))
