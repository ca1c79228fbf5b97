"""Window counts with a Counter: CORPUS OUTPUT. Its tokens and sentences are nearly dsmstore's, with plurals kept."""

import io
import re
import sys
import tomllib
import unicodedata
from collections import Counter
from pathlib import Path

import pyarrow as pa

SIZE = 2
LISTS = tomllib.loads((Path(__file__).parents[2] / "dsmstore/language/languages/en.toml").read_text("utf-8"))["words"]
ABBREVIATIONS = set(LISTS["abbreviations"].split())
CLASSES = "articles determiners of prepositions conjunctions alternatives subordinators pronouns auxiliaries adverbs"
FUNCTION_WORDS = {word for name in f"{CLASSES} negations conditions modals".split() for word in LISTS[name].split()}
MARKS = "".join(c for c in map(chr, range(0x300, 0x10000)) if unicodedata.category(c)[0] == "M")
W = rf"[\w{MARKS}\xad\u200c\u200d]"
WORD = rf"(?:(?<={W})['’])?{W}+(?:[-.‐‑]{W}+|(?<=[0-9]),(?=[0-9]){W}+)*(?:['’](?={W}{{3}}))?"
WORDS, TOKEN = re.compile(WORD), re.compile(rf"{WORD}|\S")
CLOSERS = "\"'”’»)]"
SPACE = r"[\s\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]"
STOP = re.compile(rf"[.!?…。！？।](?:(?<=[。！？।])())?([{re.escape(CLOSERS)}]{{0,2}}+)(?(1){SPACE}*|{SPACE}+)")
INITIALS = re.compile(r"[^\W\d_]|([^\W\d_]{1,2}\.)+[^\W\d_]")
PLAIN = str.maketrans({"’": "'", "‐": "-", "‑": "-", "\xad": None, "İ": "i", "Σ": "σ"})


class Spellings(dict):
    def __missing__(self, form):
        word = unicodedata.normalize("NFC", form).translate(PLAIN).lower()
        self[form] = word = sys.intern(word) if any(map(str.isalnum, word)) else None
        return word


def sentences(line):
    start = 0
    for stop in STOP.finditer(line):
        at, following = stop.start(), TOKEN.match(line, stop.end())
        following = following[0] if following else " "
        capital = following[0].isupper()
        if stop[2] and not (capital or following in CLOSERS):
            continue
        if line[at] == "." and not (capital and following.lower() in FUNCTION_WORDS):
            last = TOKEN.findall(line, line.rfind(" ", 0, at) + 1, at)
            if last and (last[-1].lower() in ABBREVIATIONS or INITIALS.fullmatch(last[-1])):
                continue
        yield line[start:at]
        start = stop.end()
    yield line[start:]


def main(corpus, output):
    spelling, counts = Spellings().__getitem__, Counter()
    for line in io.TextIOWrapper(pa.input_stream(corpus), encoding="utf-8"):
        for sentence in sentences(line):
            words = list(filter(None, map(spelling, WORDS.findall(sentence))))
            for distance in range(1, SIZE + 1):
                counts.update(zip(words, words[distance:], strict=False))
    with Path(output).open("w", encoding="utf-8") as file:
        for (word, context), count in counts.items():
            backward = counts.get((context, word), 0)
            file.write(f"{word}\tnear\t{context}\t{count + backward}\n")
            if not backward:
                file.write(f"{context}\tnear\t{word}\t{count}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
