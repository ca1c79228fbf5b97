"""For each term, the number of its documents and the sentence that shows it best."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from dsmstore.engines.native import kernel
from dsmstore.extraction.phrases import ranges
from dsmstore.extraction.terms.keys import KERNELS, Numbering, mixed, span_keys
from dsmstore.extraction.terms.sentences import Sentences, Spans, read_sentences
from dsmstore.extraction.terms.words import TRAITS, Words
from dsmstore.extraction.tokenised import Tokenised
from dsmstore.formats.arrays import Array, to_arrow, to_texts
from dsmstore.language.definition import among
from dsmstore.language.tokens import joined

BEST_LENGTH = 20  # tokens
LONGEST_EXAMPLE = 60  # a longer sentence is cut to so many tokens around the term
TIE_BITS = 40  # of a hash of the sentence, so that the order of the documents decides nothing


class Examples(NamedTuple):
    documents: Array
    sentences: pa.Array


def find_examples(text: Tokenised, words: Words, numbering: Numbering, term_of: Array, terms: int) -> Examples:
    """`term_of` gives the term of each of the numbered keys, from 0 to `terms`, or -1."""
    merit, term_of = _Merit(words), np.append(term_of, -1).astype(np.int32)
    documents, best = np.zeros((terms, 2), np.int64), np.zeros(terms, np.int64)
    chosen, texts, written = np.zeros(terms, np.int64), [to_texts([])], 0

    def find(sentences: Sentences) -> tuple[Sentences, Spans, Array, Array, Array]:
        spans = sentences.spans(words)
        owners = term_of.take(numbering.find(spans.keys))
        spans = spans.where(owners >= 0)
        holders = sentences.holding(spans)
        return sentences, spans, owners[owners >= 0], holders, merit.of(sentences, spans, holders)

    for sentences, spans, owners, holders, merits in text.resources.map(find, read_sentences(text)):
        kernel(KERNELS, "count_changes")(owners, sentences.documents.take(holders).astype(np.int64), documents)
        better = np.flatnonzero(merits > best.take(owners))
        np.maximum.at(best, owners[better], merits[better])
        better = better[merits[better] == best[owners[better]]]
        first, stop = sentences.edges[holders[better]], sentences.edges[holders[better] + 1]
        first = np.maximum(first, np.minimum(spans.starts[better] - LONGEST_EXAMPLE // 2, stop - LONGEST_EXAMPLE))
        first, example, shared = np.unique(first, return_index=True, return_inverse=True)
        stop = np.minimum(stop[example], first + LONGEST_EXAMPLE)
        if len(first):
            places, _ = ranges(first, stop)
            tokens = words.forms.take(to_arrow(sentences.forms[places]))
            texts.append(joined(tokens, sentences.gaps[places], np.append(0, np.cumsum(stop - first))))
            chosen[owners[better]] = written + shared
            written += len(first)
    return Examples(documents[:, 0], pa.concat_arrays(texts).take(to_arrow(chosen)))


class _Merit:
    """A good example is a whole sentence of prose, of middling length, that opens with the term and says what it is."""

    def __init__(self, words: Words) -> None:
        self.words, self.is_stop = words, among(words.forms, ". ! 。")
        verbs = (words.language.words[name].split() for name in ("singular_verbs", "plural_verbs"))  # `is` comes first
        self.is_copula = among(words.lowered, " ".join(verb for some in verbs for verb in some[:1]))
        self.is_article = words.language.listed(words.lowered, "articles")
        self.oddity = words.traits[:, TRAITS.index("symbol")] // 50 + words.traits[:, TRAITS.index("capital")] // 100

    def of(self, sentences: Sentences, spans: Spans, holders: Array) -> Array:
        forms, firsts, sizes = sentences.forms, sentences.edges[:-1], np.diff(sentences.edges)
        is_whole = self.words.is_capitalised[forms[firsts]] & self.is_stop[forms[firsts + sizes - 1]]
        faults = np.maximum(sizes - BEST_LENGTH, 4 * (BEST_LENGTH // 2 - sizes)).clip(0) + 2 * sentences.sums(
            self.oddity
        )
        before = spans.starts - firsts.take(holders)
        after = np.minimum(spans.starts + spans.sizes, len(forms) - 1)
        opens = (before == 0) | (before == 1) & self.is_article[forms[spans.starts - 1]]
        is_subject = opens & self.is_copula[forms[after]]
        defines = is_subject & self.is_article[forms[np.minimum(after + 1, len(forms) - 1)]]
        merits = (30 * is_whole - faults).take(holders) + 10 * is_subject + 20 * defines - before // 2
        hashes = mixed(span_keys(forms, firsts, sizes, self.words.form_keys, self.words.shifts))
        ties = (hashes >> np.uint64(64 - TIE_BITS)).view(np.int64)
        return np.asarray((merits + (1 << 20)).clip(1).astype(np.int64) << TIE_BITS | ties.take(holders))
