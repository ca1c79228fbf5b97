"""The kinds of evidence that a store can hold. Each has its own vocabulary and its own methods."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from dsmstore.embeddings.stored import OpenEmbedding
from dsmstore.engines.duck import Session
from dsmstore.engines.quoting import identifier
from dsmstore.engines.scripts import Script, compose, scripts
from dsmstore.formats.files.s3 import Location
from dsmstore.spaces.measures import built_in, load_measure
from dsmstore.spaces.scoring import score_ids, search_ids
from dsmstore.spaces.space import OpenSpace
from dsmstore.storage.manifest import Manifest

if TYPE_CHECKING:
    from dsmstore.formats.arrays import Array


@dataclass(frozen=True)
class Reader:
    """One commit of a store, open for reading, with the space and the embedding that were chosen."""

    folder: Location
    manifest: Manifest
    session: Session
    space: OpenSpace
    embedding: OpenEmbedding


class Method(NamedTuple):
    name: str
    evidence: type["Evidence"]
    given: str  # the name or path that it was asked for by

    @property
    def column(self) -> str:
        return identifier(self.name)


class Evidence(ABC):
    """Evidence works on word ids, in the temporary tables of one job's session."""

    vocabulary: str  # SQL for its words: word_id, word, pos, key. The ids are in the words' order.

    def __init__(self, reader: Reader, session: Session) -> None:
        self.reader, self.session = reader, session

    @staticmethod
    @abstractmethod
    def methods() -> dict[str, Script]:
        """Its methods by name, with the headers that describe them."""

    @staticmethod
    @abstractmethod
    def is_in(reader: Reader) -> bool:
        """Whether the store has any of it."""

    @property
    def stored_words(self) -> str:
        """The vocabulary without anything that lookups have added."""
        return self.vocabulary

    @property
    def every_word(self) -> str:
        """The candidates where none are given: word_id, pos, spelling."""
        return f"SELECT word_id, pos, word AS spelling FROM ({self.vocabulary})"

    def look_up(self, table: str, asked: str) -> None:
        """Make a table like the step `lookup`, for the column `term` of the query `asked`."""
        self.session.keep(table, compose("FROM lookup", asked=asked, vocabulary=self.vocabulary))

    def settle(self, *tables: str) -> None:  # noqa: B027
        """Called after the last lookup, with the tables that hold its ids."""

    def note_guesses(self, table: str) -> None:  # noqa: B027
        """Warn of the terms of a lookup that the store lacks, and that are scored all the same."""

    def ids(self, rows: str) -> "Array":
        from dsmstore.formats.arrays import to_numpy

        return to_numpy(self.session.arrow(f"SELECT word_id FROM {rows} ORDER BY word_id").column(0))

    @abstractmethod
    def score(self, methods: list[Method]) -> None:
        """From the table `pair_ids`, make `scores`: the two ids, and a column for each method."""

    @abstractmethod
    def search(self, method: Method, k: int, hyponyms: bool) -> None:
        """From the tables `wanted` and `candidates`, make `found`, as `spaces.scoring.search_ids` does."""


class Features(Evidence):
    """The weighted features of a space. Its methods are the SQL measures."""

    vocabulary = scripts("steps")["vocabulary"].body

    @staticmethod
    def methods() -> dict[str, Script]:
        return {name: scripts("measures")[name] for name in built_in()}

    @staticmethod
    def is_in(reader: Reader) -> bool:
        return reader.space.files["weights"].rows > 0

    def score(self, methods: list[Method]) -> None:
        score_ids(self.reader.space, self.session, [load_measure(self.session, method.given) for method in methods])

    def search(self, method: Method, k: int, hyponyms: bool) -> None:
        search_ids(self.reader.space, self.session, load_measure(self.session, method.given), k, hyponyms)
