"""Find the sentence of a store's text that defines each concept. A definition is always quoted, never composed."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa

from dsmstore.discovery.reader import Reader
from dsmstore.engines.scripts import scripts
from dsmstore.extraction.kept_text.views import text_query
from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.language.definition import Language

COPULAS = ("singular_verbs", "plural_verbs")  # these word lists begin with `is` and `are`


class Definition(NamedTuple):
    text: str
    document: str
    page: int | None  # None where the document has no pages


def definitions_of(reader: Reader, concepts: Sequence[Concept]) -> dict[str, Definition]:
    """Return the best definition of each concept that the text defines, by the concept's preferred label."""
    if not concepts or not any(source.keeps_text for source in reader.manifest.sources):
        return {}
    labels = pa.Table.from_pylist([{"concept": one.label, "label": label} for one in concepts for label in one.labels])
    languages = (reader.language, *reader.language.others)
    patterns = {
        "copulas": [verb for one in languages for name in COPULAS for verb in one.words[name].split()[:1]] or [""],
        "clause": f"^(.+?) ({_defining_verbs(languages)}) (.*)",
        "aside": f"(?: ?\\(|,| {_any_of(languages, 'alternatives')}).*",
        "preamble": f"^(?:{_any_of(languages, 'prepositions')}[^,]{{3,25}}, )?",
        "article": f"^{_any_of(languages, 'articles')}",
        "definite": f"^{_any_of(languages, 'definite')}",
        "verb": f" {_any_of(languages, 'auxiliaries', 'modals')}",
        "relative": f"^(.{{5,80}}? ){_any_of(languages, 'relatives')}",
    }
    query = scripts("taxonomy")["definitions"].body
    query = query.replace("FROM passages", f"FROM ({text_query(reader.folder, reader.manifest)})")
    found = reader.session.query(query, patterns, labels=labels)
    return {row.pop("concept"): Definition(**row) for row in found.to_pylist()}


def _defining_verbs(languages: Sequence[Language]) -> str:
    """A regular expression for the verb that follows the subject in a language's patterns of definition."""
    patterns = (one if isinstance(one, str) else one[1] for language in languages for one in language.definitions)
    verbs = (match[1] for pattern in patterns if (match := re.match(r"SUBJECT ([\w|]+) ", pattern)))
    return "|".join(verbs) or "$^"


def _any_of(languages: Sequence[Language], *lists: str) -> str:
    """A regular expression for any word of the named lists, with the space after it. `l'` takes no space."""
    words = (word for language in languages for name in lists for word in language.words[name].split())
    choices = (re.escape(word).replace("'", "['’]") + " " * (not word.endswith("'")) for word in words)
    return f"(?:{'|'.join(choices) or '$^'})"
