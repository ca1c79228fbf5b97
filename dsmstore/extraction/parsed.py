"""Find terms, dependency tuples and is-a statements in parsed text, one block at a time."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.extraction.contexts.dependencies import occurrences
from dsmstore.extraction.parses.conllu import HIDDEN, Parse
from dsmstore.extraction.parses.trees import NOUN, Role, Tree
from dsmstore.extraction.patterns.classes import listed_classes, tagged_classes
from dsmstore.extraction.patterns.grammar import flags as g
from dsmstore.extraction.patterns.matching import Attachments, Patterns, Spellings
from dsmstore.extraction.phrases import SPAN, Matcher, Phrases, in_order
from dsmstore.extraction.tokenised import Passage
from dsmstore.formats.arrays import Array, places_in, to_arrow, to_numpy
from dsmstore.language.definition import Language, among, matching
from dsmstore.language.tokens import normalised
from dsmstore.storage.sorting.order import group_starts


class Findings(NamedTuple):
    occurrences: pa.Table | None
    statements: pa.Table | None


class ParseReader:
    def __init__(
        self,
        terms: pa.Array,
        language: Language,
        lower: bool,
        fold: bool,
        dependencies: bool,
        patterns: Patterns | None,
    ) -> None:
        self._language, self._lower, self._fold = language, lower, fold
        self._dependencies, self._patterns = dependencies, patterns
        # Most parsers make a token of a hyphen, so a term is looked for in that form too.
        hyphenated = np.flatnonzero(matching(terms, r"\pL-\pL"))
        spaced = pc.replace_substring(terms.take(to_arrow(hyphenated)), "-", " - ")
        self._terms = pa.concat_arrays([terms, terms.take(to_arrow(hyphenated))])
        tokens, starts, _ = Phrases.split(normalised(pa.concat_arrays([terms, spaced])))
        self._tokens, self._matcher = tokens.dictionary, Matcher(to_numpy(tokens.indices), starts)

    def read(self, parse: Parse) -> Findings:
        if not len(parse.entry):
            return Findings(None, None)
        tree = Tree(parse, self._language, self._lower, self._fold)
        spans = self._find_terms(tree) if len(self._terms) else np.zeros(0, SPAN)
        return Findings(
            occurrences(tree, spans, self._terms) if self._dependencies else None,
            self._statements(tree, spans, self._patterns) if self._patterns else None,
        )

    def _find_terms(self, tree: Tree) -> Array:
        """Noun phrases that are terms, as they are written or with their nouns in the singular."""
        singular = pc.if_else(to_arrow(tree.is_plural), tree.lowered_lemmas, tree.lowered)
        readings = (places_in(texts, self._tokens).take(tree.parse.entry) for texts in (singular, tree.lowered))
        spans = in_order(np.concatenate([self._matcher.find(ids, tree.parse.begins) for ids in readings]))
        spans = spans[group_starts(spans["start"], spans["stop"])]
        head = spans["start"] if self._language.head == "first" else spans["stop"] - 1
        return in_order(spans[tree.pos[head] == NOUN])

    def _statements(self, tree: Tree, spans: Array, patterns: Patterns) -> pa.Table:
        parse = tree.parse
        listed = listed_classes(parse.forms, tree.lowered, tree.lowered_lemmas, self._language)
        classes = tagged_classes(listed, tree.tags, tree.is_plural).take(parse.entry)
        # The parse knows which participles, and which hyphens, are inside a noun phrase.
        inner = (tree.role == Role.MODIFIER) & (classes & (g.CONTENT | g.DETERMINER | g.NUMBER) == 0)
        classes[inner | among(tree.lowered, "-").take(parse.entry) & np.roll(tree.role == Role.MODIFIER, 1)] = g.CONTENT
        attached = np.isin(tree.role, [Role.OBLIQUE, Role.PREDICATE, Role.APPOSITION])
        # Patterns are written as people write, so they see `dei` where the tree has `di` and `i`.
        written = parse.written()
        contracted = written.entry != parse.entry[written.tokens]
        classes = np.where(contracted, listed[written.entry] & ~(g.CONTENT | g.NOUN), classes[written.tokens])
        place = (np.cumsum(parse.shown != HIDDEN) - 1).astype(np.int32)
        partners = np.where(attached, place[tree.head], -1)[written.tokens]
        to_firsts = (place[tree.first_conjunct] - place)[written.tokens]
        spans = spans.copy()
        spans["start"], spans["stop"] = place[spans["start"]], place[spans["stop"] - 1] + 1
        cue_ids = patterns.cues.ids(tree.lowered)
        spellings = Spellings(parse.forms, tree.spelled, tree.words, tree.spelled, tree.words, cue_ids, self._terms)
        passage = Passage(written.entry, written.gaps, written.begins, spans)
        found = patterns.statements(passage, classes, spellings, Attachments(partners, to_firsts))
        at = to_arrow(written.tokens[to_numpy(found["at"])].astype(np.int32))
        return found.set_column(found.schema.get_field_index("at"), "at", at)
