"""The BLESS experiment as one self-contained HTML page."""

import base64
from collections.abc import Sequence
from pathlib import Path

from dsmstore.discovery.reader import Reader
from dsmstore.evaluation.bless_tables import RELATIONS, Bless
from dsmstore.evaluation.boxplots import boxplots
from dsmstore.formats.files.destination import write_text
from dsmstore.formats.pages.rendering import templates

# Table 1 of Lenci & Benotto (2012), on TypeDM. It is shown for comparison, and used for nothing else.
PAPER = {
    "cosine": (0.79, 0.23, 0.21, 0.30),
    "weedsprec": (0.45, 0.40, 0.31, 0.32),
    "cosweeds": (0.69, 0.29, 0.23, 0.30),
    "clarkede": (0.45, 0.39, 0.28, 0.33),
    "invcl": (0.38, 0.40, 0.31, 0.34),
}


def write_report(result: Bless, readers: Sequence[Reader], path: Path) -> None:
    tests = result.tukey.group_by("measure", maintain_order=True)
    spaces = {reader.space.name: reader.manifest.space(reader.space.name) for reader in readers}
    template = templates().get_template("bless_report.html")
    page = template.render(
        store=readers[0].folder.name,
        space=", ".join(
            f"{name} ({one.recipe.weighting}, {one.files['weights'].rows:,} tuples)" for name, one in spaces.items()
        ),
        coverage=result.coverage,
        ap=[
            (name, ours, PAPER.get(name.partition("@")[0], [None] * len(RELATIONS)))
            for name, *ours in result.ap.iter_rows()
        ],
        figure=base64.b64encode(boxplots(result, "svg")).decode(),
        tukey=[(name, len(result.z_scores(name)[0]), rows.to_dicts()) for (name,), rows in tests],
    )
    write_text(path, [page])
