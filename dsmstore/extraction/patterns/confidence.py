"""The probability that an is-a statement is true: its pattern's confidence, adjusted for the sentence's details."""

import numpy as np

from dsmstore.extraction.patterns.grammar import flags as g
from dsmstore.formats.arrays import Array

# What each detail adds to the log odds.
WEIGHTS = {
    g.DEFINITION: 0.8,  # "A wren is a bird that sings."
    g.OF_NAME: 0.5,  # the hyponym is a name, so capitals show where it starts and ends
    g.OF_PHRASE: -0.1,  # the hyponym has several words
    g.NARROWED: -0.2,  # "birds and other small mammals": the dropped word, `small`, may be all that the two share
    g.LATER_ITEM: -0.2,  # it is not the first item of its list
    g.CUT_SHORT: -0.3,  # "pain in the chest" is stored as `pain`
    g.UNSURE_ATTACHMENT: -0.8,  # "videos for songs such as": the examples may be videos
    g.VAGUE_NOUN: -1.2,  # "rust is a problem"
    g.RELATION: -1.5,  # "Ann is the wife of Bob": a vague noun, which `of` ties to something else
}
LEAST_IF_UNSURE = 0.87  # examples that may belong to another noun are kept only for a pattern this confident


def confidences(of_patterns: Array, readings: Array) -> Array:
    """Return each statement's confidence from its pattern's and from its `reading` flags. 0 means "drop it"."""
    odds = of_patterns / (1 - of_patterns)
    odds *= np.exp(sum(weight * (readings & trait > 0) for trait, weight in WEIGHTS.items()))
    # A name is seldom an example of the wrong noun, since few nouns have named instances.
    is_unsure = readings & (g.UNSURE_ATTACHMENT | g.OF_NAME) == g.UNSURE_ATTACHMENT
    return np.where(is_unsure & (of_patterns < LEAST_IF_UNSURE), 0, np.round(odds / (1 + odds), 2)).astype(np.float32)
