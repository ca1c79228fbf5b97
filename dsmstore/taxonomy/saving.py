"""Extending the saved taxonomy with a run's result, and saying what that changes."""

import hashlib
from dataclasses import replace
from typing import NamedTuple

from dsmstore.decisions.standing import Decisions
from dsmstore.discovery.reader import Reader
from dsmstore.formats.thesauri.concepts import Concept, Thesaurus
from dsmstore.formats.thesauri.hierarchy import NEXT_BEST, Edge, Hierarchy
from dsmstore.formats.thesauri.identifiers import iris, obo_ids, with_new_ids
from dsmstore.reporting import counted, listed
from dsmstore.storage.saved_taxonomy import SavedTaxonomy
from dsmstore.taxonomy.decided import Decided, Names
from dsmstore.taxonomy.saved import with_decisions
from dsmstore.taxonomy.settling import Proposal, without_edits


class Run(NamedTuple):
    """The result of one run of `taxonomy`, with the options that say how to save it."""

    proposal: Proposal
    base_iri: str | None = None
    new_ids: str | None = None
    accepted_only: bool = False


def joined(reader: Reader, run: Run, shown: Hierarchy) -> SavedTaxonomy:
    """Return what `--save` keeps: the saved taxonomy, extended by `shown`, which is the run's settled proposal."""
    before, decisions = reader.saved or SavedTaxonomy(Hierarchy([], [])), reader.decisions
    before = before._replace(base_iri=run.base_iri or before.base_iri)
    after = _extended(before, without_edits(shown, run.proposal, decisions), decisions, run.new_ids)
    if run.accepted_only:
        return _only_reviewed(after, decisions)
    if run.proposal.taken is None:
        return after
    text = _text_digest(reader)
    return after._replace(text=text, taken=max(run.proposal.taken, before.taken if before.text == text else 0))


def _text_digest(reader: Reader) -> str:
    """Return a digest that changes whenever a source of the store does."""
    return hashlib.sha256("".join(sorted(source.digest for source in reader.manifest.sources)).encode()).hexdigest()


def terms_taken(reader: Reader) -> int | None:
    """Return how many of the text's best terms the saved taxonomy took, or None if the text has changed since."""
    if reader.saved and reader.saved.text == _text_digest(reader):
        return reader.saved.taken
    return None if any(source.keeps_text for source in reader.manifest.sources) else 0


def starting_point(saved: SavedTaxonomy, decisions: Decisions) -> tuple[Thesaurus, list[Concept]]:
    """Return the saved taxonomy as a thesaurus to extend, and the concepts that lost their parent and need one."""
    decided = with_decisions(saved, decisions)
    now, placed = decided.result(), {decided.now(edge.hyponym) for edge in saved.hierarchy.edges}
    orphans = {label: now.by_label[label] for label, edges in now.above.items() if not edges and label in placed}
    staying = [one._replace(broader=tuple(edge.hypernym for edge in now.above[one.label])) for one in now.concepts]
    return Thesaurus([one for one in staying if one.label not in orphans], now.language), list(orphans.values())


