"""Choose the sentence that shows each term best."""

import numpy as np
import polars as pl
import pyarrow as pa

from dsmstore.extraction.phrases import ranges
from dsmstore.extraction.terms.words import mixed
from dsmstore.extraction.tokenised import Tokenised
from dsmstore.formats.arrays import Array, to_arrow, to_texts
from dsmstore.language.definition import Language
from dsmstore.language.tokens import joined

BEST_LENGTH = 20  # tokens
LONGEST_EXAMPLE = 60  # a longer sentence is cut to this many tokens around the term
TIE_BITS = 40  # a hash of the sentence breaks ties, so that the order of the documents does not matter


class ExampleRanker:
    """Scores example sentences. The best is whole, of medium length, and starts with the term and defines it."""

    def __init__(self, words: pl.DataFrame, language: Language) -> None:
        # The lists of verbs begin with `is` and `are`.
        copulas = [verb for name in ("singular_verbs", "plural_verbs") for verb in language.words[name].split()[:1]]
        self._is_copula, self._is_article, self._is_stop = (
            words["lowered"].is_in(listed).to_numpy()
            for listed in (copulas, language.words["articles"].split(), [".", "!", "。"])
        )
        self._is_capitalised, self._hashes = words["is_capitalised"].to_numpy(), words["form_key"].to_numpy()
        self._faults = 4 * words["is_symbol"].to_numpy() + 2 * self._is_capitalised * (not language.capitalises_nouns)

    def scores(self, forms: Array, firsts: Array, sentences: Array, starts: Array, stops: Array) -> Array:
        """Score each use of a phrase, from `starts` to `stops`. `firsts` are the tokens that begin the sentences."""
        sizes = np.diff(firsts, append=len(forms))
        is_whole = self._is_capitalised[forms[firsts]] & self._is_stop[forms[firsts + sizes - 1]]
        faults = np.maximum(sizes - BEST_LENGTH, 4 * (BEST_LENGTH // 2 - sizes)).clip(0)
        faults += np.add.reduceat(self._faults.take(forms), firsts)
        before = starts - firsts.take(sentences)
        scores = (30 * is_whole - faults).take(sentences) - before // 2
        early = np.flatnonzero(before <= 1)
        verb, after_verb = (forms.take(stops[early] + offset, mode="clip") for offset in (0, 1))
        is_subject = ((before[early] == 0) | self._is_article[forms[starts[early] - 1]]) & self._is_copula[verb]
        scores[early] += is_subject * (10 + 20 * self._is_article[after_verb])
        ties = mixed(np.add.reduceat(self._hashes.take(forms), firsts)) >> np.uint64(64 - TIE_BITS)
        return np.asarray(scores << TIE_BITS | ties.view(np.int64).take(sentences))


def read_examples(text: Tokenised, places: Array) -> pa.Array:
    """Return the sentence around each place. Its upper 32 bits number a passage, and the others a token in it."""
    order, passages, texts = np.argsort(places), text.stored(), [to_texts([])]
    for number in np.unique(places >> 32).tolist():
        forms, gaps, begins, _ = passages[number].read()
        tokens, edges = np.sort(places[places >> 32 == number]) & 0xFFFFFFFF, np.flatnonzero(np.append(begins, True))
        following = np.searchsorted(edges, tokens, "right")
        first, stop = edges[following - 1], edges[following]
        first = np.maximum(first, np.minimum(tokens - LONGEST_EXAMPLE // 2, stop - LONGEST_EXAMPLE))
        stop = np.minimum(stop, first + LONGEST_EXAMPLE)
        inside, _ = ranges(first, stop)
        texts.append(
            joined(text.forms.take(to_arrow(forms[inside])), gaps[inside], np.append(0, np.cumsum(stop - first)))
        )
    return pa.concat_arrays(texts).take(to_arrow(np.argsort(order)))
