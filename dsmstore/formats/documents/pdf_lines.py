"""The lines of a PDF's page with their positions, without note marks and margin numbers, and with accents in place.

PDFium gives the text in one call. Asking it where a character stands is slow, so only digits, accents and the ends
of lines are asked about. Distances are measured in font sizes.
"""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from pypdfium2 import raw

from dsmstore.formats.documents.letters import RAISED_END, RAISED_START

# TeX draws an accent as a character of its own. These are the combining forms.
ACCENTS = dict(
    zip("`´ˆ˜¯˘˙¨˚˝ˇ¸", "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", strict=True)
)
ACCENT_RUN = re.compile(f"(?: ?[{''.join(ACCENTS)}])+ ?")
LINE = re.compile(r"[^\r\n\ufffe]+\ufffe?")  # PDFium puts U+FFFE for a hyphen at the end of a line
MAY_BE_RAISED = re.compile(r"[\d*∗†‡§\[(+−-]")
EDGE_NUMBER = re.compile(r"(?<![^\r\n\ufffe])(\d{1,5}) +(?=\S)|(?<=\S) +(\d{1,5})(?![^\r\n])")
FIRST_WORDS = re.compile(r"(?:[^\W\d][\w´`¨-]* ){1,4}?(?=[A-Z][a-z]* )")
SMALLER = 0.87  # a raised character is at most this share of the text's size
WORD_GAP, MARGIN_GAP = 0.15, 0.7
LEAST_MARGIN_NUMBERS = 3  # on a page


class Glyph(NamedTuple):
    x: float  # along the direction of writing
    y: float  # of the baseline, upwards
    size: float


class Line(NamedTuple):
    text: str
    left: float
    right: float
    y: float
    size: float


class PageText:
    """`characters` starts as the page's text. Each is then replaced in place, so that it keeps PDFium's index."""

    def __init__(self, text_page: Any) -> None:
        self._page, self.text = text_page, text_page.get_text_range()
        if len(self.text) != text_page.count_chars():  # the text leaves out characters that have no Unicode value
            codes = (raw.FPDFText_GetUnicode(self._page, at) for at in range(text_page.count_chars()))
            self.text = "".join(chr(code) if 0 < code < 0x110000 else "\ufffd" for code in codes)
        self.text = self.text.replace("\x02", "\ufffe")
        self.characters, self._glyph = list(self.text), cache(self._find_glyph)

    def lines(self) -> list[Line]:
        self._drop_margin_numbers()
        self._place_accents()
        self._bracket_raised_text()
        lines: list[Line] = []
        for line in self._pieces():
            last = lines[-1] if lines else None  # PDFium also breaks a line where the baseline shifts
            size = max(line.size, last.size if last else 0)
            if last and abs(line.y - last.y) < 0.6 * size and -size < line.left - last.right < 3 * size:
                space = " " * (line.left - last.right > WORD_GAP * size and line.text[0] not in ".,;:)")
                longer = max(last, line, key=lambda one: len(one.text))
                lines[-1] = longer._replace(text=last.text + space + line.text, left=last.left, right=line.right)
            else:
                lines.append(line)
        return [line._replace(text=unicodedata.normalize("NFC", line.text.strip())) for line in lines]

    def _pieces(self) -> Iterator[Line]:
        for piece in LINE.finditer(self.text):
            if not "".join(self.characters[piece.start() : piece.end()]).strip():
                continue
            first, last = self._visible(piece.start(), 1), self._visible(piece.end() - 1, -1)
            words = FIRST_WORDS.match(self.text, first, last)
            if words and self._weight(first) > 1.25 * self._weight(words.end()) > 0:
                self.characters[self._visible(words.end() - 1, -1)] += ":"  # after a glossary's term, which is in bold
            text = "".join(self.characters[piece.start() : piece.end()])
            samples = (self._glyph(self._visible(first + (last - first) * third // 3, 1)) for third in (1, 2))
            _, y, size = max(samples, key=lambda glyph: glyph.size)
            yield Line(text, self._glyph(first).x, self._right(last), y, size)

    def _drop_margin_numbers(self) -> None:
        numbers = []
        for number in EDGE_NUMBER.finditer(self.text):
            before, after = (number.end(1) - 1, number.end()) if number[1] else (number.start() - 1, number.start(2))
            if self._gap(before, after) > MARGIN_GAP:
                numbers.append(number)
        for number in numbers * (len(numbers) >= LEAST_MARGIN_NUMBERS):
            self.characters[number.start() : number.end()] = [""] * len(number[0])

    def _place_accents(self) -> None:
        """Add each accent to the letter that it is drawn on. In the text it may stand several words away."""
        for run in ACCENT_RUN.finditer(self.text):
            for at in (at for at in range(*run.span()) if self.text[at] in ACCENTS):
                accent, near = self._glyph(at), range(max(0, at - 80), min(len(self.text), at + 3))
                for letter in (
                    one for one in reversed(near) if self.text[one].isalpha() and self.text[one] not in ACCENTS
                ):
                    x, y, size = self._glyph(letter)
                    if abs(x - accent.x) < 0.2 * size and abs(y - accent.y) < 0.5 * size:
                        self.characters[letter] = self.characters[letter].replace("ı", "i") + ACCENTS[self.text[at]]
                        self.characters[at] = ""
                        break
            if not "".join(self.characters[run.start() : run.end()]).strip():
                is_apart = self._gap(self._visible(run.start() - 1, -1), self._visible(run.end(), 1)) > WORD_GAP
                self.characters[run.start() : run.end()] = [" " * is_apart, *[""] * (len(run[0]) - 1)]

    def _bracket_raised_text(self) -> None:
        end = 0
        for at in (found.start() for found in MAY_BE_RAISED.finditer(self.text)):
            if at < end or not self.characters[at]:
                continue
            glyph, stop = self._glyph(at), at + 1
            while stop < len(self.text) and not self.text[stop].isspace() and self._glyph(stop)[1:] == glyph[1:]:
                stop += 1
            end = stop
            for other in map(self._glyph, (self._visible(at - 1, -1), self._visible(stop, 1))):
                if glyph.size < SMALLER * other.size and 0.15 * other.size < glyph.y - other.y < 0.7 * other.size:
                    self.characters[at] = RAISED_START + self.characters[at]
                    self.characters[stop - 1] += RAISED_END
                    break

    def _visible(self, at: int, step: int) -> int:
        """Return the nearest character that is no space, from `at` on in the direction of `step`."""
        while 0 <= at < len(self.text) and not self.characters[at].strip():
            at += step
        return min(max(at, 0), len(self.text) - 1)

    def _gap(self, before: int, after: int) -> float:
        return (self._glyph(after).x - self._right(before)) / min(self._glyph(before).size, self._glyph(after).size)

    def _right(self, at: int) -> float:
        box = raw.FS_RECTF()
        raw.FPDFText_GetLooseCharBox(self._page, at, box)
        return float(self._glyph(at).x + box.right - box.left)

    def _weight(self, at: int) -> int:
        return int(raw.FPDFText_GetFontWeight(self._page, at))

    def _find_glyph(self, at: int) -> Glyph:
        x, y, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()
        raw.FPDFText_GetCharOrigin(self._page, at, x, y)
        raw.FPDFText_GetMatrix(self._page, at, matrix)
        scale = math.hypot(matrix.a, matrix.b) or 1
        cosine, sine = matrix.a / scale, matrix.b / scale
        size = abs(raw.FPDFText_GetFontSize(self._page, at)) * scale or 1
        return Glyph(x.value * cosine + y.value * sine, round(y.value * cosine - x.value * sine, 1), size)
