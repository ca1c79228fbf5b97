"""The concepts among the terms that a store found in its text, and their abbreviations."""

from collections.abc import Iterable, Sequence

import polars as pl
from polars import col

from dsmstore.discovery.reader import Reader
from dsmstore.extraction.terms.naming import PLURALS_OF_A_PHRASE
from dsmstore.extraction.terms.ranking import best_cutoff
from dsmstore.formats.arrays import to_table, to_texts
from dsmstore.formats.frames import refuse_if_forked
from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.language.definition import Language, matching
from dsmstore.language.heads import heads_of
from dsmstore.language.keys import keys_by_label, term_keys
from dsmstore.language.lemmas import are_known, has_dictionary
from dsmstore.taxonomy.term_table import ranked_terms

MOST_CONCEPTS = 500  # by default: about what a person reviews in a day
POSSIBLE_CONCEPT, LIKELY_CONCEPT = 0.2, 0.5  # probabilities
WEIGHT_OF_FREQUENCY = 0.3  # the power of the log count, by which a concept's probability is multiplied
FAR_COMMONER = 3  # times as frequent
# A modifier makes no new kind if it goes with this many nouns, and no one noun has this share of its uses.
LEAST_HEADS, GREATEST_SHARE = 6, 0.3
# `Savonius rotor` is a kind of rotor. A name that is rarer than this before a known term is taken for a brand.
LEAST_USES_OF_AN_EPONYM = 3


def best_concepts(reader: Reader, n: int | None = None, known: Iterable[str] = ()) -> list[Concept]:
    """Return the `n` best concepts of the store's text, apart from those that have a label in `known`.

    Without `n`, the list stops at 500, or sooner if the rest are unlikely to be concepts.
    """
    return choose_concepts(pl.DataFrame(ranked_terms(reader)), reader.language, n, known)


def choose_concepts(
    terms: pl.DataFrame, language: Language, n: int | None = None, known: Iterable[str] = ()
) -> list[Concept]:
    """Choose from a table of ranked terms, by their probability of being a concept and then by their frequency.

    A term's variants become its synonyms, except those that differ only by a plural or a hyphen.
    """
    refuse_if_forked()
    terms = terms.filter(col("concept") > 0).with_columns(
        labels=(col("term") + "|" + col("variants")).str.extract_all("[^|]+")
    )
    keys = keys_by_label(terms["labels"].explode().drop_nulls(), language)
    known_keys = set(keys_by_label(known, language).values())
    is_new = pl.Series(
        [known_keys.isdisjoint(map(keys.get, labels)) for labels in terms["labels"].to_list()], dtype=pl.Boolean
    )
    is_wanted = (
        is_new
        & ~_are_cut_short(terms)
        & ~_start_inside_a_word(terms)
        & ~_have_empty_modifiers(terms, known_keys, language)
    )
    terms = terms.filter(is_wanted & ~_are_no_nouns(terms, language))
    terms = terms.sort(
        col("concept") * col("count").log1p() ** WEIGHT_OF_FREQUENCY, descending=True, maintain_order=True
    )
    if not n and known_keys:  # the best of what a thesaurus lacks may be poor, so each must be likely by itself
        terms = terms.filter(col("concept") >= LIKELY_CONCEPT)
    elif not n:
        terms = terms[: best_cutoff(terms["concept"].to_numpy())]
    concepts: dict[str, Concept] = {}
    for (label, *others), word, count in terms["labels", "word", "count"].iter_rows():
        synonyms = {keys[other]: other for other in reversed(others) if keys[other] != keys[label]}
        name = label if count >= PLURALS_OF_A_PHRASE else _in_singular(label, word)  # `hindquarters` is no accident
        concepts.setdefault(keys[label], Concept(name, tuple(sorted(synonyms.values()))))
    return list(concepts.values())[: n or MOST_CONCEPTS]


def _in_singular(label: str, word: str) -> str:
    """Put a label in the singular, as the store's word is: `coned blades` becomes `coned blade`."""
    start, _, last = label.rpartition(" ")
    is_plural = last.islower() and word.rpartition(" ")[0] == start.lower() and word[:3] == label[:3].lower()
    return f"{start} {word.rpartition(' ')[2]}".lstrip() if is_plural else label


