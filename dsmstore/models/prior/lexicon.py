"""A lexicon: nouns, their senses, and which sense is a kind of which. It is WordNet, or a thesaurus of the user's.

A *synset* is one meaning, with all the labels that name it: {car, automobile}. A word with several meanings, such as
`bat`, is a label of several synsets, and `Lexicon.senses` works out which one a field means.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import TypeAlias

import numpy as np
import polars as pl
import pyarrow as pa

from dsmstore.formats.arrays import Array, to_texts
from dsmstore.language.definition import Language, load_language
from dsmstore.language.keys import folded_words
from dsmstore.models.prior import FILES, wordnet_language
from dsmstore.models.prior.senses import Field, sense_probabilities
from dsmstore.models.prior.subject import SHORTEST_WORD, Subject

Terms: TypeAlias = Sequence[str] | pa.Array | pl.Series

# How much less likely a label is meant if the term only resembles it. `shingles` is rather the disease than tiles.
OTHER_CASE, OTHER_FORM = 0.05, 0.002
FIELD_TERMS = 300  # of a field's best terms, this many choose the senses


@dataclass(eq=False)
class Lexicon:
    """Three frames, in which a synset is a number from 0.

    synsets:   synset, label (the preferred one, or null if the language has none), is_name, depth, descendants, hubness
    labels:    synset, label, is_preferred, key, weight (how common this sense of the label is), rank, count
    ancestors: synset, ancestor, distance (1 for a parent)

    `topics` has a row for each synset, which is like the rows of synsets on the same subject.
    """

    synsets: pl.DataFrame
    labels: pl.DataFrame
    ancestors: pl.DataFrame
    language: Language
    topics: Array | None = None
    _last_field: tuple[Sequence[str], Field] | None = None

    @classmethod
    def from_edges(cls, labels: pl.DataFrame, edges: pl.DataFrame, language: Language | None = None) -> "Lexicon":
        """Make a lexicon from frames of (synset, label) and (synset, parent). Synsets must be numbered from 0.

        The first label of a synset is its preferred one.
        """
        language = language or load_language("en")
        labels = labels.select(pl.col("synset").cast(pl.Int32), "label").with_columns(
            is_preferred=pl.col("synset").is_first_distinct(),
            key=label_keys(labels["label"], language),
            weight=pl.lit(1, pl.Float32),
            rank=pl.lit(1, pl.Int16),
            count=pl.lit(0, pl.Int32),
        )
        labels = labels.sort("synset", maintain_order=True)
        ancestors = transitive_closure(edges)
        synsets = describe_synsets(labels["synset"].unique().to_frame(), ancestors)
        return cls(_with_labels(synsets.with_columns(is_name=False, hubness=0.0), labels), labels, ancestors, language)

    @cached_property
    def edges(self) -> pl.DataFrame:
        """Return the direct is-a links, as a frame with the columns synset and parent."""
        return self.ancestors.filter(distance=1).select("synset", parent="ancestor")

    def senses(self, terms: Terms, subject: Subject | Terms = ()) -> pl.DataFrame:
        """The meanings that each term may have: term (its position), synset, probability, fit. The likeliest is first.

        The subject is that of a store, or a list of a field's terms. Beside `bird` and `habitat`, `bat` is the animal,
        and beside `pitcher` it is the club. `fit` says how near a sense is to the subject, from about 0 to 0.5.
        """
        matches = self._matches(terms)
        if not isinstance(subject, Subject):
            subject = Subject(_texts(subject).to_list())
        if self.topics is None or not subject.terms:
            return sense_probabilities(matches)
        field = self._field(subject.terms[:FIELD_TERMS], self.topics)
        ambiguous = matches.filter(pl.col("term").is_duplicated())["term"].unique(maintain_order=True)
        contexts = subject.contexts(_texts(terms).gather(ambiguous).to_list())
        contexts = contexts.with_columns(term=ambiguous.gather(contexts["term"]))
        words = contexts["context"].unique().sort()
        contexts = contexts.with_columns(word=words.search_sorted(contexts["context"]))
        return sense_probabilities(field.with_fit(matches, contexts, self._matches(words)))

    def hypernyms(self, senses: pl.DataFrame) -> pl.DataFrame:
        """Every label of every ancestor of some senses: term, synset, hypernym, is_preferred, distance, probability.

        `synset` is the ancestor. `probability` is the sum over the term's senses that lie below it.
        """
        above = senses.join(rows_of(self.ancestors, senses), on="synset").group_by("term", synset="ancestor")
        ancestors = above.agg(pl.col("distance").min(), pl.col("probability").sort().sum())
        named = ancestors.join(rows_of(self.labels, ancestors), on="synset").rename({"label": "hypernym"})
        columns = "term", "synset", "hypernym", "is_preferred", "distance", "probability"
        return named.select(columns).sort("term", "distance", "synset", "hypernym")

    def _matches(self, terms: Terms) -> pl.DataFrame:
        """The synsets that have each term as a label: term, key, synset, weight."""
        written = _texts(terms)
        asked = pl.DataFrame({"written": written, "key": label_keys(written, self.language)}).with_row_index("term")
        same_letters = pl.col("written").str.to_lowercase() == pl.col("label").str.to_lowercase()
        resemblance = pl.when(pl.col("written") == pl.col("label")).then(1.0).when(same_letters).then(OTHER_CASE)
        weight = pl.col("weight") * resemblance.otherwise(OTHER_FORM)
        matches = asked.join(self.labels, on="key").group_by(pl.col("term").cast(pl.Int64), "key", "synset")
        senses = matches.agg(weight.max()).sort("term", "synset")
        return senses.with_columns(self.synsets["hubness"].gather(senses["synset"]))

    def _field(self, terms: Sequence[str], topics: Array) -> Field:
        """Return the `Field` (the topic) of some terms. Their single words count too: `motor` for `yaw motor`."""
        if (last := self._last_field) is None or last[0] != terms:
            words = dict.fromkeys(
                [*terms, *(word for term in terms for word in term.split() if len(word) >= SHORTEST_WORD)]
            )
            last = self._last_field = terms, Field(self._matches(list(words)), topics)
        return last[1]


def wordnet(tag: str) -> Lexicon | None:
    """WordNet's nouns, with their labels in a language such as "fr" or "en-GB". None if there are none in it."""
    return _wordnet(language) if (language := wordnet_language(tag)) else None


