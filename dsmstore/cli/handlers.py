"""The commands that do more than call their function and print its result. Each declares only its extra options."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from dsmstore.api.options import Argument, Flag, Option
from dsmstore.cli.call import Call
from dsmstore.cli.cluster import Engine, Master, is_spark, run_on_spark
from dsmstore.cli.deriving import Format, Output
from dsmstore.cli.printing import as_rows
from dsmstore.errors import UsageError
from dsmstore.formats.outputs.terminal import printable, table_blocks

if TYPE_CHECKING:
    from dsmstore.engines.duck import Rows

ExampleLists = Annotated[
    tuple[Path, Path] | None,
    Option(
        "TERMS GOLD", "Learn from a list of terms, and a file with a line of hypernyms for each.", tuple[Path, Path]
    ),
]
ExamplePairs = Annotated[
    Path | None, Option("FILE", "Learn from a table of known pairs of hyponym and hypernym.", Path)
]


def space(
    call: Call,
    name: Annotated[str | None, Argument("NAME", "The space to build. Without it, list them.")] = None,
    drop: Annotated[bool, Flag("Drop the space.")] = False,
    format: Format = None,
    output: Output = None,
    engine: Engine = "duckdb",
    master: Master = None,
) -> None:
    if is_spark(engine, master):
        if drop or not output:
            raise UsageError("With --engine spark, space changes no store. Give -o FOLDER for the weighted tuples.")
        run_on_spark(call, "weigh")
        return
    builds = bool(call.given.keys() & {"weighting", "links", "min_weight", "top_features"})
    if (name is None and (builds or drop)) or (builds and drop):
        raise UsageError("Give a space's NAME with either its options or --drop.")
    with call.opened() as store:
        if name is None:
            call.printer.print(store.spaces())
        else:
            call.invoke(store.drop_space if drop else store.space)


def score(
    call: Call,
    words: Annotated[list[str] | None, Argument("WORD", "One pair: the hyponym, then the hypernym.", list[str])] = None,
    pairs: Annotated[Path | None, Option("FILE", "A file of pairs; - is standard input.", Path)] = None,
    engine: Engine = "duckdb",
    master: Master = None,
) -> None:
    if len(words or ()) != (0 if pairs else 2):
        raise UsageError("Give either two words or --pairs FILE. Put quotes around a word that has spaces.")
    call.given["pairs"] = pairs or [words]
    if is_spark(engine, master):
        run_on_spark(call, "score")
    else:
        call.run()


def discover(
    call: Call,
    words: Annotated[list[str] | None, Argument("TERM", "The terms to find hypernyms of.", list[str])] = None,
    every_word: Annotated[bool, Flag("Take every word of the store as a term.", ("--all",))] = False,
    examples: ExampleLists = None,
    example_pairs: ExamplePairs = None,
    cross_validate: Annotated[
        bool, Flag("In place of answers, report the quality on the examples themselves.")
    ] = False,
    format: Annotated[
        str | None, Option("F", "table, tsv, csv, jsonl, parquet, or semeval: a line of answers for each term.")
    ] = None,
    engine: Engine = "duckdb",
    master: Master = None,
) -> None:
    given = call.given
    given["examples"] = _one_kind_of_examples(examples, example_pairs)
    if bool(words) + ("terms" in given) + every_word + cross_validate != 1:
        raise UsageError("Give one of: some terms, --terms FILE, or --all; or else --cross-validate alone.")
    is_plain_hybrid = given.get("method", "hybrid").lower() == "hybrid" and not any(
        map(given.get, ("hyponyms", "evidence", "background"))
    )
    if cross_validate and not (given["examples"] and is_plain_hybrid):
        raise UsageError(
            "--cross-validate needs --examples or --example-pairs, and takes no -m, --hyponyms, "
            "--evidence or --background."
        )
    if words:
        given["terms"] = words
    if is_spark(engine, master):
        run_on_spark(call, "discover")
        return
    if semeval := (format or "").lower() == "semeval":
        given["format"] = "tsv"
    printer = call.printer
    with call.opened() as store:
        if cross_validate:
            printer.print(call.invoke(store.cross_validate))
        else:
            (printer.print_lists if semeval else printer.print)(call.invoke(store.discover, semeval=semeval))


def explain(call: Call) -> None:
    printer = call.printer
    with call.opened() as store:
        rows = as_rows(call.invoke(store.explain))
        if printer.format == "table":
            printer.text(_sections(rows, call.given["hyponym"], call.given["hypernym"]))
        else:
            printer.print(rows)


def taxonomy(call: Call, examples: ExampleLists = None, example_pairs: ExamplePairs = None) -> None:
    known, output = _one_kind_of_examples(examples, example_pairs), call.given.get("output", "-")
    with call.opened() as store:
        call.invoke(store.taxonomy, examples=known, output=sys.stdout.buffer if str(output) == "-" else output)


def review(call: Call) -> None:
    printer = call.printer
    with call.opened() as store:
        decisions = call.invoke(store.review)
        if not (call.given.get("sheet") or call.given.get("erase")) or call.given.keys() & {"format", "output"}:
            printer.print(decisions)


def tag(
    call: Call,
    into: Annotated[
        str | None, Option("DEST", "Write the tags to a table of this DuckDB file or postgresql:// URL.")
    ] = None,
    into_table: Annotated[
        str | None, Option("NAME", "That table, as NAME or SCHEMA.NAME. By default, row_tags.")
    ] = None,
    engine: Engine = "duckdb",
    master: Master = None,
) -> None:
    if into_table and not into:
        raise UsageError("--into-table needs --into, which names the database.")
    if into and (call.given.keys() & {"format", "output"} or is_spark(engine, master)):
        raise UsageError("--into takes no --output, --format or --engine spark.")
    if is_spark(engine, master):
        if len(corpora := call.given.get("corpora", ())) != 1 or call.given.keys() & {"table", "input_format"}:
            raise UsageError("With --engine spark, give one Parquet table: a file, a folder or a URL.")
        call.given["rows"] = corpora[0]
        run_on_spark(call, "tag")
    elif into:
        with call.opened() as store:
            call.invoke(store.write_tags)
    else:
        call.run()


def measures(call: Call) -> None:
    printer, rows = call.printer, call.invoke(call.function)
    is_too_wide = printer.format == "table" and not call.given["columns"]
    printer.print(rows.select("measure", "formula", "range") if is_too_wide else rows)


def _one_kind_of_examples(lists: tuple[Path, Path] | None, pairs: Path | None) -> tuple[Path, Path] | Path | None:
    if lists and pairs:
        raise UsageError("Give --examples or --example-pairs, not both.")
    return lists or pairs


def _sections(rows: "Rows", hyponym: str, hypernym: str) -> Iterator[str]:
    """The rows of `explain` for a terminal: a title and a table for each section that has any."""
    from dsmstore.discovery.explain import SECTIONS

    filled = {section for (section,) in rows.connection.execute(f"SELECT section FROM ({rows.query})").fetchall()}
    for number, section in enumerate(filter(filled.__contains__, SECTIONS)):
        title, columns = SECTIONS[section]
        yield "\n" * bool(number) + printable(title.format(hyponym, hypernym)) + "\n\n"
        yield from table_blocks(rows.connection, f"SELECT {columns} FROM ({rows.query}) WHERE section = '{section}'")
