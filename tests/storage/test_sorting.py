import random
import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dsmstore
from dsmstore.formats.tables import table as tables
from dsmstore.storage.sorting import sorting
from dsmstore.storage.sorting.order import cut, order_by
from dsmstore.storage.sorting.vocabulary import Vocabulary
from tests.oracle import MEASURES


@given(st.lists(st.integers(0, 62), min_size=1, max_size=4), st.integers(0, 300))
def test_order_by_is_lexsort(bits, rows):
    draw = np.random.default_rng(rows)
    columns = [draw.choice(draw.integers(-(2**n) // 2, 2**n // 2 + 1, 5), rows) for n in bits]
    assert order_by(*columns).tolist() == np.lexsort(columns[::-1]).tolist()


def test_cut():
    assert cut(np.array([2, 2, 9, 0, 1, 3, 1]), 4) == [(0, 2), (2, 3), (3, 6), (6, 7)]


@given(st.lists(st.lists(st.text("a\0é", max_size=30), max_size=20), max_size=5))
def test_a_vocabulary_numbers_texts_as_a_dict_does(batches):
    vocabulary, numbers = Vocabulary(expected=1), {}
    for batch in batches:
        (given_numbers,) = vocabulary.add([pa.array(["cut off", *batch], pa.large_string())[1:]])
        assert given_numbers.tolist() == [numbers.setdefault(text, len(numbers)) for text in batch]
    texts, places = vocabulary.in_order()
    assert texts.to_pylist() == sorted(numbers)
    assert texts.take(places).to_pylist() == vocabulary.texts.to_pylist() == list(numbers)


def test_a_vocabulary_tells_long_texts_apart_by_any_byte():
    texts = ["a" * at + "b" + "a" * (length - at) for length in range(80) for at in range(length + 1)]
    assert Vocabulary(expected=1).add([pa.array(texts * 2)])[0].tolist() == [*range(len(texts))] * 2


def test_more_features_than_32_bits_number(store_of):
    rows = [(f"w{n % 3}", f"l{n}", f"c{n * 7 % 50_000}", 1 + n % 5) for n in range(50_000)]
    store = store_of(rows + rows[:10])
    expected = sorted((*row[:3], row[3] * (1 + (n < 10))) for n, row in enumerate(rows))
    assert store.sql("FROM tuples").rows() == expected
    assert sorted(store.sql("SELECT word, link, context, weight FROM features").rows()) == expected


def test_many_runs_and_a_word_larger_than_a_part(store_of, monkeypatch):
    draw = random.Random(3)
    rows = [
        (draw.choice(["the", f"w{draw.randrange(500)}"]), f"l{draw.randrange(4)}", f"c{draw.randrange(300)}", 1 + n % 3)
        for n in range(30_000)
    ]
    expected = Counter()
    for *key, weight in rows:
        expected[*key] += weight
    whole = store_of(rows, weighting="plmi")
    monkeypatch.setattr(tables, "BLOCK_BYTES", 1)
    monkeypatch.setattr(sorting, "PART_ROWS", 1000)
    draw.shuffle(rows)
    pieces = store_of(rows, weighting="plmi")
    assert pieces.sql("FROM tuples").rows() == [(*key, weight) for key, weight in sorted(expected.items())]
    pairs = [(f"w{n}", "the") for n in range(20)]
    assert pieces.score(pairs, MEASURES)[MEASURES].to_numpy() == pytest.approx(
        whole.score(pairs, MEASURES)[MEASURES].to_numpy()
    )


@pytest.mark.parametrize(
    ("constant", "value", "cause"),
    [
        ("runs.BYTES_PER_TEXT", (30_000, 0, 0), r"A vocabulary of about [\d,]+ words"),
        ("sorting.WORKING_BYTES_PER_ROW", 15_000, "A word with 10,000 rows"),
    ],
)
def test_a_refusal_names_a_limit_that_is_enough(tmp_path, write, monkeypatch, constant, value, cause):
    monkeypatch.setattr(f"dsmstore.storage.sorting.{constant}", value)
    monkeypatch.setattr(tables, "BLOCK_BYTES", 1)
    path = write("".join(f"w{n}\tobj\tsee\t1\nthe\tdet\tw{n}\t1\n" for n in range(10_000)))
    with pytest.raises(dsmstore.UsageError, match=cause) as refusal:
        dsmstore.ingest(tmp_path / "s", path, memory_limit="100MB")
    assert not (tmp_path / "s").exists()
    limit = re.search(r"--memory-limit (\w+)", str(refusal.value))[1]
    assert dsmstore.ingest(tmp_path / "s", path, memory_limit=limit).sql("SELECT count(*) FROM tuples").item() == 20_000
