from pathlib import Path
from typing import Annotated

from typer import Argument, Option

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
    new_session,
    read_store,
)
from dsmstore.cli.printing import Printer


def bless(
    store: StorePath,
    file: Annotated[Path, Argument(metavar="FILE", help="BLESS: concept, class, relation, relatum.")],
    measures: Measures = None,
    table: Annotated[
        str, Option(metavar="T", help="ap, differences in it, nearest for the z-scores, or tukey for their tests.")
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
    from dsmstore.evaluation.bless import evaluate_bless

    printer = Printer(format, output, file, *measures or ())
    reader = read_store(store, space, threads, memory_limit, embedding)
    printer.print_frame(reader.session, evaluate_bless(reader, file, measures, table, plot, report, encoding))


def pairs(
    store: StorePath,
    file: Annotated[Path, Argument(metavar="FILE", help="Pairs with a label, a relation or a graded score.")],
    measures: Measures = None,
    table: Annotated[
        str, Option(metavar="T", help="metrics, or differences to compare every two measures.")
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
    """Evaluate measures on labelled pairs, and test which differences are real.

    \b
    Example:
      dsmstore evaluate pairs wiki gold.tsv -m invcl -m slqs
    """
    from dsmstore.evaluation.pairs import evaluate_pairs

    printer = Printer(format, output, file, *measures or ())
    reader = read_store(store, space, threads, memory_limit, embedding)
    printer.print_frame(reader.session, evaluate_pairs(reader, file, measures, table, samples, seed, encoding))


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
    from dsmstore.evaluation.semeval import evaluate_semeval

    Printer(format, output, gold, predictions).print_frame(new_session(), evaluate_semeval(gold, predictions, encoding))
