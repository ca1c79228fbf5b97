"""Reading a corpus that `train` is given, which the store does not keep."""

from collections.abc import Callable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from dsmstore.errors import EmptyInputError, InputError
from dsmstore.extraction.phrases import digest_of, load_terms
from dsmstore.extraction.reader import Corpus
from dsmstore.extraction.tokenised import Tokenised
from dsmstore.formats.documents.corpora import Reading
from dsmstore.formats.documents.folders import open_corpora
from dsmstore.formats.files.identity import combined_digest
from dsmstore.ingestion.corpus_reader import CorpusReader
from dsmstore.ingestion.inventory import MOST_APART, common_name
from dsmstore.ingestion.term_lists import given_lists
from dsmstore.ingestion.text_options import column_names
from dsmstore.language.definition import load_language
from dsmstore.resources import Resources


def read_corpus(
    corpora: Sequence[Any],
    scratch: Callable[[], Path],
    resources: Resources,
    *,
    terms: Any = None,
    language: str | PathLike[str] = "en",
    keep_case: bool = False,
    keep_plurals: bool = False,
    input_format: str | None = None,
    text_column: str | Sequence[str] | None = None,
    encoding: str | None = None,
) -> tuple[Corpus, dict[str, Any]]:
    """Read corpora that the store does not keep. Also return what an embedding's recipe records about them."""
    rules = load_language(language)
    reading = Reading(input_format and input_format.lower(), tuple(column_names(text_column)), encoding, rules.tag)
    arguments = open_corpora(corpora, resources, reading)
    listed = load_terms(given_lists(terms, resources).values(), rules, not keep_case)
    text, seen, read = Tokenised(rules, scratch, resources), set[str](), []
    for name, given in arguments:
        inputs = given
        if len(arguments) > 1 or len(inputs) > 1:  # each content counts once
            for one in inputs:
                one.set_aside(scratch)
            inputs = list({one.digest: one for one in inputs if one.digest not in seen}.values())
        if not inputs:
            continue
        part = (reader := CorpusReader(name, inputs, resources)).tokenise(text)
        for error in reader.failures.values():
            if not isinstance(error, EmptyInputError):
                raise error
        if part.sentences:
            seen.update(digests := [one.digest for one in inputs])
            read.append({"name": name, "digest": combined_digest(digests)})
    if not read:
        raise InputError(arguments[0].name, "it holds no text", "Check that it was written in full")
    if len(read) > MOST_APART:
        read = [{"name": common_name([one["name"] for one in read]), "digest": combined_digest(seen)}]
    words = {"terms": digest_of(listed), "language": str(language), "lower_case": not keep_case}
    words |= {"language_source": rules.source} if rules.source else {}
    return Corpus(text, listed, not keep_case, not keep_plurals), {
        "corpus": read,
        **words,
        "fold_plurals": not keep_plurals,
    }
