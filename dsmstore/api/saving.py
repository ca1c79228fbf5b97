"""Joining the result of a `taxonomy` run to the taxonomy that is saved in the store."""

from contextlib import nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING

from dsmstore.api.reviews import Reviews
from dsmstore.reporting import counted, log

if TYPE_CHECKING:
    from dsmstore.formats.thesauri.hierarchy import Hierarchy
    from dsmstore.storage.saved_taxonomy import SavedTaxonomy
    from dsmstore.storage.transaction import Transaction
    from dsmstore.taxonomy.saving import Run


class Saving(Reviews):
    def _with_saved(self, run: "Run", built: "Hierarchy", is_whole: bool = False, save: bool = False) -> "Hierarchy":
        """Join a run's result to the saved taxonomy. Return it all if `is_whole`, or else the result with its ids."""
        from dsmstore.taxonomy.saved import with_decisions
        from dsmstore.taxonomy.saving import changes, joined

        with self._writing() if save else nullcontext() as transaction, self._reading() as reader:
            after = joined(reader, run, built)
            now = (decided := with_decisions(after, reader.decisions)).result()
            if transaction:
                self._save(transaction, after)
                log.info(f"Saved {counted(len(now.concepts), 'concept')} in the store.")
            if reader.saved and (save or not run.accepted_only):  # what is only left out of a file is not dropped
                log.info(changes(reader.saved, after, reader.decisions))
        if is_whole:
            if reader.saved:  # otherwise `settle` has warned of them all
                decided.warn_of_cycles()
            return replace(now, present=built.present)
        if not any(concept.id for concept in built.existing.concepts):
            return built
        ids = {concept.label: concept.id for concept in now.concepts}
        return replace(built, concepts=[one._replace(id=ids.get(one.label, one.id)) for one in built.concepts])

    def _save(self, transaction: "Transaction", saved: "SavedTaxonomy") -> None:
        from dsmstore.storage.saved_taxonomy import write_saved

        if (files := write_saved(transaction, saved)) != transaction.manifest.taxonomy:
            transaction.commit(replace(transaction.manifest, taxonomy=files))
            self.refresh()
