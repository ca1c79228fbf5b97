"""Sentences of a store's text that stand in for the definitions that terms lack."""

import re
from collections.abc import Sequence

import pyarrow as pa

from dsmstore.discovery.reader import Reader
from dsmstore.engines.scripts import scripts
from dsmstore.extraction.kept_text.views import text_query
from dsmstore.language.definition import Language


def defining_sentences(reader: Reader, terms: Sequence[str]) -> tuple[dict[str, str], dict[str, str]]:
    """By term: the sentence, and its document."""
    language, copulas = reader.language, _copulas(reader.language)
    if not terms or not copulas or not any(source.keeps_text for source in reader.manifest.sources):
        return {}, {}
    spellings = pa.table(
        {
            "term": [*terms, *terms],
            "spelling": [term.lower() + ending for ending in ("", "s") for term in terms],
            "is_plural": [term.endswith("s") or bool(ending) for ending in ("", "s") for term in terms],
        }
    )
    articles, prepositions, alternatives = (
        _any_of(language, name) for name in ("articles", "prepositions", "alternatives")
    )
    parameters = {
        "copulas": copulas,
        "preamble": f"^(?:{prepositions}[^,]{{3,25}}, )?{articles}?",  # In music, a
        "aside": f"(?: ?\\(|,| {alternatives}).*",
        "article": f"^[^ ]+ {articles}",
    }
    query = scripts("taxonomy")["defining_sentences"].body
    query = query.replace("FROM passages", f"FROM ({text_query(reader.folder, reader.manifest)})")
    found = reader.session.query(query, parameters, spellings=spellings)
    rows = found.to_pylist()
    return {row["term"]: row["sentence"] for row in rows}, {row["term"]: row["document"] for row in rows}


def _copulas(language: Language) -> list[str]:
    """`is` and `are`, which come first in their lists."""
    return [verb for name in ("singular_verbs", "plural_verbs") for verb in language.words[name].split()[:1]]


def _any_of(language: Language, name: str) -> str:
    """One of a list of words, with the space after it."""
    words = (
        re.escape(word).replace("'", "['’]") + " " * (not word.endswith("'")) for word in language.words[name].split()
    )
    return f"(?:{'|'.join(words) or '$^'})"
