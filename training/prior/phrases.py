"""Examples from a parsed corpus: phrases that are terms or are not, and made-up synonyms and opposites of phrases."""

import random
from collections import Counter, defaultdict

import pyarrow as pa
import wordfreq

from training.prior import wordnet
from training.prior.hierarchies import Concept

PARSED_CORPUS = "conllu/simplewiki-part.spacy.conllu.zst"
CONTENT_TAGS = {"NOUN", "PROPN", "ADJ", "VERB", "ADV", "NUM"}
DOMINANT_SENSE = 0.6  # the least share of a word's uses at which it is taken to have one meaning
PERSON = 7846  # WordNet's synset


def read_sentences(data):
    """Each sentence as a list of (lower-case word, tag, position of its head)."""
    text = pa.input_stream(data / PARSED_CORPUS).read().decode()
    for block in text.split("\n\n"):
        rows = [line.split("\t") for line in block.splitlines() if line[:1].isdigit()]
        yield [(row[1].lower(), row[3], int(row[6]) - 1) for row in rows]


def count_phrases(data):
    """For each run of one to three words, how often it occurs as each kind of phrase."""
    adjectives = wordnet.read_synsets("adj").values()
    relational = {word.lower() for one in adjectives if one.linked(wordnet.PERTAINS_TO) for word in one.words}
    kinds = defaultdict(Counter)
    for sentence in read_sentences(data):
        for start in range(len(sentence)):
            for stop in range(start + 1, min(start + 3, len(sentence)) + 1):
                span = sentence[start:stop]
                if span[0][1] in CONTENT_TAGS and span[-1][1] in CONTENT_TAGS and all(w.isalpha() for w, _, _ in span):
                    kinds[" ".join(word for word, _, _ in span)][_kind(span, start, relational)] += 1
    return kinds


def termhood_examples(kinds, concepts, people):
    """How much like a term each phrase is, from 0 to 1. "blood pressure" is 1, and "builds muscle" is 0."""
    values = {"noun": 1.0, "compound": 0.85, "described": 0.2, "name": 0.3, "fragment": 0.0}
    examples = {
        text: sum(values[kind] * count for kind, count in counts.items()) / counts.total()
        for text, counts in kinds.items()
        if counts.total() > 1 or random.random() < 0.06
    }
    noun_shares = wordnet.noun_shares(wordnet.read_senses())
    for key, concept in concepts.items():
        value = 0.05 if key in people else 0.4 if concept.is_name else 1.0
        for label in map(str.lower, concept.labels):
            if " " in label or label not in examples:
                examples[label] = value * noun_shares.get(label, 1.0)
    return {word: 0.0 for word, share in noun_shares.items() if not share} | examples


def phrase_concepts(kinds, concepts):
    """Two-word phrases of the corpus as concepts under their heads, and for each the concepts to confuse it with.

    "wind speed" gets the synonym "wind velocity". "high pressure" gets the rival "low pressure".
    """
    nouns, children = {}, defaultdict(list)
    for key, concept in concepts.items():
        if concept.source == "wordnet" and not concept.is_name:
            nouns |= dict.fromkeys(_dominant_labels(concept), key)
            for parent in concept.parents:
                children[parent].append(key)
    known = {label.lower() for concept in concepts.values() for label in concept.labels}
    alike, opposite = _related_adjectives(concepts, children)

    def synonyms(noun):
        return [label for label in _dominant_labels(concepts[nouns[noun]]) if label != noun] if noun in nouns else []

    def sibling(noun):
        keys = [key for parent in concepts[nouns[noun]].parents for key in children[parent] if key != nouns[noun]]
        return _one_of([label for key in keys for label in _dominant_labels(concepts[key])]) if keys else []

    pairs = [text.split() for text, counts in kinds.items() if counts["compound"] + counts["described"] / 2 >= 1]
    pairs = [words for words in pairs if len(words) == 2 and words[1] in nouns]
    # The corpus lacks most technical adjectives, such as "diastolic", so each is also put before some common heads.
    heads = [head for _, head in pairs if synonyms(head)]
    pairs += [(adjective, head) for adjective, others in opposite.items() if others for head in random.sample(heads, 2)]

    made, rivals = {}, {}
    for modifier, head in pairs:
        if (text := f"{modifier} {head}") in known:
            continue
        variants = [f"{modifier} {word}" for word in _one_of(synonyms(head))]
        variants += [f"{word} {head}" for word in _one_of(alike.get(modifier) or synonyms(modifier))]
        others = [(word, head) for word in _one_of(opposite.get(modifier, []))]
        others += [(modifier, word) for word in sibling(head)]
        others += [(word, head) for word in sibling(modifier)] if modifier in nouns else []
        made["phrase", text] = Concept("phrase", {text: 1.0} | dict.fromkeys(variants, 0.5), [nouns[head]])
        rivals["phrase", text] = [("rival", " ".join(words)) for words in others]
        made |= {
            ("rival", " ".join(words)): Concept("rival", {" ".join(words): 1.0}, [nouns[words[1]]]) for words in others
        }
    for offset, synset in wordnet.read_synsets("noun").items():
        rivals["wordnet", offset] = [("wordnet", other) for other in synset.linked(wordnet.ANTONYM)]
    return made, rivals


def _kind(span, start, relational):
    """Whether the words are a noun, a compound ("solar panel"), a noun that is only described ("big panel")..."""
    *modifiers, (_, last_tag, _) = span
    if last_tag not in ("NOUN", "PROPN") or any(not start <= head < start + len(span) for _, _, head in modifiers):
        return "fragment"
    if any(tag not in ("NOUN", "PROPN", "ADJ") for _, tag, _ in modifiers):
        return "fragment"
    if last_tag == "PROPN":
        return "name"
    if any(tag == "ADJ" and word not in relational for word, tag, _ in modifiers):
        return "described"
    return "compound" if modifiers else "noun"


def _dominant_labels(concept):
    return [
        label
        for label, share in concept.labels.items()
        if share >= DOMINANT_SENSE and label.isalpha() and label.islower()
    ]


def _one_of(items):
    return random.sample(items, min(1, len(items)))


def _related_adjectives(concepts, children):
    """The synonyms and the opposites of each adjective, in its commonest sense.

    An adjective that pertains to a noun is like that noun ("renal", "kidney"), and unlike the adjectives of the
    noun's siblings ("hepatic").
    """
    synsets, alike, opposite, by_noun = wordnet.read_synsets("adj"), {}, {}, defaultdict(list)
    first = {key[1]: key[2] for key, (number, _) in wordnet.read_senses().items() if key[0] == "adj" and number == 1}
    first = {word: offset for word, offset in first.items() if wordfreq.zipf_frequency(word, "en") > 1.5}
    for word, offset in first.items():
        alike[word] = [other for other in synsets[offset].words if other != word and first.get(other) == offset]
        opposite[word] = [synsets[other].words[0] for other in synsets[offset].linked(wordnet.ANTONYM)]
        for noun in synsets[offset].linked(wordnet.PERTAINS_TO):
            if ("wordnet", noun) in concepts:
                by_noun["wordnet", noun].append(word)
    for noun, words in list(by_noun.items()):
        siblings = [key for parent in concepts[noun].parents for key in children[parent] if key != noun]
        for word in words:
            alike[word] += _dominant_labels(concepts[noun])[:1]
            opposite[word] += [other for key in siblings for other in by_noun.get(key, []) if other not in alike[word]]
    return alike, opposite
