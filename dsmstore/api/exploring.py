"""The methods for looking around a store, a word at a time."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from dsmstore.api.handle import Handle

if TYPE_CHECKING:
    import polars as pl

    from dsmstore.catalog.confined import ConfinedSql
    from dsmstore.discovery.sketch import Reading


class Exploring(Handle):
    def complete(
        self, prefix: str, k: int = 10, *, space: str | None = None, embedding: str | None = None
    ) -> pl.DataFrame:
        """The words that start with some letters, commonest first: word, and its frequency in the space."""
        from dsmstore.discovery.sketch import completions

        with self._reading(space, embedding) as reader:
            return self._result(completions(reader, prefix, k))

    def look_up(self, word: str, *, space: str | None = None, embedding: str | None = None) -> Reading:
        """Say which stored word a typed word is taken for: `lions` may be `lion-n`. If none, say what it may mean."""
        from dsmstore.discovery.sketch import look_up

        with self._reading(space, embedding) as reader:
            return look_up(reader, word)

    def features(self, word: str, k: int = 10, *, space: str | None = None) -> pl.DataFrame:
        """A word's k strongest features for each link: word, link, context, weight and link_share."""
        from dsmstore.discovery.sketch import strongest_features

        with self._reading(space) as reader:
            return self._result(strongest_features(reader, word, k))

    def concordance(self, word: str, k: int | None = None) -> pl.DataFrame:
        """A word or phrase in its sentences, in any of its forms: every occurrence, or the first k."""
        from dsmstore.extraction.kept_text.concordance import Concordance

        with self._reading() as reader:
            lines = Concordance(reader.folder, reader.manifest, reader.session.resources).lines(word, k)
            return self._result(lines if reader.manifest.has_pages else lines.drop_columns("page"))

    def feature_sentences(self, word: str, link: str, context: str, k: int = 20) -> pl.DataFrame:
        """The sentences in which a word occurs with a context word. Each row also has that word and its offset."""
        from dsmstore.extraction.kept_text.collocations import Collocations

        with self._reading() as reader:
            collocations = Collocations(reader.folder, reader.manifest, reader.session.resources)
            lines = collocations.sentences(word, link, context, k)
            return self._result(lines if reader.manifest.has_pages else lines.drop_columns("page"))

    def spellings(self, word: str) -> list[str]:
        """The ways in which the store's text may write a word, in lower case: its inflections and variants."""
        from dsmstore.extraction.kept_text.concordance import Concordance

        with self._reading() as reader:
            if not any(source.keeps_text for source in reader.manifest.sources):
                return [word.lower()]
            return Concordance(reader.folder, reader.manifest, reader.session.resources).spellings(word)

    def methods(self, *, space: str | None = None, embedding: str | None = None) -> list[str]:
        """The built-in methods that the store has evidence for, the default first."""
        from dsmstore.discovery.methods import DEFAULT, built_in_methods

        with self._reading(space, embedding) as reader:
            held = [name for name, method in built_in_methods().items() if method.evidence.is_in(reader)]
            return sorted(held, key=lambda name: name != DEFAULT)

    def confined(self, *, space: str | None = None, embedding: str | None = None) -> ConfinedSql:
        """Return an object that runs read-only SQL on the store, and on no other file. Its queries can be stopped."""
        from dsmstore.catalog.confined import ConfinedSql

        return ConfinedSql(partial(self._reading, space, embedding))

    def has_taxonomy(self) -> bool:
        """Whether a taxonomy has been saved in the store."""
        return bool(self._manifest.taxonomy)

    def is_current(self) -> bool:
        """Whether nobody has changed the store since it was opened, so that `refresh` would show nothing new."""
        from dsmstore.storage.manifest import read_manifest

        return read_manifest(self._folder) == self._manifest
