"""The ids of new concepts. They come from the user's range, or else from the label, so that each run gives the same."""

from __future__ import annotations

import hashlib
import itertools
import re
import statistics
from collections import Counter
from collections.abc import Callable, Iterator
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
OBO_DIGITS = 10  # in a new file
LEAST_DIGITS = 7  # among ids of no fixed length, such as 1, 2 and 35
NUMBERED_ID = re.compile(r"(\D*)(\d+)")
IRI = re.compile(r'[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20<>"{}|^`\\]*')
FULL_IRI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*://|urn:|tag:")
OBO_ID = re.compile(r"([A-Za-z]\w*):([\w.-]+)")
OBO_IRI = re.compile(rf"{re.escape(OBO)}([A-Za-z]\w*)_([^_]+)")
ID_RANGE = re.compile(r"(\S*?)(\d+)(?:-|\.\.)\1?(\d+)")  # such as ENVO:03600000-03600999


def with_new_ids(hierarchy: Hierarchy, id_range: str | None, base: str) -> Hierarchy:
    """Give ids to the new concepts: the lowest free ones of `id_range`, or else ids in the extended table's style."""
    source = hierarchy.existing.source
    if match := ID_RANGE.fullmatch(id_range or ""):
        (prefix, first, last), used = match.groups(), {*_mentioned(hierarchy), *iris(hierarchy, base).values()}
        ids = (f"{prefix}{number:0{len(first)}}" for number in range(int(first), int(last) + 1))
        free = (id for id in ids if id not in used and _iri(id, base, source) not in used)
        concepts = [concept._replace(id=concept.id or next(free, None)) for concept in hierarchy.concepts]
        if missing := sum(concept.id is None for concept in concepts):
            cause = f"The range {id_range} has too few free ids: {missing:,} more are needed"
            raise UsageError(f"{cause}. Widen --new-ids.")
        return replace(hierarchy, concepts=concepts)
    numbered = [NUMBERED_ID.fullmatch(concept.id) for concept in hierarchy.existing.concepts if concept.id]
    prefixes = {found and found[1] for found in numbered}
    if source and source.vocabulary == "table" and len(prefixes) == 1 and (prefix := prefixes.pop()) is not None:
        made = _assigned(hierarchy, {}, str, _numbering(hierarchy, prefix))
        return replace(hierarchy, concepts=[one._replace(id=made[one.label]) for one in hierarchy.concepts])
    return hierarchy


def _mentioned(hierarchy: Hierarchy) -> set[str]:
    """Return the ids that are in use. That includes any that the file only mentions, as OBO's alt_id does."""
    text = hierarchy.existing.source.text.decode() if hierarchy.existing.source else ""
    return {*re.findall(r'[^\s<>"\[\],]+', text), *(concept.id or "" for concept in hierarchy.by_label.values())}


def _numbering(hierarchy: Hierarchy, prefix: str) -> Callable[[str], Iterator[str]]:
    """Return a function that yields ids for a label. They start from its hash, and are as long as the file's own."""
    ids = (concept.id or "" for concept in hierarchy.existing.concepts or hierarchy.concepts)
    numbers = [id.removeprefix(prefix) for id in ids if re.fullmatch(rf"{re.escape(prefix)}\d+", id)]
    is_padded = not numbers or any(re.match(r"0\d", number) for number in numbers)
    digits = statistics.mode(map(len, numbers)) if numbers else OBO_DIGITS
    digits, used = digits if is_padded else max(digits, LEAST_DIGITS), _mentioned(hierarchy)
    least = 0 if is_padded else 10 ** (digits - 1)

    def of_label(label: str) -> Iterator[str]:
        start = least + int.from_bytes(hashlib.sha256(label.casefold().encode()).digest()[:8]) % (10**digits - least)
        free = itertools.chain(range(start, 10**digits), range(least, start), itertools.count(10**digits))
        return (id for number in free if (id := f"{prefix}{number:0{digits}}") not in used)

    return of_label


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

    def of_label(label: str) -> Iterator[str]:
        iri = base + quote(label, safe="").replace("_", "%5F").replace("%20", "_").replace(".", "%2E")
        return itertools.chain([iri], (f"{iri}~{number}" for number in itertools.count(2)))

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

    source = hierarchy.existing.source
    is_obo = source is not None and source.vocabulary == "obo"
    old = {concept.label: concept.id for concept in hierarchy.existing.concepts if is_obo and concept.id}
    return _assigned(hierarchy, old, of_id, _numbering(hierarchy, f"{prefix}:"))


def _assigned(
    hierarchy: Hierarchy, kept: dict[str, str], of_id: Callable[[str], str], of_label: Callable[[str], Iterator[str]]
) -> dict[str, str]:
    """Return an id for each label, avoiding ids that are taken, as by a concept that once had the same label."""
    ids = {label: of_id(concept.id) for label, concept in hierarchy.by_label.items() if concept.id} | kept
    owners: dict[str, str] = {}
    for label, id in ids.items():
        if owners.setdefault(id, label) != label:
            raise UsageError(f"{label!r} would get the id {id}, which {owners[id]!r} has. Give it another id, or none.")
    taken = set(owners)
    for label in sorted(hierarchy.by_label.keys() - ids.keys()):
        ids[label] = next(id for id in of_label(label) if id not in taken)
        taken.add(ids[label])
    return ids
