"""What a definition says about its term. It usually names the genus early: "a small *dog* that herds sheep"."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.discovery.hybrid.graph import head_trust
from dsmstore.discovery.hybrid.index import Index
from dsmstore.formats.arrays import Array, to_arrow, to_numpy, to_texts
from dsmstore.language.definition import FUNCTION_WORDS
from dsmstore.models.ranking.order import places_in_groups
from dsmstore.models.sparse import Matrix, matrix, normalize_rows, with_values

READ_LETTERS = 300
LONGEST_TERM = 3  # words
# A word's weight is multiplied by these for each phrase, and for each other content word, that comes before it.
PER_PHRASE, PER_WORD = 0.4, 0.93
IN_PHRASE = 0.3  # and by this if it is not the head of its phrase, as `animal` in "an animal disease"


class Definitions(NamedTuple):
    """What the user's definitions say. A row is a defined word, and the columns are the main forms of words in it."""

    mentions: Matrix  # how early the row's definition has the column, from 0 to 1
    genus: Matrix  # the probability that the row is defined as a kind of the column


def read_definitions(index: Index, terms: Array, texts: pa.Array) -> Definitions:
    """Read each word's first definition. `terms` has the id of the word that each text defines, or -1."""
    terms, first = np.unique(terms, return_index=True)
    terms, texts = terms[terms >= 0], texts.take(to_arrow(first[terms >= 0]))
    language, (owners, tokens) = index.spelling.language, _tokens(texts)
    is_content = to_numpy(pc.match_substring_regex(tokens, r"\pL")) & ~language.listed(tokens, *FUNCTION_WORDS)
    is_content &= ~language.ends_as(tokens, "adverb")
    # The verb of "food made from dough" is no head.
    is_verb = language.listed(tokens, "verbs") | language.ends_as(tokens, "participle")
    is_content &= ~is_verb | _is_continued(owners, is_content)
    is_continued = _is_continued(owners, is_content)
    starts, stops, words = _stored_terms(index, tokens, is_content, is_continued)
    is_own = words == index.words.canonical[terms[owners[starts]]]

    # Neither "a kind of" nor the term itself, as in "a collie is a dog", puts the genus any later.
    counts: Array = is_content & ~language.listed(tokens, "kinds")
    for step in range(LONGEST_TERM):
        counts[np.minimum(starts + step, stops)[is_own]] = False
    first = np.arange(len(owners)) - places_in_groups(owners)
    ends: Array = counts & ~is_continued
    phrases, before = np.cumsum(ends) - ends, np.cumsum(counts) - counts
    early = counts * PER_PHRASE ** (phrases - phrases[first]) * PER_WORD ** (before - before[first])
    has_head = is_continued[stops] if language.head == "last" else np.append(False, is_continued)[starts]
    weights = early[starts] * np.where(has_head, IN_PHRASE, 1) * ~is_own

    rows, shape = terms[owners[starts]], (index.size, index.size)
    mentions = matrix(rows, words, shape, weights)
    mentions = with_values(mentions, mentions.data.clip(0, 1))
    likely = with_values(mentions, (mentions.data * head_trust(index.words.hyponyms_by_head[mentions.indices])) ** 2)
    return Definitions(mentions, normalize_rows(likely, 0.01))


def _is_continued(owners: Array, is_content: Array) -> Array:
    """Which content words have another right after them."""
    return np.append(is_content[:-1] & is_content[1:] & (owners[:-1] == owners[1:]), False)[: len(owners)]


def _tokens(texts: pa.Array) -> tuple[Array, pa.Array]:
    """Split texts into words and marks, without what is in brackets. Returns each one's text number, and itself."""
    plain = pc.replace_substring_regex(pc.utf8_lower(pc.utf8_slice_codeunits(texts, 0, READ_LETTERS)), r"\(.*?\)", " ")
    lists = pc.utf8_split_whitespace(pc.replace_substring_regex(plain, r"([^\pL\pM\pN\s-])", r" \1 "))
    owners, tokens = to_numpy(pc.list_parent_indices(lists)), lists.flatten().cast(pa.large_string())
    kept = to_numpy(pc.binary_length(tokens)) > 0
    return owners[kept], tokens.filter(to_arrow(kept))


def _stored_terms(index: Index, tokens: pa.Array, is_content: Array, is_continued: Array) -> tuple[Array, Array, Array]:
    """The first and last token of each run of content words that is a word of the store, and that word."""
    starts, found, space = np.flatnonzero(is_content), [], to_texts([" "])[0]
    for length in range(LONGEST_TERM):
        texts = pc.binary_join_element_wise(*(tokens.take(to_arrow(starts + at)) for at in range(length + 1)), space)
        words = index.spelling.find_or_singular(texts)
        kept = (words >= 0) & (words < index.stored)
        found.append((starts[kept], starts[kept] + length, index.words.canonical[words[kept]]))
        starts = starts[is_continued[starts + length]]
    starts, stops, words = map(np.concatenate, zip(*found, strict=True))
    return starts, stops, words
