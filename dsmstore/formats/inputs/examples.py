"""Known pairs to learn from: a term list with a line of hypernyms for each term, or a table of pairs."""

from collections import defaultdict
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from dsmstore.errors import InputError, UsageError
from dsmstore.formats.inputs.pairs import read_gold
from dsmstore.formats.inputs.semeval import read_lists
from dsmstore.formats.inputs.terms import read_terms
from dsmstore.reporting import counted
from dsmstore.resources import Resources

Examples = dict[str, list[str]]


class LabelledExamples(NamedTuple):
    """For each term, the words that are its hypernyms and those that are not. If a pair is both, it is rejected."""

    accepted: Examples
    rejected: Examples


def read_labelled_examples(source: Any, resources: Resources, encoding: str | None = None) -> LabelledExamples:
    """Read examples from a tuple of (terms, gold), or from a file, table or list of pairs with optional labels."""
    if isinstance(source, tuple):
        name, rows = _aligned(source, resources, encoding)
    elif isinstance(source, list):
        name, rows = "the examples", source
    else:
        name, table = read_gold(source, resources, encoding, labelled=False)
        columns = [
            table[column].to_pylist() for column in ("hyponym", "hypernym", "label") if column in table.column_names
        ]
        rows = list(zip(*columns, strict=True))
    pairs = [pair for pair in map(_labelled, rows) if pair[0] and pair[1]]
    if not pairs:
        raise InputError(name, "no term has a hypernym", "Give at least one true pair")
    false = {(hyponym, hypernym) for hyponym, hypernym, label in pairs if not label}
    accepted: Examples = defaultdict(list)
    rejected: Examples = defaultdict(list)
    for hyponym, hypernym, label in pairs:
        if not label or (hyponym, hypernym) not in false:
            (accepted if label else rejected)[hyponym].append(hypernym)
    return LabelledExamples(dict(accepted), dict(rejected))


def _labelled(row: object) -> tuple[str, str, bool]:
    match row:
        case [str(hyponym), str(hypernym)]:
            return hyponym.strip(), hypernym.strip(), True
        case [str(hyponym), str(hypernym), bool(label)]:
            return hyponym.strip(), hypernym.strip(), label
    raise UsageError("Give examples as (terms, gold), or as a file, table or list of (hyponym, hypernym).")


def _aligned(source: tuple[Any, ...], resources: Resources, encoding: str | None) -> tuple[str, list[Any]]:
    if len(source) != 2:
        raise UsageError("A tuple of examples is (terms, gold). Give pairs as a list.")
    terms, (name, gold) = source[0], read_lists(source[1], encoding)
    if not isinstance(terms, list | tuple):
        terms = read_terms(Path(terms) if isinstance(terms, str | PathLike) else terms, resources, encoding).to_pylist()
    while len(gold) > len(terms) and not gold[-1]:
        gold.pop()
    if len(gold) != len(terms):
        cause = f"has {counted(len(gold), 'line')} for {counted(len(terms), 'term')}"
        raise InputError(name, cause, "Give a line of hypernyms, with tabs between them, for each term")
    return name, [(term, hypernym) for term, line in zip(terms, gold, strict=True) for hypernym in line]
