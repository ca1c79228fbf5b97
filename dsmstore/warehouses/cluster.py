"""Weighting, scoring and searching on Spark. The driver sees only counts, candidates and a few unknown words."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dsmstore.arguments import Methods, Pairs, Pathish, Terms
from dsmstore.discovery.discover import MOST_ANSWERS, Search
from dsmstore.discovery.guesses import guesses
from dsmstore.discovery.inputs import as_texts
from dsmstore.discovery.isa import IsA
from dsmstore.discovery.methods import DEFAULT, built_in_methods, check_names, names_given
from dsmstore.discovery.reader import language_of
from dsmstore.discovery.score import free_names
from dsmstore.engines.dialects import SPARK_NFC, spark_literal
from dsmstore.engines.duck import Session
from dsmstore.engines.scripts import scripts
from dsmstore.engines.spark import adopt, checkpoint, cores, running, settled, start
from dsmstore.errors import InputError, UsageError, check_range, unknown_choice
from dsmstore.ingestion.spaces import check_limits, check_links, known_weighting
from dsmstore.language.definition import load_language
from dsmstore.models.spaces.measures import LENCI_BENOTTO, Measure
from dsmstore.models.spaces.own_measures import OTHER_CHOICES, is_own, load_measure
from dsmstore.models.spaces.steps import roles
from dsmstore.reporting import counted, listed, log
from dsmstore.storage.locating import locate_whole
from dsmstore.storage.manifest import DEFAULT_SPACE, MANIFEST, Recipe, read_manifest
from dsmstore.warehouses import spark_inputs as inputs
from dsmstore.warehouses.plans import (
    NAMES_FROM_IDS,
    WORDS_AS_IDS,
    Scorer,
    Steps,
    Writer,
    every_scorer,
    link_patterns,
    name_of,
    portable,
    searching,
    weighing,
)
from dsmstore.warehouses.spark_library import Library, needs_library
from dsmstore.warehouses.spark_sql import ISA_TABLES, SETTINGS, SPACE_TABLES, VIEWS, Size, grid, score_query

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

OWN_SETTINGS = {
    "spark.sql.ansi.enabled": "false",  # a user's formula that fails for one pair, as `1 % 0` does, gives NULL
    "spark.sql.sources.partitionColumnTypeInference.enabled": "false",  # link=007 is not 7
    "spark.sql.maxPlanStringLength": "10000",  # or the driver spends seconds on describing each stage's plan
}


class Cluster:
    """A store, or tuples in Parquet or in a Spark frame, read by Spark. Results are Spark frames.

    `score` and `discover` use the tuples' weights as they are. To apply a weighting first, call `weigh`.
    """

    def __init__(
        self,
        source: Pathish | DataFrame,
        master: str | None = None,
        space: str = DEFAULT_SPACE,
        threads: int | None = None,
        memory_limit: str | None = None,
    ) -> None:
        self._session, self._master, self._space = Session(threads, memory_limit), master, space
        self._source: Any = inputs.place_of(source) if isinstance(source, str | os.PathLike) else source
        self._name = "the frame" if inputs.is_frame(source) else str(self._source)
        is_store = (
            not (inputs.is_frame(source) or isinstance(self._source, str)) and (self._source / MANIFEST).is_file()
        )
        self._manifest = read_manifest(self._source) if is_store else None
        if self._manifest:
            self._manifest.space(space)
        elif space != DEFAULT_SPACE:
            raise UsageError(f"{self._name} is not a store, so it has no space named {space!r}.")
        elif isinstance(self._source, Path) and not self._source.exists():
            raise InputError(self._name, "there is no such store or Parquet table", "Check the path")

    @cached_property
    def spark(self) -> SparkSession:
        """The Spark session. Its views and settings are separate from those of the user's own sessions."""
        resources = self._session.resources
        return start(self._master, resources.threads, resources.memory, SETTINGS | OWN_SETTINGS)

    def weigh(
        self,
        weighting: str | None = None,
        *,
        links: str | Sequence[str] = (),
        min_weight: float | None = None,
        top_features: int | None = None,
    ) -> DataFrame:
        """Weight the tuples, and return word, link, context and weight. By default it uses a store's own weighting."""
        check_limits(min_weight, top_features)
        usual = self._manifest.space(self._space).recipe if self._manifest else Recipe()
        globs = [links] if isinstance(links, str) else list(links)
        recipe = Recipe(known_weighting(weighting or usual.weighting), globs, min_weight, top_features)
        spark = self.spark
        with running():
            steps, names = self._observe(recipe)
            if globs:
                commonest = self._query("SELECT link FROM cleaned GROUP BY link ORDER BY count(*) DESC, link", steps)
                check_links([link for (link,) in commonest.collect()], globs)
            select = "SELECT word, link, context, weight::DOUBLE AS weight FROM features"
            return settled(spark.sql(Writer("spark", names).write(select, steps)))

    def score(
        self,
        pairs: Pairs | DataFrame,
        measures: Methods | None = None,
        *,
        prior: bool = True,
        encoding: str | None = None,
    ) -> DataFrame:
        """As `Store.score`. Pairs may also be a Spark frame, and Parquet does not pass through the driver."""
        scorers, spark = self._scorers(measures, LENCI_BENOTTO), self.spark
        from pyspark.sql.functions import coalesce

        with running():
            given = adopt(self.spark, inputs.pair_frame(spark, self._session.fork(), pairs, encoding), "given_pairs")
            others = free_names(given.columns[3:], list(map(name_of, scorers)))
            result = given = given.toDF(*given.columns[:3], *others)
            given.createOrReplaceTempView("my_pairs")
            kinds: dict[type, list[Scorer]] = {}
            for scorer in scorers:
                kind = Measure if isinstance(scorer, Measure) else built_in_methods()[scorer].evidence
                kinds.setdefault(kind, []).append(scorer)
            missing = [f"dsm_missing_{place}" for place in range(len(kinds))]
            for some, column in zip(kinds.values(), missing, strict=True):
                scored = self._score_by_library(some, prior) if needs_library(some[0]) else self._score_by_sql(some)
                result = result.join(scored.withColumnRenamed("missing", column), ["hyponym", "hypernym"], "left")
            names = ["hyponym", "hypernym", *map(name_of, scorers)]
            columns = [*map(inputs.column, names), coalesce(*missing).alias("missing"), *map(inputs.column, others)]
            return settled(result.orderBy(inputs.ORDER).select(columns))

    def discover(
        self,
        terms: Terms | DataFrame | None = None,
        method: Pathish | None = None,
        k: int = 10,
        *,
        candidates: Terms | DataFrame | None = None,
        hyponyms: bool = False,
        any_pos: bool = False,
        prior: bool = True,
        encoding: str | None = None,
    ) -> DataFrame:
        """As `Store.discover`, and inputs may also be Spark frames. Without a store, the default is invcl."""
        scorer, *more = self._scorers(method, [DEFAULT if self._manifest else "invcl"])
        check_range("-k", k, 1, MOST_ANSWERS)
        if more:
            raise UsageError("discover ranks by one method. Give only one.")
        candidates = Path(candidates) if isinstance(candidates, str) else candidates
        if needs_library(scorer):
            search = Search(built_in_methods()[name_of(scorer)], k, hyponyms=hyponyms, any_pos=any_pos)
            return self._discover_by_library(terms, candidates, search, prior, encoding)
        select, steps = searching(scorer, hyponyms, any_pos or candidates is not None)
        spark = self.spark
        with running():
            self._open(scorer)
            if terms is None:
                steps["terms"] = "SELECT word_id AS position, word AS term, word_id FROM vocabulary"
            else:
                steps["terms"] = self._look_up("term", terms, steps, encoding, "so there is no answer")
            if candidates is not None:
                steps["listed"] = self._look_up("candidate", candidates, steps, encoding, "so never an answer")
                steps["candidates"] = "FROM listed_candidates"
            names = {"$k": str(min(k, 2**31 - 1))}
            if scorer == "hearst":  # it only scores pairs that the text states
                stated = "SELECT hyponym_id, hypernym_id FROM dsm.isa JOIN sought ON word_id = {}_id"
                steps["pair_ids"] = stated.format(roles(hyponyms)[0])
            elif isinstance(scorer, Measure) and scorer.aggregates:
                size = "SELECT count(*), coalesce(sum(features), 0) FROM {} JOIN dsm.words USING (word_id)"
                sizes = [Size(*self._query(size.format(side), steps).first()) for side in ("sought", "candidates")]
                names |= grid(sizes[0], sizes[1], cores(spark))
            return settled(self._query(select, steps, names))

    def tag(
        self,
        rows: Pathish | DataFrame,
        *,
        id_column: str | None = None,
        text_column: str | Sequence[str] | None = None,
    ) -> DataFrame:
        """As `Store.tag`, for a Parquet table or a Spark frame, which needs an id column. Rows come in any order."""
        from dsmstore.warehouses.spark_tags import tag_rows

        if not self._manifest:
            raise UsageError(f"{self._name} is not a store, so it has no taxonomy to tag with.")
        return tag_rows(lambda: self.spark, self._library(), rows, id_column, text_column)

    def _score_by_sql(self, scorers: list[Scorer]) -> Any:
        select, steps = score_query(scorers)
        self._open(scorers[0])
        self._keep("looked_up", "FROM (SELECT DISTINCT term FROM asked) LEFT JOIN lookup USING (term)", steps)
        _note_unknown(self.spark.table("looked_up").where("word_id IS NULL"), "word", "so scores are NULL")
        self._keep("pair_ids", "FROM pair_ids", steps := steps | {"lookup": "FROM looked_up"})
        return self._query(select, steps | {"pair_ids": ""})

    def _score_by_library(self, scorers: list[Scorer], prior: bool) -> Any:
        scored = self._library(prior).score(self.spark.table("my_pairs"), list(map(name_of, scorers)))
        _note_unknown(scored.selectExpr("missing AS term").dropna().distinct(), "word", "so scores are NULL")
        return scored

    def _discover_by_library(
        self, terms: Any, candidates: Any, search: Search, prior: bool, encoding: str | None
    ) -> Any:
        spark, library = self.spark, self._library(prior)

        def listed_in(source: Any, view: str) -> Any:
            return adopt(self.spark, inputs.term_frame(spark, self._session.fork(), source, encoding), view)

        with running():
            if candidates is not None:
                texts = listed_in(candidates, "my_candidates").orderBy("position").toArrow()["term"]
                search = replace(search, candidates=as_texts(texts).unique())
            library.check(search)
            asked = listed_in(library.words(search.method) if terms is None else terms, "my_terms")
            found = library.discover(asked, search)
            _note_unknown(found.where("rank IS NULL"), "term", "so there is no answer")
            return found.orderBy("position", "rank").drop("position")

    def _library(self, prior: bool = True) -> Library:
        assert self._manifest, "only a store has these methods"
        folder = self._source.resolve() if isinstance(self._source, Path) else Path(str(self._source))
        return Library(folder, self._manifest, self._space, prior)

    @cached_property
    def _lookup(self) -> Steps:
        """The SQL steps that look words up. For tuples outside a store, they follow the rules for English."""
        if not self._manifest:
            return {"guesses": guesses(load_language("en"), has_variants=False)}
        if variants := self._manifest.terms.get("variants"):
            inputs.read_parquet(self.spark, locate_whole(self._source, variants)).createOrReplaceTempView(
                "dsm_variants"
            )
        return {"guesses": guesses(language_of(self._manifest), has_variants=variants is not None)}

    def _scorers(self, names: Methods | None, default: Sequence[str]) -> list[Scorer]:
        has_isa = self._manifest is not None and "isa" in self._manifest.derived
        known = {name: one for name, one in every_scorer().items() if has_isa or name not in IsA.methods()}
        known |= {name: name for name in built_in_methods() if self._manifest and needs_library(name)}
        scorers = []
        for name in names_given(names, default):
            if not is_own(name) and name not in known:
                raise unknown_choice("measure for Spark", name, [*known, OTHER_CHOICES])
            scorers.append(portable(load_measure(self._session, name)) if is_own(name) else known[name])
        check_names(list(map(name_of, scorers)))
        return scorers

    def _open(self, scorer: Scorer) -> None:
        """Create the Spark views of the tables that a measure reads: those of the space, or of the is-a pairs."""
        tables = SPACE_TABLES if isinstance(scorer, Measure) else ISA_TABLES
        if self.spark.catalog.tableExists(f"dsm_{tables[0]}"):
            return
        if self._manifest:
            files = self._manifest.derived | self._manifest.space(self._space).files
            frames = {role: inputs.read_parquet(self.spark, locate_whole(self._source, files[role])) for role in tables}
        else:
            steps, names = self._observe(Recipe())
            steps["spellings"] = scripts("steps")["spellings"].body.replace("nfc_normalize", "")  # done already
            for name in ("features", "word_marginals", "words"):
                self._keep(name, f"FROM {name}", steps, names)
                steps[name] = ""
            frames = {name.removeprefix("dsm."): self._query(sql, steps) for name, sql in WORDS_AS_IDS.items()}
        for role, frame in frames.items():
            frame.createOrReplaceTempView(f"dsm_{role}")

    def _observe(self, recipe: Recipe) -> tuple[Steps, dict[str, str]]:
        """Create the view `observations`. Return the remaining steps of the weighting, and their parameters."""
        names = {f"${name}": spark_literal(pattern) for name, pattern in link_patterns(recipe.links).items()}
        names["$min_weight"] = f"{float(recipe.min_weight or 0)!r}D"
        names["$top_features"] = str(min(recipe.top_features, 2**31 - 1) if recipe.top_features else "NULL")
        steps = weighing(recipe.weighting) | self._cleaning
        self._keep("observations", "FROM observations", steps, names)
        return steps | {"observations": ""}, names

    @cached_property
    def _cleaning(self) -> Steps:
        """Create the Spark view `given_tuples`, and refuse bad rows.

        If no text needs cleaning, return a SQL step that replaces the cleaning step and does nothing.
        """
        if self._manifest:
            files = [locate_whole(self._source, file) for file in self._manifest.tuple_files()]
            if not files:
                raise UsageError(f"{self._name} has no tuples to weigh.")
            inputs.read_parquet(self.spark, *files).createOrReplaceTempView("given_tuples")
            return {"cleaned": "FROM given_tuples"}
        frame = self._source if inputs.is_frame(self._source) else inputs.read_parquet(self.spark, self._source)
        adopt(self.spark, inputs.tuple_frame(frame, self._name), "given_tuples")
        query = scripts("spark")["faults"].body.replace("$normalized", SPARK_NFC.format("cell.text"))
        faults = dict(self.spark.sql(query).collect())
        if cause := next((cause for cause in faults if cause != "unclean"), None):
            raise InputError(self._name, f"{cause}, such as {faults[cause]!r:.60}", "Correct those rows")
        return {} if faults else {"cleaned": "FROM given_tuples"}

    def _look_up(self, noun: str, source: Any, steps: Steps, encoding: str | None, result: str) -> str:
        """Look terms up in the vocabulary, warn of unknown ones, and return the SQL that reads the result."""
        frame = inputs.term_frame(self.spark, self._session.fork(), source, encoding)
        adopt(self.spark, frame, "my_terms")
        looking = {name: sql for name, sql in steps.items() if name == "vocabulary"} | {"asked": "FROM my_terms"}
        self._keep(f"my_{noun}s_found", "FROM terms", looking)
        _note_unknown(self.spark.table(f"my_{noun}s_found").where("word_id IS NULL"), noun, result)
        return f"FROM my_{noun}s_found"

    def _query(self, select: str, steps: Steps, names: dict[str, str] | None = None) -> Any:
        steps = steps if self._manifest else NAMES_FROM_IDS | steps
        return self.spark.sql(Writer("spark", VIEWS | (names or {}), self._lookup).write(select, steps))

    def _keep(self, view: str, select: str, steps: Steps, names: dict[str, str] | None = None) -> None:
        """Compute a query once and keep the result as a view, for several steps to read.

        It uses a checkpoint, since Spark's cache does not work for a query that calls reflect().
        """
        checkpoint(self._query(select, steps, names)).createOrReplaceTempView(view)


def _note_unknown(unknown: DataFrame, noun: str, result: str) -> None:
    if total := unknown.count():
        first = [repr(term) for (term,) in unknown.select("term").orderBy("term").take(5)]
        log.warning(f"{counted(total, noun)} not found, {result}: {listed(first, total)}.")
