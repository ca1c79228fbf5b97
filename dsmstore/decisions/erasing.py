"""Erasing a term for good, as when the document that it came from must leave no trace."""

from collections.abc import Sequence
from dataclasses import replace

from dsmstore.decisions.log import Entry
from dsmstore.decisions.standing import Decisions
from dsmstore.formats.thesauri.hierarchy import Edge
from dsmstore.storage.saved_taxonomy import SavedTaxonomy


def log_without(decisions: Decisions, terms: Sequence[str]) -> list[Entry]:
    """Blank each log entry that names one of these terms, in any spelling. Entries keep their positions for undos."""
    erased = _variants(decisions, terms, [*decisions.terms, *(entry.proposed or "" for entry in decisions.log)])
    log = [
        Entry("", "", "undo", entry.action, entry.time, entry.undoes)
        if erased.intersection(entry.labels)
        else entry._replace(proposed=None if entry.proposed in erased else entry.proposed)
        for entry in decisions.log
    ]
    # The extra log entry raises the version, so that an explorer tab showing the erased decisions is refreshed.
    return log if log == list(decisions.log) else [*log, Entry("", "", "undo", log[-1].action + 1)]


def taxonomy_without(saved: SavedTaxonomy, decisions: Decisions, terms: Sequence[str]) -> SavedTaxonomy:
    """Take out the concepts and the synonyms that are these terms, and the evidence that mentions one."""
    old = saved.hierarchy
    erased = _variants(decisions, terms, [label for one in old.concepts for label in (*one.labels, *one.translations)])

    def cleared(edges: list[Edge]) -> list[Edge]:
        quoting = {edge for edge in edges for term in erased if term.lower() in (edge.evidence or "").lower()}
        return [edge._replace(evidence=None) if edge in quoting else edge for edge in edges]

    def kept(labels: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(label for label in labels if label not in erased)

    new = old.relabelled(dict.fromkeys(erased))
    concepts = [one._replace(synonyms=kept(one.synonyms), translations=kept(one.translations)) for one in new.concepts]
    ranking = {label: cleared(edges) for label, edges in new.ranking.items()}
    new = replace(new, concepts=concepts, edges=cleared(new.edges), ranking=ranking)
    return saved._replace(hierarchy=new, imported={concept.id or "" for concept in concepts} & {*saved.imported})


def _variants(decisions: Decisions, terms: Sequence[str], labels: list[str]) -> set[str]:
    wanted = set(decisions.terms_of(terms))
    return {label for label, term in zip(labels, decisions.terms_of(labels), strict=True) if label and term in wanted}
