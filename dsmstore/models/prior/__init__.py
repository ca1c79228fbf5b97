"""The prior: general knowledge that a small corpus does not state, as a lexicon of nouns and a model of terms.

Both are installed with dsmstore, in the folder `files`. `python -m training` rebuilds them.
"""

from functools import cache
from pathlib import Path

FILES = Path(__file__).with_name("files")


@cache
def wordnet_languages() -> list[str]:
    """The codes of the languages in which the lexicon has labels."""
    return sorted(path.stem.removeprefix("labels-") for path in FILES.glob("labels-*.parquet"))


def wordnet_language(tag: str) -> str | None:
    """Which of the lexicon's languages a tag such as "en-GB" stands for. None if it has no labels in that language."""
    code = tag.partition("-")[0].lower()
    return code if code in wordnet_languages() else None
