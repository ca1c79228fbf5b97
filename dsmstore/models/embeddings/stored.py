"""An embedding of a store, open for reading in SQL."""

from functools import cached_property
from typing import TYPE_CHECKING

from dsmstore.engines.duck import Session, read_parquet
from dsmstore.errors import UsageError
from dsmstore.formats.files.s3 import Location
from dsmstore.models.embeddings.settings import PRIOR_MODEL
from dsmstore.reporting import log
from dsmstore.storage.locating import locate
from dsmstore.storage.manifest import DEFAULT_EMBEDDING, PRIOR_EMBEDDING, Embedding, Manifest
from dsmstore.storage.staleness import stale_warning

if TYPE_CHECKING:
    from dsmstore.models.embeddings.encoder import Encoder, PriorEncoder
    from dsmstore.models.embeddings.table import VectorReader

NO_VECTORS = """
    SELECT '' AS word, 0 AS word_id, '' AS pos, '' AS key, 0::DOUBLE AS norm, 0::BIGINT AS frequency,
        [0]::FLOAT[1] AS vector
    LIMIT 0
"""


def usual_embedding(manifest: Manifest) -> str:
    """The embedding that is read unless another is named: `default`, or else the first, or "" if there is none.

    The prior's vectors, which `build` adds, are read only by name. Otherwise `--no-prior` would use them.
    """
    own = [
        name
        for name, embedding in manifest.embeddings.items()
        if (name, embedding.recipe.get("model", {}).get("name")) != (PRIOR_EMBEDDING, PRIOR_MODEL)
    ]
    return DEFAULT_EMBEDDING if DEFAULT_EMBEDDING in own else next(iter(own), "")


class OpenEmbedding:
    """One embedding of a store, which SQL reads as `dsm.vectors`. With no name, it is `usual_embedding`."""

    def __init__(
        self, session: Session, folder: Location, manifest: Manifest, name: str | None = None, has_view: bool = True
    ) -> None:
        self.session, self.folder, self._manifest = session, folder.resolve(), manifest
        self.was_named = name is not None
        self.name = usual_embedding(manifest) if name is None else name
        self.exists = self.name in manifest.embeddings
        self.has_warned = False  # in the question that is being answered
        if self.was_named:
            self.require()
        if has_view:
            session.define("dsm.vectors", self._view)

    def require(self) -> Embedding:
        if not usual_embedding(self._manifest) and not self.exists:
            raise UsageError("The store has no vectors. Make some with: dsmstore train, vectors import or vectors svd")
        return self._manifest.embedding(self.name)

    def warn_if_stale(self) -> None:
        if self.exists and not self.has_warned and (warning := stale_warning(self.folder, self._manifest, self.name)):
            self.has_warned = True
            log.warning(warning)

    @cached_property
    def vectors(self) -> "VectorReader":
        from dsmstore.models.embeddings.table import VectorReader

        return VectorReader(self.path, self.name, self.require().dimensions, self.session.resources)

    @cached_property
    def encoded(self) -> "OpenEmbedding | None":
        """Return an embedding that `vectors encode` made, preferring this one, or None. `prior` does not count."""
        encoded = {
            name: one.recipe["model"]
            for name, one in self._manifest.embeddings.items()
            if one.recipe.get("method") == "encode"
        }
        names = [name for name, model in encoded.items() if model["name"] != PRIOR_MODEL]
        if self.name in names:
            return self
        return OpenEmbedding(self.session, self.folder, self._manifest, names[0], has_view=False) if names else None

    @cached_property
    def encoder(self) -> "Encoder | PriorEncoder | None":
        """The encoder that made the embedding, if one did and this machine can run it. Nothing is downloaded."""
        if (recipe := self.require().recipe).get("method") != "encode":
            return None
        from dsmstore.models.embeddings.encoder import recorded_encoder

        if (encoder := recorded_encoder(recipe["model"])) is None:
            cause = f"the encoder extra or the model {recipe['model']['name']}, as it was, is not on this machine"
            log.warning(f"New terms cannot be encoded: {cause}. Run dsmstore vectors encode again.")
        return encoder

    @property
    def path(self) -> Location:
        self.warn_if_stale()
        return locate(self.folder, self.require().files["vectors"])

    @property
    def size(self) -> int:
        return self.require().files["vectors"].rows

    @property
    def array_type(self) -> str:
        return f"FLOAT[{self.require().dimensions if self.exists else 1:d}]"

    def _view(self) -> str:
        if not self.exists:
            return f"CREATE VIEW dsm.vectors AS {NO_VECTORS}"
        path = locate(self.folder, self.require().files["vectors"])
        cast = f"vector::{self.array_type} AS vector"  # Parquet has lists, but no arrays
        return f"CREATE VIEW dsm.vectors AS SELECT * REPLACE ({cast}) FROM {read_parquet([path])}"
