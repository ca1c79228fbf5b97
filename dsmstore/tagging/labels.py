"""Lists the texts that name each concept of the saved taxonomy, and makes the matcher for them."""

import re
import threading
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from weakref import WeakKeyDictionary

import pyarrow.compute as pc

from dsmstore.discovery.reader import Reader
from dsmstore.errors import StoreError
from dsmstore.formats.arrays import to_texts
from dsmstore.formats.thesauri.hierarchy import Hierarchy
from dsmstore.language.definition import Language
from dsmstore.language.keys import keys_by_label
from dsmstore.language.plurals import singulars_of
from dsmstore.language.spellings import without_hyphens
from dsmstore.storage.tables import read_table
from dsmstore.tagging.matcher import Matcher

Labels = list[tuple[str, int]]  # each text, with its concept's position
QUALIFIED = re.compile(r"(.+) \((.+)\)")  # Mercury (planet)
COORDINATED = re.compile(r"([^,&]+ )?((?:[^ ,]+, )*[^ ,]+,? & [^ ]+)")  # Bird Cages & Stands
PHRASES = re.compile(r"[^,&]+ [^ ,&]+ & [^,&]+ [^ ,&]+")  # Coffee Makers & Espresso Machines
JOINER = re.compile(r"[-‐‑–_](?<=\w.)(?=\w)")  # a hyphen, dash or underscore inside a word
MOST_RELATIVES = 30  # of each kind, whose labels are clues to an ambiguous concept

_matchers: WeakKeyDictionary[Reader, Matcher] = WeakKeyDictionary()
_lock = threading.Lock()


def require_taxonomy(reader: Reader) -> None:
    if not reader.manifest.taxonomy:
        command = f"dsmstore taxonomy {reader.folder} --save"
        raise StoreError(f"{reader.folder} has no saved taxonomy to tag with. Save one with: {command}")


def matcher_of(reader: Reader) -> Matcher:
    """The matcher for a store as this reader sees it. It finds nothing if no taxonomy is saved."""
    with _lock:
        if reader not in _matchers:
            _matchers[reader] = _matcher(reader, _hierarchy(reader))
        return _matchers[reader]


def _hierarchy(reader: Reader) -> Hierarchy:
    if reader.saved and not reader.decisions:  # applying none takes a second for 100,000 concepts
        return reader.saved.hierarchy
    from dsmstore.taxonomy.saved import saved_hierarchy

    return saved_hierarchy(reader) or Hierarchy([], [])


def _matcher(reader: Reader, hierarchy: Hierarchy) -> Matcher:
    concepts = [concept for concept in hierarchy.concepts if not concept.is_obsolete]
    labels = [(text, at) for at, one in enumerate(concepts) for text in (one.name, *one.synonyms, *one.hidden)]
    labels += [(found[1], at) for text, at in labels if text[-1:] == ")" and (found := QUALIFIED.fullmatch(text))]
    variants = [*_coordinated(labels, reader.language), *_used_in_text(labels, reader)]
    variants += _without_hyphens(labels + variants)

    @cache
    def links() -> tuple[dict[str, list[str]], dict[str, list[str]]]:
        parents, children = defaultdict(list), defaultdict(list)
        for edge in hierarchy.edges:
            parents[edge.hyponym].append(edge.hypernym)
            children[edge.hypernym].append(edge.hyponym)
        return parents, children

    def describe(at: int) -> str:
        (parents, children), concept = links(), concepts[at]
        ancestors = list(parents[concept.label])
        for label in ancestors:
            ancestors += parents[label] if len(ancestors) < MOST_RELATIVES else ()
        kin = [label for one in (concept.label, *parents[concept.label]) for label in children[one][:MOST_RELATIVES]]
        return " ".join([*concept.labels, concept.definition or "", *ancestors, *kin])

    return Matcher([concept.label for concept in concepts], labels, variants, describe, reader.language)


def _without_hyphens(labels: Labels) -> Labels:
    """Return each hyphenated label's other spellings: `e-mail` gives `email`, `e mail` and `e–mail` (a dash)."""
    some = [(text, at) for text, at in labels if JOINER.search(text)]
    closed = without_hyphens(to_texts([text for text, _ in some])).to_pylist()
    spaced = [(JOINER.sub(mark, text), at) for text, at in some for mark in " –"]
    return [*zip(closed, (at for _, at in some), strict=True), *spaced]


def _coordinated(labels: Labels, language: Language) -> Iterator[tuple[str, int]]:
    """Expand labels with `&`: `Bird Cages & Stands` gives `Bird Cages and Stands`, `Bird Cages` and `Bird Stands`.

    `Coffee Makers & Espresso Machines` joins two whole phrases, and gives each of them.
    A label is only taken apart if it joins plurals, so `Salt & Pepper` and `Pot & Planter Liners` stay whole.
    """
    some = [(text, at) for text, at in labels if " & " in text]
    for conjunction in language.words["conjunctions"].split()[:1]:
        yield from ((text.replace("&", conjunction), at) for text, at in some)
    matches = [(found, at) for text, at in some if (found := COORDINATED.fullmatch(text))]
    lists = [(found[1] or "", re.split(",? & |, ", found[2].lower()), at) for found, at in matches]
    lists += [("", text.lower().split(" & "), at) for text, at in some if PHRASES.fullmatch(text)]
    words = to_texts([part.rpartition(" ")[2] for _, parts, _ in lists for part in parts])
    plurals = set(words.filter(pc.not_equal(words, singulars_of(words, language, guess=True))).to_pylist())
    for start, parts, at in lists:
        if plurals.issuperset(part.rpartition(" ")[2] for part in parts):
            yield from ((start + part, at) for part in parts)


def _used_in_text(labels: Labels, reader: Reader) -> Iterator[tuple[str, int]]:
    """The variants that `terms` lists for a label, such as an abbreviation that the store's text defines."""
    if "terms" in reader.manifest.terms:
        terms = read_table(reader.locate(reader.manifest.terms["terms"]))
        rows = zip(terms["term"].to_pylist(), terms["variants"].to_pylist(), strict=True)
        groups = [[term, *variants.split("|")] for term, variants in rows if variants]
        starts = {group[0][:4].lower() for group in groups}  # only a label that starts like a term needs its key
        some = [(text, at) for text, at in labels if text[:4].lower() in starts]
        keys = keys_by_label([*(group[0] for group in groups), *(text for text, _ in some)], reader.language)
        by_key = {keys[group[0]]: group for group in groups}
        yield from ((variant, at) for text, at in some for variant in by_key.get(keys[text], ()))
