from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import dsmstore
from dsmstore.arguments import BlessTable, PairsTable
from dsmstore.cli.opening import opened
from dsmstore.cli.options import (
    Embedding,
    Encoding,
    Format,
    Measures,
    MemoryLimit,
    Output,
    Space,
    StorePath,
    Threads,
)
from dsmstore.cli.printing import Printer


def bless(
    store: StorePath,
    file: Annotated[Path, Argument(metavar="FILE", help="BLESS: concept, class, relation, relatum.")],
    measures: Measures = None,
    table: Annotated[
        BlessTable,
        Option(metavar="T", help="ap, differences in it, nearest for the z-scores, or tukey for their tests."),
    ] = "ap",
    plot: Annotated[Path | None, Option(metavar="FILE", help="Draw the boxplots, as .png, .svg or .pdf.")] = None,
    report: Annotated[Path | None, Option(metavar="FILE.html", help="Write one page with all of it.")] = None,
    space: Space = "default",
    embedding: Embedding = None,
    encoding: Encoding = None,
    format: Format = None,
    output: Output = None,
    threads: Threads = None,
    memory_limit: MemoryLimit = None,
) -> None:
    """Repeat the experiment of Lenci & Benotto (2012).

    \b
    Example:
      dsmstore evaluate bless wiki BLESS.txt --plot bless.png --report bless.html
    """
    printer = Printer(format, output, file, *measures or ())
    with opened(store, space=space, embedding=embedding, threads=threads, memory_limit=memory_limit) as source:
        printer.print(source.evaluate_bless(file, measures, table=table, plot=plot, report=report, encoding=encoding))


def pairs(
    store: StorePath,
    file: Annotated[Path, Argument(metavar="FILE", help="Pairs with a label, a relation or a graded score.")],
    measures: Measures = None,
    table: Annotated[
        PairsTable, Option(metavar="T", help="metrics, or differences to compare every two measures.")
    ] = "metrics",
    samples: Annotated[int, Option(metavar="N", help="Resamples for the bootstrap; 0 turns it off.")] = 2000,
    seed: Annotated[int, Option(metavar="N", help="The bootstrap's seed.")] = 0,
    space: Space = "default",
    embedding: Embedding = None,
    encoding: Encoding = None,
    format: Format = None,
    output: Output = None,
    threads: Threads = None,
    memory_limit: MemoryLimit = None,
) -> None:
    """Evaluate measures on labelled pairs, and compare them.

    \b
    Example:
      dsmstore evaluate pairs wiki gold.tsv -m invcl -m slqs
    """
    printer = Printer(format, output, file, *measures or ())
    with opened(store, space=space, embedding=embedding, threads=threads, memory_limit=memory_limit) as source:
        printer.print(source.evaluate_pairs(file, measures, table=table, samples=samples, seed=seed, encoding=encoding))


def semeval(
    gold: Annotated[Path, Argument(metavar="GOLD", help="A line of hypernyms for each term, with tabs between.")],
    predictions: Annotated[Path, Argument(metavar="PREDICTIONS", help="The same, best first; - is standard input.")],
    encoding: Encoding = None,
    format: Format = None,
    output: Output = None,
) -> None:
    """Score a submission as SemEval-2018 Task 9 did, in percent.

    \b
    Example:
      dsmstore evaluate semeval 2A.medical.training.gold.txt answers.txt
    """
    Printer(format, output, gold, predictions).print(dsmstore.evaluate_semeval(gold, predictions, encoding=encoding))


def terms(
    gold: Annotated[Path, Argument(metavar="GOLD", help="The right terms: a list, or a table's first column.")],
    predicted: Annotated[Path, Argument(metavar="PREDICTED", help="The terms that were found; - is standard input.")],
    encoding: Encoding = None,
    format: Format = None,
    output: Output = None,
) -> None:
    """Score a list of terms, in percent.

    Case is ignored, and plurals count apart.

    \b
    Example:
      dsmstore evaluate terms glossary.txt terms.csv
    """
    Printer(format, output, gold, predicted).print(dsmstore.evaluate_terms(gold, predicted, encoding=encoding))


def taxonomy(
    gold: Annotated[Path, Argument(metavar="GOLD", help="The right hierarchy: edges, or a thesaurus.")],
    predicted: Annotated[Path, Argument(metavar="PREDICTED", help="The one that was built; - is standard input.")],
    encoding: Encoding = None,
    format: Format = None,
    output: Output = None,
) -> None:
    """Score a taxonomy's edges and ancestors, in percent.

    Case is ignored.

    \b
    Example:
      dsmstore evaluate taxonomy science.tsv edges.tsv
    """
    Printer(format, output, gold, predicted).print(dsmstore.evaluate_taxonomy(gold, predicted, encoding=encoding))


def placement(
    gold: Annotated[Path, Argument(metavar="GOLD", help="The right parents of the new terms.")],
    suggestions: Annotated[
        Path, Argument(metavar="SUGGESTIONS", help="What taxonomy --suggest wrote; - is standard input.")
    ],
    encoding: Encoding = None,
    format: Format = None,
    output: Output = None,
) -> None:
    """Score the parents suggested for new terms, in percent.

    Case is ignored.

    \b
    Example:
      dsmstore evaluate placement science-gold.csv suggestions.tsv
    """
    Printer(format, output, gold, suggestions).print(dsmstore.evaluate_placement(gold, suggestions, encoding=encoding))
