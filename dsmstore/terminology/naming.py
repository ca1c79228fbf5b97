"""From the spellings of each term to what it is shown as, what it is stored as, and what else finds it."""

import polars as pl

from dsmstore.corpus.language import Language
from dsmstore.formats.documents.frequencies import zipf_frequencies
from dsmstore.terminology.variants import respelled

# An abbreviation is itself the word, as `DNA` is, if it is this common at large and has this share of its term's uses.
EVERYDAY_ZIPF, EVERYDAY_SHARE = 3.5, 0.9
PLURALS_FOR_EACH_SINGULAR = 20  # a phrase with so many, as `human rights` has, stays plural
NAMES_FOR_EACH_SINGULAR = 4  # and so does a name, as `United Nations` is


def distinct_spellings(spellings: pl.DataFrame) -> pl.DataFrame:
    """A row for each spelling in lower case, `written` as it most often is inside a sentence: the commonest first."""
    is_heading = pl.col("written").str.contains(r"^[\p{Lu}\W]{9,}$")
    ordered = spellings.sort(~is_heading, "inside", "count", "written", descending=True)
    others = pl.exclude("id", "lowered", "count").first()
    distinct = ordered.group_by("id", "lowered").agg(others, pl.col("count").sum())
    return distinct.sort("id", "count", "is_plural", "lowered", descending=[False, True, False, False])


def name_terms(distinct: pl.DataFrame, listed: pl.Series, language: Language, lower: bool) -> pl.DataFrame:
    """A row for each id: `term`, `variants`, `count`, `is_varied` beyond number, and a `word` of some `tokens`.

    The word is a listed spelling if there is one, or else the commonest that is singular and not abbreviated.
    """
    shown = distinct.group_by("id", maintain_order=True).agg(
        term=pl.col("written").first(),
        variants=pl.col("written").slice(1).str.join("|"),
        count=pl.col("count").sum(),
        is_varied=pl.col("singular").n_unique() > 1,
    )
    written, count, is_phrase = pl.col("lowered" if lower else "written"), pl.col("count"), pl.col("tokens") > 1
    is_name = pl.col("written").str.contains(r"\s\p{Lu}\S*$") & (not language.capitalises_nouns)
    as_singular = count.filter(~pl.col("is_plural")).sum().over("id", "singular")
    least = (
        pl.when(is_name)
        .then(NAMES_FOR_EACH_SINGULAR * as_singular)
        .otherwise(PLURALS_FOR_EACH_SINGULAR * (as_singular + 1))
    )
    is_fixed = is_phrase & (count >= least)
    stays = written.is_in(listed.implode()) | is_fixed | is_phrase & (language.head == "first") | ~pl.col("is_plural")
    folded = pl.col("singular").str.extract(r"(\S+)$")
    singular = written.str.replace(r"\S+$", "") + (folded if lower else _cased(folded, written.str.extract(r"(\S+)$")))
    choices = distinct.with_columns(word=pl.when(stays).then(written).otherwise(singular))
    uses = count.sum().over("id", "singular")
    is_everyday = (pl.col("zipf") >= EVERYDAY_ZIPF) & (uses >= EVERYDAY_SHARE * count.sum().over("id"))
    order = ~pl.col("word").is_in(listed.implode()), pl.col("is_short") & ~is_everyday, -uses, "singular"
    best = choices.sort(*order, pl.col("is_plural") & ~is_fixed, maintain_order=True)
    return shown.join(best.unique("id", keep="first").select("id", "word", "tokens"), on="id", maintain_order="left")


def _cased(singular: pl.Expr, written: pl.Expr) -> pl.Expr:
    """The singular, with the capitals of the plural that it came from."""
    stem = written.str.head(singular.str.len_chars())
    respelt = written.str.head(1) + singular.str.slice(1)
    return pl.when(stem.str.to_lowercase() == singular).then(stem).otherwise(respelt)


def pooled_variants(distinct: pl.DataFrame, named: pl.DataFrame, listed: pl.Series, lower: bool) -> pl.DataFrame:
    """`variant` and `word`, for each spelling that differs from its word by more than case and number."""
    pairs = distinct.join(named.select("id", "word"), on="id")
    is_the_word = (pl.col("lowered") == (word := pl.col("word").str.to_lowercase())) | (pl.col("singular") == word)
    others = pairs.filter(~is_the_word.any().over("id", "singular"))
    others = others.filter(~pl.col("lowered").is_in(listed.str.to_lowercase().implode()).any().over("id", "singular"))
    columns = ["lowered", "singular"] if lower else ["written"]
    variants = pl.concat(others.select("id", "word", variant=name) for name in columns)
    # The store has no case: `ALPs` may be a variant, but `alps` is mostly something else.
    owners = distinct.sort("count", "id").unique("lowered", keep="last").select("lowered", owner="id")
    variants = variants.join(owners, left_on=pl.col("variant").str.to_lowercase(), right_on="lowered", how="left")
    return _one_word_each(variants.filter(pl.col("owner").fill_null(pl.col("id")) == pl.col("id")))


def lookup_variants(
    pooled: pl.DataFrame, distinct: pl.DataFrame, named: pl.DataFrame, language: Language
) -> pl.DataFrame:
    """`variant` and `word`: those that were pooled, and the spellings without hyphens or by other rules."""
    words = named.select(variant="word", word="word")
    phrases = distinct.filter(pl.col("tokens") > 1).join(named, on="id")
    seen = pl.concat([pooled, words, *(phrases.select(variant=name, word="word") for name in ("lowered", "singular"))])
    seen = _one_word_each(seen)
    twins = [_respelt(seen, language, backwards) for backwards in (False, True)]
    found = pl.concat([seen, *twins])
    spaced = found.with_columns(pl.col("variant").str.replace_all(r"(\w)-(\w)", "$1 $2"))
    guessed = _one_word_each(pl.concat([*twins, spaced]).join(seen, on="variant", how="anti"))
    return pl.concat([seen, guessed]).join(words, on="variant", how="anti").sort("variant")


def _respelt(pairs: pl.DataFrame, language: Language, backwards: bool) -> pl.DataFrame:
    """The twins that are made of real words."""
    parts = pairs.with_row_index().with_columns(part=pl.col("variant").str.extract_all(r"[^ -]+|[ -]")).explode("part")
    known = parts["part"].unique()
    twins = respelled(known.to_arrow(), language, backwards)
    changes = pl.DataFrame({"part": known, "twin": pl.Series(twins), "zipf": zipf_frequencies(twins, language.tag)})
    changes = changes.filter(pl.col("part") != pl.col("twin"), pl.col("zipf") > 0)
    parts = parts.join(changes, on="part", how="left", maintain_order="left")
    changed = parts.filter(pl.col("twin").is_not_null().any().over("index")).group_by("index")
    return changed.agg(variant=pl.coalesce("twin", "part").str.join(""), word=pl.col("word").first()).drop("index")


def _one_word_each(pairs: pl.DataFrame) -> pl.DataFrame:
    return pairs.group_by("variant").agg(pl.col("word").min()).sort("variant")