def _are_no_nouns(terms: pl.DataFrame, language: Language) -> pl.Series:
    """Find the terms that end in a formula's symbol, as `velocity ww` does, and adjectives such as `three-bladed`."""
    last = to_texts(terms["term"].str.extract("([^ ]*)$").to_list())
    is_symbol = matching(last, r"^\p{Ll}{1,2}$") & ~are_known(last, language) & has_dictionary(language)
    is_adjective = matching(last, "-") & language.ends_as(last, "participle") & (language.head == "last")
    return pl.Series(is_symbol | is_adjective)


def _are_cut_short(terms: pl.DataFrame) -> pl.Series:
    """Find phrases such as `washable dog`, which occurs only as the start of the likely concept `washable dog bed`."""
    longer = terms.select("count", word=col("word").str.extract("^(.+ .+) [^ ]+$"), rival="concept")
    rivals = terms.join(longer.group_by("word", "count").max(), ["word", "count"], "left", maintain_order="left")
    return (2 * rivals["rival"] >= rivals["concept"]).fill_null(False)


def _start_inside_a_word(terms: pl.DataFrame) -> pl.Series:
    """Find phrases such as `density lipoprotein`, which is the end of the far commoner `low-density lipoprotein`."""
    ends = terms.group_by(word=col("word").str.extract("^[^ ]+-([^ -]+ .+)$")).agg(whole=col("count").max())
    found = terms.join(ends, "word", "left", maintain_order="left")
    return (found["whole"] >= FAR_COMMONER * found["count"]).fill_null(False)


def _have_empty_modifiers(terms: pl.DataFrame, known_keys: set[str], language: Language) -> pl.Series:
    """Find phrases such as `Acme kettle` and `best-selling kettle`, whose modifier does not make a new kind of thing.

    Such a modifier occurs with many different nouns. A capitalised one (a brand) is checked before any likely concept,
    and other modifiers only before the concepts in `known_keys`.
    """
    rows, heads = heads_of(to_texts(terms["word"].str.to_lowercase().to_list()), language)
    outer, inner = ("^[^ ]+", "[^ ]+$") if language.head == "last" else ("[^ ]+$", "^[^ ]+")
    concepts = terms.filter(col("concept") >= POSSIBLE_CONCEPT)["word"].implode()
    phrases = terms[rows].with_columns(
        row=rows,
        head=pl.Series(heads),
        is_known=pl.Series(term_keys(heads, language)).is_in(list(known_keys)),
        modifier=col("word").str.extract(outer, 0),
        noun=col("word").str.extract(inner, 0),
    )
    is_capitalised = col("term").str.extract(outer, 0).str.contains(r"^\p{Lu}\p{Ll}") & (not language.capitalises_nouns)
    is_brand = is_capitalised & col("head").is_in(concepts)
    sure_concepts = terms.filter(col("concept") >= LIKELY_CONCEPT)["word"].implode()
    phrases = phrases.filter(col("is_known") | is_brand, ~col("modifier").is_in(sure_concepts))
    phrases = phrases.sort("is_known").unique("row", keep="last")
    greatest = col("count").sum().over("modifier", "noun").max().over("modifier") / col("count").sum().over("modifier")
    is_promiscuous = (col("noun").n_unique().over("modifier") >= LEAST_HEADS) & (greatest <= GREATEST_SHARE)
    empty = phrases.filter(is_promiscuous | col("is_known") & is_capitalised & (col("count") < LEAST_USES_OF_AN_EPONYM))
    return pl.int_range(len(terms), eager=True).is_in(empty["row"].implode())


def languages_of(reader: Reader, labels: Iterable[str]) -> dict[str, str]:
    """Return the tag of the language in whose text each label ranks best."""
    terms = ranked_terms(reader)
    tags = dict(zip(terms["term"].to_pylist()[::-1], terms["language"].to_pylist()[::-1], strict=True))
    return {label: tags.get(label) or reader.language.tag for label in labels}


def expansions_of(reader: Reader, labels: Sequence[str]) -> dict[str, str]:
    """Return the store's word for each label that is a variant in its text: `heart failure` for `HF`."""
    if "variants" not in reader.manifest.terms:
        return {}
    query = "SELECT label, word FROM labels JOIN dsm.variants ON variant = lower(label) ORDER BY ALL"
    found = reader.session.query(query, labels=to_table(label=to_texts(list(labels))))
    return dict(zip(found["label"].to_pylist(), found["word"].to_pylist(), strict=True))
