"""Is-a pairs from Hearst patterns, each with the sentence that says it."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.engines.native import kernel
from dsmstore.extraction.patterns.confidence import confidences
from dsmstore.extraction.patterns.cues import GRAMMAR, Cues, kernel_rows
from dsmstore.extraction.patterns.grammar import flags as g
from dsmstore.extraction.patterns.grammar.statements import find_pairs
from dsmstore.extraction.phrases import ranges
from dsmstore.extraction.tokenised import Passage
from dsmstore.formats.arrays import Array, to_arrow, to_table
from dsmstore.language.definition import Language
from dsmstore.language.tokens import joined
from dsmstore.storage.sorting.order import group_starts, order_by

STATEMENTS = pa.schema(
    dict.fromkeys(("hyponym", "hypernym", "pattern", "sentence"), pa.large_string())
    | {"confidence": pa.float32(), "is_definition": pa.bool_(), "at": pa.int32()}  # `at` is a token of the passage
)
QUOTED_TOKENS = 30  # how much of a long sentence is kept on each side of a pair
ROOM_FOR_LISTS = 1000  # rows for pairs, beyond two for each cue
CLASS_OF_GAP = np.array([g.GLUED, 0, g.NEW_LINE])  # for a token that follows nothing, a space, or a line end


class Attachments(NamedTuple):
    """Each token's links in a dependency parse, in the form that the is-a grammar reads."""

    partners: Array  # the place of the noun that it depends on or is said of, or -1
    to_firsts: Array  # the step to the item that heads its list, or 0


NO_PARSE = Attachments(np.zeros(0, np.int32), np.zeros(0, np.int32))


class Spellings(NamedTuple):
    """How each distinct token is spelled in a quotation, inside a phrase, as a head word and as a name."""

    written: pa.Array  # in a quoted sentence: `Dogs`
    inner: pa.Array  # inside a phrase: `dogs`
    words: pa.Array  # as a phrase's head: `dog`
    names: pa.Array  # as a name: `mars`
    plurals: pa.Array  # where it may be a name or a plural: `the Cars`, `Americans`
    cue_ids: Array
    terms: pa.Array  # by a span's `phrase`


class Patterns:
    """A language's is-a patterns. It runs the grammar over a passage, and spells out the pairs that it finds."""

    def __init__(self, language: Language) -> None:
        self.cues = Cues(language)
        self._style = g.HEAD_FIRST * (language.head == "first") | g.CAPITAL_NOUNS * language.capitalises_nouns

    def statements(
        self,
        passage: Passage,
        classes: Array,
        spellings: Spellings,
        attachments: Attachments = NO_PARSE,
        only_items: bool = False,
        compiled: bool = True,
    ) -> pa.Table:
        """Return a row for each time that a pair is stated. `classes` has each token's flags, and is changed.

        With `only_items`, only a cue that ends the introduction of a list is read. The result is the same whether
        or not the grammar is `compiled`.
        """
        starts = np.append(np.flatnonzero(passage.begins), len(classes))
        classes |= CLASS_OF_GAP.take(passage.gaps)
        cues, prefixes = self.cues.find(passage.forms, spellings.cue_ids, classes, starts)
        if only_items:
            cues = cues[(classes[cues[:, g.CUE_STOP] - 1] & g.INTRODUCES > 0) & (cues[:, g.TRAITS] & g.GLOSSARY == 0)]
        terms = _noun_terms(passage.spans, classes)
        lists = np.empty((2, np.diff(starts).max() + 1, 2), np.int64)
        arguments = (classes, starts, *attachments, cues, prefixes, self._style, *lists)
        search = kernel(GRAMMAR + ".statements", "find_pairs") if compiled else _find_pairs_in_python
        found = kernel_rows(2 * len(cues) + ROOM_FOR_LISTS, lambda rows: search(*arguments, rows))
        pattern = cues[found[:, g.CUE], g.PATTERN]
        confidence = confidences(self.cues.confidences[pattern], found[:, g.READING])
        # If two patterns find the same pair, the one with the higher confidence counts.
        order = np.lexsort((-confidence, found[:, g.HYPERNYM_STOP], found[:, g.HYPONYM_START]))
        order = order[confidence[order] > 0]
        order = order[group_starts(found[order, g.HYPONYM_START], found[order, g.HYPERNYM_STOP])]
        start, stop, first, last, cue, reading = found[order].T
        sentence = cues[cue, g.SENTENCE]
        hyponyms = self._named(passage, classes, spellings, terms, start, stop)
        hypernyms = self._named(passage, classes, spellings, terms, first, last)
        table = to_table(
            hyponym=hyponyms,
            hypernym=hypernyms,
            pattern=self.cues.patterns.take(to_arrow(pattern[order])),
            sentence=_quoted(passage, spellings, starts[sentence], starts[sentence + 1], start, stop, first),
            confidence=confidence[order],
            is_definition=reading & g.DEFINITION > 0,
            at=start,
        )
        return table.cast(STATEMENTS).filter(pc.not_equal(hyponyms, hypernyms))

    def _named(
        self, passage: Passage, classes: Array, spellings: Spellings, terms: Array, start: Array, stop: Array
    ) -> pa.Array:
        """Return the store's word for each phrase: a term with the same head if one fits, or else the phrase itself."""
        head_first = self._style & g.HEAD_FIRST > 0
        places, owners = ranges(start, stop)
        bounds, head = np.append(0, np.cumsum(stop - start)), start if head_first else stop - 1
        own, ofs = classes[places], np.append(0, np.cumsum(classes[places] & g.OF > 0))
        # The head is in the singular, and so is what agrees with it. A name, and what follows `of`, stay as written.
        agrees = head_first | (places == stop[owners] - 1) | np.append(own[1:] & g.OF > 0, False)
        as_word = agrees & (ofs[1:] == ofs[bounds[owners]]) & (own & g.NAME == 0)
        as_name = (own & g.NAME > 0) & (stop - start == 1)[owners]
        forms = to_arrow(passage.forms[places])
        tokens = pc.if_else(to_arrow(as_word), spellings.words.take(forms), spellings.inner.take(forms))
        tokens = pc.if_else(to_arrow(as_name), spellings.names.take(forms), tokens)
        tokens = pc.if_else(to_arrow(as_name & (own & g.PLURAL > 0)), spellings.plurals.take(forms), tokens)
        phrases = joined(tokens, passage.gaps[places], bounds)
        if not len(terms):
            return phrases
        # Find the longest term that has each phrase's head.
        heads, sizes = terms["start"] if head_first else terms["stop"] - 1, terms["stop"] - terms["start"]
        order = order_by(heads, -sizes)
        term = order[np.minimum(np.searchsorted(heads[order], head), len(order) - 1)]
        is_whole = (classes[head] & g.NAME > 0) | (np.diff(ofs[bounds]) > 0)
        listed = (heads[term] == head) & ~(is_whole & (sizes[term] < stop - start))
        return pc.if_else(to_arrow(listed), spellings.terms.take(to_arrow(terms["phrase"][term])), phrases)


