"""Any table gives the right rows, or one of our errors."""

import contextlib
import math
import random
import re
import unicodedata

import polars as pl
import pytest

from dsmstore import InputError
from dsmstore.formats.inputs.pairs import read_gold, read_pairs
from dsmstore.formats.inputs.terms import read_terms
from dsmstore.formats.inputs.tuples import TupleReader
from dsmstore.resources import Resources
from tests.formats.fuzzing import WORDS, as_typed, damaged, saved, words

RESOURCES = Resources(1, 1 << 30)


def tuples(path, skipped=None, **options):
    batches = TupleReader(path, RESOURCES, **options).batches(skipped)
    return [row for one in batches for row in zip(*(cells.tolist() for cells in one), strict=True)]


def gold(path):
    return pl.from_arrow(read_gold(path, RESOURCES)[1])


def weight(draw):
    return draw.choice([1.0, 12.0, 45000.0, 0.5, -2.25, 1234.5, 1e-9])


def label(draw):
    return draw.choice(["True", "FALSE", "true", "1", "0"])


def relation(draw):
    return draw.choice(["hyper", "coord", "mero"])


# For each kind of table: what makes each column's cells, how it is read, and what a row should come back as.
KINDS = {
    "tuples": ({"word": words, "link": words, "context": words, "weight": weight}, tuples, tuple),
    "features": ({"word": words, "feature": words, "count": weight}, tuples, lambda row: (row[0], "with", *row[1:])),
    "triples": ({"word": words, "link": words, "context": words}, tuples, lambda row: (*row, 1)),
    "pairs": (
        {"hyponym": words, "hypernym": words},
        lambda path: pl.from_arrow(read_pairs(path, RESOURCES)).rows(),
        tuple,
    ),
    "labelled": (
        {"word1": words, "word2": words, "label": label, "relation": relation},
        lambda path: gold(path)["hyponym", "hypernym", "label", "relation"].rows(),
        lambda row: (*row[:2], row[2].lower() in ("true", "1"), row[3]),
    ),
    "graded": ({"word1": words, "word2": words, "score": weight}, lambda path: gold(path).rows(), tuple),
    "bless": (
        {"concept": words, "class": words, "relation": relation, "relatum": words},
        lambda path: gold(path)["hyponym", "relation", "hypernym"].rows(),
        lambda row: (row[0], *row[2:]),
    ),
}


def table(draw, columns):
    """Three plain rows come first, so that the layout can be told."""
    plain = [
        [draw.choice(WORDS) if make is words else 0.5 if make is weight else make(draw) for make in columns.values()]
        for _ in range(3)
    ]
    return plain + [[make(draw) for make in columns.values()] for _ in range(draw.randint(0, 3))]


@pytest.mark.parametrize("kind", KINDS)
def test_every_dialect_gives_the_same_rows(write, draws, kind):
    columns, read, expected = KINDS[kind]
    for draw in draws:
        rows = table(draw, columns)
        name, content = saved(draw, list(columns), rows)
        assert read(write(content, name)) == list(map(expected, rows)), content


def test_every_term_list_gives_the_same_terms(write, draws):
    for draw in draws:
        terms = [words(draw, 0.6) for _ in range(draw.randint(1, 8))]
        lines = terms if draw.random() < 0.5 else [f"{term}\t{draw.choice(['Concept', 'Entity'])}" for term in terms]
        content = as_typed(draw, [line + draw.choice(["", " ", "\n"]) for line in lines])
        assert read_terms(write(content, "terms.txt"), RESOURCES).to_pylist() == terms, content


@pytest.mark.parametrize("kind", KINDS)
def test_a_damaged_table_raises_only_our_errors(write, draws, kind):
    columns, *_ = KINDS[kind]
    for draw in draws:
        name, content = saved(draw, list(columns), table(draw, columns))
        path = write(damaged(draw, content), draw.choice([name, "file.csv"]))
        for read in draw.sample([lambda path, _: tuples(path), read_pairs, read_gold, read_terms], 2):
            try:
                read(path, RESOURCES)
            except InputError as error:
                assert error.file == str(path)
                assert 1 <= (error.line or 1) <= len(path.read_bytes().splitlines()) + 1


def test_a_damaged_parquet_or_arrow_file_raises_only_our_errors(write, draws):
    rows = table(random.Random(0), columns := KINDS["tuples"][0])
    frame = pl.DataFrame(rows, list(columns), orient="row").with_columns(pl.col("link").cast(pl.Categorical))
    frame.write_parquet(parquet := write("", "sound.parquet"), compression="uncompressed")
    frame.write_ipc(arrow := write("", "sound.arrow"))
    for draw in draws:
        content = bytearray((sound := draw.choice([parquet, arrow])).read_bytes())
        content[draw.randrange(len(content))] ^= 1 << draw.randrange(8)
        with contextlib.suppress(InputError):
            found = tuples(write(bytes(content), f"damaged{sound.suffix}"))
            assert all(word and link and context and math.isfinite(weight) for word, link, context, weight in found)


def naive(line):
    """The tuple of a line of tab-separated text, or None."""
    cells = [unicodedata.normalize("NFC", cell.lstrip("\ufeff")).strip() for cell in line.split("\t")]
    if len(cells) == 4 and all(cells) and "\0" not in line and re.fullmatch(r"-?[\d.]+(e-?\d+)?", cells[3]):
        with contextlib.suppress(ValueError):
            if not (value := float(cells[3])) or 1e-30 <= abs(value) <= 1e30:
                return (*cells[:3], value)
    return None


def test_each_line_of_a_damaged_file_is_read_as_a_plain_split_would_or_is_reported(write, draws):
    start = "some\tsound\trows\t0.5\n" * 250
    for draw in draws:
        rows = "".join("\t".join(map(str, row)) + "\n" for row in table(draw, KINDS["tuples"][0]))
        content = start.encode() + damaged(draw, rows.encode()).decode(errors="ignore").replace(",", "").encode()
        lines, bad = [line.decode() for line in content.splitlines()], []
        assert tuples(write(content, "file.tsv"), bad.append) == list(filter(None, map(naive, lines))), content[5000:]
        assert [row.line for row in bad] == [n for n, line in enumerate(lines, 1) if line.strip() and not naive(line)]
