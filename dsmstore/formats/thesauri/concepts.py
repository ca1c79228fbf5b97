"""What a thesaurus holds, whichever kind of file it came from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from dsmstore.formats.thesauri.layouts import Layout

Vocabulary = Literal["skos", "owl", "obo", "table"]


class Concept(NamedTuple):
    label: str
    synonyms: tuple[str, ...] = ()
    definition: str | None = None
    id: str | None = None
    broader: tuple[str, ...] = ()  # the labels of its parents
    translations: tuple[str, ...] = ()  # its labels in other languages
    is_obsolete: bool = False
    is_added: bool = False  # the program added it to group other concepts, as "physical quantity" groups "torque"
    language: str | None = None  # the tag of its labels, if that is not the tag of the whole hierarchy
    document: str | None = None  # where its definition was found, if the store's text gave it
    page: int | None = None

    @property
    def name(self) -> str:
        """The label, without the id that tells it from a namesake's."""
        return self.label.removesuffix(f" [{self.id}]")

    @property
    def labels(self) -> tuple[str, ...]:
        return self.label, *self.synonyms


@dataclass(frozen=True)
class Source:
    """A file as it was read, so that it can be written again whole."""

    name: str
    vocabulary: Vocabulary
    syntax: str = ""  # the usual extension of an RDF syntax
    text: bytes = b""
    base_iri: str | None = None
    schemes: Mapping[str | None, list[str]] = field(default_factory=dict)  # of each SKOS concept; of None, all
    header: list[str] = field(default_factory=list)  # of a table
    rows: list[list[str]] = field(default_factory=list)
    layout: "Layout | None" = None


@dataclass(frozen=True)
class Thesaurus:
    """No two concepts have one label."""

    concepts: list[Concept] = field(default_factory=list)
    language: str | None = None
    source: Source | None = None


def linked_by_label(concepts: Iterable[Concept]) -> list[Concept]:
    """Concepts whose `broader` holds ids, with labels in their place. Links to concepts outside the file are left out.

    A label that is taken gets its concept's id in brackets, and stays as a synonym.
    """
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


def one_line(text: str) -> str:
    return " ".join(text.split())
