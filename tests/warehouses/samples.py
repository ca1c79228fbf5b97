"""Tuples whose words would break a careless engine, quoting or transpile."""

import random

import numpy as np
import pyarrow as pa

COLUMNS = ["word", "link", "context", "weight"]
AWKWARD = [
    *('"', "'", "\\", "\\N", "#tag", "null", "NULL", "nan", "true", "007", "1e5", "sea lion", "a,b", "50%", "a=b/c"),
    *("café", "猫", "İzmir", "ΟΔΟΣ", "Zebra", "zebra_fish", "'; DROP TABLE tuples; --", "${x}", "{{ x }}", "$1", "🦁"),
]
LINKS = ["obj", "Obj", "obj-1", "007", "a=b/c d", "é"]


def table(rows):
    return pa.table(list(map(list, zip(*rows, strict=True))), COLUMNS)


def awkward_tuples(suffix=""):
    """Counts with many ties, one word with over 100 features, one that shares nothing, and rows that no space keeps."""
    draw, words = random.Random(7), [word + suffix for word in [*AWKWARD, *(f"w{n}" for n in range(14))]]
    cells = {
        (word, draw.choice(LINKS), draw.choice(AWKWARD[:18])) for word in words for _ in range(draw.randint(2, 40))
    }
    cells |= {(word + suffix, link, context) for word in ("w0", "w1") for link in LINKS for context in AWKWARD}
    rows = [(*cell, float(draw.choice([1, 1, 2, 3, 8, 40]))) for cell in sorted(cells)]
    rows += [(f"hermit{suffix}", "obj", "cave", 3.0), (f"ghost{suffix}", "obj", "null", -2.0)]
    stated = {(draw.choice(words), draw.choice(words[:8])) for _ in range(60)}
    rows += [(word, "obj", "null", 2.0) for word in ("run-v", "run-j")]
    return rows + [(narrow, "isa", broad, float(draw.randint(1, 5))) for narrow, broad in sorted(stated)]


def many_tuples(words, features):
    word, number = np.divmod(np.arange(words * features), features)
    columns = [
        np.char.mod("w%04d", np.arange(words))[word],
        np.full(len(word), "l"),
        np.char.mod("c%d", np.arange(4 * features))[(7 * word + number) % (4 * features)],
        np.random.default_rng(0).uniform(1, 100, len(word)),
    ]
    return pa.table(columns, COLUMNS)


def tuples_of(store):
    return sorted(store.sql("FROM tuples").rows())
