"""Removing what is only typesetting from text: ligatures, invisible characters and note marks."""

import re
from collections.abc import Iterable

LIGATURES = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"}
ZERO_WIDTH = "\N{ZERO WIDTH SPACE}\N{WORD JOINER}\N{ZERO WIDTH NO-BREAK SPACE}"
UNSPACED_SCRIPTS = "\u0e00-\u109f\u1780-\u17ff\u3000-\u9fff"  # Thai to Myanmar, Khmer, Chinese and Japanese
# Only in those scripts does a zero-width space part two words. The group is the character before it.
IDLE_SPACES = f"(^|[^{UNSPACED_SCRIPTS}{ZERO_WIDTH}])[{ZERO_WIDTH}]+"

RAISED_START, RAISED_END = "\ufdd0", "\ufdd1"  # a reader puts these around a superscript. No text has them
RAISED = re.compile(f"{RAISED_START}([^{RAISED_START}{RAISED_END}]*){RAISED_END}")
NOTE_MARK = re.compile(r"[\W\d]*|[a-z](,[a-z])*|\[.*\]|[ivx]+|\d+[a-z]|note \d+|TM")
# What an exponent follows: a unit, a variable or a power's base, as in km², x² and 10⁶.
BASE = re.compile(r"((?<![^\W\d])([kcdmnµμ]?m|ft|in|yd|mi|s)|\b[a-zRα-ω])[23]$|(?<![\d.,])10\d\d?$")
SUPERSCRIPTS = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")


def raised(text: str) -> str:
    return f"{RAISED_START}{text}{RAISED_END}"


def paragraph_lines(paragraphs: Iterable[str]) -> str:
    """Return a line for each paragraph that has any text, with single spaces and without note marks."""
    texts = (
        RAISED.sub(_superscript, text.replace(RAISED_END + RAISED_START, ""))
        .replace(RAISED_START, "")
        .replace(RAISED_END, "")
        if RAISED_START in text or RAISED_END in text
        else text
        for text in paragraphs
    )
    return "".join(" ".join(words) + "\n" for words in map(str.split, texts) if words)


def _superscript(match: re.Match[str]) -> str:
    """Keep an exponent, a charge or an isotope's number (m², Ca²⁺, ¹⁴C) and an ending (19th), and drop a note mark."""
    text, before = match[1].strip(), match.string[max(0, match.start() - 5) : match.start()]
    is_isotope = text.isdigit() and before[-1:] == " " and re.match(r"[A-Z][a-z]?\b", match.string[match.end() :])
    has_sign = re.fullmatch(r"\d?[+−–-]|[−–-]\d+", text)
    if has_sign or is_isotope or (text.isdigit() and before[-1:].isalnum() and BASE.search(before + text)):
        return text.translate(SUPERSCRIPTS)
    is_mark = NOTE_MARK.fullmatch(text) and not (text.isalpha() and re.search(r"(\d|\b[IVXn]+)$", before))
    return " " * match[1].endswith(" ") if is_mark else match[1]


def plain_letters(text: bytes) -> bytes:
    """Replace ligatures by letters. Remove zero-width spaces, and soft hyphens with any line end that follows them."""
    if text.isascii():
        return text
    if any(space.encode() in text for space in ZERO_WIDTH):
        text = re.sub(IDLE_SPACES, r"\1", text.decode()).encode()
    if b"\xad" in text:
        text = re.sub(rb"\xc2\xad(?:[ \t]*\r?\n[ \t]*(?=\S))?", b"", text)
    if b"\xef" in text and b"\xef\xac" in text:
        for ligature, letters in LIGATURES.items():
            text = text.replace(ligature.encode(), letters.encode())
    return text
