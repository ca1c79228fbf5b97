"""Choose each term's label and its word in the store, and list the other spellings that find that word."""

import numpy as np
import polars as pl
import pyarrow as pa
from polars import col

from dsmstore.extraction.terms.words import EVERYDAY_ZIPF, texts_of
from dsmstore.formats.documents.frequencies import zipf_frequencies
from dsmstore.language.definition import Language
from dsmstore.language.spellings import respelled
from dsmstore.language.tokens import normalised

EVERYDAY_SHARE = 0.9  # an everyday abbreviation, such as `DNA`, is the store's word if it has this share of the uses
# A phrase stays plural if it has this many plurals for each singular, as `human rights` and `United Nations` have.
PLURALS_OF_A_PHRASE, PLURALS_OF_A_NAME = 20, 4
HEADING = r"^[\p{Lu}\W]{9,}$"


def written_spellings(
    spellings: pl.DataFrame, long_forms: pl.DataFrame, words: pl.DataFrame, language: Language
) -> pl.DataFrame:
    """Return a row for each candidate's `key` and `lowered` spelling, commonest first.

    It is `written` with the capitals that it most often has inside a sentence. A long form that is no candidate's
    spelling, such as `Research and Testing`, is added to those of its abbreviation.
    """
    own = spellings.select("key", col("forms").arr.to_list().list.head("size"), "uses", "openings")
    more = long_forms.join(own, "key", "semi").join(own, ["key", "forms"], "anti").with_columns(openings=0)
    rows = pl.concat([own, more], how="vertical_relaxed")
    forms, sizes = rows["forms"].explode().to_numpy(), rows["forms"].list.len().to_numpy().astype(np.int64)
    edges = np.append(0, np.cumsum(sizes))

    def phrases(texts: pa.Array) -> pl.Series:
        tokens = pl.Series(pa.LargeListArray.from_arrays(edges, texts.take(forms)))
        return tokens.list.join(" ").str.replace_all(" ?' ?", "'")

    is_common_word = (col("count") * (1 - 2 * col("is_capitalised").cast(int))).sum().over("lowered") > 0
    heads = words["is_plural", "zipf"][forms[edges[:-1] if language.head == "first" else edges[1:] - 1]]
    rows = rows.with_columns(
        *heads,
        size=sizes,
        opens_with_common_word=words.select(is_common_word).to_series().gather(forms[edges[:-1]]),
        written=phrases(normalised(texts_of(words["form"]), lower=False)),
        singular=phrases(texts_of(words["singular"])),
        is_abbreviated=np.logical_or.reduceat(words["is_abbreviation"].to_numpy()[forms], edges[:-1]),
    )
    is_lower = col("written") == col("written").str.to_lowercase()
    usual_first = col("written").str.contains(HEADING), col("openings") - col("uses"), -col("uses"), "written"
    return (
        rows.drop("forms")
        .sort(usual_first, descending=[False, False, False, True])
        .group_by("key", lowered=col("written").str.to_lowercase())
        .agg(pl.exclude("uses", "openings").first(), col("uses").sum(), is_ever_lower=is_lower.any())
        .with_columns(lemma_uses=col("uses").sum().over("key", "singular"))
        .sort("key", -col("uses"), "is_plural", "lowered")
    )


def name_terms(spellings: pl.DataFrame, listed: pl.Series, language: Language, lower: bool) -> pl.DataFrame:
    """Choose each term's label (`term`), `variants`, stored `word` and that word's `tokens`, in a row for each `key`.

    The label is the commonest spelling that is spelled out and singular, as far as the text has one. The word is the
    label in the singular, unless the user listed another spelling or the abbreviation is in everyday use.
    """
    singular_uses = (col("uses") * ~col("is_plural")).sum().over("key", "singular")
    is_name = col("written").str.contains(r" \p{Lu}\S*$") & (not language.capitalises_nouns)
    least = (
        pl.when(is_name).then(PLURALS_OF_A_NAME * singular_uses).otherwise(PLURALS_OF_A_PHRASE * (singular_uses + 1))
    )
    spellings = spellings.with_columns(has_singular=col("is_plural") & ((col("size") == 1) | (col("uses") < least)))
    spelled = col("lowered" if lower else "written")
    folds = col("has_singular") & ~spelled.is_in(listed.implode()) & ((col("size") == 1) | (language.head == "last"))
    spellings = spellings.with_columns(word=pl.when(folds).then(_in_singular(spelled)).otherwise(spelled))
    is_everyday = (col("size") == 1) & (col("zipf") >= EVERYDAY_ZIPF)
    is_everyday &= col("lemma_uses") >= EVERYDAY_SHARE * col("uses").sum().over("key")

    def best(*faults: pl.Expr) -> pl.DataFrame:
        order = col("key"), *faults, -col("lemma_uses"), col("singular", "has_singular")
        return spellings.sort(order, maintain_order=True).unique("key", keep="first", maintain_order=True)

    # Capitals are dropped if they only mark a heading or the start of a sentence, as in `Airfoil design`. A phrase that
    # the text ever writes in lower case is no name, but a single word may be both, as `Turkey` is.
    is_lower = (col("written") == col("lowered")) | col("is_ever_lower") & (col("size") > 1)
    is_needless = is_lower.any().over("key") & ~col("written").str.contains(r"\w\p{Lu}|\b\p{Lu}\b")
    is_heading = col("written").str.contains(HEADING) & (col("size") > 1)  # as in `FINANCIAL STATEMENT`
    is_opening = col("written").str.contains(r"^\p{Lu}\p{Ll}[^\p{Lu}]*$")
    is_needless |= col("opens_with_common_word") & (is_heading | is_opening)
    is_needless &= not language.capitalises_nouns
    spellings = spellings.with_columns(term=pl.when(is_needless).then("lowered").otherwise("written"))
    labels = best(col("is_abbreviated"))["key", "term"]
    words = best(~col("word").is_in(listed.implode()), col("is_abbreviated") & ~is_everyday)
    others = spellings.join(labels, ["key", "term"], "anti", maintain_order="left")
    variants = others.group_by("key").agg(variants="written").with_columns(col("variants").list.join("|"))
    kinds = spellings.group_by("key").agg(is_varied=col("singular").n_unique() > 1, fewest_tokens=col("size").min())
    named = labels.with_columns(words["word"], tokens=words["size"]).join(kinds, "key")
    return named.join(variants, "key", "left").with_columns(col("variants").fill_null(""))


