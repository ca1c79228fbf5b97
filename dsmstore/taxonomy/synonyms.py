"""Propose pairs of concepts that mean the same, and say which are sure enough to merge without a review."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
from polars import col

from dsmstore.arguments import Terms
from dsmstore.discovery.reader import Reader
from dsmstore.errors import UsageError, check_range
from dsmstore.extraction.terms.ranking import columns_of
from dsmstore.formats.arrays import to_texts
from dsmstore.formats.frames import refuse_if_forked
from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.language.definition import Language
from dsmstore.language.keys import same_terms
from dsmstore.language.lemmas import are_known
from dsmstore.models.ranking.model import Model
from dsmstore.taxonomy.inputs import read_concepts
from dsmstore.taxonomy.stored_terms import best_concepts, expansions_of
from dsmstore.taxonomy.synonym_features import FEATURES, measure_pairs

MODEL = Path(__file__).with_name("synonyms.json")
LEAST_SCORE = 0.5
SCHEMA = {"term": pl.String, "synonym": pl.String, "score": pl.Float64, "is_sure": pl.Boolean, "evidence": pl.String}
ABBREVIATION = re.compile(r"(?<![\w-])[A-Z][\w]*[A-Z]s?(?![\w-])")


def list_synonyms(reader: Reader, terms: Terms | None, k: int | None, prior: bool, encoding: str | None) -> pa.Table:
    """Return the rows of the command `synonyms`. A pair that a reviewer merged scores 1."""
    if k is not None:
        check_range("-k", k, 1, 10**9)
    if terms is None:
        concepts = best_concepts(reader, k)
    elif k is None:
        concepts = read_concepts(reader, terms, reader.language.tag, encoding)
    else:
        raise UsageError("-k says how many of the store's own terms to take. Leave out -k or --terms.")
    decisions, first = reader.decisions, dict[str, str]()
    keys = decisions.keys(concept.label for concept in concepts)
    merged = [(first.setdefault(key, label), label, 1.0) for label, key in keys.items() if key in decisions.names]
    merged = [row for row in merged if row[0] != row[1]]
    absorbed = {label for _, label, _ in merged}
    pairs = synonym_pairs(reader, [one for one in concepts if one.label not in absorbed], reader.language, prior)
    pairs = pairs["term", "synonym", "score"]
    return pl.concat([pl.DataFrame(merged, pairs.schema, orient="row"), pairs]).to_arrow(
        compat_level=pl.CompatLevel.oldest()
    )


def synonym_pairs(reader: Reader, concepts: Sequence[Concept], language: Language, prior: bool = True) -> pl.DataFrame:
    """Return pairs of preferred labels, best first, with the columns of SCHEMA. The earlier concept is the `term`.

    A pair that a person told apart is left out. A person's merges are applied later, so that they can be undone.
    """
    refuse_if_forked()
    labels = list(dict.fromkeys(concept.label for concept in concepts))
    if len(labels) < 2:
        return pl.DataFrame(schema=SCHEMA)
    rows, decisions, written_out = [], reader.decisions, _written_out(reader, labels)
    for label, full, group in zip(labels, written_out, _spelling_groups(written_out, language), strict=True):
        if label != labels[group]:
            is_short = full != label or written_out[group] != labels[group]
            reason = "The text spells out the abbreviation." if is_short else "They differ only in spelling."
            rows.append((labels[group], label, 1.0, True, reason))
    variants = {row[1] for row in rows}
    distinct = [label for label in labels if label not in variants]
    pairs = pl.concat([pl.DataFrame(rows, SCHEMA, orient="row"), _proposed(reader, distinct, language, prior)])
    apart = decisions.different + decisions.accepted  # a term's accepted parent is not its synonym
    keys = decisions.keys([*labels, *decisions.terms])
    refused = {frozenset(map(keys.get, pair)) for pair in apart}
    is_open = [frozenset(map(keys.get, pair)) not in refused for pair in pairs["term", "synonym"].iter_rows()]
    return pairs.filter(pl.Series(is_open, dtype=pl.Boolean)).sort("score", descending=True, maintain_order=True)


def _spelling_groups(labels: list[str], language: Language) -> list[int]:
    """Return, for each label, the position of the first label that is another spelling of it, or its own.

    `streamtube` is a spelling of `stream tube`, since it is no word of the dictionary. `greenhouse` is one, and so may
    mean something else than `green house`.
    """
    closed = to_texts([label.replace(" ", "") for label in labels])
    is_word = are_known(pc.utf8_lower(closed), language)
    first = same_terms(to_texts(labels), language)
    first_closed = np.where(is_word, first, same_terms(closed, language))
    return list(first[first_closed[first]].tolist())


def _written_out(reader: Reader, labels: list[str]) -> list[str]:
    """Replace each abbreviation that the store's text spells out: `chronic HF` becomes `chronic heart failure`."""
    long_forms = expansions_of(reader, sorted({short for label in labels for short in ABBREVIATION.findall(label)}))
    return [ABBREVIATION.sub(lambda short: long_forms.get(short[0], short[0]), label) for label in labels]


def _proposed(reader: Reader, labels: list[str], language: Language, prior: bool) -> pl.DataFrame:
    pairs, names = measure_pairs(reader, labels, language, prior), pl.Series(labels)
    scores = Model.load(MODEL, FEATURES).probabilities(columns_of(pairs, FEATURES))
    reasons = [
        (col("stated") > 0, pl.lit("The text says that one is also called the other.")),
        (col("bracketed") > 0, pl.lit("The text has one in brackets after the other.")),
        (col("same_stems") | (col("same_letters") == 1), pl.lit("They are spelled almost alike.")),
        (col("in_lexicon") > 0, pl.lit("WordNet lists them as synonyms.")),
        (
            col("difference_in_lexicon") > 0,
            pl.format("WordNet lists '{}' and '{}' as synonyms.", "one_only", "other_only"),
        ),
        (pl.lit(True), pl.lit("The model finds their meanings alike.")),
    ]
    return pairs.select(
        term=names.gather(pairs["one"]),
        synonym=names.gather(pairs["other"]),
        score=pl.Series(scores).round(4).clip(0, 0.99),
        is_sure=pl.repeat(False, pl.len()),
        evidence=pl.coalesce(pl.when(holds).then(reason) for holds, reason in reasons),
    ).filter(col("score") >= LEAST_SCORE)
