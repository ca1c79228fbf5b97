import numpy as np
import pytest

import dsmstore
from dsmstore.discovery.hybrid.method import Hybrid

KINDS = {
    "animal": ["lion", "tiger", "wolf", "bear", "fox", "lynx"],
    "fruit": ["apple", "pear", "plum", "mango", "cherry", "quince"],
    "disease": ["gastritis", "arthritis", "bronchitis", "asthma", "malaria", "gout"],
}
# No pattern names the last member of a kind.
PAIRS = [(member, "isa", kind, 3) for kind, members in KINDS.items() for member in members[:-1]]
PAIRS += [("lion", "isa", "cats", 2), ("tiger", "isa", "cat", 2), ("cat", "isa", "animal", 4)]
PAIRS += [("animal", "isa", "organism", 5), ("organism", "isa", "animal", 1), ("animals", "isa", "organism", 1)]


def features():
    """A member has half of its kind's features, and one of its own."""
    for kind, members in KINDS.items():
        yield from ((kind, "near", f"{kind}{number}", 20) for number in range(12))
        for place, member in enumerate(members):
            yield from ((member, "near", f"{kind}{(2 * place + number) % 12}", 5) for number in range(6))
            yield member, "near", f"only {member}", 3


def vectors():
    random = np.random.default_rng(0)
    rows = [(word, at) for at, (kind, members) in enumerate(KINDS.items()) for word in (kind, *members)]
    return {
        "word": [word for word, _ in rows],
        "vector": [(np.eye(8)[at] + 0.2 * random.normal(size=8)).tolist() for _, at in rows],
    }


@pytest.fixture(scope="session")
def worlds(tmp_path_factory):
    """A store of the words above for any of "patterns", "features" and "vectors". Tests only read them."""
    made = {}

    def world(*kinds):
        if kinds not in made:
            folder = tmp_path_factory.mktemp("world") / "store"
            rows = PAIRS * ("patterns" in kinds) + list(features()) * ("features" in kinds)
            if rows:
                dsmstore.ingest(
                    folder, dict(zip(("word", "link", "context", "weight"), zip(*rows, strict=True), strict=True))
                )
            if "vectors" in kinds:
                dsmstore.import_vectors(folder, vectors())
            made[kinds] = dsmstore.open(folder)
        return made[kinds]

    return world


@pytest.fixture
def world(worlds):
    return worlds("patterns", "features", "vectors")


@pytest.fixture
def without_prior(monkeypatch):
    """Answer as with --no-prior. The lexicon knows lions and pears, and would hide what is tested."""
    monkeypatch.setattr(Hybrid, "_prior", lambda self: None)
