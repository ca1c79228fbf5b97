"""Recognise the language of a text by its function words, and that of a term by how common its words are."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.formats.arrays import Array, to_arrow, to_numpy
from dsmstore.formats.documents.frequencies import zipf_frequencies
from dsmstore.language.definition import FUNCTION_WORDS, NAMES, Language, load_language, matching
from dsmstore.language.tokens import normalised
from dsmstore.reporting import log

UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{5}"
COMMONEST_FORMS = 2000  # function words are among these
# About 45% of the words of prose are its language's function words. Those of a related language match up to 20%.
OWN_SHARE, FOREIGN_SHARE = 0.3, 0.1
LEAST_FUNCTION_WORDS, LEAST_FORMS = 3, 200  # a text with fewer distinct ones is too short to judge


def likeliest_languages(terms: pa.Array, languages: Sequence[Language]) -> Array:
    """For each lower-case term, the position in `languages` of the one in which its words are commonest."""
    words = pc.split_pattern_regex(terms, "[ -]")
    owners = to_numpy(pc.list_parent_indices(words))
    sums = [np.bincount(owners, zipf_frequencies(words.flatten(), one.tag), len(terms)) for one in languages]
    return np.asarray(np.argmax(sums, axis=0))


def split_by_language(terms: pa.Array, language: Language) -> Iterator[tuple[Array, pa.Array, Language]]:
    """For each of a store's languages, yield the positions of the terms that seem to be in it, those terms, and it."""
    if not language.others:
        yield np.arange(len(terms)), terms, language
        return
    languages = (language, *language.others)
    likeliest = likeliest_languages(pc.utf8_lower(terms), languages)
    for number, one in enumerate(languages):
        places = np.flatnonzero(likeliest == number)
        yield places, terms.take(to_arrow(places)), one


def in_own_language(change: Callable[[pa.Array, Language], pa.Array], terms: pa.Array, language: Language) -> pa.Array:
    """Apply a function to each term, with the one of the store's languages that the term seems to be in."""
    parts = [(places, change(some, own)) for places, some, own in split_by_language(terms, language)]
    order = np.argsort(np.concatenate([places for places, _ in parts]))
    return pa.concat_arrays([texts for _, texts in parts]).take(to_arrow(order))


def check_language(forms: pa.Array, counts: Array, language: Language, source: str) -> str | None:
    """Warn if a text is clearly not in `language`, and return the advice. `counts` says how often each form occurs."""
    fault = _language_fault(forms, counts, language)
    if fault:
        log.warning(f"{source} {fault[0]}. {fault[1]}.")
    return fault[1] if fault else None


def _language_fault(forms: pa.Array, counts: Array, language: Language) -> tuple[str, str] | None:
    common = np.flatnonzero(counts)
    common = common[np.argsort(-counts[common], kind="stable")[:COMMONEST_FORMS]]
    words = normalised(forms.take(to_arrow(common)))
    is_word = matching(words, r"\pL")
    total = counts.sum() - counts[common[~is_word]].sum()

    def share(marks: Array) -> float:
        return float(counts[common[marks]].sum() / max(total, 1))

    own = share(language.listed(words, *FUNCTION_WORDS))
    if own >= OWN_SHARE:
        return None
    if share(matching(words, UNSPACED)) > OWN_SHARE:
        cause = "is written without spaces, so its words and terms cannot be told apart"
        return cause, "It needs a parse: give CoNLL-U, or --spacy MODEL"
    others = {name: load_language(name).listed(words, *FUNCTION_WORDS) for name in NAMES}
    name = max(others, key=lambda name: share(others[name]))
    chosen = next((name.title() for name, code in NAMES.items() if code == language.name), language.name)
    if share(others[name]) > max(OWN_SHARE, 2 * own) and others[name].sum() >= LEAST_FUNCTION_WORDS:
        return f"looks like {name.title()}, and is read as {chosen}", f"Give --language {NAMES[name]}"
    if own < FOREIGN_SHARE and is_word.sum() >= LEAST_FORMS and language.words["articles"]:
        choices = ", ".join(NAMES.values())
        return f"does not look like {chosen} prose", f"--language takes {choices}, or a file of your own"
    return None
