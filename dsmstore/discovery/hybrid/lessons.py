"""What is learned from a set of examples, kept in the user's cache folder so that it is learned only once."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from scipy.sparse import csr_array, issparse

from dsmstore.discovery.hybrid.similarity import Similarity
from dsmstore.formats.arrays import Array, to_arrow
from dsmstore.resources import cache_folder

Lesson = dict[str, Any]  # arrays, and sparse matrices whose columns are words
Memory = Callable[[Similarity, list[Array], Array, Callable[[], Lesson]], Lesson]

MOST_KEPT = 8
WORDS = ".words"  # ends the name of an array of words in a file


def recalled(similarity: Similarity, words: list[Array], marks: Array, learn: Callable[[], Lesson]) -> Lesson:
    """What `learn` gives, which depends only on the store, on some arrays of words and on some marks.

    The id of a word that the store lacks differs from question to question, so a file counts only those of `words`.
    """
    index, reader = similarity.index, similarity.reader
    every = np.concatenate(words)
    new = np.unique(every[every >= index.stored])
    ids = np.append(np.arange(index.stored, dtype=np.int32), new.astype(np.int32))  # for each number in a file
    numbers = np.zeros(index.size, np.int32)
    numbers[ids] = np.arange(len(ids))

    store = [file.sha256 for file in reader.manifest.files()], reader.space.name, reader.embedding.name
    digest = hashlib.sha256(repr((_code(), store, list(map(len, words)))).encode())
    digest.update("\n".join(index.keys.take(to_arrow(new)).to_pylist()).encode())
    digest.update(numbers[every].tobytes() + marks.tobytes())
    path = cache_folder() / "lessons" / f"{digest.hexdigest()}.npz"
    with suppress(OSError, ValueError, EOFError, BadZipFile):
        return _read(path, ids, index.size)
    lesson = learn()
    if similarity.encoded is not None and similarity.encoded.lacked_encoder:  # with it, the lesson will be another
        return lesson
    with suppress(OSError):  # then it is learned again next time
        _write(path, lesson, numbers)
    return lesson


def afresh(similarity: Similarity, words: list[Array], marks: Array, learn: Callable[[], Lesson]) -> Lesson:
    """For examples that will not come again."""
    return learn()


def _read(path: Path, ids: Array, size: int) -> Lesson:
    with np.load(path) as file:
        lesson = dict(file)
    for name in [name.removesuffix(WORDS) for name in lesson if name.endswith(WORDS)]:
        cells = lesson[name], ids[lesson.pop(name + WORDS)], lesson.pop(f"{name}.starts")
        lesson[name] = csr_array(cells, (len(cells[2]) - 1, size))
    with suppress(OSError):
        path.touch()
    return lesson


def _write(path: Path, lesson: Lesson, numbers: Array) -> None:
    arrays = dict(lesson)
    for name, cells in lesson.items():
        if issparse(cells):
            arrays |= {name: cells.data, name + WORDS: numbers[cells.indices], f"{name}.starts": cells.indptr}
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
        np.savez(file, allow_pickle=False, **arrays)
    Path(file.name).replace(path)
    for old in sorted(path.parent.iterdir(), key=os.path.getmtime)[:-MOST_KEPT]:
        old.unlink()


@cache
def _code() -> str:
    """A lesson holds only for the code and the weights that learned it."""
    files = sorted(file for file in Path(__file__).parent.iterdir() if file.is_file())
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
