"""How a run of `taxonomy` meets the saved taxonomy."""

from contextlib import nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING

from dsmstore.api.reviews import Reviews
from dsmstore.reporting import counted, log

if TYPE_CHECKING:
    from dsmstore.discovery.reader import Reader
    from dsmstore.formats.thesauri.hierarchy import Hierarchy
    from dsmstore.storage.saved_taxonomy import SavedTaxonomy
    from dsmstore.storage.transaction import Transaction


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
        from dsmstore.taxonomy import saving
        from dsmstore.taxonomy.saved import Standing

        with self._writing() if save else nullcontext() as transaction, self._reading() as reader:
            after = self._joined(reader, built, has_own_terms, accepted_only, base_iri, new_ids)
            now = Standing(after, reader.decisions).hierarchy
            if transaction:
                self._save(transaction, after)
                log.info(f"Saved {counted(len(now.concepts), 'concept')} in the store.")
            if reader.saved:
                log.info(saving.changes(reader.saved, after, reader.decisions))
        if is_whole:
            return replace(now, present=built.present)
        if not any(concept.id for concept in built.existing.concepts):
            return built
        ids = {concept.label: concept.id for concept in now.concepts}
        return replace(built, concepts=[one._replace(id=ids.get(one.label, one.id)) for one in built.concepts])

    @staticmethod
    def _joined(
        reader: "Reader",
        built: "Hierarchy",
        has_own_terms: bool,
        accepted_only: bool,
        base_iri: str | None,
        new_ids: str | None,
    ) -> "SavedTaxonomy":
        from dsmstore.storage.saved_taxonomy import SavedTaxonomy
        from dsmstore.taxonomy import saving

        before = reader.saved or SavedTaxonomy(type(built)([], []))
        after = saving.extended(before._replace(base_iri=base_iri or before.base_iri), built, reader.decisions, new_ids)
        if accepted_only:
            return saving.only_reviewed(after, reader.decisions)
        return after._replace(text=saving.text_digest(reader)) if has_own_terms else after

    def _save(self, transaction: "Transaction", saved: "SavedTaxonomy") -> None:
        from dsmstore.storage.saved_taxonomy import write_saved

        if (files := write_saved(transaction, saved)) != transaction.manifest.taxonomy:
            transaction.commit(replace(transaction.manifest, taxonomy=files))
            self.refresh()
