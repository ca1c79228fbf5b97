"""Is-a pairs as evidence: how often a pair is stated, and what the other pairs imply about it."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from dsmstore.discovery.evidence import Evidence, Method, Reader
from dsmstore.engines.duck import read_parquet
from dsmstore.engines.quoting import literal
from dsmstore.engines.scripts import Script, compose, formula, scripts
from dsmstore.reporting import log, task
from dsmstore.spaces.queries import roles
from dsmstore.storage.manifest import locate

if TYPE_CHECKING:
    import pyarrow as pa

# The private views, with their columns. A store that has no is-a pairs shows them empty.
TABLES = {
    "isa": "hyponym_id INTEGER, hypernym_id INTEGER, count DOUBLE",
    "isa_words": "word_id INTEGER, word VARCHAR, pos VARCHAR, key VARCHAR",
    "hyponym_factors": "word_id INTEGER, factors FLOAT[]",
    "hypernym_factors": "word_id INTEGER, factors FLOAT[]",
    "sentences": "hyponym VARCHAR, hypernym VARCHAR, pattern VARCHAR, sentence VARCHAR",
}
MARGIN = 1e-6  # more than BLAS and SQL can differ by
BYTES_PER_CELL = 20


class IsA(Evidence):
    vocabulary = "SELECT word_id, word, pos, key FROM dsm.isa_words"

    @staticmethod
    def methods() -> dict[str, Script]:
        return scripts("isa")

    @staticmethod
    def is_in(reader: Reader) -> bool:
        return "isa" in reader.manifest.derived

    def look_up(self, table: str, asked: str) -> None:
        if not self.is_in(self.reader):
            log.warning("The store has no is-a pairs. Add some with: dsmstore extract STORE CORPUS")
        super().look_up(table, asked)

    def score(self, methods: list[Method]) -> None:
        self.session.keep("scores", compose(isa_scores([method.name for method in methods]), pair_ids=""))

    def search(self, method: Method, k: int, hyponyms: bool) -> None:
        term, other = roles(hyponyms)
        steps = _scored(method.name, hyponyms) | {"sought": "FROM wanted"}
        top = f"FROM ranking WHERE rank <= {min(k, 2**31):d}"
        stated = f"SELECT hyponym_id, hypernym_id FROM dsm.isa JOIN wanted ON word_id = {term}_id"
        self.session.keep("found", compose(top, **steps, pair_ids=stated) + " LIMIT 0" * (method.name == "spmi"))
        for pairs in self._contenders(term, other, k) if method.name == "spmi" else ():
            self.session.attach("contenders", pairs)
            self.session.run(f"INSERT INTO found {compose(top, **steps, pair_ids='FROM contenders')}")

    def _contenders(self, term: str, other: str, k: int) -> Iterator["pa.Table"]:
        """The pairs that can reach a term's top k by spmi. A matrix product finds them, and SQL then scores them."""
        import numpy as np

        from dsmstore.formats.arrays import Array, to_numpy, to_table

        def factors(role: str, table: str, condition: str) -> tuple[Array, Array]:
            query = f"SELECT word_id, factors FROM dsm.{role}_factors JOIN {table} USING (word_id) WHERE {condition}"
            ids, rows = self.session.arrow(query).columns
            values = to_numpy(rows.combine_chunks().flatten()).astype(np.float64)
            return to_numpy(ids), values.reshape(len(ids), len(values) // max(1, len(ids)))

        for (pos,) in self.session.fetch("SELECT DISTINCT pos FROM wanted"):
            same = f"pos = {literal(pos)}" if pos else None
            terms, left = factors(term, "wanted", same or "pos IS NULL")
            others, right = factors(other, "candidates", same or "true")
            if not len(terms) or not len(others):
                continue
            step = self.session.resources.batch(BYTES_PER_CELL * len(others), 1 + (1 << 24) // len(others))
            place = max(0, len(others) - k - 1)  # one more than k, since a term is not its own answer
            with task("Searching", len(terms)) as advance:
                for start in range(0, len(terms), step):
                    scores = left[start : start + step] @ right.T
                    least = np.partition(scores, place, axis=1)[:, place, None] * (1 - MARGIN)
                    rows, columns = np.nonzero(scores >= np.maximum(least, MARGIN / 2))
                    yield to_table(**{f"{term}_id": terms[start + rows], f"{other}_id": others[columns]})
                    advance(len(scores))


def define_isa(reader: Reader, one_pair: str) -> None:
    """Say how to make the private views, and a macro for each measure."""
    for name in TABLES:
        reader.session.define(f"dsm.{name}", partial(_view, reader, name))
    for name in IsA.methods():
        steps = {"pairs": one_pair, "vocabulary": IsA.vocabulary, "scores": isa_scores([name])}
        reader.session.define(name, partial(_macro, name, steps))


def isa_search_steps(name: str, hyponyms: bool) -> dict[str, str]:
    """The steps that score every candidate for the words in `sought`."""
    term, other = roles(hyponyms)
    pairs = f"SELECT sought.word_id AS {term}_id, candidates.word_id AS {other}_id FROM sought CROSS JOIN candidates"
    return _scored(name, hyponyms) | {"vocabulary": IsA.vocabulary, "pair_ids": pairs}


def _scored(name: str, hyponyms: bool) -> dict[str, str]:
    term, other = roles(hyponyms)
    scored = f"SELECT {term}_id AS term_id, {other}_id AS other_id, {name} AS score FROM scores WHERE score > 0"
    return {"scores": isa_scores([name]), "scored": scored}


def _macro(name: str, steps: dict[str, str]) -> str:
    return f"CREATE MACRO {name}(u, v) AS ({compose(f'SELECT {name} FROM scores', **steps)})"


def isa_scores(names: list[str]) -> str:
    columns = ", ".join(f"({formula('isa', name, 'isa_pair')})::DOUBLE AS {name}" for name in names)
    return f"SELECT hyponym_id, hypernym_id, {columns} FROM isa_pair"


def _view(reader: Reader, name: str) -> str:
    owners = [reader.manifest.derived, reader.manifest.text, *(source.files for source in reader.manifest.sources)]
    if paths := [locate(reader.folder, files[name]) for files in owners if name in files]:
        return (
            f"CREATE VIEW dsm.{name} AS {' UNION ALL BY NAME '.join(f'FROM {read_parquet([path])}' for path in paths)}"
        )
    blanks = ", ".join("NULL::{1} AS {0}".format(*column.split()) for column in TABLES[name].split(", "))
    return f"CREATE VIEW dsm.{name} AS SELECT {blanks} LIMIT 0"
