"""Each word's classes in the is-a grammar: from a language's lists, and then from tags or from how it is used."""

import numpy as np
import pyarrow as pa

from dsmstore.corpus import grammar as g
from dsmstore.corpus.language import Language, among, matching
from dsmstore.corpus.tokens import are_capitalised, are_words
from dsmstore.formats.arrays import Array, to_numpy

CLOSED = {
    "articles": g.ARTICLE,
    "determiners": g.DETERMINER,
    "of": g.OF | g.PREPOSITION,
    "prepositions": g.PREPOSITION,
    "conjunctions": g.CONJUNCTION,
    "alternatives": g.CONJUNCTION | g.OR,
    "subordinators": g.SUBORDINATOR,
    "pronouns": g.PRONOUN,
    "auxiliaries": g.VERB,
    "negations": g.NEGATION,
    "conditions": g.CONDITION,
    "modals": g.DOUBT,
    "hedges": g.DOUBT,
    "adverbs": g.ADVERB,
    "verbs": g.VERB,
}
TRAITS = {"definite": g.DEFINITE, "modifiers": g.MODIFIER, "kinds": g.KIND, "vague": g.VAGUE, "particles": g.PARTICLE}
MARKS = {
    ",": g.COMMA,
    "( [": g.OPEN,
    ") ]": g.CLOSE,
    '" “ ” « » ‘': g.QUOTE,
    ". ! ? ; : … — –": g.STOP,
    "?": g.QUESTION,
    ". /": g.PARTICLE,
    "'s '": g.POSSESSIVE,
}
LEAST_USES = 8  # with fewer, a word's neighbours say too little, and its ending decides


def listed_classes(forms: pa.Array, lowered: pa.Array, singulars: pa.Array, language: Language) -> Array:
    """What the lists alone say. Any other word may be a noun."""
    classes = np.zeros(len(forms), np.int64)
    for name, flag in CLOSED.items():
        classes[language.listed(lowered, name)] |= flag
    classes[matching(forms, r"^\p{Lu}{2,}$") & ~among(lowered, "and or of the not no")] = 0  # US, WHO and ALL
    classes[(classes == 0) & matching(lowered, r"^\d[\d.,-]*s?$")] = g.NUMBER
    content = (classes == 0) & are_words(forms)
    classes[~are_words(forms)] |= g.SYMBOL
    classes[content] = g.CONTENT | g.NOUN
    capitalised = are_capitalised(forms)
    classes[capitalised] |= g.CAPITAL
    classes[content & capitalised] |= g.NAME
    classes[matching(forms, r"^(\p{Lu}\d*|[IVX]+)$")] |= g.LABEL
    for name, flag in TRAITS.items():
        classes[language.listed(singulars, name)] |= flag
    for marks, flag in MARKS.items():
        classes[among(lowered, marks)] |= flag
    classes[among(lowered, language.plurals["unmarked"])] |= g.PLURAL
    return classes


def guessed_classes(
    listed: Array, lowered: pa.Array, plural: Array, uses: Array, language: Language
) -> tuple[Array, Array]:
    """Classes with no tagger: as written, and as if a capital made no name. `uses` is from `grammar.count_uses`."""
    word = to_numpy(lowered.dictionary_encode().indices)
    noun, modifier, verb = (np.bincount(word, counts)[word] for counts in uses.T[: g.MID_SENTENCE])
    known, is_open = noun + modifier + verb >= LEAST_USES, listed & g.CONTENT > 0
    often_noun = known & (4 * noun > modifier + verb)
    past, looks_adjective = language.ends_as(lowered, "participle"), language.ends_as(lowered, "adjective")
    gerund = language.ends_as(lowered, "gerund")
    participle = (past | gerund) & ~often_noun
    adjective = np.where(known, np.where(looks_adjective, 2, 16) * noun < modifier, looks_adjective) & ~plural
    classes = listed | (is_open & plural) * g.PLURAL
    classes[is_open & (adjective | participle | (listed & g.MODIFIER > 0))] &= ~g.NOUN
    common = classes & ~g.NAME | is_open * (participle * (g.PARTICIPLE | past * g.PAST) | gerund * g.GERUND)
    common[is_open & known & (verb > 2 * (noun + modifier)) & ~participle] = g.VERB
    common[is_open & language.ends_as(lowered, "adverb") & ~often_noun] = g.ADVERB
    return np.where(listed & g.NAME > 0, classes, common), common


def opening_names(classes: Array, lowered: pa.Array, counts: Array, uses: Array) -> Array:
    """Which forms are names even at the start of a sentence: those that seldom go without their capital.

    What looks plural must also keep its capital inside a sentence, however many sentences it opens.
    """
    word = to_numpy(lowered.dictionary_encode().indices)
    plain = np.bincount(word, counts * (classes & g.NAME == 0))[word]
    keeps_capital = (counts >= LEAST_USES) & (uses[:, g.MID_SENTENCE] > 0)
    return np.asarray((counts > plain) & ((classes & g.PLURAL == 0) | keeps_capital))


def tagged_classes(listed: Array, tags: pa.Array, plural: Array) -> Array:
    """Classes from universal part-of-speech tags, which overrule the lists."""
    kept = listed & (g.MODIFIER | g.KIND | g.VAGUE | g.PLURAL | g.NAME)
    classes = np.where(listed & g.CONTENT > 0, 0, listed)
    noun, name = among(tags, "NOUN PROPN"), among(tags, "PROPN")
    classes[noun] = (g.CONTENT | g.NOUN | kept & ~g.NAME | plural * g.PLURAL)[noun]
    classes[name] |= kept[name] & g.NAME
    adjective = among(tags, "ADJ") & (listed & (g.CONTENT | g.VERB) > 0)
    classes[adjective] = g.CONTENT | kept[adjective] & (g.MODIFIER | g.NAME)
    verb = among(tags, "VERB AUX")
    classes[verb] = g.VERB | listed[verb] & (g.DOUBT | g.CONDITION | g.NEGATION)
    classes[among(tags, "PART") & (listed & g.POSSESSIVE > 0)] = g.POSSESSIVE
    classes[among(tags, "ADV") & (listed & g.CONTENT > 0)] = g.ADVERB
    classes |= listed & (g.CAPITAL | g.PARTICLE | g.LABEL)
    return classes