def _find_pairs_in_python(*arguments: Any) -> int:
    """Run the kernel's own source. Memory views give it plain integers, which are several times faster than NumPy's."""
    *inputs, rows = arguments
    views = (one.data if isinstance(one, np.ndarray) else one for one in inputs)
    return int(find_pairs(*views, rows))  # type: ignore[no-untyped-call, call-arg]


def _quoted(
    passage: Passage, spellings: Spellings, first: Array, last: Array, start: Array, stop: Array, head: Array
) -> pa.Array:
    """Return the sentence that states each pair, from token `first` to `last`. A long one is cut around the pair."""
    first = np.maximum(first, np.maximum(np.minimum(start, head) - QUOTED_TOKENS, start - 3 * QUOTED_TOKENS))
    last = np.minimum(last, np.minimum(np.maximum(stop, head) + QUOTED_TOKENS, stop + 3 * QUOTED_TOKENS))
    is_new = np.append(True, (np.diff(first) != 0) | (np.diff(last) != 0))[: len(first)]  # a list's items share theirs
    first, last = first[is_new], last[is_new]
    places, _ = ranges(first, last)
    forms = spellings.written.take(to_arrow(passage.forms[places]))
    sentences = joined(forms, passage.gaps[places], np.append(0, np.cumsum(last - first)))
    return sentences.take(to_arrow(np.cumsum(is_new) - 1))


def _noun_terms(spans: Array, classes: Array) -> Array:
    """Return the terms that could be noun phrases, and mark their tokens as nouns: `rock and roll` is then no list."""
    first, last = classes[spans["start"]], classes[spans["stop"] - 1]
    is_kind = (first & g.KIND > 0) & (classes[spans["start"] + 1] & g.OF > 0)  # `type of drug` is read as `drug`
    opens, closes = first & (g.CONTENT | g.SYMBOL) > 0, last & (g.CONTENT | g.NUMBER | g.SYMBOL) > 0
    terms = spans[opens & closes & (last & g.PAST == 0) & ~is_kind]
    inside, _ = ranges(terms["start"], terms["stop"])
    kept = g.PLURAL | g.NAME | g.CAPITAL | g.KIND | g.NEW_LINE | g.GLUED | g.HEAD | g.SELECTOR
    classes[inside] = classes[inside] & kept | g.CONTENT | g.NOUN | g.IN_TERM
    return np.asarray(terms)
