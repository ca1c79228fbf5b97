"""The settings of a training run. Nothing heavy is imported here, since `--help` shows the defaults."""

import math
from dataclasses import dataclass, replace
from typing import Any

from dsmstore.errors import UsageError, unknown_choice

METHODS = ("sgns", "hypervec", "walks")
MOST_ADDED_EPOCHS = 15
ENCODED = "encoded"  # the usual name of an embedding by a pretrained encoder
MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
PRIOR_MODEL = "prior"  # as a --model, the encoder that is installed with dsmstore
DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


@dataclass(frozen=True)
class Settings:
    """The settings of skip-gram. A narrow window finds similar words, and a wide one finds words of the same topic."""

    dimensions: int = 128
    window: int = 2
    negatives: int = 5
    epochs: int = 5
    learning_rate: float = 0.08
    sample: float = 1e-3
    min_count: int = 5
    max_words: int = 1_000_000
    walks: int = 100
    seed: int = 1
    centred: bool = True  # whether the direction that all vectors share is taken out
    random_contexts: bool = False  # whether context vectors start at random, and not at 0
    least_tokens: int = 20_000_000  # a small corpus gets more epochs, until it has been trained on this many tokens

    def for_corpus(self, tokens: int) -> "Settings":
        wanted = math.ceil(self.least_tokens / max(1, tokens))
        return replace(self, epochs=max(self.epochs, min(wanted, MOST_ADDED_EPOCHS)))


TOPICAL = Settings(window=10, learning_rate=0.15, sample=1e-4, centred=False, least_tokens=0)
# The ADAPT paper gives no subsampling, learning rate or number of epochs, so those are our choice.
ADAPT = replace(
    TOPICAL,
    dimensions=300,
    window=5,
    negatives=20,
    min_count=1,
    max_words=100_000,
    learning_rate=0.075,
    random_contexts=True,
)
PRESETS = {"adapt": ADAPT, "topical": TOPICAL}
LIMITS = {
    "dimensions": (1, 10_000),
    "window": (1, 1000),
    "negatives": (1, 1000),
    "learning_rate": (1e-6, 1),
    "sample": (0, 1),
    "seed": (0, math.inf),
}


def choose_settings(preset: str | None, given: dict[str, Any]) -> Settings:
    """Return a preset's settings, or the defaults, overridden by those values of `given` that are not None."""
    if preset is not None and preset.lower() not in PRESETS:
        raise unknown_choice("preset", preset, PRESETS)
    settings = PRESETS[preset.lower()] if preset else Settings()
    given = {name: value for name, value in given.items() if value is not None}
    for name, value in given.items():
        if name not in vars(settings):
            raise unknown_choice("setting", name, vars(settings))
        low, high = LIMITS.get(name, (1, 10**9))
        if not isinstance(value, int | type(getattr(settings, name))) or not low <= value <= high:
            span = f"{low} or more" if high == math.inf else f"from {low} to {high:,}"
            raise UsageError(f"--{name.replace('_', '-')} must be {span}, not {value!r}.")
    return replace(settings, **given, least_tokens=0 if "epochs" in given else settings.least_tokens)
