"""How likely a statement is to be true: its pattern's confidence, with its odds moved by how it was read."""

import numpy as np

from dsmstore.extraction.patterns.grammar import flags as g
from dsmstore.formats.arrays import Array

# What each trait of a reading adds to the log odds.
WEIGHTS = {
    g.DEFINITION: 0.8,
    g.OF_NAME: 0.5,  # its bounds are plain to see
    g.OF_PHRASE: -0.1,
    g.NARROWED: -0.2,  # "birds and other small mammals": the words that are dropped may be what the two share
    g.LATER_ITEM: -0.2,
    g.CUT_SHORT: -0.3,  # "pain in the chest"
    g.UNSURE_ATTACHMENT: -0.8,  # "videos for songs such as"
}
LEAST_IF_UNSURE = 0.87  # the confidence that a pattern needs to give examples that may belong to another noun


def confidences(of_patterns: Array, readings: Array) -> Array:
    """0 is for a statement that is not worth keeping."""
    odds = of_patterns / (1 - of_patterns)
    odds *= np.exp(sum(weight * (readings & trait > 0) for trait, weight in WEIGHTS.items()))
    # A name is seldom an example of the wrong noun, since few nouns have named instances.
    is_doubtful = (readings & (g.UNSURE_ATTACHMENT | g.OF_NAME) == g.UNSURE_ATTACHMENT) & (
        of_patterns < LEAST_IF_UNSURE
    )
    return np.where(is_doubtful, 0, np.round(odds / (1 + odds), 2)).astype(np.float32)
