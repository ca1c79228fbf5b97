"""The templates, which escape whatever they are given, and the styles and scripts that go with them."""

import math
import re
from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup

TEMPLATES, STATIC = (Path(__file__).with_name(name) for name in ("templates", "static"))


@cache
def templates(*folders: Path) -> jinja2.Environment:
    """Return an environment with the templates of this package and of `folders`."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([*folders, TEMPLATES]),
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": number, "percent": percent}
    environment.globals["inlined"] = inlined
    return environment


def inlined(*names: str) -> Markup:
    """Join static files into one text. Scripts then share one scope, so their imports are removed."""
    text = "\n".join((STATIC / name).read_text(encoding="utf-8") for name in names)
    return Markup(re.sub(r"(?m)^import .*\n", "", text))


def number(value: float | None) -> str:
    """Write a number with about three digits, such as 1,234 or 12.3 or 0.12."""
    if value is None or math.isnan(value):
        return "–"
    places = 0 if abs(value) >= 100 or isinstance(value, int) else 1 if abs(value) >= 10 else 2
    return f"{value:,.{places + (0.001 <= abs(value) < 0.01)}f}".replace("-", "−")


def percent(share: float) -> str:
    return f"{share:.1%}" if 0 < share < 0.1 else f"{share:.0%}"
