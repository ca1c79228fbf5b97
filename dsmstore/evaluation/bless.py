"""The experiment of Lenci & Benotto (2012), on BLESS."""

from importlib.util import find_spec
from pathlib import Path
from typing import get_args

import polars as pl

from dsmstore.arguments import BlessTable, Pathish, Source
from dsmstore.errors import InputError, missing_extra, unknown_choice
from dsmstore.evaluation.bless_tables import RELATIONS, Bless
from dsmstore.evaluation.scored import Comparison
from dsmstore.formats.files.destination import check_destination
from dsmstore.formats.inputs.pairs import read_gold
from dsmstore.reporting import log


def run_bless(comparison: Comparison, source: Source) -> Bless:
    name, table = read_gold(source, comparison.resources, comparison.encoding)
    gold = pl.DataFrame(table)
    if "relation" not in gold.columns or not gold["relation"].is_in(RELATIONS).any():
        cure = "Give BLESS's columns: concept, class, relation, relatum"
        raise InputError(name, "no row has the relation coord, hyper, mero or random-n", cure)
    # These four relations hold only between nouns, whether or not the file says so.
    nouns = pl.col("hyponym", "hypernym").str.replace(r"(?i)(-n)?$", "-n")
    gold = gold.filter(pl.col("relation").is_in(RELATIONS)).with_columns(nouns)
    # BLESS keeps capitals for names and acronyms, unless a copy has had all its words recased.
    cased = bool((gold["hypernym"] == gold["hypernym"].str.to_lowercase()).sum() * 2 > len(gold))
    return Bless(comparison.score(name, gold, cased), gold["hyponym"].n_unique())


def evaluate_bless(
    comparison: Comparison, source: Source, table: BlessTable, plot: Pathish | None, report: Pathish | None
) -> pl.DataFrame:
    """Run the BLESS experiment and return the chosen table. Also write the figure and the report, if asked to."""
    if table not in get_args(BlessTable):
        raise unknown_choice("table", table, get_args(BlessTable))
    for path in filter(None, (plot, report)):
        check_destination(Path(path), [source])
        if not find_spec("matplotlib"):
            raise missing_extra(f"Drawing {path}", "plots")
    result = run_bless(comparison, source)
    log.info(f"Coverage: {result.coverage}.")
    if plot:
        from dsmstore.evaluation.boxplots import write_boxplots

        write_boxplots(result, Path(plot))
    if report:
        from dsmstore.evaluation.report import write_report

        write_report(result, comparison.readers, Path(report))
    if table == "differences":
        return result.differences(comparison.resources)
    frame: pl.DataFrame = getattr(result, table)
    return frame
