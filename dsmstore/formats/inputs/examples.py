"""Known pairs to learn from: a term list with a line of hypernyms for each term, or a table of pairs."""

from collections import defaultdict
from os import PathLike
from pathlib import Path
from typing import Any

from dsmstore.errors import InputError, UsageError
from dsmstore.formats.inputs.pairs import read_gold
from dsmstore.formats.inputs.semeval import read_lists
from dsmstore.formats.inputs.terms import read_terms
from dsmstore.reporting import counted
from dsmstore.resources import Resources

Examples = dict[str, list[str]]


def read_examples(source: Any, resources: Resources, encoding: str | None = None) -> Examples:
    """Each term's hypernyms, from a tuple of (terms, gold), or from a file, table or list of pairs."""
    if isinstance(source, tuple):
        name, pairs = _aligned(source, resources, encoding)
    elif isinstance(source, list):
        name, pairs = "the examples", source
    else:
        name, table = read_gold(source, resources, encoding, labelled=False)
        table = table.filter(table["label"]) if "label" in table.column_names else table
        pairs = list(zip(table["hyponym"].to_pylist(), table["hypernym"].to_pylist(), strict=True))
    examples: Examples = defaultdict(list)
    for pair in pairs:
        if not (isinstance(pair, tuple | list) and len(pair) == 2 and all(isinstance(word, str) for word in pair)):
            raise UsageError("Give examples as (terms, gold), or as a file, table or list of (hyponym, hypernym).")
        if pair[0].strip() and pair[1].strip():
            examples[pair[0].strip()].append(pair[1].strip())
    if not examples:
        raise InputError(name, "no term has a hypernym", "Give at least one true pair")
    return dict(examples)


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
