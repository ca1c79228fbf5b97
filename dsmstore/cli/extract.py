from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import dsmstore
from dsmstore.cli.options import (
    Append,
    CorpusFormat,
    Encoding,
    KeepCase,
    KeepPlurals,
    Language,
    MemoryLimit,
    Replace,
    StorePath,
    TextColumn,
    Threads,
    Weighting,
)


def extract(
    store: StorePath,
    corpora: Annotated[
        list[Path] | None,
        Argument(
            metavar="[CORPUS]...",
            help="Documents, CoNLL-U or tables: files, folders, globs, or - for standard input. By default, the "
            "store's own text.",
        ),
    ] = None,
    terms: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Terms to treat as single words, one on each line. Repeatable.")
    ] = None,
    find_terms: Annotated[
        bool, Option("--find-terms", help="Also treat the text's own terms as single words, and pool their variants.")
    ] = False,
    contexts: Annotated[
        str | None,
        Option(metavar="KIND", help="window, dependency or none. By default, dependency where there is a parse."),
    ] = None,
    window: Annotated[
        int | None, Option(metavar="N", help="How many words on each side are contexts. By default, 2.")
    ] = None,
    direction: Annotated[
        str | None, Option(metavar="D", help="both (the default), left, right, or split to keep the two sides apart.")
    ] = None,
    min_count: Annotated[int | None, Option(metavar="N", help="Leave rarer words out of the windows.")] = None,
    skip_function_words: Annotated[
        bool, Option("--skip-function-words", help="Leave words such as 'the' and 'of' out of the windows.")
    ] = False,
    counts: Annotated[
        str | None, Option(metavar="KIND", help="For dependencies: types (the default, as in TypeDM) or tokens.")
    ] = None,
    patterns: Annotated[bool, Option("--patterns/--no-patterns", help="Find is-a pairs.")] = True,
    sentences: Annotated[int, Option(metavar="N", help="How many sentences to keep for each is-a pair.")] = 3,
    spacy: Annotated[str | None, Option(metavar="MODEL", help="Parse plain text with this spaCy model.")] = None,
    language: Language = None,
    weighting: Weighting = None,
    keep_case: KeepCase = False,
    keep_plurals: KeepPlurals = False,
    input_format: CorpusFormat = None,
    text_column: TextColumn = None,
    encoding: Encoding = None,
    keep_text: Annotated[
        bool, Option("--keep-text/--no-keep-text", help="Keep the text in the store, for new terms and concordances.")
    ] = True,
    replace: Replace = False,
    append: Append = False,
    threads: Threads = None,
    memory_limit: MemoryLimit = None,
) -> None:
    """Add a corpus's contexts and is-a pairs to a store, or make one.

    Plain text gives windows, and needs no model. CoNLL-U, or text with --spacy, gives dependencies. Both give
    is-a pairs from patterns such as "animals such as dogs". A new store is weighted with plmi.

    \b
    Examples:
      dsmstore extract wiki articles.txt.zst --terms glossary.txt
      dsmstore extract wiki --terms more.txt
      dsmstore extract typedm parsed.conllu --weighting lmi
    """
    dsmstore.extract(
        store,
        *corpora or (),
        terms=terms,
        find_terms=find_terms,
        contexts=contexts,
        window=window,
        direction=direction,
        min_count=min_count,
        skip_function_words=skip_function_words,
        counts=counts,
        patterns=patterns,
        sentences=sentences,
        spacy=spacy,
        language=language,
        weighting=weighting,
        keep_case=keep_case,
        keep_plurals=keep_plurals,
        input_format=input_format,
        text_column=text_column,
        encoding=encoding,
        keep_text=keep_text,
        replace=replace,
        append=append,
        threads=threads,
        memory_limit=memory_limit,
    )
