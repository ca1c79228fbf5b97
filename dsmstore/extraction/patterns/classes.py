"""Give each word its word classes, such as noun or determiner: from the language's lists, then from tags or usage."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.extraction.patterns.grammar import flags as g
from dsmstore.extraction.word_forms import WordForms
from dsmstore.formats.arrays import Array, places_in, to_numpy, to_texts
from dsmstore.language.definition import Language, among, matching
from dsmstore.language.lemmas import are_known, lemmas_of
from dsmstore.language.tokens import are_capitalised, are_words

# The flags that each of a language's word lists gives. A word in one of these lists is no noun or adjective.
CLOSED_CLASSES = {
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
    "modals": g.MODAL,
    "hedges": g.MODAL,
    "adverbs": g.ADVERB,
    "verbs": g.VERB,
}
# These lists add a flag to whatever else the word is.
EXTRA_CLASSES = {
    "definite": g.DEFINITE,
    "relatives": g.RELATIVE,
    "numbers": g.NUMERAL,
    "modifiers": g.MODIFIER,
    "kinds": g.KIND,
    "vague": g.VAGUE,
    "relational": g.VAGUE,
    "selectors": g.SELECTOR,
    "captions": g.CAPTION,
    "particles": g.PARTICLE,
    "eponyms": g.EPONYM,
    "topics": g.TOPIC,
    "roles": g.ROLE,
}
MARKS = {
    ",": g.COMMA,
    "( [": g.OPEN,
    ") ]": g.CLOSE,
    '" “ ” „ « » ‘': g.QUOTE,
    ". ! ? ; : … — –": g.STOP,
    "?": g.QUESTION,
    ".": g.PARTICLE,
    "/": g.SLASH,
    "+ #": g.SIGN,
    "'s '": g.POSSESSIVE,
}
LEAST_USES = 8  # with fewer, a word's neighbours say too little, and its ending decides
MOST_BEFORE_NOUNS = 0.25  # a word that stands before a noun in this share of its uses is an ATTRIBUTE, and no HEAD


def listed_classes(forms: pa.Array, lowered: pa.Array, singulars: pa.Array, language: Language) -> Array:
    """Return each form's word classes from the language's word lists alone. An unlisted word counts as a noun."""
    classes = _flagged(lowered, [(language.words[name], flag) for name, flag in CLOSED_CLASSES.items()])
    capitalised, is_word = are_capitalised(forms), are_words(forms)
    acronyms = matching(forms, r"^\p{Lu}{2,}s?$")
    classes[acronyms & ~among(lowered, "and or of the not no")] = 0  # US, WHO and ALL
    classes[(classes == 0) & matching(lowered, r"^\d[\d.,-]*s?$")] = g.NUMBER
    content = (classes == 0) & is_word
    classes |= content * (g.CONTENT | g.NOUN) | ~is_word * g.SYMBOL | capitalised * g.CAPITAL | acronyms * g.ACRONYM
    classes[content & capitalised & (not language.capitalises_nouns)] |= g.NAME
    classes[matching(forms, r"^(\p{Lu}\d*|[IVX]+)$")] |= g.LABEL
    classes |= _flagged(singulars, [(language.words[name], flag) for name, flag in EXTRA_CLASSES.items()])
    classes |= content * (language.ends_as(singulars, "role") * g.ROLE)
    classes |= content * (language.ends_as(lowered, "unmarked") * g.UNMARKED)
    return classes | _flagged(lowered, [*MARKS.items(), (language.plurals["unmarked"], g.PLURAL | g.UNMARKED)])


def _flagged(words: pa.Array, lists: list[tuple[str, int]]) -> Array:
    """For each word, the flags of all the lists that have it."""
    flags: dict[str, int] = {}
    for listing, flag in lists:
        flags |= {word: flags.get(word, 0) | flag for word in listing.split()}
    return np.array([*flags.values(), 0], np.int64)[places_in(words, to_texts(list(flags)))]


def guessed_classes(listed: Array, word_forms: WordForms, uses: Array, language: Language) -> tuple[Array, Array]:
    """Guess each form's word classes, such as noun, from its ending and from `uses`, the counts of its neighbours.

    Return two arrays: the classes inside a sentence, and the classes where a capital does not mark a name.
    """
    lowered, plural = word_forms.lowered, word_forms.is_plural
    word = to_numpy(lowered.dictionary_encode().indices)
    # How often each word is used in each way, in any case. `is_open` means that it is in no closed class.
    noun, modifier, verb = (np.bincount(word, counts)[word] for counts in uses.T[: g.MID_SENTENCE])
    is_open, past, gerund = listed & g.CONTENT > 0, listed & g.PAST > 0, listed & g.GERUND > 0
    listed = listed & ~(g.PARTICIPLE | g.PAST | g.GERUND)
    known = noun + modifier + verb >= LEAST_USES
    often_noun = known & (4 * noun > modifier + verb)
    is_verb = known & (verb > 2 * (noun + modifier))
    looks_adjective = language.ends_as(lowered, "adjective")
    adjective = np.where(known, np.where(looks_adjective, 2, 16) * noun < modifier, looks_adjective) & ~plural
    if language.head == "first":  # as in French, the word after an article is a noun, and adjectives follow it
        total, after_noun = (
            np.bincount(word, counts)[word] for counts in (word_forms.form_counts, uses[:, g.AFTER_NOUN])
        )
        often_noun = noun + modifier > np.maximum(verb, total / 8)
        adjective = (looks_adjective & ~often_noun & (after_noun > 1)) | (2 * after_noun > total + 2)
        adjective &= listed & g.NAME == 0
    if language.endings["infinitive"]:
        singulars = word_forms.singulars()
        lemmas = lemmas_of(singulars, language)
        is_noun = often_noun | plural & to_numpy(pc.equal(lemmas, singulars))
        is_verb |= language.ends_as(lemmas, "infinitive") & ~is_noun
    participle = (past | gerund) & ~often_noun
    classes = listed | (is_open & plural) * g.PLURAL
    classes[is_open & (adjective | participle | (listed & g.MODIFIER > 0))] &= ~g.NOUN
    classes |= (is_open & looks_adjective & (noun == 0)) * g.ADJECTIVAL
    counts = word_forms.form_counts
    is_seen, modifies = is_open & (counts >= LEAST_USES), uses[:, g.BEFORE_NOUN] >= MOST_BEFORE_NOUNS * counts
    classes |= (is_seen & ~modifies & often_noun & (classes & g.NOUN > 0)) * g.HEAD | (is_seen & modifies) * g.ATTRIBUTE
    # `common` is the reading as an ordinary word, and `classes` that as a name, for a form that may be one.
    common = classes & ~g.NAME | is_open * (participle * (g.PARTICIPLE | past * g.PAST) | gerund * g.GERUND)
    common[is_open & is_verb & ~participle] = g.VERB
    common[is_open & language.ends_as(lowered, "adverb") & ~often_noun] = g.ADVERB
    common |= listed & (g.ROLE | g.CAPITAL | g.PARTICLE | g.CAPTION | g.SELECTOR)
    if language.capitalises_nouns:
        return _with_capital_nouns(listed, common, word_forms, language)
    return np.where(listed & g.NAME > 0, classes, common), common


def _with_capital_nouns(listed: Array, common: Array, word_forms: WordForms, language: Language) -> tuple[Array, Array]:
    """Guess the word classes for German: capitalised words are nouns, and other inflected words are adjectives."""
    is_open, capitalised = listed & g.CONTENT > 0, listed & g.CAPITAL > 0
    lemmas = lemmas_of(word_forms.lowered, language)
    is_verb = language.ends_as(lemmas, "infinitive") & ~language.ends_as(word_forms.lowered, "adjective")
    is_inflected = language.ends_as(word_forms.lowered, "inflection") & ~is_verb
    is_inflected &= ~language.ends_as(word_forms.lowered, "adverb")
    kind = np.select([is_inflected, is_verb], [g.CONTENT, g.VERB], g.ADVERB)
    common = np.where(is_open, kind | listed & (g.MODIFIER | g.CAPITAL | g.PARTICLE | g.ROLE | g.SELECTOR), common)
    is_known = are_known(word_forms.forms, language) | word_forms.is_plural & ~word_forms.is_name
    nouns = listed & ~(g.MODIFIER | g.PARTICIPLE) | word_forms.is_plural * g.PLURAL | ~is_known * g.UNKNOWN
    classes = np.where(is_open & capitalised, nouns, common)
    return classes, np.where(matching(lemmas, r"^\p{Ll}") & ~is_known, common, classes)


def with_participles(listed: Array, lowered: pa.Array, language: Language) -> Array:
    """Mark the words that end as participles do. `guessed_classes` then decides which are."""
    past, gerund = (language.ends_as(lowered, kind) for kind in ("participle", "gerund"))
    return np.asarray(listed | (past | gerund) * g.PARTICIPLE | past * g.PAST | gerund * g.GERUND)


def opening_names(classes: Array, lowered: pa.Array, counts: Array, uses: Array) -> Array:
    """Find the forms that are names even at the start of a sentence, since the text seldom has them in lower case.

    A form that looks plural, such as `Wales`, must also occur with its capital inside a sentence.
    """
    word = to_numpy(lowered.dictionary_encode().indices)
    plain = np.bincount(word, counts * (classes & g.NAME == 0))[word]
    keeps_capital = (counts >= LEAST_USES) & (uses[:, g.MID_SENTENCE] > 0)
    return np.asarray((counts > plain) & ((classes & g.PLURAL == 0) | keeps_capital))


def tagged_classes(listed: Array, tags: pa.Array, plural: Array) -> Array:
    """Classes from universal part-of-speech tags, which overrule the lists."""
    kept = listed & (g.MODIFIER | g.KIND | g.VAGUE | g.PLURAL | g.UNMARKED | g.NAME | g.EPONYM | g.TOPIC | g.ROLE)
    classes = np.where(listed & g.CONTENT > 0, 0, listed)
    noun, name = among(tags, "NOUN PROPN"), among(tags, "PROPN")
    classes[noun] = (g.CONTENT | g.NOUN | kept & ~g.NAME | plural * g.PLURAL)[noun]
    classes[name] |= (listed[name] & g.CAPITAL > 0) * g.NAME
    classes[noun & ~name] |= g.HEAD
    adjective = among(tags, "ADJ") & (listed & (g.CONTENT | g.VERB) > 0)
    classes[adjective] = g.CONTENT | kept[adjective] & (g.MODIFIER | g.NAME)
    verb = among(tags, "VERB AUX")
    classes[verb] = g.VERB | listed[verb] & (g.MODAL | g.CONDITION | g.NEGATION)
    classes[among(tags, "PART") & (listed & g.POSSESSIVE > 0)] = g.POSSESSIVE
    classes[among(tags, "ADV") & (listed & g.CONTENT > 0)] = g.ADVERB
    classes |= listed & (g.CAPITAL | g.PARTICLE | g.LABEL | g.ACRONYM | g.SELECTOR | g.CAPTION)
    return classes
