"""The BLESS experiment as one self-contained HTML page."""

import base64
from collections.abc import Iterable
from html import escape
from pathlib import Path
from string import Template

import polars as pl

from dsmstore.discovery.reader import Reader
from dsmstore.evaluation.bless_tables import RELATIONS, Bless
from dsmstore.evaluation.boxplots import boxplots
from dsmstore.formats.files.destination import replacing

# Table 1 of Lenci & Benotto (2012), on TypeDM. It is shown for comparison, and used for nothing else.
PAPER = {
    "cosine": (0.79, 0.23, 0.21, 0.30),
    "weedsprec": (0.45, 0.40, 0.31, 0.32),
    "cosweeds": (0.69, 0.29, 0.23, 0.30),
    "clarkede": (0.45, 0.39, 0.28, 0.33),
    "invcl": (0.38, 0.40, 0.31, 0.34),
}


def write_report(result: Bless, reader: Reader, path: Path) -> None:
    recipe = reader.manifest.space(reader.space.name).recipe
    page = Template(Path(__file__).with_name("report.html").read_text(encoding="utf-8")).substitute(
        store=escape(reader.folder.name),
        space=escape(f"{reader.space.name} ({recipe.weighting}, {reader.space.files['weights'].rows:,} tuples)"),
        coverage=escape(result.coverage),
        ap=_rows(_ap(result)),
        figure=base64.b64encode(boxplots(result, "svg")).decode(),
        tukey=_rows(_tukey(result)),
    )
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8")


def _ap(result: Bless) -> Iterable[tuple[str, list[str]]]:
    for measure, *ours in result.ap.iter_rows():
        yield (measure, [*_marking_best(ours, 3), *_marking_best(PAPER.get(measure, [None] * len(RELATIONS)), 2)])


def _marking_best(values: Iterable[float | None], digits: int) -> list[str]:
    values = list(values)
    best = max(value or 0 for value in values)
    return [_number(value, f".{digits}f", value == best) for value in values]


def _tukey(result: Bless) -> Iterable[tuple[str, list[str]]]:
    for (measure,), tests in result.tukey.group_by("measure", maintain_order=True):
        cells = [
            _number(difference, "+.2f", significant)
            + f"<small>{'p &lt; 0.001' if p < 0.001 else f'p = {p:.3f}'}</small>"
            for difference, p, significant in tests.select("difference", "p", "significant").iter_rows()
        ]
        concepts = result.nearest.filter(pl.col("measure") == measure)["concept"].n_unique()
        yield str(measure), [str(concepts), *cells]


def _number(value: float | None, style: str, strong: bool) -> str:
    text = "–" if value is None else format(value, style).replace("-", "−")
    return f"<strong>{text}</strong>" if strong else text


def _rows(rows: Iterable[tuple[str, list[str]]]) -> str:
    return "\n".join(f"<tr><th>{escape(name)}</th><td>{'</td><td>'.join(cells)}</td></tr>" for name, cells in rows)
