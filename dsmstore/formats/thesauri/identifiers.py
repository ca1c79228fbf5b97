"""The ids of new concepts. Each depends on its label alone, so it is the same in every run."""

from __future__ import annotations

import hashlib
import re
from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING
from urllib.parse import quote

from dsmstore.errors import UsageError

if TYPE_CHECKING:
    from dsmstore.formats.thesauri.hierarchy import Hierarchy

BASE_IRI = "urn:taxonomy:"
OBO = "http://purl.obolibrary.org/obo/"
OBO_PREFIX = "TERM"
OBO_DIGITS = 10  # more than ontologies use, so that no editor's range of ids is entered
IRI = re.compile(r'[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20<>"{}|^`\\]*')
FULL_IRI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://|urn:|tag:")
OBO_ID = re.compile(r"([A-Za-z]\w*):([\w.-]+)")


def iris(hierarchy: Hierarchy, base: str) -> dict[str, str]:
    """By label. An id that is no IRI follows the base, or is spelled as the OBO Foundry spells it."""
    source = hierarchy.existing.source

    def of_id(id: str) -> str:
        if FULL_IRI.match(id):
            return quote(id, safe="%/:#?&=@+,;!$'()*~") if id.isascii() else id
        prefixed = OBO_ID.fullmatch(id)
        return f"{OBO}{prefixed[1]}_{prefixed[2]}" if prefixed else base + quote(id, safe="")

    def of_label(label: str, attempt: int) -> str:
        name = quote(label, safe="").replace("_", "%5F").replace("%20", "_").replace(".", "%2E")
        return base + name + (f"~{attempt + 1}" if attempt else "")

    is_rdf = source is not None and source.vocabulary in ("skos", "owl")
    old = {concept.label: concept.id for concept in hierarchy.existing.concepts if is_rdf and concept.id}
    return _assigned(hierarchy, old, of_id, of_label)


def obo_ids(hierarchy: Hierarchy) -> dict[str, str]:
    """By label. A new id has the commonest prefix, and digits from a hash of the label."""
    matches = (OBO_ID.fullmatch(concept.id or "") for concept in hierarchy.by_label.values())
    prefixes = Counter(match[1] for match in matches if match)
    prefix = min(prefixes, key=lambda name: (-prefixes[name], name), default=OBO_PREFIX)

    def of_id(id: str) -> str:
        if FULL_IRI.match(id) or OBO_ID.fullmatch(id):
            return id.replace(" ", "%20")
        return f"{prefix}:{quote(id, safe='')}"

    def of_label(label: str, attempt: int) -> str:
        number = int.from_bytes(hashlib.sha256(label.casefold().encode()).digest()[:8]) + attempt
        return f"{prefix}:{number % 10**OBO_DIGITS:0{OBO_DIGITS}}"

    source = hierarchy.existing.source
    is_obo = source is not None and source.vocabulary == "obo"
    old = {concept.label: concept.id for concept in hierarchy.existing.concepts if is_obo and concept.id}
    return _assigned(hierarchy, old, of_id, of_label)


def _assigned(
    hierarchy: Hierarchy, kept: dict[str, str], of_id: Callable[[str], str], of_label: Callable[[str, int], str]
) -> dict[str, str]:
    """A concept that was renamed keeps the id of its old label, so a new id may be taken."""
    ids = {label: of_id(concept.id) for label, concept in hierarchy.by_label.items() if concept.id} | kept
    owners: dict[str, str] = {}
    for label, id in ids.items():
        if owners.setdefault(id, label) != label:
            raise UsageError(f"{label!r} would get the id {id}, which {owners[id]!r} has. Give it another id, or none.")
    taken = set(owners)
    for label in sorted(hierarchy.by_label.keys() - ids.keys()):
        attempt = 0
        while of_label(label, attempt) in taken:
            attempt += 1
        ids[label] = of_label(label, attempt)
        taken.add(ids[label])
    return ids
