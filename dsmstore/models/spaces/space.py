"""A space of a store, open for reading."""

from functools import cached_property, partial
from typing import TYPE_CHECKING

from dsmstore.engines.duck import Session, read_parquet
from dsmstore.formats.files.s3 import Location
from dsmstore.storage.locating import locate
from dsmstore.storage.manifest import Manifest

if TYPE_CHECKING:
    import pyarrow as pa

    from dsmstore.formats.arrays import Array
    from dsmstore.models.spaces.rows import RowReader
    from dsmstore.models.spaces.scoring import Scorer


class OpenSpace:
    """A space as of one commit. SQL reads it as the views `dsm.words`, `dsm.weights` and so on."""

    def __init__(
        self, session: Session, folder: Location, manifest: Manifest, name: str, lasting: bool = False
    ) -> None:
        self.session, self.folder, self.manifest, self.name = session, folder.resolve(), manifest, name
        self.files, self.lasting = manifest.space(name).files, lasting  # whether more questions are to come
        for role in ("words", "links", "contexts"):
            session.define(f"dsm.{role}", partial(self._plain_view, role))
        session.define("dsm.weights", self._weights_view)
        session.define("dsm.tuples", self._tuples_view)

    @cached_property
    def rows(self) -> "RowReader":
        from dsmstore.models.spaces.rows import RowReader

        return RowReader(self.path("weights"), self.path("words"), self.session.resources, self.lasting)

    @cached_property
    def scorer(self) -> "Scorer":
        from dsmstore.models.spaces.scoring import Scorer

        return Scorer(self.session, self.rows)

    def names(self, features: "Array") -> dict[str, "pa.Array"]:
        """Return the link and the context, as text, of each of some feature ids."""
        from dsmstore.formats.arrays import to_arrow

        links, contexts = divmod(features, max(1, self.files["contexts"].rows))
        return {"link": self._names[0].take(to_arrow(links)), "context": self._names[1].take(to_arrow(contexts))}

    @cached_property
    def _names(self) -> list["pa.Array"]:
        from dsmstore.storage.tables import read_table

        return [read_table(self.path(f"{kind}s"), [kind])[kind].combine_chunks() for kind in ("link", "context")]

    def path(self, role: str) -> Location:
        return locate(self.folder, self.files[role])

    def _scan(self, role: str) -> str:
        return read_parquet([self.path(role)])

    def _plain_view(self, role: str) -> str:
        return f"CREATE VIEW dsm.{role} AS FROM {self._scan(role)}"

    def _weights_view(self) -> str:
        contexts = max(1, self.files["contexts"].rows)
        return f"""
            CREATE VIEW dsm.weights AS
            SELECT *, feature_id // {contexts} AS link_id, feature_id % {contexts} AS context_id
            FROM {self._scan("weights")}
        """

    def _tuples_view(self) -> str:
        paths = [locate(self.folder, file) for file in self.manifest.tuple_files()]
        if not paths:
            select = "SELECT '' AS word, '' AS link, '' AS context, 0::DOUBLE AS weight LIMIT 0"
        elif len(paths) == 1:
            select = f"FROM {read_parquet(paths)}"
        else:
            select = f"SELECT word, link, context, sum(weight) AS weight FROM {read_parquet(paths)} GROUP BY ALL"
        return f"CREATE VIEW dsm.tuples AS {select}"
