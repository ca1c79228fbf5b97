"""Seeded makers of files: known rows as different programs save them, and damage done to those."""

import csv
import io
import json
import unicodedata

WORDS = ["lion", "eat-v", "obj-1", "x-ray-n", "café", "猫", "null", "NA", "#tag", "it's", "\\", "a.b", "Ünï", "é"]
AWKWARD = ["sea lion", "a,b", "a;b", "a|b", '"', 'say "no"', "007", "1e5", "nan", "true", "child", "parent", "word"]
SCRAPS = [
    *(bytes([byte]) for byte in b'\t\n\r ",;|\0\xff\xc3{}[]-.0e#\\_'),
    *(b"\r\n", b"\n\n", b'""', b"\xef\xbb\xbf", b"\xc2\xa0", b"\xe2\x80\xa8", b"\x0b", b"1,234", b"nan", b"\\ud800"),
    *(b"word", b"label", b"9" * 30, b"-1"),
]


def words(draw, awkward=0.25):
    return draw.choice(AWKWARD if draw.random() < awkward else WORDS)


def saved(draw, header, rows):
    """A name and the bytes of these rows, in a dialect that can hold them. Floats are numbers, and the rest is text."""
    delimiter = draw.choice(["\t", "\t", ",", ";", "|", " ", "json"])
    if delimiter == " " and any(" " in str(cell) for row in rows for cell in row):
        delimiter = "\t"
    order, top = list(range(len(header))), []
    if delimiter == "json" or draw.random() < 0.5:
        draw.shuffle(order)
        top = [[draw.choice([str.lower, str.upper, str.title])(header[at]) for at in order]]
    rows = [[row[at] for at in order] for row in rows]
    if delimiter == "json":
        lines = [json.dumps(dict(zip(top[0], row, strict=True)), ensure_ascii=draw.random() < 0.5) for row in rows]
    else:
        mark, padding = draw.choice(".,") if delimiter in "\t;" else ".", draw.choice(["", "", " "])
        texts = [[f"{cell:g}".replace(".", mark) if isinstance(cell, float) else cell for cell in row] for row in rows]
        edge = [""] * (delimiter != " " and draw.random() < 0.15)
        quoting = draw.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        lines = [_line(row + edge, delimiter, padding, quoting) for row in top + texts]
        if top and draw.random() < 0.3:
            lines = ["Export", "", *lines]
    for _ in range(draw.choice([0, 0, 2])):
        lines.insert(draw.randint(0, len(lines)), draw.choice(["", " "]))
    return "file.jsonl" if delimiter == "json" else "file.txt", as_typed(draw, lines)


def as_typed(draw, lines, ends=("\n", "\r\n", "\r")):
    """Lines with any line ends, byte order mark and form of accents."""
    ends = draw.choice([*([end] for end in ends), ["\n", "\r\n"]])
    text = "".join(line + draw.choice(ends) for line in lines)
    text = draw.choice(["", "\ufeff"]) + (text.rstrip("\r\n") if draw.random() < 0.3 else text)
    return unicodedata.normalize(draw.choice(["NFC", "NFD"]), text).encode()


def damaged(draw, content):
    content = bytearray(content)
    for _ in range(draw.choice([1, 1, 2, 6])):
        at, kind = draw.randint(0, len(content)), draw.random()
        if kind < 0.6:
            content[at : at + draw.choice([0, 1])] = draw.choice(SCRAPS)
        elif kind < 0.8:
            del content[at : at + draw.choice([1, 3, 20])]
        elif kind < 0.9:
            content[at:at] = content[draw.randint(0, at) : at]
        else:
            del content[at:]
    return bytes(content)


def _line(cells, delimiter, padding, quoting):
    if delimiter in "\t ":
        return (padding + delimiter + padding).join(cells)

    def quoted(cell):
        csv.writer(text := io.StringIO(), delimiter=delimiter, quoting=quoting, lineterminator="").writerow([cell])
        return text.getvalue() if cell else ""

    return (delimiter + padding).join(map(quoted, cells))
