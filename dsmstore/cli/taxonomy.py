import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from dsmstore.cli.opening import opened
from dsmstore.cli.options import (
    Embedding,
    Encoding,
    ExamplePairs,
    Examples,
    MemoryLimit,
    Output,
    ShowEvidence,
    Space,
    StorePath,
    Threads,
    given_examples,
)
from dsmstore.cli.printing import Printer
from dsmstore.formats.outputs.hierarchy import BASE_IRI, DRAWINGS, MIN_SCORE, drawn, hierarchy_format


def taxonomy(
    store: StorePath,
    terms: Annotated[Path, Option(metavar="FILE", help="The terms to arrange; - is standard input.")],
    min_score: Annotated[float, Option(metavar="X", help="The least hybrid score of an edge.")] = MIN_SCORE,
    parents: Annotated[int, Option(metavar="N", help="The most parents that a term may have.")] = 1,
    evidence: ShowEvidence = False,
    examples: Examples = None,
    example_pairs: ExamplePairs = None,
    base_iri: Annotated[str, Option(metavar="IRI", help="What the IRIs of SKOS concepts start with.")] = BASE_IRI,
    space: Space = "default",
    embedding: Embedding = None,
    encoding: Encoding = None,
    format: Annotated[
        str | None,
        Option(metavar="F", help="tree, skos (.ttl), dot, or the edges as table, tsv, csv, jsonl or parquet."),
    ] = None,
    output: Output = None,
    threads: Threads = None,
    memory_limit: MemoryLimit = None,
) -> None:
    """Arrange a list of terms in a hierarchy.

    Each term goes under the narrowest of its likely hypernyms in the list. There are no cycles, and no
    edge that others imply. A terminal gets a tree, and a pipe the edges as TSV.

    \b
    Examples:
      dsmstore taxonomy medical --terms terms.csv
      dsmstore taxonomy medical --terms terms.csv --evidence -o review.csv
      dsmstore taxonomy medical --terms terms.csv --base-iri https://example.org/terms/ -o terms.ttl
    """
    from dsmstore.discovery.taxonomy import taxonomy

    path = None if str(output) == "-" else output
    format = hierarchy_format(format, path, path is None and sys.stdout.isatty(), base_iri)
    printer = Printer("tsv" if format in DRAWINGS else format, output, terms, example_pairs, *examples or ())
    known = given_examples(examples, example_pairs)
    with opened(store, space=space, embedding=embedding, threads=threads, memory_limit=memory_limit) as source:
        found = taxonomy(source._reader(), terms, min_score, parents, evidence, known, encoding)
        if format in DRAWINGS:
            printer.text(drawn(found.hierarchy(), format, base_iri))
        else:
            printer.print(found.edges)
