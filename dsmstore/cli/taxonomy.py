import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from dsmstore.cli.opening import opened
from dsmstore.cli.options import (
    Embedding,
    Encoding,
    ExamplePairs,
    Examples,
    Format,
    LabelLanguage,
    MemoryLimit,
    Output,
    OwnTerms,
    Root,
    ShowEvidence,
    Space,
    StorePath,
    Threads,
    given_examples,
)
from dsmstore.cli.printing import Printer
from dsmstore.formats.thesauri.identifiers import BASE_IRI

FORMATS = (
    "tree, sheet (.csv, .xlsx), skos (.ttl, .rdf), owl, obo, terms, dot, html, "
    "or the edges as table, tsv, csv, xlsx, jsonl or parquet."
)


def taxonomy(
    store: StorePath,
    terms: Annotated[
        Path | None,
        Option(metavar="FILE", help="The terms to arrange; - is standard input. By default, the store's best."),
    ] = None,
    root: Root = None,
    extend: Annotated[
        Path | None, Option(metavar="FILE", help="Add the terms to a thesaurus: SKOS, OWL, OBO or a table.")
    ] = None,
    suggest: Annotated[int | None, Option(metavar="K", help="Give each term's K best parents instead.")] = None,
    k: OwnTerms = None,
    min_score: Annotated[
        float | None,
        Option(metavar="X", help="The least score of an edge: 0.5, or 0 for a list with --root or --extend."),
    ] = None,
    parents: Annotated[int, Option(metavar="N", help="The most parents that a term may have.")] = 1,
    evidence: ShowEvidence = False,
    examples: Examples = None,
    example_pairs: ExamplePairs = None,
    since: Annotated[
        Path | None, Option(metavar="SHEET", help="Only the terms that are new or have moved since this sheet.")
    ] = None,
    undecided: Annotated[bool, Option("--undecided", help="Only the terms that have no accepted parent.")] = False,
    additions: Annotated[bool, Option("--additions", help="With --extend, write only what is added.")] = False,
    language: LabelLanguage = None,
    base_iri: Annotated[str, Option(metavar="IRI", help="What the IRIs of new concepts start with.")] = BASE_IRI,
    space: Space = "default",
    embedding: Embedding = None,
    encoding: Encoding = None,
    format: Annotated[str | None, Option(metavar="F", help=FORMATS)] = None,
    output: Output = None,
    threads: Threads = None,
    memory_limit: MemoryLimit = None,
) -> None:
    """Arrange terms in a hierarchy, or add them to a thesaurus.

    Each term goes under its nearest parent, and the decisions of earlier reviews bind. A terminal gets a tree,
    a pipe the edges as TSV, and a .csv or .xlsx file a sheet to review.

    \b
    Examples:
      dsmstore taxonomy wind -o review.xlsx
      dsmstore taxonomy medical --terms terms.csv --root disease -o terms.ttl
      dsmstore taxonomy physics --terms new.csv --extend physh.ttl -o extended.ttl
    """
    with opened(store, space=space, embedding=embedding, threads=threads, memory_limit=memory_limit) as source:
        source.taxonomy(
            terms, root=root, extend=extend, suggest=suggest, k=k, min_score=min_score, parents=parents,
            evidence=evidence, examples=given_examples(examples, example_pairs), since=since,
            undecided=undecided, additions=additions, language=language, encoding=encoding,
            output=sys.stdout.buffer if output is None or str(output) == "-" else output,
            format=format, base_iri=base_iri,
        )  # fmt: skip


def review(
    store: StorePath,
    sheet: Annotated[
        Path | None, Argument(metavar="SHEET", help="hyponym, hypernym and decision; - is standard input.")
    ] = None,
    encoding: Encoding = None,
    format: Format = None,
    output: Output = None,
    threads: Threads = None,
    memory_limit: MemoryLimit = None,
) -> None:
    """Record a sheet's decisions, or print those of the store.

    A decision is accept, reject, same (synonyms) or undo. A parent that was changed is a correction.

    \b
    Examples:
      dsmstore review wind review.xlsx
      dsmstore review wind | dsmstore review other-store -
    """
    printer = Printer(format, output, sheet)
    with opened(store, threads=threads, memory_limit=memory_limit) as source:
        decisions = source.review(sheet, encoding=encoding)
        if sheet is None or format or output:
            printer.print(decisions)
