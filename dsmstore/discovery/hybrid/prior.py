"""The prior as a stage: a lexicon and an encoder propose hypernyms, and prior.json weighs them with the text."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa

from dsmstore.discovery.hybrid.index import Index
from dsmstore.discovery.hybrid.lexical import Lexical
from dsmstore.discovery.hybrid.votes import Votes
from dsmstore.discovery.reader import Reader
from dsmstore.discovery.subject import subject_of
from dsmstore.formats.arrays import Array, to_arrow, to_texts
from dsmstore.models.embeddings.search import dot_products
from dsmstore.models.lookup import NOUN
from dsmstore.models.prior.encoder import DIMENSIONS, TermVectors, common_classes, encode
from dsmstore.models.prior.lexicon import Lexicon, wordnet
from dsmstore.models.ranking.features import Columns, Feature
from dsmstore.models.ranking.model import Model
from dsmstore.models.ranking.order import Candidates
from dsmstore.models.sparse import Matrix, at, matrix, top_k, with_values

MODEL_FILE = Path(__file__).with_name("prior.json")
TEXT = [
    Feature("text", "The log-odds that the text alone gives the pair.", 1),
    Feature("count", "How often the text states the pair.", 1),
    Feature("genus", "The probability that the user's definition states it.", 1),
    Feature("is_head", "Whether the candidate is a head of the term.", 1),
    Feature("frequency", "The candidate's frequency in the store."),
    Feature("generality", "How many hyponyms the candidate has in the store."),
    Feature("words", "The number of words in the candidate."),
    Feature("term_words", "The number of words in the term."),
    Feature("best_votes", "The votes that the text gives the term's leading candidate."),
    Feature("store_patterns", "How many of the store's words have a stated hypernym."),
]
LEXICON = [
    Feature("lexicon", "The probability that the term has a sense which lies below the candidate.", 1),
    Feature("other_sense", "If some sense lies below the candidate, the probability that the text means another.", -1),
    Feature("distance", "The number of steps from that sense up to the candidate."),
    Feature("descendants", "How many senses lie below the candidate's, in the lexicon."),
    Feature("clarity", "The share of the candidate's uses in which it has that sense.", 1),
    Feature("is_preferred", "Whether the candidate is the usual label of that sense.", 1),
    Feature("head_lexicon", "As `lexicon`, for the term's head.", 1),
    Feature("leading_lexicon", "As `lexicon`, for the answers that lead in the text.", 1),
    Feature("lexicon_synonym", "The probability that the lexicon has the two as synonyms.", -1),
    Feature("sense", "The probability of the term's likeliest sense. It is missing if the lexicon lacks the term."),
    Feature("sense_fit", "How near that sense is to the subject of the store's text."),
    Feature("everyday_sense", "The probability that the text means the commonest sense, as the encoder assumes."),
    Feature("is_thesaurus", "Whether the lexicon is the user's own thesaurus."),
    Feature("label_descendants", "How many senses lie below the candidate's commonest one."),
    Feature("label_count", "How often the candidate is used as a noun, by the lexicon's counts."),
]
ENCODER = [
    Feature("child", "The encoder's cosine for: the candidate is the term's nearest parent.", 1),
    Feature("child_gap", "The same, less that of the best everyday class.", 1),
    Feature("descendant", "The encoder's cosine for: the candidate is above the term at any height.", 1),
    Feature("descendant_gap", "The same, less that of the best everyday class.", 1),
    Feature("ancestor", "The encoder's cosine for: the candidate is below the term.", -1),
    Feature("synonym", "The encoder's cosine for: the two mean the same."),
    Feature("topic", "The encoder's cosine for: the two are on the same subject."),
    Feature("field_topic", "The same, for the candidate and the store's best terms."),
    Feature("termhood", "The encoder's log-odds that the candidate is a whole noun term.", 1),
    Feature("term_termhood", "The same for the term."),
]
FEATURES = TEXT + LEXICON + ENCODER
# The encoder's features that depend on what the term means.
OF_THE_TERM = {"child", "child_gap", "descendant", "descendant_gap", "ancestor", "synonym", "topic"}
LEAST_EVERYDAY = 1 / 3  # the probability of the everyday sense, below which those are left out
CLASSES = 6  # how many everyday classes the encoder proposes as parents, and how many as ancestors
NEAR_BEST = 0.15  # the encoder counts as a reason if a cosine is this near to that of the best class
BLOCK_TERMS = 2000


@cache
def prior_model() -> Model:
    return Model.load(MODEL_FILE, FEATURES)


def open_prior(reader: Reader, thesaurus: Lexicon | None) -> "Prior | None":
    """Return the prior for a store, or None if there is no lexicon in the store's language."""
    language = reader.language.tag.split("-")[0]
    if (lexicon := thesaurus or wordnet(language)) is None:
        return None
    return Prior(Lexical(lexicon, subject_of(reader)), reader.uses_prior and language == "en")


