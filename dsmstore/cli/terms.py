from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import dsmstore
from dsmstore.cli.opening import opened
from dsmstore.cli.options import (
    Append,
    CorpusFormat,
    Encoding,
    Format,
    Language,
    MemoryLimit,
    Output,
    Replace,
    StorePath,
    TextColumn,
    Threads,
)
from dsmstore.cli.printing import Printer


def build(
    store: StorePath,
    corpora: Annotated[
        list[Path],
        Argument(metavar="CORPUS", help="Text, Markdown, HTML, PDF or Word: files, folders, globs, or - for a pipe."),
    ],
    terms: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Your own terms, besides those that are found. Repeatable.")
    ] = None,
    language: Language = None,
    encode: Annotated[bool, Option("--encode", help="Also run `vectors encode`, which downloads a model.")] = False,
    input_format: CorpusFormat = None,
    text_column: TextColumn = None,
    encoding: Encoding = None,
    replace: Replace = False,
    append: Append = False,
    threads: Threads = None,
    memory_limit: MemoryLimit = None,
) -> None:
    """Make a store from documents, or add them to one.

    It finds their terms, contexts, is-a pairs and vectors, and needs no term list, model or download.
    It is `extract --find-terms` and then `train`, in one commit.

    \b
    Examples:
      dsmstore build wind reports/ pages/
      dsmstore build vent rapports/ --language fr
    """
    dsmstore.build(
        store,
        *corpora,
        terms=terms,
        language=language,
        encode=encode,
        input_format=input_format,
        text_column=text_column,
        encoding=encoding,
        replace=replace,
        append=append,
        threads=threads,
        memory_limit=memory_limit,
    )


def terms(
    store: StorePath,
    k: Annotated[
        int | None, Option("-k", metavar="N", help="How many terms. By default, as many as are likely to be terms.")
    ] = None,
    format: Format = None,
    output: Output = None,
    threads: Threads = None,
    memory_limit: MemoryLimit = None,
) -> None:
    """List the terms of a store's text, best first.

    Each has its count, the number of its documents, its variants and a sentence. The output is a valid --terms file.

    \b
    Example:
      dsmstore terms wind -k 200 -o terms.csv
    """
    printer = Printer(format, output)
    with opened(store, threads=threads, memory_limit=memory_limit) as source:
        printer.print(source.terms(k))
