"""The ids of new concepts. They come from the user's range, or else from the label, so that each run gives the same."""

from __future__ import annotations

import hashlib
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING
from urllib.parse import quote

from dsmstore.errors import UsageError

if TYPE_CHECKING:
    from dsmstore.formats.thesauri.concepts import Source
    from dsmstore.formats.thesauri.hierarchy import Hierarchy

BASE_IRI = "urn:taxonomy:"
OBO = "http://purl.obolibrary.org/obo/"
OBO_PREFIX = "TERM"
OBO_DIGITS = 10  # more than ontologies use, so that no editor's range of ids is entered
IRI = re.compile(r'[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20<>"{}|^`\\]*')
FULL_IRI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://|urn:|tag:")
OBO_ID = re.compile(r"([A-Za-z]\w*):([\w.-]+)")
OBO_IRI = re.compile(rf"{re.escape(OBO)}([A-Za-z]\w*)_([^_]+)")
ID_RANGE = re.compile(r"(\S*?)(\d+)(?:-|\.\.)\1?(\d+)")  # such as ENVO:03600000-03600999


def with_new_ids(hierarchy: Hierarchy, id_range: str | None, base: str) -> Hierarchy:
    """Give each new concept that has no id the lowest one of the range that the thesaurus does not use."""
    if not (match := ID_RANGE.fullmatch(id_range or "")):
        return hierarchy
    (prefix, first, last), source = match.groups(), hierarchy.existing.source
    # An id is also in use if the file only mentions it, as OBO's alt_id does.
    used = set(re.findall(r'[^\s<>"\[\],]+', source.text.decode())) if source else set()
    used.update(iris(hierarchy, base).values(), (concept.id or "" for concept in hierarchy.by_label.values()))
    ids = (f"{prefix}{number:0{len(first)}}" for number in range(int(first), int(last) + 1))
    free = (id for id in ids if id not in used and _iri(id, base, source) not in used)
    concepts = [concept._replace(id=concept.id or next(free, None)) for concept in hierarchy.concepts]
    if missing := sum(concept.id is None for concept in concepts):
        raise UsageError(f"The range {id_range} has too few free ids: {missing:,} more are needed. Widen --new-ids.")
    return replace(hierarchy, concepts=concepts)


def _iri(id: str, base: str, source: Source | None) -> str:
    """An id such as ENVO:1 is expanded by the file's idspace or the OBO Foundry's rule. Others follow the base."""
    if FULL_IRI.match(id):
        return quote(id, safe="%/:#?&=@+,;!$'()*~") if id.isascii() else id
    if prefixed := OBO_ID.fullmatch(id):
        return (source.prefixes if source else {}).get(prefixed[1], f"{OBO}{prefixed[1]}_") + prefixed[2]
    return base + quote(id, safe="")


def iris(hierarchy: Hierarchy, base: str) -> dict[str, str]:
    """Return the IRI of each concept, by its label."""
    source = hierarchy.existing.source

    def of_label(label: str, attempt: int) -> str:
        name = quote(label, safe="").replace("_", "%5F").replace("%20", "_").replace(".", "%2E")
        return base + name + (f"~{attempt + 1}" if attempt else "")

    is_rdf = source is not None and source.vocabulary in ("skos", "owl")
    old = {concept.label: concept.id for concept in hierarchy.existing.concepts if is_rdf and concept.id}
    return _assigned(hierarchy, old, lambda id: _iri(id, base, source), of_label)


def obo_ids(hierarchy: Hierarchy) -> dict[str, str]:
    """Return each label's OBO id. A new id has the commonest prefix, and digits from a hash of the label."""
    matches = (OBO_ID.fullmatch(concept.id or "") for concept in hierarchy.by_label.values())
    prefixes = Counter(match[1] for match in matches if match)
    prefix = min(prefixes, key=lambda name: (-prefixes[name], name), default=OBO_PREFIX)

    def of_id(id: str) -> str:
        if foundry := OBO_IRI.fullmatch(id):
            return f"{foundry[1]}:{foundry[2]}"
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
    """Return an id for each label. A label's usual id may be taken, by a concept that once had that label."""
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
