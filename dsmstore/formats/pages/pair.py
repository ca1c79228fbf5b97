"""The rows of `explain` as a picture."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from dsmstore.formats.pages.marking import marked
from dsmstore.formats.pages.rendering import templates

WIDTH, HEIGHT = 360, 200  # of the drawing of the circles


class Circle(NamedTuple):
    x: float
    radius: float


class Inclusion(NamedTuple):
    """Two circles for two words. Each area is a word's total weight, and the overlap is the weight they share."""

    hyponym: Circle
    hypernym: Circle
    forward: float
    backward: float


def pair_picture(
    rows: Iterable[dict[str, Any]],
    hyponym: str,
    hypernym: str,
    spellings: Callable[[str], list[str]],
    measure: str = "hybrid",
) -> str:
    """Return HTML that needs base.css and pair.css. `measure` is the one whose scores are shown large."""
    sections = defaultdict(list)
    for row in rows:
        sections[row["section"]].append(row)
    scores = {row["measure"]: row for row in sections["score"]}
    words = {"hyponym": spellings(hyponym), "hypernym": spellings(hypernym)} if sections["sentence"] else {}
    clarke = scores.get("clarkede", {})
    return (
        templates()
        .get_template("pair_picture.html")
        .render(
            hyponym=hyponym,
            hypernym=hypernym,
            sections=sections,
            scores=scores,
            measure=measure,
            sentences=[row | {"pieces": marked(row["sentence"], words)} for row in sections["sentence"]],
            inclusion=None if clarke.get("forward") is None else inclusion(clarke["forward"], clarke["backward"]),
            size=(WIDTH, HEIGHT),
        )
    )


def inclusion(forward: float, backward: float) -> Inclusion:
    """Place two words' circles so that their overlap shows the measure ClarkeDE, which is given in both directions."""
    narrow, broad = 1.0, math.sqrt(forward / backward) if forward and backward else 1.0
    near, far = abs(narrow - broad), narrow + broad
    for _ in range(40):  # the overlap shrinks as the centres part
        distance = (near + far) / 2
        near, far = (distance, far) if lens_area(narrow, broad, distance) > forward * math.pi else (near, distance)
    left, right = min(-narrow, distance - broad), max(narrow, distance + broad)
    scale = min(WIDTH / (right - left), HEIGHT / (2 * max(narrow, broad)))
    origin = WIDTH / 2 - scale * (left + right) / 2
    circles = Circle(origin, scale * narrow), Circle(origin + scale * distance, scale * broad)
    return Inclusion(*circles, forward, backward)


def lens_area(first: float, second: float, distance: float) -> float:
    """Return the area of the overlap of two circles with these radii, which is the sum of two circular segments."""

    def segment(own: float, other: float) -> float:
        angle = 2 * math.acos(max(-1, min(1, (distance**2 + own**2 - other**2) / (2 * distance * own))))
        return own**2 * (angle - math.sin(angle)) / 2

    return segment(first, second) + segment(second, first)
