"""Look up terms in the sources of evidence for a taxonomy: the store, the lexicon (WordNet) and the encoders."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
import polars as pl
import pyarrow as pa

from dsmstore.discovery.reader import Reader
from dsmstore.discovery.term_list import TermList
from dsmstore.formats.arrays import Array, places_in, to_texts
from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.language.definition import FUNCTION_WORDS, Language
from dsmstore.models.prior.encoder import TermVectors, encode
from dsmstore.models.prior.lexicon import Lexicon, rows_of, wordnet
from dsmstore.models.prior.subject import Subject
from dsmstore.models.sparse import Matrix, matrix
from dsmstore.resources import Resources
from dsmstore.storage.tables import read_table

MOST_DESCENDANTS = 25_000  # only empty abstractions have more, such as `entity` and `object`
ENCODED_LETTERS = 200  # the start of a definition, which is all that is encoded


@dataclass(frozen=True)
class Knowledge:
    """The sources of evidence for one run. `subject` describes the store's field, to choose among a word's senses."""

    language: Language
    resources: Resources
    subject: Subject
    reader: Reader | None = None
    background: Reader | None = None
    examples: pa.Table | None = None  # known pairs, for hybrid to learn from
    lexicon: Lexicon | None = None
    has_prior: bool = True

    def in_store(self, labels: Sequence[Sequence[str]]) -> TermList | None:
        """Return the store's evidence about some concepts, each given as its labels, or None if there is no store."""
        return None if self.reader is None else TermList(self.reader, labels, examples=self.examples)

    def prior_vectors(self, labels: Sequence[str]) -> TermVectors | None:
        """Encode labels with the built-in model. It reads only English, so other languages are translated first."""
        if not self.has_prior or (texts := self.in_english(labels)) is None:
            return None
        return encode(texts, self.resources)

    def encoded_vectors(self, concepts: Sequence[Concept]) -> Array | None:
        """Encode each concept's label and definition with the model of `vectors encode`. None if that never ran."""
        encoded = None if self.reader is None else self.reader.embedding.encoded
        if encoded is None or encoded.encoder is None:
            return None
        texts = [
            f"{one.name}: {one.definition[:ENCODED_LETTERS]}" if one.definition else one.name.lower()
            for one in concepts
        ]
        keys = read_table(encoded.path, ["key"])["key"].combine_chunks()
        ids = places_in(to_texts(texts), keys)
        vectors, (held, rows) = (
            np.empty((len(texts), encoded.encoder.dimensions), np.float32),
            encoded.vectors.rows(ids[ids >= 0]),
        )
        vectors[ids >= 0] = held[rows]
        vectors[ids < 0] = encoded.encoder.encode(list(compress(texts, ids < 0)), self.resources)
        return vectors

    def in_english(self, labels: Sequence[str]) -> list[str] | None:
        """Translate by the lexicon: each label whole, or else word by word. None if the language has no lexicon.

        An unknown word stays as it is, since technical words are often alike in these languages.
        """
        if self.language.tag == "en":
            return list(labels)
        own, english = wordnet(self.language.tag), wordnet("en")
        if own is None or english is None:
            return None
        words = list(map(self._words, labels))
        texts = list(dict.fromkeys([*labels, *(word for some in words for word in some)]))
        best = own.senses(texts, self.subject).unique("term", keep="first").join(english.synsets, on="synset")
        known = {texts[term]: label for term, label in best.select("term", "label").iter_rows()}
        step = -1 if self.language.head == "first" else 1
        return [
            known.get(label) or " ".join(known.get(word, word) for word in some[::step]) or label
            for label, some in zip(labels, words, strict=True)
        ]

    def gloss_vectors(self, names: Sequence[str]) -> Array | None:
        """Return a vector for each name's topic, from the lexicon's definitions of the name and of its words."""
        if self.lexicon is None or self.lexicon.topics is None:
            return None
        texts = [(row, text) for row, name in enumerate(names) for text in [name, *self._words(name)]]
        distinct = {text: place for place, text in enumerate(dict.fromkeys(text for _, text in texts))}
        rows, columns = np.array([(row, distinct[text]) for row, text in texts]).T
        senses = self.lexicon.senses(list(distinct), self.subject)
        topics = _unit_rows(self.lexicon.topics[senses["synset"].to_numpy()].astype(np.float32))
        shape = len(distinct), len(senses)
        meanings = matrix(senses["term"].to_numpy(), np.arange(len(senses)), shape, senses["probability"].to_numpy())
        return _unit_rows(matrix(rows, columns, (len(names), len(distinct))) @ (meanings @ topics))

    def lexicon_links(self, terms: Sequence[str], parents: Sequence[Sequence[str]]) -> dict[str, Matrix] | None:
        """Three matrices of terms by parents, each parent being given as its labels.

        `ancestor` is the probability that the term has a sense that lies below a sense of the parent. `nearness` is
        that divided by the number of steps between them, and `synonym` the probability that they share a sense.
        """
        if self.lexicon is None:
            return None
        owners = pl.Series(np.repeat(np.arange(len(parents)), list(map(len, parents))))
        both = self.lexicon.senses([*terms, *(label for own in parents for label in own)], self.subject)
        senses, named = both.filter(pl.col("term") < len(terms)), both.filter(pl.col("term") >= len(terms))
        # A child that lies below a rare sense of the parent makes that sense likelier, hence the square root.
        weight, joint = pl.col("probability").sqrt(), pl.col("probability") * pl.col("weight")
        named = named.select("synset", parent=owners.gather(named["term"] - len(terms)), weight=weight)
        above = senses.join(rows_of(self.lexicon.ancestors, senses), on="synset").with_columns(synset="ancestor")
        above = above.filter(self.lexicon.synsets["descendants"].gather(above["synset"]) <= MOST_DESCENDANTS)

        def links(synsets: pl.DataFrame, value: pl.Expr) -> Matrix:
            cells = synsets.join(named, on="synset").group_by("term", "parent").agg(value=value.max())
            rows, columns, values = (column.to_numpy() for column in cells)
            return matrix(rows, columns, (len(terms), len(parents)), values)

        nearness = joint / pl.col("distance")
        return {"ancestor": links(above, joint), "nearness": links(above, nearness), "synonym": links(senses, joint)}

    def _words(self, label: str) -> list[str]:
        words = label.lower().replace("’", "'").replace("'", "' ").replace(",", " ").split()
        return [word for word in words if word not in self._function_words]

    @cached_property
    def _function_words(self) -> set[str]:
        return {word for kind in FUNCTION_WORDS for word in self.language.words[kind].split()}


def _unit_rows(vectors: Array) -> Array:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-6))
