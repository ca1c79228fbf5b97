"""Figure 1 of Lenci & Benotto (2012): for each measure, the nearest relata's z-scores by relation."""

import io
from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from dsmstore.errors import UsageError
from dsmstore.evaluation.bless_tables import RELATIONS, Bless
from dsmstore.formats.files.destination import replacing

FORMATS = ("png", "svg", "pdf")
PANELS_ACROSS = 3
HYPERNYM_COLOUR, OTHER_COLOUR = "#f2b056", "#d5dde5"


def boxplots(result: Bless, format: str) -> bytes:
    measures = result.scored.scores.columns
    across = min(PANELS_ACROSS, len(measures))
    down = -(-len(measures) // across)
    figure = Figure(figsize=(3.4 * across, 3 * down), layout="constrained")
    for number, measure in enumerate(measures):
        axes = figure.add_subplot(down, across, number + 1, ylim=(-1.6, 1.6))  # four z-scores lie within ±1.5
        axes.axhline(0, color="#bbbbbb", linewidth=0.6, zorder=0)
        drawn = axes.boxplot(
            result.z_scores(measure),
            tick_labels=[relation.replace("_", "-") for relation in RELATIONS],
            widths=0.6,
            patch_artist=True,
            medianprops={"color": "black", "linewidth": 2},
            flierprops={"markersize": 3.5, "markeredgewidth": 0.6},
        )
        for relation, box in zip(RELATIONS, drawn["boxes"], strict=True):
            box.set_facecolor(HYPERNYM_COLOUR if relation == "hyper" else OTHER_COLOUR)
        axes.set_title(measure, parse_math=False)
        axes.set_ylabel("" if number % across else "z-score of the nearest relatum")
        axes.spines[["top", "right"]].set_visible(False)
    image = io.BytesIO()
    with rc_context({"svg.hashsalt": "dsmstore"}):
        figure.savefig(image, format=format, dpi=150)
    return image.getvalue()


def write_boxplots(result: Bless, path: Path) -> None:
    format = path.suffix.lower().lstrip(".")
    if format not in FORMATS:
        raise UsageError(f"Cannot draw {path}. End its name in .png, .svg or .pdf.")
    with replacing(path) as draft:
        draft.write_bytes(boxplots(result, format))