def _extended(saved: SavedTaxonomy, built: Hierarchy, decisions: Decisions, new_ids: str | None) -> SavedTaxonomy:
    """Add a run's result. If the run extended a file, that file takes the place of the one that was saved before.

    Saved concepts keep the labels and edges that they were first saved with, so that decisions can still be undone.
    """
    decided, source = with_decisions(saved, decisions), built.existing.source
    earlier = decided.unedited.concepts
    # A concept of the result that has no id of its own is the saved concept with its label, old or new.
    claimed = {concept.id for concept in built.by_label.values()}
    free = {one.label: one.id for one in (*decided.hierarchy.concepts, *earlier) if one.id not in claimed}
    ids = {label: concept.id or free.get(label) for label, concept in built.by_label.items()}

    # The concepts are those of the file, the saved ones that it does not replace, and the new ones.
    imported = [one._replace(id=ids[one.label]) for one in built.existing.concepts if source and not one.is_obsolete]
    names: dict[str | None, str] = {concept.id: concept.label for concept in imported if concept.id}
    taken, leaving = {concept.label for concept in imported}, {*names, *(saved.imported if source else ())}
    # A concept that only a decision has brought in is a bare label, so the run's own record of it takes its place.
    brought_in = [one for one in earlier if one.label not in saved.hierarchy.by_label]
    in_result = Names(built, decisions, {})
    leaving |= {one.id for one in brought_in if in_result.find(one.label) in built.above}
    kept = [one for one in earlier if one.id not in leaving and one.label not in taken]
    names |= {concept.id: concept.label for concept in kept}
    taken |= {*names.values()}
    new = [one._replace(id=ids[one.label]) for one in built.concepts]
    new = [one for one in new if one.id not in names and one.label not in taken]
    own = kept + new
    if not saved.hierarchy.concepts:  # nobody has seen the ids that the decisions made, which may be from earlier names
        own = [one if one.id in claimed else one._replace(id=None) for one in own]
    whole = Hierarchy(own, [], existing=Thesaurus(imported, source=source))
    concepts = _with_ids(whole, decisions, saved.base_iri, new_ids)

    # Edges follow the ids. Where the run has placed a saved concept again, only its given edges stay.
    targets = {one.label: names.get(one.id, one.label if one.label in taken else None) for one in earlier}
    old = saved.hierarchy.relabelled(targets)
    added = built.relabelled({label: names[id] for label, id in ids.items() if id in names})
    placed, staying = set(added.above), {concept.label for concept in kept}
    edges = [Edge(one.label, parent, 1.0, "given") for one in imported for parent in one.broader if parent in taken]
    edges += [
        one for one in old.edges if one.hyponym in staying and (one.status == "given" or one.hyponym not in placed)
    ]
    ranking = {label: ranked for label, ranked in old.ranking.items() if label not in placed}
    hierarchy = Hierarchy(
        [concept._replace(broader=()) for concept in concepts],
        edges + added.edges,
        built.language if source or not old.concepts else old.language,
        old.root or added.root,
        ranking=ranking | {label: edges[: NEXT_BEST + 1] for label, edges in added.ranking.items()},
        synonyms=old.synonyms + added.synonyms,
        top_level=old.top_level + [one.label for one in imported if not one.broader] + added.top_level,
    )
    from_file = [concept.id or "" for concept in concepts[: len(imported)]] if source else saved.imported
    return saved._replace(hierarchy=hierarchy.relabelled({}), version=decisions.version, imported=from_file)


def _only_reviewed(saved: SavedTaxonomy, decisions: Decisions) -> SavedTaxonomy:
    """Remove the proposed concepts and edges that nobody accepted. Whatever a person supplied is kept."""
    decided, old = with_decisions(saved, decisions), saved.hierarchy
    unreviewed = decided.chosen.keys() - decided.result().reviewed
    edges = [edge for edge in old.edges if edge.status != "proposed"]
    gone = {label: None for label in old.by_label if decided.now(label) in unreviewed}
    return saved._replace(hierarchy=replace(old, edges=edges, ranking={}, synonyms=[]).relabelled(gone), text="")


def _with_ids(hierarchy: Hierarchy, decisions: Decisions, base_iri: str, new_ids: str | None) -> list[Concept]:
    """Give an id to each concept that lacks one. It is made from the concept's latest name, as in an export."""
    renamed = Decided(hierarchy, Names(hierarchy, decisions, {})).renamed
    named, source = with_new_ids(hierarchy.relabelled(renamed), new_ids, base_iri), hierarchy.existing.source
    made = obo_ids(named) if source and source.vocabulary == "obo" else iris(named, base_iri)
    ids = {label: concept.id or made[label] for label, concept in named.by_label.items()}
    return [one._replace(id=one.id or ids[renamed.get(label, label)]) for label, one in hierarchy.by_label.items()]


def changes(before: SavedTaxonomy, after: SavedTaxonomy, decisions: Decisions) -> str:
    """Say which concepts are new, moved, renamed, merged or dropped since the moment that `before` was saved."""
    then = with_decisions(before, Decisions(decisions.log[: before.version], decisions.language)).result()
    decided = with_decisions(after, decisions)
    now, labels = decided.result(), {one.id: decided.now(one.label) for one in decided.unedited.concepts}
    becomes = {concept.label: labels.get(concept.id) for concept in then.concepts}
    found: dict[str, list[str]] = {kind: [] for kind in ("new", "moved", "renamed", "merged", "dropped")}
    found["new"] = sorted(now.above.keys() - {*becomes.values()})
    for old, label in becomes.items():
        if label is None:
            found["dropped"].append(old)
        elif now.by_label[label].id != then.by_label[old].id:
            found["merged"].append(f"{old} into {label}")
        else:
            parents = [edge.hypernym for edge in now.above[label]]
            if {*parents} != {becomes[edge.hypernym] for edge in then.above[old]} - {label}:
                found["moved"].append(f"{label} to {' and '.join(parents) or 'the top'}")
            if label != old:
                found["renamed"].append(f"{old} to {label}")
    lines = [
        f"  {counted(len(some), 'concept')} {kind}: {listed(some, most=10)}" for kind, some in found.items() if some
    ]
    return "\n".join(["Since the saved version:", *lines]) if lines else "Nothing has changed since the saved version."
