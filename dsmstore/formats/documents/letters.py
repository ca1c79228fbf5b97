"""Words as a reader sees them, without what is there only for typesetting."""

import re

LIGATURES = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"}
ZERO_WIDTH = "\N{ZERO WIDTH SPACE}\N{WORD JOINER}\N{ZERO WIDTH NO-BREAK SPACE}"
UNSPACED_SCRIPTS = "\u0e00-\u109f\u1780-\u17ff\u3000-\u9fff"  # Thai to Myanmar, Khmer, Chinese and Japanese
# Only in those scripts does a zero-width space part two words. The group is the character before it.
IDLE_SPACES = f"(^|[^{UNSPACED_SCRIPTS}{ZERO_WIDTH}])[{ZERO_WIDTH}]+"


def plain_letters(text: bytes) -> bytes:
    """Ligatures become letters. Zero-width spaces go, and so do soft hyphens, with a line end that follows one."""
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
