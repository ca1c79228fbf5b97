"""Noticing that a text is not in the language that it is read in, by its share of each language's function words."""

import numpy as np
import pyarrow as pa

from dsmstore.corpus.language import FUNCTION_WORDS, NAMES, Language, load_language, matching
from dsmstore.corpus.tokens import normalised
from dsmstore.formats.arrays import Array, to_arrow
from dsmstore.reporting import log

UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{5}"
COMMONEST_FORMS = 2000  # function words are among these
# Prose has about 0.45 function words to a word, and those of a related language make up to 0.2.
OWN_SHARE, FOREIGN_SHARE = 0.3, 0.1
LEAST_FUNCTION_WORDS, LEAST_FORMS = 3, 200  # with fewer distinct ones, a text shows nothing


def check_language(forms: pa.Array, counts: Array, language: Language, source: str) -> None:
    """Warn if the source, whose forms have these counts, is plainly in another language."""
    common = np.flatnonzero(counts)
    common = common[np.argsort(-counts[common], kind="stable")[:COMMONEST_FORMS]]
    words = normalised(forms.take(to_arrow(common)))
    is_word = matching(words, r"\pL")
    total = counts.sum() - counts[common[~is_word]].sum()

    def share(marks: Array) -> float:
        return float(counts[common[marks]].sum() / max(total, 1))

    own = share(language.listed(words, *FUNCTION_WORDS))
    if own >= OWN_SHARE:
        return
    if share(matching(words, UNSPACED)) > OWN_SHARE:
        log.warning(
            f"{source} is written without spaces, so its words and terms cannot be told apart. "
            "It needs a parse: give CoNLL-U, or --spacy MODEL."
        )
        return
    others = {name: load_language(name).listed(words, *FUNCTION_WORDS) for name in NAMES}
    name = max(others, key=lambda name: share(others[name]))
    chosen = next((name.title() for name, code in NAMES.items() if code == language.name), language.name)
    if share(others[name]) > max(OWN_SHARE, 2 * own) and others[name].sum() >= LEAST_FUNCTION_WORDS:
        log.warning(f"{source} looks like {name.title()}, and is read as {chosen}. Give --language {NAMES[name]}.")
    elif own < FOREIGN_SHARE and is_word.sum() >= LEAST_FORMS and language.words["articles"]:
        choices = ", ".join(NAMES.values())
        log.warning(f"{source} does not look like {chosen} prose. --language takes {choices}, or a file of your own.")
