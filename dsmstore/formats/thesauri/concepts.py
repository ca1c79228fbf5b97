"""What a thesaurus holds, whichever kind of file it came from."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from dsmstore.formats.thesauri.layouts import Layout

Vocabulary = Literal["skos", "owl", "obo", "table"]

ADDED_NOTE = "Added to group other concepts."


class Concept(NamedTuple):
    label: str
    synonyms: tuple[str, ...] = ()
    definition: str | None = None
    id: str | None = None
    broader: tuple[str, ...] = ()  # the labels of its parents
    translations: tuple[str, ...] = ()  # labels that are matched but not shown: in other languages, or hidden
    is_obsolete: bool = False
    is_added: bool = False  # the program added it to group other concepts, as "physical quantity" groups "torque"
    language: str | None = None  # the tag of its labels, if that is not the tag of the whole hierarchy
    document: str | None = None  # where its definition was found, if the store's text gave it
    page: int | None = None
    hidden: tuple[str, ...] = ()  # its skos:hiddenLabel texts, such as misspellings. They are in `translations` too

    @property
    def name(self) -> str:
        """The label, without the id that is added when two concepts share it: `bank` for `bank [7]`."""
        return self.label.removesuffix(f" [{self.id}]")

    @property
    def labels(self) -> tuple[str, ...]:
        return self.label, *self.synonyms

    @property
    def citation(self) -> str | None:
        """Where the definition was found, such as `report.pdf, page 3`."""
        if not (self.definition and self.document):
            return None
        return without_local_path(self.document) + (f", page {self.page}" if self.page else "")


@dataclass(frozen=True)
class Source:
    """The original content of a thesaurus file, kept so that the file can be written again with additions."""

    name: str
    vocabulary: Vocabulary
    syntax: str = ""  # the usual extension of an RDF syntax
    text: bytes = b""
    # The schemes of each SKOS concept, and under None all schemes. In OBO, each term's namespace.
    schemes: Mapping[str | None, list[str]] = field(default_factory=dict)
    style: Mapping[str, list[str]] = field(default_factory=dict)  # the RDF predicates that it uses for labels and so on
    prefixes: Mapping[str, str] = field(default_factory=dict)  # the IRI of each OBO idspace
    # Each concept whose only parents are not in the file, with one's id. With None, a concept that is its own parent.
    broken_links: list[tuple[str, str | None]] = field(default_factory=list)
    header: list[str] = field(default_factory=list)  # of a table
    rows: list[list[str]] = field(default_factory=list)
    layout: "Layout | None" = None


@dataclass(frozen=True)
class Thesaurus:
    """The concepts read from a thesaurus file. No two have the same label."""

    concepts: list[Concept] = field(default_factory=list)
    language: str | None = None
    source: Source | None = None


def thesaurus_of(concepts: list[Concept], language: str | None, source: Source) -> Thesaurus:
    """Make a `Thesaurus` from concepts whose `broader` holds ids. Links to concepts outside the file are dropped."""
    ids, current = {concept.id for concept in concepts}, [one for one in concepts if not one.is_obsolete]
    broken: list[tuple[str, str | None]] = [(one.label, None) for one in current if one.id in one.broader]
    broken += [(one.label, one.broader[0]) for one in current if one.broader and ids.isdisjoint(one.broader)]
    return Thesaurus(_linked_by_label(concepts), language, replace(source, broken_links=sorted(broken, key=str)))


def _linked_by_label(concepts: Iterable[Concept]) -> list[Concept]:
    """Replace parents' ids by their labels. A repeated label gets its concept's id, and stays as a synonym."""
    named: dict[str | None, Concept] = {}
    taken: set[str] = set()
    for concept in sorted(concepts, key=lambda concept: (concept.is_obsolete, concept.id)):
        if concept.label in taken:
            concept = concept._replace(label=f"{concept.label} [{concept.id}]", synonyms=concept.labels)
        taken.add(concept.label)
        named[concept.id] = concept
    return [
        concept._replace(broader=tuple(named[id].label for id in concept.broader if id in named and id != concept.id))
        for concept in named.values()
    ]


def without_local_path(document: str) -> str:
    """Return `a.pdf` for `/home/me/a.pdf` or `docs/a.pdf`, since outputs are sent to others. A row keeps its `#id`."""
    file, *row = re.split(r"(#(?![/\\]).*)", document, maxsplit=1)  # a folder may be named C#
    return PureWindowsPath(file).name + "".join(row)  # it knows both kinds of slash


def one_line(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))
