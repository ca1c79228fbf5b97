"""Reading a space's rows for the kernels."""

import pytest

from dsmstore.models.spaces import build, weights_file


def test_new_weights_are_read_in_place(store_of, monkeypatch):
    """In a full row group, whose header is the longest."""
    size = build.ROW_GROUP_ROWS
    store = store_of([("narrow", "l", "c7", 1), *(("wide", "l", f"c{n}", 1) for n in range(size))])
    monkeypatch.delattr(weights_file, "to_numpy")  # which only decoding needs
    assert store.score(("narrow", "wide"), "cosine")["cosine"].item() == pytest.approx(size**-0.5)
