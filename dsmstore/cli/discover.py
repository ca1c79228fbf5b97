from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from dsmstore.cli.cluster import Engine, Master, is_spark, on_spark
from dsmstore.cli.opening import opened
from dsmstore.cli.options import (
    Background,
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
from dsmstore.errors import UsageError


def discover(
    store: StorePath,
    words: Annotated[list[str] | None, Argument(metavar="TERM", help="The terms to find hypernyms of.")] = None,
    terms: Annotated[Path | None, Option(metavar="FILE", help="A file of terms; - is standard input.")] = None,
    every_word: Annotated[bool, Option("--all", help="Take every word of the store as a term.")] = False,
    method: Annotated[
        str | None,
        Option("--method", "--measure", "-m", metavar="METHOD", help="A measure's name, or your own .sql file."),
    ] = None,
    k: Annotated[int, Option("-k", metavar="N", help="How many answers to give for each term.")] = 10,
    candidates: Annotated[Path | None, Option(metavar="FILE", help="Answer only with these words.")] = None,
    any_pos: Annotated[bool, Option("--any-pos", help="Answer with any part of speech, not only the term's.")] = False,
    hyponyms: Annotated[bool, Option("--hyponyms", help="Find the kinds of each term instead.")] = False,
    evidence: ShowEvidence = False,
    examples: Examples = None,
    example_pairs: ExamplePairs = None,
    background: Background = None,
    cross_validate: Annotated[
        bool, Option("--cross-validate", help="In place of answers, report the quality on the examples themselves.")
    ] = False,
    space: Space = "default",
    embedding: Embedding = None,
    encoding: Encoding = None,
    format: Annotated[
        str | None,
        Option(metavar="F", help="table, tsv, csv, jsonl, parquet, or semeval: a line of answers for each term."),
    ] = None,
    output: Output = None,
    engine: Engine = "duckdb",
    master: Master = None,
    threads: Threads = None,
    memory_limit: MemoryLimit = None,
) -> None:
    """Find the best hypernyms of terms.

    The default method, hybrid, weighs all the evidence that the store has: patterns, the term's own
    words, its neighbours' hypernyms, inclusion and generality. Any other method searches exactly.

    \b
    Examples:
      dsmstore discover wiki lion --evidence
      dsmstore discover notes rotor --background wiki
      dsmstore discover wiki --terms new.txt --examples terms.txt gold.txt
      dsmstore discover wiki --example-pairs known.csv --cross-validate
      dsmstore discover wiki --all -m cosine -k 5 -o neighbours.parquet
      dsmstore discover wiki --terms data.txt -m adapt --format semeval -o answers.txt
    """
    known, files = (
        given_examples(examples, example_pairs),
        (terms, candidates, method, example_pairs, *(examples or ())),
    )
    if bool(words) + bool(terms) + every_word + cross_validate != 1:
        raise UsageError("Give one of: some terms, --terms FILE, or --all; or else --cross-validate alone.")
    if cross_validate and (not known or hyponyms or evidence or background or (method or "hybrid").lower() != "hybrid"):
        raise UsageError(
            "--cross-validate needs --examples or --example-pairs, and takes no -m, --hyponyms, "
            "--evidence or --background."
        )
    if is_spark(engine, master):
        if evidence or known or background:
            raise UsageError("--evidence, --background and examples do not run on Spark. Leave out --engine.")
        options: dict[str, Any] = {"candidates": candidates, "hyponyms": hyponyms, "any_pos": any_pos}
        settings = store, master, space, threads, memory_limit
        with on_spark(*settings, format, output, terms, candidates) as (cluster, write):
            write(cluster.discover(words or terms, method, k, encoding=encoding, **options))
        return
    semeval = (format or "").lower() == "semeval"
    printer = Printer("tsv" if semeval else format, output, *files)
    with opened(store, space=space, embedding=embedding, threads=threads, memory_limit=memory_limit) as source:
        if known and cross_validate:
            printer.print(source.cross_validate(known, candidates=candidates, encoding=encoding))
            return
        rows = source.discover(
            words or terms,
            method,
            k,
            candidates=candidates,
            hyponyms=hyponyms,
            any_pos=any_pos,
            semeval=semeval,
            evidence=evidence,
            examples=known,
            background=background,
            encoding=encoding,
        )
        (printer.print_lists if semeval else printer.print)(source.rows(rows))
