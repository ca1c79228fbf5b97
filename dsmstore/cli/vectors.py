from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import dsmstore
from dsmstore.cli.options import Encoding, MemoryLimit, ReplaceVectors, Space, StorePath, Taxonomy, Threads

NewName = Annotated[str, Option("--name", metavar="NAME", help="The new embedding. It replaces any of that name.")]


def import_(
    store: StorePath,
    file: Annotated[Path, Argument(metavar="FILE", help="A vector file, plain or compressed; - is standard input.")],
    name: NewName = "default",
    encoding: Encoding = None,
    skip_bad_rows: Annotated[bool, Option("--skip-bad-rows", help="Count bad rows, and go on.")] = False,
    replace: ReplaceVectors = False,
    threads: Threads = None,
    memory_limit: MemoryLimit = None,
) -> None:
    """Add vectors from a file to a new or existing store.

    It reads word2vec text and binary, GloVe, fastText's .vec, and Parquet with an array column.

    \b
    Example:
      dsmstore vectors import wiki glove.6B.300d.txt --name glove
    """
    dsmstore.import_vectors(
        store,
        file,
        name=name,
        encoding=encoding,
        skip_bad_rows=skip_bad_rows,
        replace=replace,
        threads=threads,
        memory_limit=memory_limit,
    )


def export(
    store: StorePath,
    file: Annotated[
        Path, Argument(metavar="FILE", help="A .txt, .bin, .vec, .glove or .parquet file; - is standard output.")
    ],
    name: Annotated[str | None, Option("--name", "--embedding", metavar="NAME", help="The embedding to write.")] = None,
    format: Annotated[
        str | None, Option(metavar="F", help="word2vec, binary, glove, fasttext or parquet. By default, by extension.")
    ] = None,
    threads: Threads = None,
    memory_limit: MemoryLimit = None,
) -> None:
    """Write an embedding to a file.

    Except in Parquet, a space in a word becomes _, since other tools end a word at a space.

    \b
    Example:
      dsmstore vectors export wiki vectors.bin
    """
    dsmstore.open(store, threads=threads, memory_limit=memory_limit).export_vectors(file, name=name, format=format)


def encode(
    store: StorePath,
    model: Annotated[
        str | None,
        Option(metavar="NAME_OR_FOLDER", help="On the Hugging Face hub or on disk. By default, one for the language."),
    ] = None,
    terms: Annotated[list[Path] | None, Option(metavar="FILE", help="More terms to encode. Repeatable.")] = None,
    name: NewName = "encoded",
    threads: Threads = None,
    memory_limit: MemoryLimit = None,
) -> None:
    """Give words and terms vectors from a pretrained encoder.

    It needs the encoder extra, and downloads the model once. A new term is encoded when it is asked about.

    \b
    Examples:
      dsmstore vectors encode wiki
      dsmstore vectors encode wiki --model sentence-transformers/all-mpnet-base-v2 --terms terms.txt
    """
    dsmstore.open(store, threads=threads, memory_limit=memory_limit).encode(model=model, terms=terms, name=name)


def svd(
    store: StorePath,
    name: NewName = "svd",
    space: Space = "default",
    dimensions: Annotated[int, Option(metavar="N", help="How many singular vectors to keep.")] = 300,
    threads: Threads = None,
    memory_limit: MemoryLimit = None,
) -> None:
    """Make dense vectors from a space.

    \b
    Example:
      dsmstore vectors svd wiki --dimensions 200
    """
    dsmstore.open(store, threads=threads, memory_limit=memory_limit).svd(name=name, space=space, dimensions=dimensions)


def retrofit(
    store: StorePath,
    taxonomy: Taxonomy = None,
    init: Annotated[
        str | None, Option("--init", "--embedding", metavar="NAME", help="The embedding to start from.")
    ] = None,
    name: NewName = "retrofit",
    encoding: Encoding = None,
    threads: Threads = None,
    memory_limit: MemoryLimit = None,
) -> None:
    """Move vectors towards their neighbours in a taxonomy.

    \b
    Example:
      dsmstore vectors retrofit wiki --taxonomy pairs.tsv --name fitted
    """
    source = dsmstore.open(store, threads=threads, memory_limit=memory_limit)
    source.retrofit(taxonomy, init=init, name=name, encoding=encoding)


def drop(store: StorePath, name: Annotated[str, Argument(metavar="NAME", help="As info shows it.")]) -> None:
    """Take an embedding out of a store.

    \b
    Example:
      dsmstore vectors drop wiki glove
    """
    dsmstore.open(store).drop_vectors(name)