def _in_singular(plural: pl.Expr) -> pl.Expr:
    """Replace a phrase's last word by that of the column `singular`, and keep its capitals."""
    own, singular = (phrase.str.extract("([^ ]*)$") for phrase in (plural, col("singular")))
    stem = own.str.head(singular.str.len_chars())
    last = pl.when(stem.str.to_lowercase() == singular).then(stem).otherwise(own.str.head(1) + singular.str.slice(1))
    return plural.str.strip_suffix(own) + last


def list_variants(spellings: pl.DataFrame, stored: pl.DataFrame, listed: pl.Series, lower: bool) -> pl.DataFrame:
    """Return each `variant` with its `word`, for the `stored` terms, and whether the text counts it as that word.

    A variant `is_pooled` if it differs from its word by more than case and number. An abbreviation by itself is not,
    since it is resolved in each document, but it finds its usual meaning.
    """
    # The store has no capitals. `ALPs` may be a variant, but not if `alps` is mostly something else.
    owners = spellings.sort("uses", "key").unique("lowered", keep="last").select(folded="lowered", owner="key")
    word = col("word").str.to_lowercase()
    is_own = (
        (col("lowered") == word) | (col("singular") == word) | col("lowered").is_in(listed.str.to_lowercase().implode())
    )
    rows = spellings.join(stored["key", "word"], "key").with_columns(is_own=is_own.any().over("key", "singular"))
    columns = ("lowered", "singular") if lower else ("written",)
    return (
        pl.concat(rows.with_columns(variant=column) for column in columns)
        .join(owners, left_on=col("variant").str.to_lowercase(), right_on="folded", how="left")
        .filter(col("owner").fill_null(col("key")) == col("key"), ~col("is_own") | (col("size") > 1))
        .filter(~col("variant").is_in(stored["word"].implode()))
        .select("variant", "word", is_pooled=~col("is_own") & ~(col("is_abbreviated") & (col("size") == 1)))
        .sort("variant", ~col("is_pooled"), "word")
        .unique("variant", keep="first", maintain_order=True)
    )


def with_other_spellings(variants: pl.DataFrame, words: pl.Series, language: Language) -> pl.DataFrame:
    """Add the spellings that the text lacks: British for American and the reverse, and spaces for hyphens."""
    seen = pl.concat([variants["variant", "word"], pl.DataFrame({"variant": words, "word": words})])
    parts = seen.select(part=col("variant").str.extract_all("[^ -]+")).explode("part").unique().drop_nulls()
    guesses = [seen]
    for backwards in (False, True):
        twins = parts.with_columns(twin=pl.Series(respelled(texts_of(parts["part"]), language, backwards)))
        twins = twins.filter(col("part") != col("twin"))
        real = twins.filter(zipf_frequencies(texts_of(twins["twin"]), language.tag) > 0)
        changed = (
            col("variant")
            .str.extract_all("[^ -]+|[ -]")
            .list.eval(pl.element().replace(dict(real.rows())))
            .list.join("")
        )
        guesses.append(seen.filter(col("variant").str.contains_any(["\n", *real["part"]])).with_columns(changed))
    guessed = pl.concat(guesses)
    guessed = pl.concat([guessed, guessed.with_columns(col("variant").str.replace_all(r"\b-\b", " "))])
    return one_word_each(pl.concat([variants["variant", "word"], guessed.join(seen, "variant", "anti")]))


def one_word_each(variants: pl.DataFrame) -> pl.DataFrame:
    """Sort the variants, and give one that belongs to several terms to the alphabetically first of them."""
    return variants.sort("variant", "word").unique("variant", keep="first", maintain_order=True)
