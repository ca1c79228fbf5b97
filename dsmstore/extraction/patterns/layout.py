"""What the layout of lines says: which lines are the items of a list, and which line introduces them.

    Common symptoms include:
    - fever
    - dry cough

is read as two more sentences, `Common symptoms include: fever` and `Common symptoms include: dry cough`.
"""

from typing import NamedTuple

import numpy as np

from dsmstore.extraction.phrases import ranges
from dsmstore.extraction.tokenised import Passage
from dsmstore.formats.arrays import Array
from dsmstore.language.tokens import GLUED, NEW_LINE, SPACED

# Regular expressions for single tokens. An item starts with a bullet, or with a number and then `.` or `)`.
BULLET, ITEM_NUMBER, AFTER_NUMBER = "^[-*+•◦▪‣●○■·–—]$", r"^(\d\d?|[a-z])$", "^[.)]$"
LONGEST_PART = 60  # the most tokens that are read of an introduction, and of an item


class Items(NamedTuple):
    """The items of the bulleted or numbered lists in a passage, as arrays of token positions."""

    marks: Array  # the item's bullet or number
    starts: Array  # the first token after that
    list_starts: Array  # the bullet or number of the first item in the same list


def find_items(passage: Passage, is_bullet: Array, is_number: Array, is_after_number: Array) -> Items:
    """Find the lines that are list items. The three arrays say which forms match the expressions above."""
    lines = np.flatnonzero(passage.gaps[:-1] == NEW_LINE)
    first, second = passage.forms[lines], passage.forms[lines + 1]
    is_numbered = is_number[first] & is_after_number[second] & (passage.gaps[lines + 1] == GLUED)
    starts = lines + 1 + is_numbered
    is_item = (is_bullet[first] | is_numbered) & (np.append(passage.gaps, NEW_LINE)[starts] == SPACED)
    opens_list = is_item & ~np.append(False, is_item[:-1])
    return Items(lines[is_item], starts[is_item], np.maximum.accumulate(lines * opens_list)[is_item])


def without_marks(passage: Passage, items: Items) -> Passage:
    """Make each item's text start a line, so that `- A dog is an animal.` is read like any other sentence."""
    gaps, begins = passage.gaps.copy(), passage.begins.copy()
    gaps[items.starts], begins[items.starts] = NEW_LINE, True
    return passage._replace(gaps=gaps, begins=begins)


def introduced_items(passage: Passage, items: Items) -> tuple[Passage, Array, Array]:
    """Make a passage with a sentence for each item: the sentence before its list, and then the item's first sentence.

    Also return where each of its tokens is in the original passage, and where each introduction ends in the new one.
    """
    sentences = np.append(np.flatnonzero(passage.begins), len(passage.begins))
    starts, lists = items.starts[items.list_starts > 0], items.list_starts[items.list_starts > 0]
    introductions = np.maximum(sentences[np.searchsorted(sentences, lists) - 1], lists - LONGEST_PART)
    stops = np.minimum(sentences[np.searchsorted(sentences, starts) + 1], starts + LONGEST_PART)
    part_starts, part_stops = np.stack([introductions, starts], 1).ravel(), np.stack([lists, stops], 1).ravel()
    origins, _ = ranges(part_starts, part_stops)
    offsets = np.cumsum(part_stops - part_starts) - (part_stops - part_starts)
    gaps, begins = passage.gaps[origins], np.zeros(len(origins), bool)
    begins[offsets[::2]], gaps[offsets[1::2]] = True, SPACED

    chosen, parts = ranges(*np.searchsorted(passage.spans["start"], [part_starts, part_stops]))
    fits = passage.spans["stop"][chosen] <= part_stops[parts]
    spans = passage.spans[chosen[fits]]
    for bound in ("start", "stop"):
        spans[bound] += (offsets - part_starts)[parts[fits]]
    return Passage(passage.forms[origins], gaps, begins, spans), origins, offsets[1::2] - 1
