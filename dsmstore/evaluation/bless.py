"""The experiment of Lenci & Benotto (2012), on BLESS."""

from importlib.util import find_spec
from pathlib import Path
from typing import get_args

import polars as pl

from dsmstore.arguments import BlessTable, Methods, Pathish, Source
from dsmstore.discovery.reader import Reader
from dsmstore.errors import InputError, missing_extra, unknown_choice
from dsmstore.evaluation.bless_tables import RELATIONS, Bless
from dsmstore.evaluation.scored import score_gold, with_baseline
from dsmstore.formats.files.destination import check_destination
from dsmstore.formats.frames import refuse_if_forked
from dsmstore.formats.inputs.pairs import read_gold
from dsmstore.reporting import log


def run_bless(reader: Reader, source: Source, measures: Methods | None = None, encoding: str | None = None) -> Bless:
    chosen = with_baseline(reader, measures)
    name, table = read_gold(source, reader.session.resources, encoding)
    gold = pl.DataFrame(table)
    if "relation" not in gold.columns or not gold["relation"].is_in(RELATIONS).any():
        cure = "Give BLESS's columns: concept, class, relation, relatum"
        raise InputError(name, "no row has the relation coord, hyper, mero or random-n", cure)
    # These four relations hold only between nouns, whether or not the file says so.
    nouns = pl.col("hyponym", "hypernym").str.replace(r"(?i)(-n)?$", "-n")
    gold = gold.filter(pl.col("relation").is_in(RELATIONS)).with_columns(nouns)
    # BLESS keeps capitals for names and acronyms, unless a copy has had all its words recased.
    cased = bool((gold["hypernym"] == gold["hypernym"].str.to_lowercase()).sum() * 2 > len(gold))
    return Bless(score_gold(reader, name, gold, chosen, cased), gold["hyponym"].n_unique())


def evaluate_bless(
    reader: Reader,
    source: Source,
    measures: Methods | None = None,
    table: BlessTable = "ap",
    plot: Pathish | None = None,
    report: Pathish | None = None,
    encoding: str | None = None,
) -> pl.DataFrame:
    """One of the tables. The figure and the report are written if asked for."""
    refuse_if_forked()
    if table not in get_args(BlessTable):
        raise unknown_choice("table", table, get_args(BlessTable))
    for path in filter(None, (plot, report)):
        check_destination(Path(path), [source])
        if not find_spec("matplotlib"):
            raise missing_extra(f"Drawing {path}", "plots")
    result = run_bless(reader, source, measures, encoding)
    log.info(f"Coverage: {result.coverage}.")
    if plot:
        from dsmstore.evaluation.boxplots import write_boxplots

        write_boxplots(result, Path(plot))
    if report:
        from dsmstore.evaluation.report import write_report

        write_report(result, reader, Path(report))
    if table == "differences":
        return result.differences(reader.session.resources)
    frame: pl.DataFrame = getattr(result, table)
    return frame
