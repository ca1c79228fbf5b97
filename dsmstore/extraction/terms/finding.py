"""From a tokenised corpus to its terms, the phrases that become words, and their variants."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.extraction.terms.abbreviations import find_abbreviations
from dsmstore.extraction.terms.candidates import Candidates, count_candidates, expected_bytes
from dsmstore.extraction.terms.examples import find_examples
from dsmstore.extraction.terms.features import Features
from dsmstore.extraction.terms.naming import Names, distinct_writings, lookup_variants, name_terms, pooled_variants
from dsmstore.extraction.terms.network import Network, fitted_network
from dsmstore.extraction.terms.pooling import pool_candidates, writings_of
from dsmstore.extraction.terms.units import are_units
from dsmstore.extraction.terms.words import Words
from dsmstore.extraction.tokenised import Tokenised
from dsmstore.extraction.word_forms import Variants
from dsmstore.formats.arrays import Array, to_arrow, to_numpy, to_table
from dsmstore.reporting import task
from dsmstore.storage.sorting.order import group_starts, order_by

MOST_TERMS = 20_000  # that are ranked and kept
LIKELY = 0.35  # above this probability, a term is ranked by its prominence too
NAME_WEIGHT = 0.5  # of a name's prominence
FRAGMENT_WEIGHT = 0.25  # the annotations mark many nested phrases, which a list for people is better without
LEAST_SCORE_TO_POOL = 0.15  # for a phrase that would be no word if it had one spelling
UNFINDABLE = 1.3  # a gold list is so much longer than the terms among the candidates: it has variants and long names


class Terminology(NamedTuple):
    terms: pa.Table  # best first: term, score, count, documents, variants, sentence, word, is_name, is_chosen
    units: pa.Array  # phrases to treat as listed terms
    pooled: Variants  # the spellings of the text that count as another word
    variants: Variants  # all that find a word


class _Judgements(NamedTuple):
    """A row for each term, in order of id."""

    probability: Array  # of its likeliest candidate
    is_unit: Array
    is_name: Array


def find_terms(text: Tokenised, listed: pa.Array, lower: bool = True, network: Network | None = None) -> Terminology:
    """A `listed` term keeps its spelling, and is never made a variant of another."""
    text.require_memory(expected_bytes(int(text.counts.sum())))
    with task("Finding terms", None):
        words = Words(text)
        candidates = count_candidates(text, words)
        abbreviations = find_abbreviations(text, words, candidates)
        term_of = pool_candidates(candidates, words, abbreviations)
        judged = _judged(Features(candidates, words), network or fitted_network(), term_of)
        distinct = distinct_writings(writings_of(candidates, words, abbreviations, term_of))
        names = name_terms(distinct, listed, text.language, lower)
        terms = _ranked(names, judged, text, words, candidates, term_of)
        del words, candidates

        is_stored = judged.is_unit | (names.tokens == 1) | to_numpy(pc.is_in(names.word, listed))
        is_stored |= names.is_varied & (judged.probability >= LEAST_SCORE_TO_POOL)
        units, term = (
            names.word.filter(to_arrow(is_stored & (names.tokens > 1))),
            np.searchsorted(names.id, distinct.id),
        )
        stored = distinct, names.word.take(to_arrow(term)), is_stored[term]
        pooled = pooled_variants(*stored, listed, lower)
        return Terminology(terms, units.sort(), pooled, lookup_variants(pooled, *stored, text.language))


def _judged(features: Features, network: Network, term_of: Array) -> _Judgements:
    probabilities = network.scores(features) * ~features.are_initials()
    probabilities[features.are_fragments()] *= FRAGMENT_WEIGHT
    is_pooled = term_of != np.arange(len(term_of))  # what has an abbreviation or a closed form is one word
    is_unit, order = are_units(features, probabilities) | is_pooled, order_by(term_of)
    starts = group_starts(term_of[order])
    return _Judgements(
        np.maximum.reduceat(probabilities[order], starts),
        np.logical_or.reduceat(is_unit[order], starts),
        np.logical_and.reduceat(features.are_names()[order], starts),
    )


def _ranked(
    names: Names, judged: _Judgements, text: Tokenised, words: Words, candidates: Candidates, term_of: Array
) -> pa.Table:
    table = to_table(term=names.term, score=_scores(judged, names.uses), count=names.uses)
    order = pc.sort_indices(table, [("score", "descending"), ("count", "descending"), ("term", "ascending")])
    best, rank_of = to_numpy(order)[:MOST_TERMS], np.full(len(term_of), -1)
    rank_of[names.id[best]] = np.arange(len(best))
    documents, sentences = find_examples(text, words, candidates.numbering, rank_of[term_of], len(best))
    return to_table(
        **{name: table[name].take(to_arrow(best)) for name in table.column_names},
        documents=documents,
        variants=names.variants.take(to_arrow(best)),
        sentence=sentences,
        word=names.word.take(to_arrow(best)),
        is_name=judged.is_name[best],
        is_chosen=np.arange(len(best)) < best_cutoff(judged.probability[best]),
    )


def _scores(judged: _Judgements, counts: Array) -> Array:
    """The probability, up to LIKELY. Of likely terms, the central ones come before rare ones and names."""
    scores, likely = judged.probability.copy(), judged.probability > LIKELY
    uses = np.log1p(counts[likely])
    prominence = np.where(judged.is_name[likely], NAME_WEIGHT, 1) * np.sqrt(uses / uses.max(initial=0))
    scores[likely] = LIKELY + (scores[likely] - LIKELY) * prominence
    return scores.round(4)


def best_cutoff(scores: Array) -> int:
    """How many of these ranked candidates' probabilities to take for the greatest expected F1."""
    if not len(scores):
        return 0
    found = np.cumsum(scores)
    return 1 + int(np.argmax(found / (np.arange(1, len(scores) + 1) + UNFINDABLE * found[-1])))
