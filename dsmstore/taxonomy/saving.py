"""Extending the saved taxonomy with a run's result, and saying what that changes."""

import hashlib
from dataclasses import replace

from dsmstore.decisions.standing import Decisions
from dsmstore.discovery.reader import Reader
from dsmstore.formats.thesauri.concepts import Concept, Thesaurus
from dsmstore.formats.thesauri.hierarchy import NEXT_BEST, Edge, Hierarchy
from dsmstore.formats.thesauri.identifiers import iris, obo_ids, with_new_ids
from dsmstore.reporting import counted, listed
from dsmstore.storage.saved_taxonomy import SavedTaxonomy
from dsmstore.taxonomy.saved import Standing


def text_digest(reader: Reader) -> str:
    """While this stays the same, the store has no new terms to offer."""
    return hashlib.sha256("".join(sorted(source.digest for source in reader.manifest.sources)).encode()).hexdigest()


def usual_count(reader: Reader) -> int | None:
    """Return 0 if the saved taxonomy already has the best terms of the present text, or else None for the usual -k."""
    has_text = any(source.keeps_text for source in reader.manifest.sources)
    return 0 if reader.saved and (reader.saved.text == text_digest(reader) or not has_text) else None


def starting_point(saved: SavedTaxonomy, decisions: Decisions) -> tuple[Thesaurus, list[Concept]]:
    """Return the thesaurus that a run extends, and the concepts that have lost their parent and are placed again."""
    standing = Standing(saved, decisions)
    now, placed = (
        standing.hierarchy,
        {standing.targets.get(edge.hyponym, edge.hyponym) for edge in saved.hierarchy.edges},
    )
    orphans = {label: now.by_label[label] for label, edges in now.above.items() if not edges and label in placed}
    staying = [one._replace(broader=tuple(edge.hypernym for edge in now.above[one.label])) for one in now.concepts]
    return Thesaurus([one for one in staying if one.label not in orphans], now.language), list(orphans.values())


def extended(saved: SavedTaxonomy, built: Hierarchy, decisions: Decisions, new_ids: str | None = None) -> SavedTaxonomy:
    """Add a run's result. If the run extended a file, that file takes the place of the one that was saved before.

    Saved concepts keep the labels and edges that they were first saved with, so that decisions can still be undone.
    """
    standing, source = Standing(saved, decisions), built.existing.source
    # A concept of the result that has no id of its own is the saved concept with its label, old or new.
    claimed = {concept.id for concept in built.by_label.values()}
    free = {
        one.label: one.id
        for one in (*standing.concepts.values(), *standing.hierarchy.concepts)
        if one.id not in claimed
    }
    ids = {label: concept.id or free.get(label) for label, concept in built.by_label.items()}

    # The concepts are those of the file, the saved ones that it does not replace, and the new ones.
    imported = [one._replace(id=ids[one.label]) for one in built.existing.concepts if source and not one.is_obsolete]
    names: dict[str | None, str] = {concept.id: concept.label for concept in imported if concept.id}
    taken, leaving = {concept.label for concept in imported}, {*names, *(saved.imported if source else ())}
    kept = [one for one in standing.concepts.values() if one.id not in leaving and one.label not in taken]
    names |= {concept.id: concept.label for concept in kept}
    taken |= {*names.values()}
    new = [
        one._replace(id=ids[one.label])
        for one in built.concepts
        if ids[one.label] not in names and one.label not in taken
    ]
    concepts = _with_ids(
        Hierarchy(kept + new, [], existing=Thesaurus(imported, source=source)), saved.base_iri, new_ids
    )

    # Edges follow the ids. Where the run has placed a saved concept again, only its given edges stay.
    targets = {label: names.get(one.id, label if label in taken else None) for label, one in standing.concepts.items()}
    old = saved.hierarchy.relabelled(targets)
    added = built.relabelled({label: names[id] for label, id in ids.items() if id in names})
    placed, staying = set(added.above), {concept.label for concept in kept}
    edges = [Edge(one.label, parent, 1.0, "given") for one in imported for parent in one.broader if parent in taken]
    edges += [
        one for one in old.edges if one.hyponym in staying and (one.status == "given" or one.hyponym not in placed)
    ]
    hierarchy = Hierarchy(
        [concept._replace(broader=()) for concept in concepts],
        edges + added.edges,
        built.language if source or not old.concepts else old.language,
        old.root or added.root,
        ranking=old.ranking | {label: edges[: NEXT_BEST + 1] for label, edges in added.ranking.items()},
        synonyms=old.synonyms + added.synonyms,
        top_level=old.top_level + [one.label for one in imported if not one.broader] + added.top_level,
    )
    from_file = [concept.id or "" for concept in concepts[: len(imported)]] if source else saved.imported
    return saved._replace(hierarchy=hierarchy.relabelled({}), version=decisions.version, imported=from_file)


def only_reviewed(saved: SavedTaxonomy, decisions: Decisions) -> SavedTaxonomy:
    """Leave out the proposals that nobody has accepted. What a person gave stays, even if it is dropped for now."""
    standing, old = Standing(saved, decisions), saved.hierarchy
    unreviewed = standing.hierarchy.above.keys() - standing.hierarchy.reviewed
    edges = [edge for edge in old.edges if edge.status != "proposed"]
    gone = {label: None for label in old.by_label if standing.targets.get(label, label) in unreviewed}
    return saved._replace(hierarchy=replace(old, edges=edges, ranking={}, synonyms=[]).relabelled(gone), text="")


def _with_ids(hierarchy: Hierarchy, base_iri: str, new_ids: str | None) -> list[Concept]:
    """A concept with no id gets the one that a file of this hierarchy would give it."""
    hierarchy, source = with_new_ids(hierarchy, new_ids, base_iri), hierarchy.existing.source
    made = obo_ids(hierarchy) if source and source.vocabulary == "obo" else iris(hierarchy, base_iri)
    return [concept._replace(id=concept.id or made[label]) for label, concept in hierarchy.by_label.items()]


def changes(before: SavedTaxonomy, after: SavedTaxonomy, decisions: Decisions) -> str:
    """Say which concepts are new, moved, renamed, merged or dropped since the moment that `before` was saved."""
    then = Standing(before, Decisions(decisions.log[: before.version], decisions.language)).hierarchy
    standing = Standing(after, decisions)
    now = standing.hierarchy
    labels = {one.id: standing.targets.get(label, label) for label, one in standing.concepts.items()}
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
