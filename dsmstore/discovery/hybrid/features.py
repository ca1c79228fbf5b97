"""What the store says about a pair of a term and a candidate. The model in text.json turns it into a score."""

from functools import cache
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from dsmstore.discovery.hybrid.graph import ONE_STATEMENT
from dsmstore.discovery.hybrid.index import Index
from dsmstore.discovery.hybrid.votes import LEADING, Votes
from dsmstore.formats.arrays import Array, to_arrow, to_numpy
from dsmstore.models.embeddings.search import dot_products
from dsmstore.models.ranking.features import Feature
from dsmstore.models.ranking.model import Model
from dsmstore.models.sparse import at, normalize_rows, row_maxima, row_products, top_k

MODEL_FILE = Path(__file__).with_name("text.json")
# The features, by the kind of evidence that `explain` shows them under.
KINDS = {
    "generality": [
        Feature("frequency", "The logarithm of the candidate's frequency, less that of the median word."),
        Feature("frequency_gap", "The same, less that of the term.", 1),
        Feature("entropy", "How varied the candidate's contexts are."),
        Feature("hyponyms", "The summed strength of the statements that something is a kind of the candidate."),
        Feature("hyponyms_gap", "The logarithm of that, less the same for the term."),
        Feature("generality", "The same with the phrases that it heads, compared with the store's most general word."),
        Feature("defined_hyponyms", "The share of its hyponyms that are defined as a kind of it."),
        Feature("sole_hyponyms", "The share of its hyponyms that are said to be little else."),
        Feature("general_hyponyms", "How many hyponyms its hyponyms have."),
        Feature("hypernyms", "The summed strength of the statements that the candidate is a kind of something."),
        Feature("headed_phrases", "How many phrases the candidate is the head of."),
        Feature("words", "The number of words in the candidate."),
        Feature("is_irregular", "Whether the candidate has a hyphen or a digit."),
    ],
    "statements": [
        Feature("count", "How often the text says that the term is a kind of the candidate.", 1),
        Feature("stated", "The pair's share of all statements about the term.", 1),
        Feature("stated_head", "The same for phrases that the candidate heads, as `string instrument`.", 1),
        Feature("reversed", "How often the text says that the candidate is a kind of the term.", -1),
    ],
    "definition": [
        Feature("mentioned", "How early the candidate comes in the definition that the user gave.", 1),
        Feature("genus", "The probability that this definition calls the term a kind of the candidate.", 1),
    ],
    "spelling": [
        Feature("is_head", "Whether the candidate is a head of the term.", 1),
        Feature("is_modifier", "Whether the candidate is another word of the term."),
        Feature("is_narrower", "Whether the term is a head of the candidate.", -1),
        Feature(
            "tail", "The length of the candidate, if it ends the term's last word, as `hormone` does `neurohormone`."
        ),
        Feature("ending", "Votes of the words that end as the term does, for their own hypernyms.", 1),
        Feature("head_votes", "Votes for the candidate's head."),
    ],
    "neighbours": [
        Feature("neighbours", "Votes of the words that are used like the term, for their own hypernyms.", 1),
        Feature("voters", "How many of those words vote for the candidate.", 1),
        Feature("neighbours_agree", "How far the candidate has the same hypernyms as those words."),
        Feature("near", "The weight of the candidate itself, among those words."),
    ],
    "chains": [
        Feature("chain", "Votes by way of one word between them: snow leopard, leopard, cat.", 1),
        Feature("above", "Votes of the leading answers for their own hypernyms.", 1),
        Feature("compounds", "Votes of the leading answers for the phrases that they head."),
        Feature("overlaps", "Votes of the leading answers for what else their hyponyms are."),
        Feature("votes", "All votes of the first round.", 1),
        Feature("votes_share", "The same, as a share of what the leading candidate gets.", 1),
        Feature("below_leading", "How far the candidate is itself a kind of the leading answers."),
        Feature("sibling", "How far the candidate has the term's stated hypernyms."),
        Feature("above_hyponyms", "How far the term's own hyponyms are kinds of the candidate."),
        Feature("below_term", "How far the candidate is a kind of the term, by statements and heads.", -1),
    ],
    "vectors": [
        Feature("trained_cosine", "The cosine of the two vectors."),
        Feature("trained_leading", "The cosine of the candidate with the leading answers."),
        Feature("trained_members", "The cosine of the term with the candidate's hyponyms.", 1),
        Feature("trained_typical", "The cosine of the candidate with its own hyponyms."),
    ],
    "encoder": [
        Feature("encoded_cosine", "The cosine of the two vectors, in the embedding from `vectors encode`."),
        Feature("encoded_leading", "The cosine of the candidate with the leading answers, in that embedding."),
        Feature("encoded_members", "The cosine of the term with the candidate's hyponyms, in that embedding.", 1),
    ],
    "inclusion": [
        Feature("cosine", "The measure `cosine` over contexts, for a term that has no vector.", 1),
        Feature("invcl", "The measure `invcl`, for such a term.", 1),
    ],
    "term": [
        Feature("term_frequency", "As `frequency`, for the term."),
        Feature("term_hyponyms", "As `hyponyms`, for the term."),
        Feature("term_hypernyms", "As `hypernyms`, for the term."),
        Feature("term_words", "The number of words in the term."),
        Feature("term_is_irregular", "Whether the term has a hyphen or a digit."),
        Feature("best_votes", "The votes of the term's leading candidate."),
        Feature("best_neighbours", "The same, from neighbours alone."),
        Feature("nearest", "How alike the term and its nearest neighbour are."),
        Feature("store_patterns", "How many of the store's words have a stated hypernym. It is 0 for a verb."),
        Feature("store_words", "How many words the store has."),
    ],
}
FEATURES = [feature for features in KINDS.values() for feature in features]
MEASURES = [feature.name for feature in KINDS["inclusion"]]


