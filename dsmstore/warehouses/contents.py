"""The tables and views that an export contains."""

from collections.abc import Callable, Iterable
from functools import cache, partial

import pyarrow as pa

from dsmstore.catalog.catalog import Catalog, define_views
from dsmstore.catalog.terms import best_terms
from dsmstore.discovery.reader import Reader
from dsmstore.engines.duck import LEAST_MEMORY
from dsmstore.engines.scripts import Script, scripts
from dsmstore.errors import UsageError
from dsmstore.extraction.kept_text.views import text_query
from dsmstore.models.spaces.measures import Measure
from dsmstore.taxonomy.term_table import ranked_terms


class Contents:
    """A database with the views to export: all those of sql/views/, and those of sql/exports/ that were asked for."""

    def __init__(self, reader: Reader, text: bool, depths: dict[str, int], own_measures: list[Measure]) -> None:
        """`depths` says how many answers to export for each word, such as {"hypernym": 5}."""
        self.reader, self.session, self.depths = reader, reader.session.sibling(), depths
        self.own_measures = own_measures
        # Leave room for the memory that DuckDB does not count, and for computing hybrid's answers.
        share = reader.session.resources.memory * (1 if depths else 3) // 4
        self.session.run(f"SET memory_limit = '{max(LEAST_MEMORY, share):d}B'")
        self.views: dict[str, Script] = dict(scripts("views"))
        self.lookup = {"guesses": reader.guesses()}  # this store's rules for finding a word from another spelling
        self.has_variants = "variants" in reader.manifest.terms
        self._added: set[str] = set()
        define_views(reader, self.session)
        if text:
            self._add_text()
        if depths:
            self._add_answers()

    def has(self, table: str) -> bool:
        """Whether an optional table, such as `text`, is part of this export."""
        return table in self._added

    def work_out(self) -> None:
        """Compute the optional tables now. Otherwise, each is computed when it is first read."""
        self.session.create(f"dsm.{name}" for name in self._added)

    def close(self) -> None:
        self.session.close()

    def _add_text(self) -> None:
        folder, manifest = self.reader.folder, self.reader.manifest
        if not any(source.keeps_text for source in manifest.sources):
            raise UsageError("The store holds no text. Leave out --text.")
        self._add("text", lambda: text_query(folder, manifest))
        self._show("text")
        if manifest.taxonomy:
            self._hold(
                "tags", lambda: [Catalog(self.reader, self.session.sibling()).table("FROM tags", None, None, {})]
            )
            self._show("tags")
        if "terms" in manifest.terms:
            self._hold("terms", lambda: [best_terms(ranked_terms(self.reader))])
            self._show("terms")

    def _add_answers(self) -> None:
        from dsmstore.discovery.hybrid.method import Hybrid
        from dsmstore.warehouses.answers import best_answers, hybrid_words

        if not Hybrid.is_in(self.reader):
            raise UsageError("The store has no words to find hypernyms for.")
        self._hold("hybrid_words", partial(hybrid_words, self.reader))
        for role, k in self.depths.items():
            self._hold(f"{role}s", partial(best_answers, self.reader, k, role == "hyponym"))
            self._show(f"{role}s")

    def _show(self, name: str) -> None:
        self.views[name] = view = scripts("exports")[name]
        self.session.define(name, lambda: f"CREATE VIEW {name} AS {view.body}")

    def _add(self, name: str, query: Callable[[], str]) -> None:
        self._added.add(name)
        self.session.define(f"dsm.{name}", lambda: f"CREATE VIEW dsm.{name} AS {query()}")

    def _hold(self, name: str, blocks: Callable[[], Iterable[pa.Table]]) -> None:
        """Add a private view whose rows are computed when it is first read. `blocks` must yield at least one table."""

        @cache
        def query() -> str:
            session = self.session.fork()
            for block in blocks():
                session.attach("block", block)
                session.run(f"CREATE TABLE IF NOT EXISTS held_{name} AS FROM block LIMIT 0")
                session.run(f"INSERT INTO held_{name} FROM block")
            return f"FROM held_{name}"

        self._add(name, query)
