"""Joining the wrapped lines of plain text, so that each paragraph is on one line.

A line end is kept unless the text shows that it was wrapped there: the line is about as long as its neighbours, and
it or one near it stops in mid-sentence. So headings, list items and files with a sentence on each line stay apart.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from ahocorasick_rs import AhoCorasick

from dsmstore.formats.arrays import Array, from_offsets, to_arrow, to_numpy, to_texts
from dsmstore.formats.documents.frequencies import zipf_frequencies
from dsmstore.formats.documents.letters import plain_letters

PIECE_BYTES = 1 << 20
NARROWEST, WIDEST = 16, 200  # the bytes in a wrapped line
NEARBY = 8  # lines on each side that tell how wide the page is
# A line is full if, with the next word, it takes this share of the width. It is below 1 since letters differ in width.
FULL_IN_MID_SENTENCE, FULL = 0.65, 0.85
LEAST_SHARE = 0.2  # of the lines near by that stop in mid-sentence, where the text is plainly wrapped

STOP = r"""[.!?…。]( ?["'”’»)\]])*"""
LIST_ITEM = (
    r"^([-–—*+#>|]+\s|[•◦▪‣·●■□]|\(?(\d{1,3}|[a-zA-Z]|[ivx]+)\)\s"
    r"|(\d{1,3}(\.\d+)*\.|\d{1,2}(\.\d+)+|[a-z]\.)\s+\p{Lu})"
)
# No heading or sentence ends in a comma or in one of these.
UNFINISHED = (
    r"(,|\s(the|of|and|or|an|as|at|by|to|in|for|from|with|le|la|les|de|du|des|et|à|une"
    r"|el|los|las|del|il|di|der|die|und|von))$"
)
SUSPENDING = {"and", "or", "to", "et", "ou", "und", "oder", "bzw", "y", "o", "e"}  # as in "pre- and post-war"
BROKEN = "\ufffe"  # no text has this character: it stands for a hyphen at the end of a line
KNOWN_WORD, COMMON_WORD = 3.0, 4.0  # Zipf frequencies: once and ten times in a million words
APART = b"\n" * (NEARBY + 2)
RARER_THAN_ITS_HALVES = 2.0


def unwrapped(blocks: Iterable[bytes], language: str = "en") -> Iterator[bytes]:
    """Unwrap one long document, piece by piece. The result does not depend on where the blocks were cut."""
    held = b""
    for block in blocks:
        held, start = held + block, 0
        while len(held) - start > 2 * PIECE_BYTES:
            stop = _cut(held, start + PIECE_BYTES, start + 2 * PIECE_BYTES)
            yield unwrap(held[start:stop], language)
            start = stop
        held = held[start:]
    if held:
        yield unwrap(held, language)


def _cut(text: bytes, earliest: int, latest: int) -> int:
    """Return where to end a piece: at a line end if possible, or else after a word too long to be an abbreviation."""
    for boundary in (rb"\n\r?\n", rb"[.!?]\r?\n", rb"\n", rb"[a-z]{7}[.!?] ", rb"\s", rb"(?=[^\x80-\xbf])"):
        if found := re.compile(boundary).search(text, earliest, latest):
            return found.end()
    return latest


def unwrap(text: bytes, language: str = "en") -> bytes:
    """Join wrapped lines and the words that they break. `language` is the code of the list that knows the words."""
    return unwrap_each([text], language)[0]


def unwrap_each(documents: Sequence[bytes], language: str = "en") -> list[bytes]:
    """Unwrap many documents in one pass. Blank lines go between them, so that they do not affect each other."""
    texts = list(map(plain_letters, documents))
    content = APART.join(texts)
    ends = np.flatnonzero(np.frombuffer(content, np.uint8) == ord("\n")) + 1
    offsets = np.concatenate([[0], ends[ends < len(content)], [len(content)]])
    raw = from_offsets(offsets, content)
    lines = pc.utf8_trim_whitespace(raw)
    hyphenated, wrapped = _line_ends(lines)
    joined = hyphenated | wrapped
    if joined.any():
        changed = to_arrow(joined | _previous(joined))
        glue = to_texts(["\n", " ", BROKEN]).take(to_arrow(np.where(hyphenated, 2, wrapped)))
        trimmed = pc.if_else(to_arrow(hyphenated), pc.utf8_slice_codeunits(lines, 0, -1), lines)
        pieces = pc.if_else(changed, pc.binary_join_element_wise(trimmed, glue, to_texts([""])[0]), raw)
        starts = np.cumsum([0, *(len(text) + len(APART) for text in texts)])
        firsts = np.minimum(np.searchsorted(offsets, starts), len(lines))
        wholes = pc.binary_join(pa.LargeListArray.from_arrays(to_arrow(firsts), pieces), to_texts([""])[0])
        *others, last = wholes.cast(pa.large_binary()).to_pylist()
        texts = [*(text.removesuffix(APART) for text in others), last]
    return [whole_words(text.decode(), language).encode() if BROKEN.encode() in text else text for text in texts]


def _line_ends(lines: pa.Array) -> tuple[Array, Array]:
    """Return two flags for each line: it ends in a hyphenated word, and it is wrapped between two words."""

    def matching(pattern: str, among: Array) -> Array:
        found = np.zeros(len(lines), bool)
        if among.any():
            found[among] = to_numpy(pc.match_substring_regex(lines.filter(to_arrow(among)), pattern))
        return found

    sizes = to_numpy(pc.binary_length(lines))
    is_followed = (sizes > 0) & (sizes <= WIDEST) & _next(sizes > 0)
    hyphenated = is_followed & (to_numpy(pc.ends_with(lines, "-")) | to_numpy(pc.ends_with(lines, "‐")))
    hyphenated = matching(r"[\pL\pN].$", hyphenated) & _next(matching(r"^[\pL\pN]", _previous(hyphenated)))
    may_wrap = is_followed & (sizes >= NARROWEST) & ~hyphenated
    is_open = may_wrap & ~matching(STOP + "$|[:;]$", may_wrap)
    in_lower_case = to_numpy(pc.utf8_is_lower(pc.utf8_slice_codeunits(lines, 0, 1)))
    goes_on = is_open & _next(in_lower_case) | matching(UNFINISHED, is_open)
    is_common = _nearby(np.add, (goes_on | hyphenated) * 1) >= LEAST_SHARE * _nearby(np.add, (sizes > 0) * 1)
    goes_on &= is_common | ~_nearby(np.maximum, sizes > WIDEST)
    near = _nearby(np.maximum, goes_on)
    may_wrap &= near & ~_next(matching(LIST_ITEM, _previous(may_wrap & near)))
    reach = sizes.copy()  # with the next word
    following = lines.filter(to_arrow(_previous(may_wrap)))
    space = to_numpy(pc.find_substring(following, " "))
    reach[may_wrap] += 1 + np.where(space < 0, to_numpy(pc.binary_length(following)), space)
    # A line that starts in lower case shows wrapping only if the text has full stops and capitals at all.
    has_sentences = _nearby(np.maximum, matching(rf"{STOP}(\s|$)", near))
    has_sentences &= _nearby(np.maximum, matching(rf"(^|{STOP} +)[\"“‘'(]?\p{{Lu}}", near))
    width = _nearby(np.maximum, np.where((goes_on | _previous(goes_on)) & (sizes <= WIDEST), sizes, 0))
    certain = has_sentences & may_wrap & goes_on & (reach >= FULL_IN_MID_SENTENCE * width)
    width = _nearby(np.maximum, np.where(certain, sizes, 0))
    as_wide = (reach >= FULL * width) & (FULL * sizes <= width)
    return hyphenated, certain | may_wrap & is_common & as_wide


def _next(flags: Array) -> Array:
    return np.append(flags[1:], False)


def _previous(flags: Array) -> Array:
    return np.append(False, flags[:-1])


def _nearby(combine: np.ufunc, values: Array) -> Array:
    """Combine each line's value with those of the lines near it, for example by their sum or maximum."""
    combined = values.copy()
    for distance in range(1, NEARBY + 1):
        combine(combined[distance:], values[:-distance], out=combined[distance:])
        combine(combined[:-distance], values[distance:], out=combined[:-distance])
    return combined


def whole_words(text: str, language: str) -> str:
    """Mend each word that a line end broke. It keeps its hyphen if the text, or else the language, spells it so."""
    pieces = text.split(BROKEN)
    firsts = [re.split(r"[^\w-]", piece[-60:])[-1] for piece in pieces[:-1]]
    seconds = [re.split(r"[^\w-]", piece[:60])[0] for piece in pieces[1:]]
    wholes = {
        f"{first}{joint}{second}".lower() for first, second in zip(firsts, seconds, strict=True) for joint in ("", "-")
    }
    lines = filter(AhoCorasick(wholes - {""}).find_matches_as_indexes, text.lower().split("\n"))
    elsewhere = set(re.findall(rf"[\w{BROKEN}]+(?:-\w+)*", "\n".join(lines)))
    asked = [word.lower() for first, second in zip(firsts, seconds, strict=True) for word in _readings(first, second)]
    frequencies = zipf_frequencies(to_texts(asked), language).reshape(-1, 3).tolist()
    joints = [_joint(*halves, elsewhere) for halves in zip(firsts, seconds, frequencies, strict=True)]
    return "".join(piece + joint for piece, joint in zip(pieces, [*joints, ""], strict=True))


def _readings(first: str, second: str) -> tuple[str, str, str]:
    first, second = first.rpartition("-")[2], second.partition("-")[0]
    return first, second, first + second


def _joint(first: str, second: str, frequencies: list[float], elsewhere: set[str]) -> str:
    """Return what goes between a broken word's halves: nothing in `instru-ment`, a hyphen in `well-known`."""
    *halves, closed = frequencies
    if f"{first}-{second}".lower() in elsewhere:
        return "-"
    if f"{first}{second}".lower() in elsewhere:
        return ""
    if len(first) < 2 or not (first[-1] + second[:1]).isalpha() or first[-1].isupper() != second[:1].isupper():
        return "- " if second in SUSPENDING else "-"
    if "-" in first + second and min(halves) >= COMMON_WORD > closed:  # as in `up-to-date`
        return "-"
    if closed >= KNOWN_WORD or (closed and closed > min(halves) - RARER_THAN_ITS_HALVES):
        return ""
    if second in SUSPENDING:
        return "- "
    return "-" if min(halves) >= KNOWN_WORD and len(second) > 2 else ""
