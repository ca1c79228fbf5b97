"""The method that reads a store's text."""

from __future__ import annotations

from typing import TYPE_CHECKING

from dsmstore.store.handle import Handle

if TYPE_CHECKING:
    import polars as pl


class Text(Handle):
    def concordance(self, word: str, k: int | None = None) -> pl.DataFrame:
        """A word or phrase in its sentences, in any of its forms: every occurrence, or the first k."""
        from dsmstore.text.concordance import Concordance

        with self._reading() as reader:
            return self._result(Concordance(reader.folder, reader.manifest, reader.session.resources).lines(word, k))
