"""The prior's model: a small English encoder that was tuned to compare terms, also ones that it has never seen.

It gives each term one vector. A linear *head* turns that into the vector for each question, such as "what is this a
kind of?". docs/how-it-works/prior.md says how it was trained.
"""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np

from dsmstore.formats.arrays import Array
from dsmstore.models.inference import Inference
from dsmstore.models.prior import FILES
from dsmstore.resources import Resources

DIMENSIONS, MOST_TOKENS = 384, 32
FILE_BYTES = 23_000_000
MOST_REMEMBERED = 20_000
_recent: dict[str, Array | None] = {}  # the steps of one job ask for the same terms, so the latest vectors are kept
_loading = threading.Lock()


@dataclass(frozen=True, eq=False)
class TermVectors:
    """The vectors of some terms, a row for each. Every head but `termhood` has rows of unit length."""

    vectors: Array

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, rows: Any) -> "TermVectors":
        return TermVectors(self.vectors[rows])

    @cached_property
    def as_child(self) -> Array:
        """Vectors that lie near the `as_parent` vector of the term's direct parent: `oak` is near `tree`."""
        return _unit_rows(self._head("as_child"))

    @cached_property
    def as_descendant(self) -> Array:
        """Vectors that lie near the `as_parent` vectors of all the term's ancestors: `oak` is near `organism`."""
        return _unit_rows(self._head("as_descendant"))

    @cached_property
    def as_parent(self) -> Array:
        return _unit_rows(self._head("as_parent"))

    @cached_property
    def synonym(self) -> Array:
        """Vectors that are close for terms with the same meaning, and far apart for opposites and siblings."""
        return _unit_rows(self._head("synonym"))

    @cached_property
    def topic(self) -> Array:
        """Vectors that are close for terms on the same subject: `grill` is near `charcoal`."""
        return _unit_rows(self._head("topic"))

    @cached_property
    def termhood(self) -> Array:
        """The log-odds that a phrase is a whole noun term, such as `heart rate`, and not `renal` or `builds muscle`."""
        return self._head("termhood")[:, 0]

    def _head(self, name: str) -> Array:
        weights = _heads()[name]  # the last row is the bias
        result: Array = self.vectors @ weights[:-1] + weights[-1]
        return result


def encode(terms: Sequence[str], resources: Resources | None = None) -> TermVectors:
    """Encode English terms, in any case. With `resources`, all of its threads do the work."""
    texts = [term.replace("_", " ").lower() for term in terms]
    known = {text: _recent.get(text) for text in texts}
    if new := [text for text, vector in known.items() if vector is None]:
        with _loading:
            inference = _inference()
        known |= zip(new, inference.encode(new, resources), strict=True)
        if len(_recent) + len(new) > MOST_REMEMBERED:
            _recent.clear()
        _recent.update((text, known[text]) for text in new if len(new) <= MOST_REMEMBERED)
    return TermVectors(np.array([known[text] for text in texts], np.float32).reshape(-1, DIMENSIONS))


@cache
def common_classes() -> tuple[list[str], TermVectors]:
    """Some thousands of everyday names of kinds, such as `device` and `hormone`, commonest first, with vectors."""
    with np.load(FILES / "classes.npz") as classes:
        return classes["labels"].tolist(), TermVectors(_unit_rows(classes["vectors"].astype(np.float32)))


@cache
def model_version() -> str:
    """Return an id of the installed model. Vectors from models with different ids cannot be compared."""
    return (FILES / "version.txt").read_text(encoding="ascii").strip()


@cache
def _inference() -> Inference:
    return Inference((FILES / "encoder.onnx").read_bytes(), FILES / "tokenizer.json", MOST_TOKENS)


@cache
def _heads() -> dict[str, Array]:
    with np.load(FILES / "heads.npz") as heads:
        return {name: heads[name].astype(np.float32) for name in heads}


def _unit_rows(rows: Array) -> Array:
    unit: Array = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    return unit
