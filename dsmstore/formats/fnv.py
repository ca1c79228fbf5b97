"""The loop of the FNV-1a hash. `engines.native` compiles it, and nothing imports it."""
# mypy: ignore-errors

import numpy as np


def hash_texts(content, offsets, hashes):
    for i in range(len(hashes)):
        value = np.uint64(0xCBF29CE484222325)
        for at in range(offsets[i], offsets[i + 1]):
            value = (value ^ np.uint64(content[at])) * np.uint64(0x100000001B3)
        hashes[i] = value
    return 0
