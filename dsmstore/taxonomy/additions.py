"""Add concepts that group the listed terms: top-level categories, and middle concepts such as `coefficient`."""

import tomllib
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from dsmstore.formats.arrays import Array, to_texts
from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.language.definition import load_language
from dsmstore.language.heads import head_words, heads_of
from dsmstore.language.keys import keys_by_label
from dsmstore.language.plurals import singular_terms
from dsmstore.models.prior.lexicon import wordnet
from dsmstore.models.prior.subject import Subject
from dsmstore.taxonomy.categories import Category, sort_terms
from dsmstore.taxonomy.knowledge import Knowledge

MOST_TOP_CONCEPTS = 20
LEAST_CHILDREN = 3  # of a concept that is added, or that joins the top level
SHORT_LIST = 50  # among fewer concepts than this, two children are enough for a top concept
LEAST_GAIN = 1.0  # a top concept must add this many terms to those that are expected to be sorted rightly
LEAST_TERMHOOD = 1.0  # log-odds that a middle concept is a noun. An adjective such as `bladed` has less
LEAST_HYPERNYM_SCORE, LEAST_SCORE_BY_TEXT = 0.3, 0.15  # with the prior, and without it, where all scores are lower
MOST_LEXICON_STEPS, MOST_DESCENDANTS = 2, 500  # a synset with more below it is too abstract for a middle concept


def middle_candidates(concepts: Sequence[Concept], knowledge: Knowledge) -> list[Concept]:
    """Find unlisted words that could be a parent of several concepts, as their shared head word or hypernym."""
    language, names = knowledge.language, to_texts([concept.name.lower() for concept in concepts])
    owners, heads = heads_of(names, language)
    labels = [label for concept in concepts for label in concept.labels]
    keys = keys_by_label([*labels, *heads.to_pylist()], language)
    listed = {keys[label] for label in labels}
    has_head = {owner for owner, head in zip(owners.tolist(), heads.to_pylist(), strict=True) if keys[head] in listed}
    loose = [concept for place, concept in enumerate(concepts) if place not in has_head]
    words = singular_terms(head_words(to_texts([concept.name.lower() for concept in loose]), language), language)
    votes = {*enumerate(words.to_pylist()), *_hypernyms(loose, knowledge)}
    shared = sorted(word for word, count in Counter(word for _, word in votes).items() if count >= LEAST_CHILDREN)
    if vectors := knowledge.prior_vectors(shared):
        shared = list(compress(shared, vectors.termhood >= LEAST_TERMHOOD))
    distinct = {key: word for word, key in keys_by_label(shared, language).items() if key not in listed}
    return [Concept(word, is_added=True) for word in distinct.values()]


def general_categories(tag: str) -> list[Category]:
    """The categories of general_categories.toml, with their labels in a language. Their examples are English."""
    return [
        Category(
            Concept(entry["labels"].get(tag, label), is_added=True), [*map(str.strip, entry["examples"].split(","))]
        )
        for label, entry in _general_entries().items()
    ]


def sort_generally(concepts: Sequence[Concept], examples: dict[str, list[str]], knowledge: Knowledge) -> Array | None:
    """Sort concepts into the general categories, in English. None if their language cannot be translated.

    `examples` has the terms that the user has put under some labels, which may be those of categories.
    """
    if (names := knowledge.in_english([concept.name for concept in concepts])) is None:
        return None
    categories = [
        english._replace(
            examples=[*english.examples, *(knowledge.in_english(examples.get(own.concept.label, [])) or [])]
        )
        for english, own in zip(general_categories("en"), general_categories(knowledge.language.tag), strict=True)
    ]
    if knowledge.language.tag != "en":
        concepts = list(map(Concept, names))
        knowledge = Knowledge(load_language("en"), knowledge.resources, Subject(names), lexicon=wordnet("en"))
    return sort_terms(concepts, categories, knowledge)


def choose_top_level(scores: Array, chosen: Sequence[int] = ()) -> list[int]:
    """Choose the top-level categories greedily, from a matrix of terms by categories. Return the chosen columns.

    Each step adds the category that most raises the terms' best scores, so near-duplicates are not both chosen.
    """
    chosen = list(chosen)
    while len(chosen) < MOST_TOP_CONCEPTS:
        gains = (scores - scores[:, chosen].max(axis=1, keepdims=True, initial=0)).clip(0).sum(axis=0)
        if gains.max() < LEAST_GAIN:
            break
        chosen.append(int(gains.argmax()))
    return chosen


def _hypernyms(concepts: Sequence[Concept], knowledge: Knowledge) -> list[tuple[int, str]]:
    """Return (concept, hypernym) pairs from the store, and from the lexicon if the text uses the hypernym."""
    if not concepts or (stored := knowledge.in_store([concept.labels for concept in concepts])) is None:
        return []
    answers = pl.DataFrame(stored.unlisted_hypernyms(np.arange(len(concepts)), 3))
    least = LEAST_HYPERNYM_SCORE if knowledge.lexicon else LEAST_SCORE_BY_TEXT
    found = answers.filter(pl.col("score") >= least).select("concept", "hypernym").rows()
    if lexicon := knowledge.lexicon:
        above = lexicon.hypernyms(lexicon.senses([concept.name for concept in concepts], knowledge.subject))
        above = above.join(lexicon.synsets, on="synset").filter(
            "is_preferred",
            pl.col("probability") >= LEAST_HYPERNYM_SCORE,
            pl.col("distance") <= MOST_LEXICON_STEPS,
            pl.col("descendants") <= MOST_DESCENDANTS,
        )
        if len(above) and (words := knowledge.in_store([[label] for label in above["hypernym"]])):
            found += above.filter(words.is_stored).select("term", "hypernym").rows()
    return found


@cache
def _general_entries() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("general_categories.toml").read_text(encoding="utf-8"))