@cache
def _wordnet(language: str) -> Lexicon:
    labels = pl.read_parquet(FILES / f"labels-{language}.parquet", glob=False)
    synsets = _with_labels(pl.read_parquet(FILES / "synsets.parquet", glob=False), labels)
    ancestors = pl.read_parquet(FILES / "ancestors.parquet", glob=False)
    return Lexicon(synsets, labels, ancestors, load_language(language), np.load(FILES / "topics.npy", mmap_mode="r"))


def transitive_closure(edges: pl.DataFrame) -> pl.DataFrame:
    """From (synset, parent) to (synset, ancestor, distance), by the shortest way. A cycle does no harm."""
    steps = edges.select(pl.col("synset").cast(pl.Int32), ancestor=pl.col("parent").cast(pl.Int32)).unique()
    level = steps.filter(pl.col("synset") != pl.col("ancestor")).with_columns(distance=pl.lit(1, pl.Int16))
    found = level
    while len(level):
        level = level.join(steps, left_on="ancestor", right_on="synset")
        level = level.select("synset", ancestor="ancestor_right", distance=pl.col("distance") + 1).unique()
        level = level.filter(pl.col("synset") != pl.col("ancestor")).join(found, on=["synset", "ancestor"], how="anti")
        found = pl.concat([found, level])
    return found.sort("synset", "distance", "ancestor")


def describe_synsets(synsets: pl.DataFrame, ancestors: pl.DataFrame) -> pl.DataFrame:
    """Add `depth`, the distance to the farthest ancestor, and the number of `descendants`."""
    depths = ancestors.group_by("synset").agg(depth=pl.col("distance").max())
    sizes = ancestors.group_by(synset="ancestor").agg(descendants=pl.len().cast(pl.Int32))
    described = synsets.join(depths, on="synset", how="left").join(sizes, on="synset", how="left")
    return described.with_columns(pl.col("depth", "descendants").fill_null(0)).sort("synset")


def label_keys(labels: pl.Series, language: Language) -> pl.Series:
    """What a term and a label must share to match: the spelling, apart from case, hyphens and plurals."""
    return pl.Series(folded_words(to_texts(labels.to_list()), language)).cast(pl.String)


def rows_of(frame: pl.DataFrame, wanted: pl.DataFrame) -> pl.DataFrame:
    """The rows of some synsets, from a frame that is sorted by synset. It is quicker than a join with all its rows."""
    synsets, column = wanted["synset"].unique().sort(), frame["synset"]
    spans = pl.int_ranges(column.search_sorted(synsets, "left"), column.search_sorted(synsets, "right"), eager=True)
    return frame[spans.explode().drop_nulls()]


def _with_labels(synsets: pl.DataFrame, labels: pl.DataFrame) -> pl.DataFrame:
    preferred = labels.filter("is_preferred").select("synset", "label")
    return synsets.join(preferred, on="synset", how="left", maintain_order="left")


def _texts(terms: Terms) -> pl.Series:
    return pl.Series(terms).cast(pl.String)
