"""Evaluating a taxonomy, or suggested parents, against a gold taxonomy. Terms are compared without regard to case."""

from collections import defaultdict

import polars as pl

from dsmstore.arguments import Edges
from dsmstore.errors import InputError
from dsmstore.evaluation.metrics import in_percent
from dsmstore.formats.tables.reader import Shape, open_table
from dsmstore.formats.tables.records import numbered_rows
from dsmstore.formats.tables.roles import named_roles, names_roles
from dsmstore.formats.tables.term_roles import NAMES
from dsmstore.formats.thesauri.concepts import one_line
from dsmstore.formats.thesauri.reading import as_table, is_thesaurus_file, read_thesaurus
from dsmstore.reporting import counted, log
from dsmstore.resources import Resources

HITS = 5
RANKED = {"term": NAMES["term"], "broader": NAMES["broader"], "rank": ("rank",)}

Parents = dict[str, list[str]]


def evaluate_taxonomy(gold: Edges, predicted: Edges, resources: Resources, encoding: str | None) -> pl.DataFrame:
    """Precision, recall and F1 of the edges, and of the pairs of a term and any of its ancestors."""
    right, given = _gold(gold, resources, encoding), _parents(predicted, resources, encoding)[1]
    values = {}
    for kind, pairs in (("edge", lambda parents, term: set(parents.get(term, ()))), ("ancestor", _ancestors)):
        shared = wanted = found = 0
        for term in right.keys() | given.keys():
            ours, theirs = pairs(given, term), pairs(right, term)
            shared, wanted, found = shared + len(ours & theirs), wanted + len(theirs), found + len(ours)
        values[f"{kind}_precision"] = shared / max(found, 1)
        values[f"{kind}_recall"] = shared / wanted
        values[f"{kind}_f1"] = 2 * shared / (found + wanted)
    return in_percent(value=values)


def evaluate_placement(gold: Edges, suggestions: Edges, resources: Resources, encoding: str | None) -> pl.DataFrame:
    """Score suggested parents by the rank of each term's first right one. A term with no suggestion counts as wrong."""
    right, given = _gold(gold, resources, encoding), _ranked(suggestions, resources, encoding)
    log.info(f"{len(right.keys() & given.keys()):,} of {counted(len(right), 'term')} have a suggestion.")
    hits = ([rank for rank, parent in enumerate(given.get(term, ()), 1) if parent in right[term]] for term in right)
    ranks = [own[0] for own in hits if own]
    sums = {
        "accuracy": ranks.count(1),
        "mrr": sum(1 / rank for rank in ranks),
        f"hit@{HITS}": sum(rank <= HITS for rank in ranks),
    }
    return in_percent(value={metric: total / len(right) for metric, total in sums.items()})


def evaluate_categories(gold: Edges, predicted: Edges, resources: Resources, encoding: str | None) -> pl.DataFrame:
    """The share of the gold's terms whose top ancestors are right, and the share that have a parent at all.

    A term that lies under a wrong category counts as wrong, even if it lies under a right one too.
    """
    right, given = _gold(gold, resources, encoding), _parents(predicted, resources, encoding)[1]
    categories = {category for own in right.values() for category in own}
    found = {term: _ancestors(given, term) for term in right}
    tops = {
        term: {one for one in above & categories if not _ancestors(given, one) & categories}
        for term, above in found.items()
    }
    hits = sum(bool(tops[term]) and tops[term] <= {*right[term]} for term in right)
    return in_percent(value={"accuracy": hits / len(right), "placed": sum(map(bool, found.values())) / len(right)})


def _gold(given: Edges, resources: Resources, encoding: str | None) -> Parents:
    name, parents = _parents(given, resources, encoding)
    if not parents:
        raise InputError(name, "it has no edge", "Give a hyponym and a hypernym in each row")
    return parents


def _parents(given: Edges, resources: Resources, encoding: str | None) -> tuple[str, Parents]:
    thesaurus, parents = read_thesaurus(given, resources, encoding, are_edges=True), defaultdict(list)
    for concept in thesaurus.concepts:
        for parent in concept.broader:
            parents[concept.label.casefold()].append(parent.casefold())
    return thesaurus.source.name if thesaurus.source else "the gold", dict(parents)


def _ranked(given: Edges, resources: Resources, encoding: str | None) -> Parents:
    """Read each term's suggested parents, ordered by the column of ranks or, if there is none, by the rows."""
    if is_thesaurus_file(given):
        return _parents(given, resources, encoding)[1]
    shape = Shape(lambda row: names_roles(row, RANKED, "term", "broader"), (2, 3, 4), "\t;,", multiline=True)
    table = open_table(as_table(given, are_edges=True), shape, resources, encoding=encoding)
    roles = named_roles(table.header, RANKED)
    if not {"term", "broader"} <= roles.keys():
        if table.width < 2:
            raise InputError(table.name, "there are not two columns", "Give what taxonomy --suggest writes")
        has_ranks = table.width > 2 and all(row[1].isdecimal() or not row[1] for row in table.sample)
        roles = {"term": 0, "rank": 1, "broader": 2} if has_ranks else {"term": 0, "broader": 1}
    ranked = defaultdict(list)
    for line, row in numbered_rows(table, resources):
        term, parent = (one_line(row[roles[role]]).casefold() for role in ("term", "broader"))
        rank = row[roles["rank"]].removesuffix(".0") if "rank" in roles else str(line)
        if parent and not rank.isdecimal():
            raise InputError(table.name, f"the rank {rank!r} is no whole number", "Count the ranks from 1", line)
        if parent:
            ranked[term].append((int(rank), line, parent))
    return {term: list(dict.fromkeys(parent for *_, parent in sorted(own))) for term, own in ranked.items()}


def _ancestors(parents: Parents, term: str) -> set[str]:
    found, waiting = {term}, [term]
    while waiting:
        above = set(parents.get(waiting.pop(), ())) - found
        found |= above
        waiting += above
    return found - {term}
