"""The methods that make and drop embeddings."""

from dsmstore.api.handle import Handle
from dsmstore.arguments import Pathish, Source, TermLists


class Embeddings(Handle):
    def train(
        self,
        *corpora: Source,
        name: str | None = None,
        preset: str | None = None,
        terms: TermLists | None = None,
        method: str = "sgns",
        taxonomy: Source | None = None,
        init: str | None = None,
        dimensions: int | None = None,
        window: int | None = None,
        negatives: int | None = None,
        epochs: int | None = None,
        learning_rate: float | None = None,
        sample: float | None = None,
        min_count: int | None = None,
        max_words: int | None = None,
        walks: int | None = None,
        seed: int | None = None,
        language: Pathish = "en",
        keep_case: bool = False,
        keep_plurals: bool = False,
        input_format: str | None = None,
        text_column: str | None = None,
        encoding: str | None = None,
        replace: bool = False,
        threads: int | None = None,
        memory_limit: str | None = None,
    ) -> None:
        """Train an embedding by skip-gram, on corpora or else on the store's own text.

        A setting that is None takes the preset's value, or else the default.
        """
        from dsmstore.ingestion.training import train

        train(
            self._folder,
            self._session(threads, memory_limit),
            corpora,
            name=name,
            preset=preset,
            terms=terms,
            method=method,
            taxonomy=taxonomy,
            init=init,
            dimensions=dimensions,
            window=window,
            negatives=negatives,
            epochs=epochs,
            learning_rate=learning_rate,
            sample=sample,
            min_count=min_count,
            max_words=max_words,
            walks=walks,
            seed=seed,
            language=language,
            keep_case=keep_case,
            keep_plurals=keep_plurals,
            input_format=input_format,
            text_column=text_column,
            replace=replace,
            encoding=encoding,
        )
        self.refresh()

    def import_vectors(
        self,
        source: Source,
        *,
        name: str = "default",
        encoding: str | None = None,
        skip_bad_rows: bool = False,
        replace: bool = False,
        threads: int | None = None,
        memory_limit: str | None = None,
    ) -> None:
        """Add an embedding from a file or table."""
        from dsmstore.ingestion.vectors import import_vectors

        session = self._session(threads, memory_limit)
        import_vectors(self._folder, session, source, name, encoding, skip_bad_rows, replace)
        self.refresh()

    def encode(self, *, model: Pathish | None = None, terms: TermLists | None = None, name: str = "encoded") -> None:
        """Make an embedding of the store's words and terms, and of `terms`, by a pretrained sentence encoder.

        `model` is a folder, or a name on the Hugging Face hub, which is downloaded once. By default it is the one that
        made this embedding before, or else a small one for the store's languages. It needs the `encoder` extra.
        """
        from dsmstore.ingestion.encoding import encode

        encode(self._folder, self._session(), model, terms, name)
        self.refresh()

    def svd(self, *, name: str = "svd", space: str | None = None, dimensions: int = 300) -> None:
        """Make an embedding from a space."""
        from dsmstore.ingestion.vectors import svd_vectors

        svd_vectors(self._folder, self._session(), name, space or self._space, dimensions)
        self.refresh()

    def retrofit(
        self,
        taxonomy: Source | None = None,
        *,
        init: str | None = None,
        name: str = "retrofit",
        encoding: str | None = None,
    ) -> None:
        """Make an embedding by fitting `init` to a file or table of pairs, or else to the store's isa tuples."""
        from dsmstore.ingestion.vectors import retrofit_vectors

        retrofit_vectors(self._folder, self._session(), taxonomy, init or self._embedding, name, encoding)
        self.refresh()

    def drop_vectors(self, name: str) -> None:
        """Take an embedding out."""
        from dsmstore.ingestion.vectors import drop_vectors

        drop_vectors(self._folder, self._session(), name)
        self._embedding = None if self._embedding == name else self._embedding
        self.refresh()