class Prior:
    """The encoder reads only English. Without it, its features are missing and the lexicon serves alone."""

    name = "prior"
    longest_list = 2000  # the encoder proposes from a list of candidates too, if it is no longer than this

    def __init__(self, lexical: Lexical, uses_encoder: bool) -> None:
        self.lexical, self.uses_encoder = lexical, uses_encoder
        self._is_thesaurus = lexical.lexicon.topics is None

    def labels(self, keys: pa.Array) -> pa.Array:
        """Every hypernym that may be proposed for some terms, so that those which the store lacks can get an id."""
        labels = set[str]()
        for start in range(0, len(keys), BLOCK_TERMS):
            some = tuple(keys[start : start + BLOCK_TERMS].to_pylist())
            labels.update(self.lexical.hypernyms(some).filter("is_proposed")["label"])
            if self.uses_encoder:
                names, classes = common_classes()
                labels.update(names[one].lower() for one in _best_parents(_encode(some), classes).indices)
        return to_texts(sorted(labels))

    def knows(self, keys: pa.Array) -> Array:
        """Whether the lexicon has each term or its head, or the encoder takes it for a noun."""
        some = tuple(keys.to_pylist())
        is_known = np.isin(np.arange(len(some)), self.lexical.hypernyms(some)["term"])
        return np.asarray(is_known | (self.uses_encoder and _encode(some).termhood > 0))

    def describe(self, votes: Votes) -> Array:
        """A vector for each term, by which examples that are like it can be found."""
        if not self.uses_encoder:
            return np.zeros((len(votes.terms), 0), np.float32)
        terms = _encode(votes.keys.to_pylist())
        return np.hstack([terms.as_descendant, terms.topic])

    def propose(self, votes: Votes, candidates: Candidates, is_listed: bool) -> Matrix:
        index, found = votes.index, self._hypernyms(votes)
        # A word that the store lacks must be listed, or else be proposed for this very term: see `labels`.
        is_offered = _are_offered(index, candidates)
        found = found.filter(pl.col("is_proposed") | is_offered[found["word"].to_numpy()])
        lifted = self._above_leading(votes)
        proposed = matrix(found["term"].to_numpy(), found["word"].to_numpy(), votes.shape)
        proposed += top_k(with_values(lifted, lifted.data * is_offered[lifted.indices]), 2 * CLASSES)
        if self.uses_encoder:
            terms, (names, classes) = _encode(votes.keys.to_pylist()), common_classes()
            rows, best = _best_parents(terms, classes).nonzero()
            words = index.spelling.find(to_texts([names[one].lower() for one in best]))
            proposed += matrix(rows[words >= 0], words[words >= 0], votes.shape)
            if len(candidates.ids) <= self.longest_list and is_listed:
                rows, best = _best_parents(terms, self._vectors_of(index, candidates.ids)).nonzero()
                proposed += matrix(rows, candidates.ids[best], votes.shape)
        return index.to_canonical(proposed.multiply(_are_nouns(index, votes.terms)[:, None]).tocsr())

    def propose_hyponyms(self, votes: Votes, candidates: Candidates) -> Matrix:
        found = _with_words(self.lexical.hyponyms(votes.keys.to_pylist()), votes.index)
        found = found.filter(_are_offered(votes.index, candidates)[found["word"].to_numpy()])
        return matrix(found["term"].to_numpy(), found["word"].to_numpy(), votes.shape, found["weight"].to_numpy())

    def adjust(self, votes: Votes, rows: Array, others: Array, log_odds: Array, text: Columns) -> Array:
        """The prior is about nouns. Other pairs keep the log-odds of the text."""
        adjusted = prior_model().log_odds(self.features(votes, rows, others, log_odds, text))
        are_nouns = _are_nouns(votes.index, votes.terms[rows]) & _are_nouns(votes.index, others)
        return np.where(are_nouns, adjusted, log_odds)

    def features(self, votes: Votes, rows: Array, others: Array, log_odds: Array, text: Columns) -> dict[str, Array]:
        features = {"text": log_odds} | {feature.name: text[feature.name] for feature in TEXT[1:]}
        words = votes.index.words.canonical[others]
        features |= self._lexicon_features(votes, rows, words)
        # The encoder sees no context, so it reads the everyday sense. It has no say if the text means another.
        is_other_sense = features["everyday_sense"] < LEAST_EVERYDAY
        return features | {
            name: np.where(is_other_sense, np.nan, values) if name in OF_THE_TERM else values
            for name, values in self._encoder_features(votes, rows, words).items()
        }

    def reasons(
        self, votes: Votes, rows: Array, words: Array, least: float
    ) -> Iterator[tuple[str, Array, pa.Array, Array]]:
        """Yield each kind of reason for some pairs, with the pairs' positions, a detail and a weight."""
        pairs = self._lexicon_pairs(votes, rows, words).with_row_index()
        source = "thesaurus" if self._is_thesaurus else "lexicon"
        for prefix, is_best in (("", pl.lit(True)), ("head_", pl.col("lexicon") < least)):
            weight = f"{prefix}lexicon"
            found = pairs.filter(is_best & (pl.col(weight) >= least))
            names = self.lexical.sense_names(found["origin"])
            yield prefix + source, found["index"].to_numpy(), names, found[weight].to_numpy()
        lifted = at(self._above_leading(votes), rows, words)
        places = np.flatnonzero((lifted >= least) & (pairs["lexicon"].fill_null(0).to_numpy() < least))
        yield f"leading_{source}", places, votes.index.keys.take(to_arrow(words[places])), lifted[places]
        if self.uses_encoder:
            features = self._encoder_features(votes, rows, words)
            places = np.flatnonzero(np.maximum(features["child_gap"], features["descendant_gap"]) > -NEAR_BEST)
            yield "model", places, votes.index.keys.take(to_arrow(words[places])), features["descendant"][places]

    def _lexicon_pairs(self, votes: Votes, rows: Array, words: Array) -> pl.DataFrame:
        """Look up each pair of a term and a candidate in the lexicon's hypernyms. A missing pair gets nulls."""
        pairs = pl.DataFrame({"term": rows.astype(np.int64), "word": words.astype(np.int64)})
        found = self._hypernyms(votes).unique(["term", "word"], keep="first")
        return pairs.join(found, on=["term", "word"], how="left", maintain_order="left")

    def _hypernyms(self, votes: Votes) -> pl.DataFrame:
        return _with_words(self.lexical.hypernyms(tuple(votes.keys.to_pylist())), votes.index)

    def _above_leading(self, votes: Votes) -> Matrix:
        """The lexicon's hypernyms of the answers that lead in the text: a `guitarist` is a `musician`."""
        index, leading = votes.index, top_k(votes.leading, CLASSES // 2)
        words = np.unique(leading.indices)
        found = _with_words(self.lexical.hypernyms(tuple(index.keys.take(to_arrow(words)).to_pylist())), index)
        terms, above, probabilities = (found[name].to_numpy() for name in ("term", "word", "lexicon"))
        return leading @ matrix(words[terms], above, (index.size, index.size), probabilities)

    def _lexicon_features(self, votes: Votes, rows: Array, words: Array) -> dict[str, Array]:
        distinct, places = np.unique(words, return_inverse=True)
        pairs = self._lexicon_pairs(votes, rows, words).with_columns(
            pl.col("^.*lexicon.*$", "other_sense").fill_null(0)
        )
        terms = self.lexical.best_senses(tuple(votes.keys.to_pylist()))[rows]
        labels = self.lexical.describe(votes.index.keys.take(to_arrow(distinct)).to_pylist())[places]
        columns = pairs.to_dict() | terms.to_dict() | labels.to_dict()
        columns["is_thesaurus"] = pl.repeat(self._is_thesaurus, len(rows), eager=True)
        columns["leading_lexicon"] = pl.Series(at(self._above_leading(votes), rows, words))
        return {feature.name: columns[feature.name].cast(pl.Float32).to_numpy() for feature in LEXICON}

    def _encoder_features(self, votes: Votes, rows: Array, words: Array) -> dict[str, Array]:
        if not self.uses_encoder:
            return {feature.name: np.full(len(rows), np.nan) for feature in ENCODER}
        distinct, places = np.unique(words, return_inverse=True)
        terms, candidates = _encode(votes.keys.to_pylist()), self._vectors_of(votes.index, distinct)
        features = {
            "ancestor": dot_products(terms.as_parent, rows, candidates.as_descendant, places),
            "synonym": dot_products(terms.synonym, rows, candidates.synonym, places),
            "topic": dot_products(terms.topic, rows, candidates.topic, places),
            "field_topic": (candidates.topic @ self._field_topic)[places],
            "termhood": candidates.termhood[places],
            "term_termhood": terms.termhood[rows],
        }
        for name, own in (("child", terms.as_child), ("descendant", terms.as_descendant)):
            features[name] = dot_products(own, rows, candidates.as_parent, places)
            features[f"{name}_gap"] = features[name] - (own @ common_classes()[1].as_parent.T).max(axis=1)[rows]
        return features

    def _vectors_of(self, index: Index, words: Array) -> TermVectors:
        return _encode(index.keys.take(to_arrow(words)).to_pylist())

    @cached_property
    def _field_topic(self) -> Array:
        field = _encode(self.lexical.subject.terms[:50]).topic
        return np.asarray(field.sum(axis=0) / max(1, len(field)))


def _are_offered(index: Index, candidates: Candidates) -> Array:
    """Whether each word is stored or listed. The other words depend on what else was asked."""
    is_offered = np.arange(index.size) < index.stored
    is_offered[candidates.ids] = True
    return is_offered


def _are_nouns(index: Index, words: Array) -> Array:
    """A word without a suffix counts as a noun, but `the` is none. The text may show that `mine` or `can` is one."""
    described = index.words
    is_stated = described.hyponyms[words] + described.hypernyms[words] > 0
    return np.asarray((described.pos[words] == NOUN) & (~described.is_function_word[words] | is_stated))


def _encode(keys: Sequence[str]) -> TermVectors:
    """Most candidates are everyday classes, whose vectors are ready."""
    classes = _class_vectors()
    others = iter(encode([key for key in keys if key not in classes]).vectors)
    return TermVectors(
        np.array([classes[key] if key in classes else next(others) for key in keys]).reshape(-1, DIMENSIONS)
    )


@cache
def _class_vectors() -> dict[str, Array]:
    names, classes = common_classes()
    return dict(zip(map(str.lower, names), classes.vectors, strict=True))


def _best_parents(terms: TermVectors, parents: TermVectors) -> Matrix:
    """Terms by parents: a cell for each of those that the encoder finds likeliest, as nearest parent or as ancestor."""
    count = min(CLASSES, len(parents))
    cosines = [own @ parents.as_parent.T for own in (terms.as_child, terms.as_descendant)]
    best = np.hstack([np.argpartition(-some, count - 1)[:, :count] for some in cosines])
    return matrix(np.arange(len(terms)).repeat(2 * count), best.ravel(), (len(terms), len(parents)))


def _with_words(found: pl.DataFrame, index: Index) -> pl.DataFrame:
    """Keep the rows whose `label` is a word of the index, and add the id of its main form as `word`."""
    ids = index.spelling.find(found["label"].to_arrow().cast(pa.large_string()))
    return found.with_columns(word=index.words.canonical[ids].astype(np.int64)).filter(ids >= 0)
