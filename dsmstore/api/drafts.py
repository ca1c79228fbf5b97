"""A proposed taxonomy that is kept in memory while a person reviews it."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dsmstore.decisions.standing import Decisions
from dsmstore.formats.outputs.hierarchy import choose_form
from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.formats.thesauri.hierarchy import Hierarchy
from dsmstore.storage.manifest import Manifest
from dsmstore.storage.saved_taxonomy import SavedTaxonomy
from dsmstore.taxonomy.saved import with_decisions
from dsmstore.taxonomy.saving import Run, joined
from dsmstore.taxonomy.settling import settle

if TYPE_CHECKING:
    from dsmstore.api.taxonomies import Taxonomies


class Draft:
    """Ranks the parents once, and then applies each decision quickly. `options` are those of `Store.proposal`.

    Attributes:
        decisions: those that held when the parents were ranked.
        is_saved: whether the draft is the store's saved taxonomy, with nothing new.
    """

    def __init__(self, store: "Taxonomies", base_iri: str | None = None, **options: Any) -> None:
        self._store, self._manifest = store, _apart_from_decisions(store._manifest)
        self._extends_a_file = options.get("extend") is not None
        self.decisions, self.is_saved = store.decisions(), False
        self._proposal = store.proposal(**options, evidence=True)
        self._run = Run(self._proposal, base_iri)
        self._whole: SavedTaxonomy | None = None  # the saved taxonomy, with what the proposal adds to it
        with store._reading() as reader:
            if reader.saved and not self._extends_a_file:
                self._whole = self._joined(settle(self._proposal, self.decisions))
                saved, now = with_decisions(reader.saved, self.decisions).result(), self.hierarchy(self.decisions)
                self.is_saved = saved.above == now.above

    def is_outdated(self, decisions: Decisions) -> bool:
        """Whether to rank again: the store changed in more than its decisions, or a dropped term was restored."""
        is_back = not set(self.decisions.dropped) <= set(decisions.dropped)
        return is_back or self._manifest != _apart_from_decisions(self._store._manifest)

    def hierarchy(self, decisions: Decisions) -> Hierarchy:
        if self._whole:
            return with_decisions(self._whole, decisions).result()
        # A run on a list of terms adds no other concept, so the concepts that the reviewer just made are added here.
        proposed, earlier = self._proposal.hierarchy, set(self.decisions.added)
        new = [Concept(one) for one in decisions.added if one not in earlier and one not in proposed.by_label]
        proposal = replace(self._proposal, hierarchy=replace(proposed, concepts=proposed.concepts + new))
        return settle(proposal, decisions, quiet=True)

    def save(self, shown: Hierarchy) -> None:
        """Keep the taxonomy in the store. `shown` is the latest result of `hierarchy`."""
        with self._store._writing() as transaction:
            saved = self._whole or self._joined(shown)
            self._store._save(transaction, saved)
        self._manifest = _apart_from_decisions(self._store._manifest)
        if not self._extends_a_file:
            self._whole, self.is_saved = saved, True

    def write(self, shown: Hierarchy, path: Path, format: str | None = None) -> None:
        """Write a result of `hierarchy` as `taxonomy -o` would, with its evidence."""
        form = choose_form(format, path, base_iri=self._run.base_iri, suggest=None, evidence=False, additions=False)
        if self._extends_a_file and self._manifest.taxonomy:  # new concepts keep the ids that they were saved with
            shown = self._store._with_saved(self._run, shown)
        self._store._completed(replace(form, evidence=True), shown).save(shown, path, self._store._session())

    def _joined(self, built: Hierarchy) -> SavedTaxonomy:
        with self._store._reading() as reader:
            return joined(reader, self._run, built)


def _apart_from_decisions(manifest: Manifest) -> Manifest:
    return replace(manifest, decisions=None, generation=0, retired={})
