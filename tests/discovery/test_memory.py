"""A result that cannot fit under the limit is refused, and the limit that the error names is enough."""

import re

import polars as pl
import pytest

import dsmstore
from dsmstore import UsageError
from dsmstore.discovery import discover, score
from dsmstore.formats.inputs import pairs

PAIRS = [("lion", "animal"), ("cat", "unicorn"), ("cat", "animal")] * 7


def with_the_named_limit(store, ask):
    with pytest.raises(UsageError, match="and the limit is 100 MB") as refusal:
        ask(dsmstore.open(store.path, memory_limit="100MB"))
    return ask(dsmstore.open(store.path, memory_limit=re.search(r"--memory-limit (\w+)", str(refusal.value))[1]))


@pytest.mark.parametrize("module", [pairs, score])
def test_too_many_pairs(zoo, write, monkeypatch, module):
    expected = zoo.score(path := write(PAIRS))
    monkeypatch.setattr(module, "BYTES_PER_PAIR", 10**7)
    monkeypatch.setattr(score, "WORKING_BYTES", 10**7)  # so that there are several batches
    assert with_the_named_limit(zoo, lambda store: store.score(path)).equals(expected)
    assert expected.filter(pl.col("missing").is_null()).height == 14


def test_too_many_answers(zoo, monkeypatch):
    expected = zoo.discover(None, "cosine")
    monkeypatch.setattr(discover, "BYTES_PER_ANSWER", 10**8)
    assert with_the_named_limit(zoo, lambda store: store.discover(None, "cosine")).equals(expected)
