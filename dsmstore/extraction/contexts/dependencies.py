"""Tuples from a parse, in the manner of TypeDM (Baroni & Lenci 2010)."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.extraction.parses.trees import ADJECTIVE, NONE, NOUN, SUFFIXES, VERB, Role, Tree
from dsmstore.extraction.phrases import Units, ranges
from dsmstore.formats.arrays import Array, to_arrow, to_numpy, to_table, to_texts
from dsmstore.formats.hashing import hashes_of
from dsmstore.language.definition import among, matching
from dsmstore.language.tokens import joined
from dsmstore.storage.sorting.order import order_by
from dsmstore.storage.sorting.rows import as_dictionary

LINKS = ["sbj_tr", "sbj_intr", "obj", "iobj", "nmod", "vmod", "coord", "appos", "poss", "prd"]
# For each role: its link, what the dependent may be, and what its head must be.
PLAIN_LINKS = {
    Role.OBJECT: ("obj", [NOUN], [VERB]),
    Role.PASSIVE: ("obj", [NOUN], [VERB]),
    Role.INDIRECT: ("iobj", [NOUN], [VERB]),
    Role.MODIFIER: ("nmod", [NOUN, ADJECTIVE], [NOUN]),
    Role.CLAUSE: ("vmod", [VERB], [NOUN]),
    Role.APPOSITION: ("appos", [NOUN], [NOUN]),
    Role.POSSESSOR: ("poss", [NOUN], [NOUN]),
    Role.PREDICATE: ("prd", [NOUN, ADJECTIVE], [NOUN]),
}
NEAREST_CONJUNCTS = 3  # all pairs of a list would take time in the square of its length
INVERSE = "-1"
OCCURRENCES = pa.schema(
    [(name, pa.dictionary(pa.int32(), pa.large_string())) for name in ("word", "link", "context")]
    + [("form", pa.int64())]
)

Edges = tuple[Array, Array, Array]  # the dependent's token, the link, and the head's token


def occurrences(tree: Tree, spans: Array, terms: pa.Array) -> pa.Table:
    """Return a row for each occurrence of a tuple. `form` is a hash of its wording, such as `the lions` or `a lion`."""
    text, (firsts, expressions) = pa.large_string(), _expressions(tree)
    entry = tree.parse.entry.copy()
    entry[firsts] = len(tree.words) + np.arange(len(firsts))
    links = pa.concat_arrays([to_texts(LINKS), tree.lowered_lemmas.cast(text), pc.utf8_lower(expressions)])
    word, link, context = map(np.concatenate, zip(*_edges(tree, entry), strict=True))
    usable = (matching(links, r"\pL") & ~among(links, "isa"))[link]
    word, link, context = word[usable], link[usable], context[usable]
    suffixes = to_texts(SUFFIXES)
    pos = to_arrow(np.concatenate([tree.entry_pos, tree.pos[firsts], np.full(len(spans), NOUN, np.int8)]))
    bare = pa.concat_arrays([tree.words.cast(text), expressions, terms.take(to_arrow(spans["phrase"].copy()))])
    names = pc.binary_join_element_wise(bare, suffixes.take(pos), suffixes[0])
    wording, name_of_word, name_of_context = _wordings(tree), entry[word], entry[context]
    if len(spans):
        word, link, context, name_of_word, name_of_context = _with_terms(
            tree, spans, len(bare) - len(spans), entry, (word, link, context)
        )
    form, of_name = np.zeros(len(word), np.uint64), hashes_of(names)
    of_tuple = of_name[name_of_word], hashes_of(links)[link], of_name[name_of_context]
    for part in (*of_tuple, wording[word], wording[context]):
        form = _combined_hash(form, part)
    return to_table(
        word=_encoded(name_of_word, names),
        link=_encoded(link, links),
        context=_encoded(name_of_context, names),
        form=form.view(np.int64),
    )


def _expressions(tree: Tree) -> tuple[Array, pa.Array]:
    """The heads of names and fixed phrases, such as `Barack Obama` and `instead of`, and their whole texts."""
    parts = np.flatnonzero((tree.role == Role.FLAT) | (tree.role == Role.FIXED))
    heads = tree.head[parts]
    for _ in range(len(parts).bit_length()):  # some parsers chain the parts
        chained = (tree.role[heads] == Role.FLAT) | (tree.role[heads] == Role.FIXED)
        if not chained.any():
            break
        heads[chained] = heads[np.searchsorted(parts, heads[chained])]
    firsts = np.unique(heads)
    tokens, owners = np.append(firsts, parts), np.append(firsts, heads)
    order = order_by(owners, tokens)
    spelled = tree.spelled.take(to_arrow(tree.parse.entry[tokens[order]]))
    starts = np.append(np.searchsorted(owners[order], firsts), len(tokens))
    return firsts, joined(spelled, np.ones(len(tokens), np.uint8), starts)


def _edges(tree: Tree, entry: Array) -> Iterator[Edges]:
    """Yield the dependency links of a parse, one kind at a time. A link id past LINKS is a verb or a preposition."""
    pos, head = tree.pos, tree.head

    def named(link: str, words: Array, contexts: Array) -> Edges:
        return words, np.full(len(words), LINKS.index(link)), contexts

    for role, (link, dependents, heads) in PLAIN_LINKS.items():
        tokens = tree.having(role)
        tokens = tokens[np.isin(pos[tokens], dependents) & np.isin(pos[head[tokens]], heads)]
        yield named(link, tokens, head[tokens])

    # A preposition is a link: "lives in Africa".
    tokens = tree.having(Role.OBLIQUE)
    tokens = tokens[(pos[tokens] == NOUN) & (pos[head[tokens]] > 0) & (tree.preposition[tokens] != NONE)]
    yield tokens, len(LINKS) + entry[tree.preposition[tokens]], head[tokens]

    subjects = tree.having(Role.SUBJECT)
    subjects = subjects[pos[subjects] == NOUN]
    verbs = np.flatnonzero((pos == VERB) & (tree.subject != NONE))
    rows, at = _join_positions(head[tree.subject[verbs]], head[subjects])
    subjects, verbs = subjects[at], verbs[rows]
    transitive = tree.child(Role.OBJECT)[verbs] != NONE
    yield named("sbj_tr", subjects[transitive], verbs[transitive])
    yield named("sbj_intr", subjects[~transitive], verbs[~transitive])
    # A verb links its subject to its object: "lions eat meat".
    objects = tree.having(Role.OBJECT)
    objects = objects[pos[objects] == NOUN]
    rows, at = _join_positions(verbs, head[objects])
    yield subjects[rows], len(LINKS) + entry[verbs[rows]], objects[at]

    first = tree.first_conjunct
    members = np.flatnonzero((np.bincount(first)[first] > 1) & (pos > 0))
    members = members[order_by(first[members])]
    for distance in range(1, NEAREST_CONJUNCTS + 1):
        earlier, later = members[:-distance], members[distance:]
        alike = (first[earlier] == first[later]) & (pos[earlier] == pos[later])
        yield named("coord", later[alike], earlier[alike])


def _join_positions(left: Array, right: Array) -> tuple[Array, Array]:
    """An inner join: every pair of positions (i, j) where `left[i] == right[j]`."""
    order = order_by(right)
    places, owners = ranges(np.searchsorted(right[order], left), np.searchsorted(right[order], left, "right"))
    return owners, order[places]


def _with_terms(tree: Tree, spans: Array, first_name: int, entry: Array, links: Edges) -> tuple[Array, ...]:
    """Move the dependency links of the words in a term, such as `heart attack`, to the term as a whole.

    Its words and shorter terms keep a copy of each link that leaves the term. Return the three columns of `Edges`, and
    the positions of each edge's two words among the `names` of `occurrences`.
    """
    (word, link, context), tokens, units = links, len(tree.head), Units.of(spans, len(tree.head))
    unit, name = np.arange(tokens), entry.copy()
    unit[units.inner_tokens] = units.terms["stop"][units.inner_token_owners] - 1
    span_names = first_name + np.arange(len(spans))
    name[units.terms["stop"] - 1] = span_names[spans["longest"] > 0]
    outer = unit[word] != unit[context]
    word, link, context = unit[word[outer]], link[outer], unit[context[outer]]
    content = units.inner_tokens[tree.pos[units.inner_tokens] > 0]
    inner_names = np.append(entry[content], span_names[units.is_inner])
    inner_units = unit[np.append(content, units.inner_terms["start"])]
    (left, left_inner), (right, right_inner) = _join_positions(word, inner_units), _join_positions(context, inner_units)
    edges = np.concatenate([np.arange(len(word)), left, right])
    words = np.concatenate([name[word], inner_names[left_inner], name[word[right]]])
    contexts = np.concatenate([name[context], name[context[left]], inner_names[right_inner]])
    return word[edges], link[edges], context[edges], words, contexts


def _wordings(tree: Tree) -> Array:
    """A hash of each token's inflection, its article, and whether it has a modifier."""
    forms, determiner = hashes_of(tree.lowered).take(tree.parse.entry), tree.child(Role.DETERMINER)
    article = np.where(determiner == NONE, np.uint64(0), forms[determiner])
    return _combined_hash(_combined_hash(forms, article), (tree.child(Role.MODIFIER) != NONE).astype(np.uint64))


def _combined_hash(first: Array, second: Array) -> Array:
    value = (first ^ first >> np.uint64(29)) * np.uint64(0xBF58476D1CE4E5B9) + second
    mixed: Array = (value ^ value >> np.uint64(32)) * np.uint64(0x94D049BB133111EB)
    return mixed


def _encoded(places: Array, texts: pa.Array) -> pa.DictionaryArray:
    distinct = texts.dictionary_encode()
    return as_dictionary(to_numpy(distinct.indices)[places].reshape(-1, 1), 0, distinct.dictionary)
