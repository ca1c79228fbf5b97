"""How a run of `taxonomy` meets the saved taxonomy."""

from contextlib import nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING

from dsmstore.api.reviews import Reviews
from dsmstore.reporting import counted, log

if TYPE_CHECKING:
    from dsmstore.formats.thesauri.hierarchy import Hierarchy


class Saving(Reviews):
    def _with_saved(
        self,
        built: "Hierarchy",
        is_whole: bool,
        save: bool,
        has_own_terms: bool,
        accepted_only: bool,
        base_iri: str | None,
        new_ids: str | None,
    ) -> "Hierarchy":
        """Join a run's result to the saved taxonomy. Return all of that, or else the result with its saved ids."""
        from dsmstore.storage.saved_taxonomy import SavedTaxonomy, write_saved
        from dsmstore.taxonomy import saving
        from dsmstore.taxonomy.saved import Standing

        with self._writing() if save else nullcontext() as transaction, self._reading() as reader:
            before = reader.saved or SavedTaxonomy(type(built)([], []))
            after = saving.extended(
                before._replace(base_iri=base_iri or before.base_iri), built, reader.decisions, new_ids
            )
            if accepted_only:
                after = saving.only_reviewed(after, reader.decisions)
            elif has_own_terms:
                after = after._replace(text=saving.text_digest(reader))
            now = Standing(after, reader.decisions).hierarchy
            if transaction:
                if (files := write_saved(transaction, after)) != transaction.manifest.taxonomy:
                    transaction.commit(replace(transaction.manifest, taxonomy=files))
                    self.refresh()
                log.info(f"Saved {counted(len(now.concepts), 'concept')} in the store.")
            if reader.saved:
                log.info(saving.changes(before, after, reader.decisions))
        if is_whole:
            return replace(now, present=built.present)
        if not any(concept.id for concept in built.existing.concepts):
            return built
        ids = {concept.label: concept.id for concept in now.concepts}
        return replace(built, concepts=[one._replace(id=ids.get(one.label, one.id)) for one in built.concepts])