@cache
def text_model() -> Model:
    return Model.load(MODEL_FILE, FEATURES)


def text_features(votes: Votes, rows: Array, others: Array) -> dict[str, Array]:
    """Work out what the text says of each pair of a term and a candidate. No value depends on the other pairs."""
    index, graph = votes.index, votes.index.graph
    terms, words = votes.canonical[rows], index.words.canonical[others]
    features = _of_words(votes, rows, others) | _vectors(votes, rows, others)
    kinds = {name: cells for name, cells in votes.by_kind.items() if name not in ("head", "tail", "encoded_neighbours")}
    features |= {name: at(cells, rows, words) for name, cells in (kinds | {"votes": votes.first_round}).items()}
    best_votes = row_maxima(votes.first_round)[rows]
    measures = votes.similarity.measures(votes.space_ids[rows], index.words.space_id[others], MEASURES)
    is_head = at(votes.heads, rows, words)
    voted = normalize_rows(top_k(kinds["neighbours"], LEADING))
    return features | {
        **dict(zip(MEASURES, measures, strict=True)),
        "count": at(graph.counts[votes.canonical], rows, words),
        "reversed": at(graph.counts, words, terms),
        "is_head": is_head,
        "is_modifier": at(graph.inner[votes.terms], rows, words) > is_head,
        "is_narrower": at(graph.heads, words, terms),
        "tail": at(votes.tails, rows, words),
        "head_votes": row_products(votes.first_round, rows, graph.heads, words),
        "voters": at(votes.neighbours.sign() @ graph.parents.sign(), rows, words),
        "neighbours_agree": row_products(voted, rows, graph.parents, words),
        "below_leading": row_products(votes.leading, rows, graph.parents, words),
        "sibling": row_products(kinds["stated"], rows, graph.parents, words),
        "above_hyponyms": at(graph.members[votes.canonical] @ graph.parents, rows, words),
        "below_term": at(graph.parents, words, terms),
        "best_votes": best_votes,
        "votes_share": features["votes"] / (best_votes + 1e-6),
        "best_neighbours": row_maxima(kinds["neighbours"])[rows],
        "nearest": votes.nearest[rows],
        "store_patterns": len(index.stated_words) * votes.is_noun[rows],
        "store_words": np.full(len(rows), index.stored),
    }


def _of_words(votes: Votes, rows: Array, others: Array) -> dict[str, Array]:
    """What the candidate and the term are like, each by itself."""
    distinct, places = np.unique(others, return_inverse=True)
    candidate = {name: values[places] for name, values in _describe(votes.index, distinct).items()}
    term = {name: values[rows] for name, values in _describe(votes.index, votes.terms).items()}
    return {
        **candidate,
        **{f"term_{name}": term[name] for name in ("frequency", "hyponyms", "hypernyms", "words", "is_irregular")},
        **{f"{name}_gap": candidate[name] - term[name] for name in ("frequency", "hyponyms")},
    }


def _describe(index: Index, ids: Array) -> dict[str, Array]:
    words, keys, canonical = index.words, index.keys.take(to_arrow(ids)), index.words.canonical[ids]
    hyponyms = words.hyponyms[canonical]
    return {
        "frequency": words.frequency[ids],
        "entropy": words.entropy[ids],
        "hyponyms": np.log1p(hyponyms),
        "generality": words.generality[canonical],
        "defined_hyponyms": words.defined_hyponyms[canonical] / (hyponyms + ONE_STATEMENT),
        "sole_hyponyms": words.sole_hyponyms[canonical] / (hyponyms + ONE_STATEMENT),
        "general_hyponyms": words.general_hyponyms[canonical] / (hyponyms + ONE_STATEMENT),
        "hypernyms": words.hypernyms[canonical],
        "headed_phrases": words.compounds[canonical],
        "words": to_numpy(pc.count_substring(keys, " ")) + 1,
        "is_irregular": to_numpy(pc.match_substring_regex(keys, r"[-\pN]")),
    }


def _vectors(votes: Votes, rows: Array, others: Array) -> dict[str, Array]:
    """Cosines in each embedding. They are NaN where a word has no vector."""
    features = {feature.name: np.zeros(len(rows)) for feature in KINDS["vectors"] + KINDS["encoder"]}
    index, (distinct, places) = votes.index, np.unique(others, return_inverse=True)
    for name, embedding in votes.similarity.embeddings.items():
        own, members = (
            embedding.of(index, distinct),
            embedding.centroids(index.graph.members[index.words.canonical[distinct]]),
        )
        features[f"{name}_cosine"] = dot_products(votes.vectors[name], rows, own, places)
        features[f"{name}_leading"] = dot_products(embedding.centroids(votes.leading), rows, own, places)
        features[f"{name}_members"] = dot_products(votes.vectors[name], rows, members, places)
        if name == "trained":
            features["trained_typical"] = np.einsum("ij,ij->i", own, members)[places]
    return {name: np.where(values == 0, np.nan, values) for name, values in features.items()}
