"""The methods that make, export and drop embeddings."""

from pathlib import Path
from typing import Annotated

from dsmstore.api.handle import Handle
from dsmstore.api.options import (
    Argument,
    CorpusFormat,
    Encoding,
    Flag,
    KeepCase,
    KeepPlurals,
    MemoryLimit,
    Option,
    Space,
    TextColumn,
    Threads,
    keywords,
)
from dsmstore.arguments import Pathish, Source, TermLists
from dsmstore.models.embeddings.settings import Settings

NewName = Annotated[str, Option("NAME", "The new embedding. It replaces any of that name.")]
ReplaceVectors = Annotated[bool, Flag("Replace an embedding of this name even if the store could not make it again.")]
KnownPairs = Annotated[
    Source | None, Option("FILE", "Known pairs of hyponym and hypernym. By default, or with isa, the store's own.")
]


def _setting(name: str, meaning: str) -> Option:
    """Declare a training option. Its default, None, means the preset's value, so its help states the usual value."""
    default = getattr(Settings, name)
    return Option("N" if isinstance(default, int) else "X", f"{meaning} By default, {default:,}.")


class Embeddings(Handle):
    def train(
        self,
        *corpora: Annotated[
            Source,
            Argument("CORPUS", "Files, folders or globs; - is standard input. By default, the store's text.", Path),
        ],
        name: Annotated[
            str | None, Option("NAME", "The new embedding: default, or with --init the method's name.")
        ] = None,
        preset: Annotated[
            str | None, Option("P", "topical: related words, not similar ones. adapt: the ADAPT system's settings.")
        ] = None,
        terms: Annotated[
            TermLists | None, Option("FILE", "Terms that get vectors of their own. Repeatable.", list[Path])
        ] = None,
        method: Annotated[str, Option("M", "sgns, or with a taxonomy hypervec or walks.")] = "sgns",
        taxonomy: KnownPairs = None,
        init: Annotated[str | None, Option("NAME", "An embedding of the store to start from.")] = None,
        dimensions: Annotated[int | None, _setting("dimensions", "The length of a vector.")] = None,
        window: Annotated[int | None, _setting("window", "Words on each side, within a sentence.")] = None,
        negatives: Annotated[int | None, _setting("negatives", "Negative samples for each pair.")] = None,
        epochs: Annotated[int | None, _setting("epochs", "Passes over the corpus; a small one gets up to 15.")] = None,
        learning_rate: Annotated[float | None, _setting("learning_rate", "The first rate; it falls to 0.")] = None,
        sample: Annotated[float | None, _setting("sample", "Subsample words above this share; 0 keeps all.")] = None,
        min_count: Annotated[int | None, _setting("min_count", "Leave out rarer words, except --terms.")] = None,
        max_words: Annotated[int | None, _setting("max_words", "Keep only the commonest words.")] = None,
        walks: Annotated[int | None, _setting("walks", "Walks from each node, for --method walks.")] = None,
        seed: Annotated[int | None, _setting("seed", "A run repeats exactly on a small corpus or one thread.")] = None,
        language: Annotated[Pathish, Option("L", "en, de, es, fr, it, or your own .toml file.")] = "en",
        keep_case: KeepCase = False,
        keep_plurals: KeepPlurals = False,
        input_format: CorpusFormat = None,
        text_column: TextColumn = None,
        encoding: Encoding = None,
        replace: ReplaceVectors = False,
        threads: Threads = None,
        memory_limit: MemoryLimit = None,
    ) -> None:
        """Train word vectors by skip-gram, into a new or existing store.

        hypervec also pulls known hyponyms and hypernyms together, for the measure hyperscore. walks trains on
        random walks over the taxonomy, and on a corpus too if one is given.

        In Python, a setting that is None takes the preset's value, or else the default.

        Examples:
          dsmstore train wiki
          dsmstore train wiki wiki.txt.zst --terms terms.txt
          dsmstore train wiki wiki.txt.zst --preset adapt --name adapt
          dsmstore train wiki wiki.txt.zst --method hypervec --taxonomy pairs.tsv --init default
        """
        from dsmstore.ingestion.training import train

        train(self._folder, self._session(threads, memory_limit), corpora, **keywords(self.train, locals()))
        self.refresh()

    def import_vectors(
        self,
        source: Annotated[Source, Argument("FILE", "A vector file, plain or compressed; - is standard input.", Path)],
        *,
        name: NewName = "default",
        encoding: Encoding = None,
        skip_bad_rows: Annotated[bool, Flag("Count bad rows, and go on.")] = False,
        replace: ReplaceVectors = False,
        threads: Threads = None,
        memory_limit: MemoryLimit = None,
    ) -> None:
        """Add vectors from a file to a new or existing store.

        It reads word2vec text and binary, GloVe, fastText's .vec, and Parquet with an array column.

        Example:
          dsmstore vectors import wiki glove.6B.300d.txt --name glove
        """
        from dsmstore.ingestion.vectors import import_vectors

        session = self._session(threads, memory_limit)
        import_vectors(self._folder, session, source, name, encoding, skip_bad_rows, replace)
        self.refresh()

    def export_vectors(
        self,
        path: Annotated[
            Pathish, Argument("FILE", "A .txt, .bin, .vec, .glove or .parquet file; - is standard output.")
        ],
        *,
        name: Annotated[str | None, Option("NAME", "The embedding to write.", names=("--name", "--embedding"))] = None,
        format: Annotated[
            str | None, Option("F", "word2vec, binary, glove, fasttext or parquet. By default, as the extension says.")
        ] = None,
    ) -> None:
        """Write an embedding to a file.

        Except in Parquet, a space in a word becomes _, since other tools end a word at a space.

        Example:
          dsmstore vectors export wiki vectors.bin
        """
        from dsmstore.catalog.vector_export import export_vectors

        with self._reading(embedding=name) as reader:
            export_vectors(reader.embedding, Path(path), format)

    def encode(
        self,
        *,
        model: Annotated[
            Pathish | None,
            Option("NAME_OR_FOLDER", "On the Hugging Face hub, on disk, or `prior`. By default, one for the language."),
        ] = None,
        terms: Annotated[TermLists | None, Option("FILE", "More terms to encode. Repeatable.", list[Path])] = None,
        name: NewName = "encoded",
    ) -> None:
        """Give words and terms vectors from a pretrained encoder.

        It needs the encoder extra, and downloads the model once. An embedding that is made again keeps its model.
        A new term is encoded when it is asked about.

        Examples:
          dsmstore vectors encode wiki
          dsmstore vectors encode wiki --model sentence-transformers/all-mpnet-base-v2 --terms terms.txt
        """
        from dsmstore.ingestion.encoding import encode

        encode(self._folder, self._session(), model, terms, name)
        self.refresh()

    def svd(
        self,
        *,
        name: NewName = "svd",
        space: Space = None,
        dimensions: Annotated[int, Option("N", "How many singular vectors to keep.")] = 300,
    ) -> None:
        """Make dense vectors from a space.

        Example:
          dsmstore vectors svd wiki --dimensions 200
        """
        from dsmstore.ingestion.vectors import svd_vectors

        svd_vectors(self._folder, self._session(), name, space or self._space, dimensions)
        self.refresh()

    def retrofit(
        self,
        taxonomy: KnownPairs = None,
        *,
        init: Annotated[
            str | None, Option("NAME", "The embedding to start from.", names=("--init", "--embedding"))
        ] = None,
        name: NewName = "retrofit",
        encoding: Encoding = None,
    ) -> None:
        """Move vectors towards their neighbours in a taxonomy.

        Example:
          dsmstore vectors retrofit wiki --taxonomy pairs.tsv --name fitted
        """
        from dsmstore.ingestion.vectors import retrofit_vectors

        retrofit_vectors(self._folder, self._session(), taxonomy, init or self._embedding, name, encoding)
        self.refresh()

    def drop_vectors(self, name: Annotated[str, Argument("NAME", "The embedding's name, as info shows it.")]) -> None:
        """Take an embedding out of a store.

        Example:
          dsmstore vectors drop wiki glove
        """
        from dsmstore.ingestion.vectors import drop_vectors

        drop_vectors(self._folder, self._session(), name)
        self._embedding = None if self._embedding == name else self._embedding
        self.refresh()
