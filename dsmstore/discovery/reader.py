"""One commit of a store, open for reading. It keeps what it has read."""

import copy
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from dsmstore.engines.duck import Session, read_parquet
from dsmstore.formats.files.s3 import Location, S3Path, location
from dsmstore.models.embeddings.stored import OpenEmbedding
from dsmstore.models.spaces.space import OpenSpace
from dsmstore.storage.locating import locate
from dsmstore.storage.manifest import File, Manifest

if TYPE_CHECKING:
    from dsmstore.decisions.standing import Decisions
    from dsmstore.language.definition import Language
    from dsmstore.storage.saved_taxonomy import SavedTaxonomy

Value = TypeVar("Value")

# The private views besides those of the space and the embedding. A store that lacks one shows it empty.
TABLES = {
    "isa": "hyponym_id INTEGER, hypernym_id INTEGER, count DOUBLE, weight FLOAT, definitions BIGINT",
    "isa_words": "word_id INTEGER, word VARCHAR, pos VARCHAR, key VARCHAR",
    "hyponym_factors": "word_id INTEGER, factors FLOAT[]",
    "hypernym_factors": "word_id INTEGER, factors FLOAT[]",
    "sentences": "hyponym VARCHAR, hypernym VARCHAR, pattern VARCHAR, sentence VARCHAR, document VARCHAR, "
    "confidence FLOAT, is_definition BOOLEAN, page INTEGER",
    "variants": "variant VARCHAR, word VARCHAR",
}


class Reader:
    """A read-only view of one commit, with one space and one embedding. `lasting` keeps indexes for later questions."""

    def __init__(
        self,
        path: Path,
        manifest: Manifest,
        session: Session,
        space: str,
        embedding: str | None = None,
        lasting: bool = False,
    ) -> None:
        self.folder, self.manifest, self.session, self.lasting = location(path).resolve(), manifest, session, lasting
        self._names = space, embedding
        self.space, self.embedding = self.define_tables(session)
        self.uses_prior = True
        self._evidence: dict[object, Any] = {}
        self._shared: dict[str, Any] = {}

    def shared(self, name: str, make: Callable[[], Value]) -> Value:
        """Make something once, for this reader and for its copies without the prior or without decisions."""
        if name not in self._shared:
            self._shared.setdefault(name, make())
        return self._shared[name]  # type: ignore[no-any-return]

    def with_prior(self, uses_prior: bool) -> "Reader":
        """Return a reader whose hybrid does or does not use the lexicon and the model of terms."""
        return self if uses_prior == self.uses_prior else self._other_prior

    @cached_property
    def _other_prior(self) -> "Reader":
        other = copy.copy(self)
        vars(other).pop("without_decisions", None)
        other.uses_prior, other._evidence, other._other_prior = not self.uses_prior, {}, self
        return other

    def evidence(self, kind: "Callable[[Reader], Value]") -> Value:
        """Return the store's evidence of one kind, which is a subclass of `Evidence`."""
        if kind not in self._evidence:
            self._evidence.setdefault(kind, kind(self))
        return self._evidence[kind]  # type: ignore[no-any-return]

    def close(self) -> None:
        """Free the memory now, rather than wait for the garbage collector."""
        vars(self).pop("_other_prior", None)
        for holder in (self._evidence, self._shared, vars(self.space), vars(self.embedding)):
            holder.clear()
        self.session.close()

    def locate(self, file: File) -> Location:
        return locate(self.folder, file)

    def define_tables(self, session: Session) -> tuple[OpenSpace, OpenEmbedding]:
        """Register the internal views (`dsm.isa` and others) in a session, which creates each when it is first used."""
        if isinstance(self.folder, S3Path):
            from dsmstore.formats.files.s3_mount import mount

            mount(session, self.folder)
        for name in TABLES:
            session.define(f"dsm.{name}", partial(_view, self.folder, self.manifest, name))
        space = OpenSpace(session, self.folder, self.manifest, self._names[0], self.lasting)
        return space, OpenEmbedding(session, self.folder, self.manifest, self._names[1])

    @cached_property
    def language(self) -> "Language":
        return language_of(self.manifest)

    @cached_property
    def decisions(self) -> "Decisions":
        from dsmstore.decisions.log import read_log
        from dsmstore.decisions.standing import Decisions

        return Decisions(read_log(self.folder, self.manifest), self.language)

    @cached_property
    def saved(self) -> "SavedTaxonomy | None":
        """The saved taxonomy, before later decisions are applied to it."""
        from dsmstore.storage.saved_taxonomy import read_saved

        return read_saved(self.folder, self.manifest)

    @cached_property
    def without_decisions(self) -> "Reader":
        """A copy that ignores the store's decisions, so that an evaluation cannot read its answers from them."""
        if not self.decisions:
            return self
        other = copy.copy(self)
        vars(other).pop("_other_prior", None)
        other.decisions, other._evidence = type(self.decisions)([], self.language), {}
        return other

    def guesses(self) -> str:
        """Return the SQL that proposes other spellings for a term that this store lacks."""
        from dsmstore.discovery.guesses import guesses

        return guesses(self.language, "variants" in self.manifest.terms)


def recorded_language(manifest: Manifest) -> "Language | None":
    """The language that most of the store's text was read in, or None. Its `others` are those of the rest."""
    from dsmstore.language.definition import NAMES, load_language

    sizes = Counter[tuple[object, str | None]]()
    for source in manifest.sources:
        sizes[source.options.get("language_name"), source.options.get("language_source")] += source.rows
    made = [language for language, _ in sizes.most_common()]
    trained = [(one.recipe.get("language"), one.recipe.get("language_source")) for one in manifest.embeddings.values()]
    built_in = [*NAMES, *NAMES.values()]
    for recorded in (made, trained):
        if found := [load_language(str(name), text) for name, text in recorded if name in built_in or text]:
            return replace(found[0], others=tuple(found[1:]))
    return None


def language_of(manifest: Manifest) -> "Language":
    from dsmstore.language.definition import load_language

    return recorded_language(manifest) or load_language("en")


def _view(folder: Location, manifest: Manifest, name: str) -> str:
    single = manifest.derived | manifest.terms
    files = manifest.sentence_files() if name == "sentences" else [single[name]] if name in single else []
    blanks = ", ".join("NULL::{1} AS {0}".format(*column.split()) for column in TABLES[name].split(", "))
    parts = [f"(SELECT {blanks} LIMIT 0)", *(f"FROM {read_parquet([locate(folder, file)])}" for file in files)]
    return f"CREATE VIEW dsm.{name} AS {' UNION ALL BY NAME '.join(parts)}"
