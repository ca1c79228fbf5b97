"""Reading the files and options of `taxonomy`, and choosing the rows for `--undecided` and `--since`."""

import re

import pyarrow as pa

from dsmstore.arguments import Edges, Examples, Sheet, Terms
from dsmstore.discovery.inputs import given_examples
from dsmstore.discovery.reader import Reader, recorded_language
from dsmstore.errors import UsageError
from dsmstore.formats.inputs.sheets import read_sheet
from dsmstore.formats.thesauri.concepts import Concept, Thesaurus
from dsmstore.formats.thesauri.flaws import report_flaws
from dsmstore.formats.thesauri.hierarchy import Hierarchy
from dsmstore.formats.thesauri.reading import read_thesaurus
from dsmstore.language.definition import NAMES, Language, load_language
from dsmstore.reporting import counted, log
from dsmstore.taxonomy.stored_terms import best_concepts, languages_of
from dsmstore.taxonomy.wording import without_qualifier

LANGUAGE_TAG = re.compile(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*")


def read_existing(reader: Reader, extend: Edges | None, language: str | None, encoding: str | None) -> Thesaurus:
    if extend is None:
        return Thesaurus()
    tag = choose_language(reader, language)[1]
    existing = read_thesaurus(extend, reader.session.resources, encoding, tag, are_edges=True)
    report_flaws(existing)
    return existing


def choose_language(reader: Reader, given: str | None, of_thesaurus: str | None = None) -> tuple[Language, str]:
    """Return the rules for reading the labels, and their tag. A tag that has no rules gets those of the store."""
    recorded = recorded_language(reader.manifest)
    tag = NAMES.get(given.lower(), given) if given else of_thesaurus or (recorded and recorded.tag) or "en"
    if given and not LANGUAGE_TAG.fullmatch(tag):
        raise UsageError(f"--language takes a tag such as en, fr or pt-BR, not {given!r}.")
    code = tag.lower().partition("-")[0]
    has_rules = code in NAMES.values() and not (recorded and (recorded.tag == code or not (given or of_thesaurus)))
    return load_language(code) if has_rules else reader.language, tag


def own_concepts(reader: Reader, k: int | None, existing: Thesaurus, tag: str | None) -> list[Concept]:
    """Return the store's best terms that the thesaurus lacks. Those not in the language `tag` get their own tag."""
    labels = (label for concept in existing.concepts for label in (*concept.labels, *concept.translations))
    concepts = [] if k == 0 else best_concepts(reader, k, map(without_qualifier, labels))
    tags = languages_of(reader, [concept.label for concept in concepts]) if tag and concepts else {}
    return [one._replace(language=tags[one.label]) if tags.get(one.label, tag) != tag else one for one in concepts]


def read_concepts(reader: Reader, terms: Terms, tag: str, encoding: str | None) -> list[Concept]:
    concepts = read_thesaurus(terms, reader.session.resources, encoding, tag, are_edges=False).concepts
    return [concept for concept in concepts if not concept.is_obsolete]


def read_categories(reader: Reader, categories: Terms | None, tag: str, encoding: str | None) -> list[Concept]:
    found = [] if categories is None else read_concepts(reader, categories, tag, encoding)
    if categories is not None and all(concept.broader for concept in found):
        raise UsageError("--categories names no category. Give one on each line, such as disease or drug.")
    return found


def read_examples(reader: Reader, examples: Examples | None, encoding: str | None) -> pa.Table | None:
    return None if examples is None else given_examples(examples, reader.session.resources, encoding)


def for_review(reader: Reader, hierarchy: Hierarchy, since: Sheet | None, encoding: str | None) -> Hierarchy:
    """Return the part of a hierarchy that still needs review: the terms with no accepted or user-given parent.

    A term is left out if the earlier review sheet `since` already showed it under the same parent.
    """
    seen = set()
    if since is not None:
        rows = read_sheet(since, reader.session.resources, encoding, needs_decisions=False)[1]
        seen = {
            (row.hyponym.casefold(), parent.casefold())
            for row in rows
            for parent in (row.hypernym, row.proposed)
            if parent is not None
        }
    waiting = set()
    for label, edges in hierarchy.above.items():
        parents = [edge.hypernym for edge in edges if edge.status == "proposed"] if edges else [""]
        if label not in hierarchy.top_level and any(
            (label.casefold(), parent.casefold()) not in seen for parent in parents
        ):
            waiting.add(label)
    log.info(f"{counted(len(waiting), 'term')} to review.")
    return hierarchy.only(waiting)
