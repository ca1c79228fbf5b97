"""The saved taxonomy as it stands now, with the decisions applied. The views, the exports and `tag` all read this."""

from collections import Counter
from dataclasses import replace

from dsmstore.decisions.standing import Decisions
from dsmstore.discovery.reader import Reader
from dsmstore.formats.thesauri.hierarchy import Hierarchy
from dsmstore.formats.thesauri.identifiers import iris
from dsmstore.storage.saved_taxonomy import SavedTaxonomy
from dsmstore.taxonomy.decided import Decided, Names


def saved_hierarchy(reader: Reader) -> Hierarchy | None:
    return None if reader.saved is None else with_decisions(reader.saved, reader.decisions).result()


def with_decisions(saved: SavedTaxonomy, decisions: Decisions) -> Decided:
    """Apply a reviewer's decisions to the saved taxonomy, keeping the proposed edges that they do not replace.

    A concept has at most as many proposed or accepted parents as it was saved with, unless more were accepted. So an
    accepted parent replaces a proposed one. A rejected parent is not replaced by the next best, which nobody has seen.
    """
    old, imported = replace(saved.hierarchy, root=None), set(saved.imported)  # a reviewer may give the root a parent
    names = Names(old, decisions, {})
    new = names.bring_in(old, since=saved.version)
    ids = iris(Hierarchy(old.concepts + new, []), saved.base_iri) if new else {}
    concepts = old.concepts + [concept._replace(id=ids[concept.label]) for concept in new]
    confirmed = [concept.label for concept in old.concepts if concept.id in imported]
    decided = Decided(replace(old, concepts=concepts, confirmed=confirmed), names)
    decided.hierarchy = replace(decided.hierarchy, root=decided.now(saved.hierarchy.root))
    counts = Counter(edge.hyponym for edge in old.edges if edge.status != "given")
    room = {decided.now(label): count for label, count in reversed(counts.most_common())}
    for edge in sorted(decided.hierarchy.edges, key=lambda edge: -edge.score):
        taken = (one.status != "given" for one in decided.chosen[edge.hyponym].values())
        if edge.status == "proposed" and sum(taken) < room[edge.hyponym]:
            decided.take(edge)
    _restore_parents(decided)
    return decided


def _restore_parents(decided: Decided) -> None:
    """Give back the parents that were not saved because of a merge or another decision, once that is undone."""
    edges, hierarchy = decided.unedited.edges, decided.hierarchy
    settled = {decided.now(one.hyponym) for one in edges if one.status != "accepted" or decided.is_ruled_out(one)}
    settled |= {*hierarchy.top_level}
    for label, own in decided.chosen.items():
        if not own and label not in settled:
            for edge in hierarchy.ranking.get(label, ()):
                if edge.status == "fallback":
                    decided.take(edge._replace(status="proposed"))
