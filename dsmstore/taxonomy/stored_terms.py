"""The terms that a store found in its text, and their abbreviations."""

from collections.abc import Iterable, Sequence

import pyarrow as pa

from dsmstore.discovery.hybrid.method import Hybrid
from dsmstore.discovery.reader import Reader
from dsmstore.errors import StoreError
from dsmstore.formats.arrays import to_arrow, to_table, to_texts
from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.language.definition import Language
from dsmstore.language.lemmas import lemmas_of
from dsmstore.reporting import log
from dsmstore.storage.tables import read_table
from dsmstore.taxonomy.concepts import number_terms

MOST_TERMS = 500  # by default: about what a person reviews in a day


def ranked_terms(reader: Reader) -> pa.Table:
    """Return every term that was ranked, best first."""
    folder, manifest = reader.folder, reader.manifest
    if "terms" in manifest.terms:
        return read_table(reader.locate(manifest.terms["terms"]))
    if not any(source.keeps_text for source in manifest.sources):
        raise StoreError(f"{folder} holds no text to find terms in. Make a store from documents with `dsmstore build`.")
    from dsmstore.ingestion.found_terms import terms_of_text

    log.info("These terms are not yet words of the store. `extract --find-terms` makes them so.")
    return terms_of_text(folder, manifest, reader.session.resources)


def best_concepts(reader: Reader, n: int | None = None, known: Iterable[str] = ()) -> list[Concept]:
    """Return the `n` best concepts of the store's text, leaving out any that has a label in `known`."""
    table, seen = ranked_terms(reader), {label.lower() for label in known}
    concepts = best_terms(table, reader.language, len(table) if seen else n)
    return [one for one in concepts if seen.isdisjoint(map(str.lower, one.labels))][: n or MOST_TERMS]


def languages_of(reader: Reader, labels: Iterable[str]) -> dict[str, str]:
    """Return the tag of the language in which the store's text has each label."""
    return dict.fromkeys(labels, reader.language.tag)


def best_terms(table: pa.Table, language: Language, k: int | None) -> list[Concept]:
    """Names are left out, since they are instances and not kinds. A plural or a hyphen makes no synonym."""
    rows = [row for row in table.to_pylist() if not row["is_name"] and (k or row["is_chosen"])][: k or MOST_TERMS]
    spellings = [[row["word"], row["term"], *filter(None, (row["variants"] or "").split("|"))] for row in rows]
    numbers = number_terms((label.lower() for own in spellings for label in own), language)
    concepts = []
    for word, *others in spellings:
        label = next((other for other in others if other.lower() == word), word)  # `DNA` keeps its capitals
        distinct = {numbers[other.lower()]: other for other in reversed(others)}
        distinct.pop(numbers[word.lower()], None)
        concepts.append(Concept(label, tuple(sorted(distinct.values()))))
    return concepts


def expansions_of(reader: Reader, labels: Sequence[str]) -> dict[str, str]:
    """The store's word for each label that its text showed to be a variant, such as an abbreviation."""
    if "variants" not in reader.manifest.terms:
        return {}
    query = "SELECT label, word FROM labels JOIN dsm.variants ON variant = lower(label) ORDER BY ALL"
    found = reader.session.query(query, labels=to_table(label=to_texts(list(labels))))
    return dict(zip(found["label"].to_pylist(), found["word"].to_pylist(), strict=True))


def capitalised_plurals(hybrid: Hybrid, labels: Iterable[str]) -> dict[str, str]:
    """`Animals` with `animals`. A list cannot tell it from `Windows`, but a store keeps a name as its own word."""
    capitalised = to_texts(sorted({label for label in labels if label.istitle() and label.isalpha()}))
    if not len(capitalised):
        return {}
    ids = hybrid.vocabulary.find(capitalised).ids
    known, ids = capitalised.filter(to_arrow(ids >= 0)), ids[ids >= 0]
    singulars = hybrid.index.keys.take(to_arrow(hybrid.index.words.singular[ids])).to_pylist()
    spellings = zip(known.to_pylist(), singulars, lemmas_of(known, hybrid.reader.language).to_pylist(), strict=True)
    return {
        label: label.lower() for label, singular, lemma in spellings if singular != label.lower() and lemma != label
    }
