"""Find the pairs of terms that might be synonyms, and measure the evidence for and against each."""

import re
from difflib import SequenceMatcher

import numpy as np
import polars as pl
from polars import col

from dsmstore.discovery.reader import Reader
from dsmstore.discovery.subject import subject_of
from dsmstore.extraction.kept_text.views import text_query
from dsmstore.formats.arrays import Array, to_texts
from dsmstore.language.definition import Language
from dsmstore.language.heads import NEGATING_PREFIXES, head_words
from dsmstore.language.keys import folded_words
from dsmstore.models.prior.encoder import encode
from dsmstore.models.prior.lexicon import wordnet
from dsmstore.models.ranking.features import Feature

# The *difference* of `wind speed` and `wind velocity` is `speed` and `velocity`: the words that the other term lacks.
FEATURES = [
    Feature("cosine", "The cosine of their synonym vectors.", 1),
    Feature("topic_cosine", "The cosine of their topic vectors.", 1),
    Feature("margin", "That cosine, less the greatest that either has with any other term.", 1),
    Feature("difference_cosine", "The cosine of the synonym vectors of their difference.", 1),
    Feature("direction", "How much more the encoder takes one for a kind of the other than the reverse.", -1),
    Feature("in_lexicon", "The probability that they mean one synset of the lexicon.", 1),
    Feature("difference_in_lexicon", "The same for their difference.", 1),
    Feature("difference_is_known", "Whether the lexicon has both sides of their difference.", -1),
    Feature("difference_is_siblings", "The probability that its sides are two kinds of one thing, by the lexicon.", -1),
    Feature("same_stems", "Whether their words begin alike, as in `electric power` and `electrical power`.", 1),
    Feature("same_letters", "The share of their letters that match. It is 1 for `host name` and `hostname`.", 1),
    Feature("same_head", "Whether they have the same head.", 1),
    Feature("shared_words", "The number of words that they share."),
    Feature("one_is_longer", "Whether one has all the words of the other, and more."),
    Feature(
        "extra_word_share", "The share of all terms that have that extra word. The field's own name adds little.", 1
    ),
    Feature("extra_is_implied", "The cosine of the topic vectors of the extra words and of the shorter term.", 1),
    Feature("family_size", "The number of terms that have the rarest of their shared words. Siblings are many.", -1),
    Feature("are_names", "Whether both are identifiers, or both have capitals.", -1),
    Feature("stated", "How often the text says that one is also called the other.", 1),
    Feature("bracketed", "How often the text has one in brackets after the other.", 1),
    Feature("contrasted", "How often the text joins them with `and` or `or`, as it does siblings.", -1),
]
NEIGHBOURS, LEAST_COSINE, ROWS_AT_ONCE = 4, 0.5, 512
STEM_LETTERS = 6
MOST_SENTENCES = 200_000  # that are searched for pairs
PAIR = ["one", "other"]


def measure_pairs(reader: Reader, labels: list[str], language: Language, prior: bool) -> pl.DataFrame:
    """Return a row for each pair worth judging: `one` and `other`, which are places in `labels`, and the FEATURES."""
    terms = _describe_terms(labels, language)
    uses_encoder = prior and language.tag.partition("-")[0] == "en"
    words = terms.select("term", "words", word="words").explode("word")
    known = pl.concat([terms["key"], words["word"].drop_nulls()]).unique().sort()
    senses = _senses(reader, known, language) if prior else None
    mentions = _mentions(reader, labels, language)
    found = [
        _sharing(terms, "stems"),
        _sharing(terms, "letters"),
        mentions.filter(col("stated") + col("bracketed") > 0)[PAIR],
    ]
    if senses is not None:
        found.append(_sharing(terms.join(senses, left_on="key", right_on="text"), "synset"))
        frames = words.with_columns(rest=col("words").list.set_difference(pl.concat_list("word")).list.sort())
        found.append(_sharing(frames.join(senses, left_on="word", right_on="text"), "rest", "synset"))
    if uses_encoder:
        nearest = _nearest(encode(labels, reader.session.resources).synonym)
        found.append(_ordered(nearest.filter(col("cosine") >= LEAST_COSINE))[PAIR])
    pairs = pl.concat(found).unique().sort(PAIR)
    pairs = _with_spelling(pairs, terms, words).join(mentions, PAIR, "left", maintain_order="left")
    pairs = pairs.with_columns(col("stated", "bracketed", "contrasted").fill_null(0)).filter(~_are_opposed())
    pairs = pairs if senses is None else _with_lexicon(pairs, senses)
    pairs = _with_encoder(pairs, labels, nearest) if uses_encoder else pairs
    return pairs.with_columns(**{name: None for name, _, _ in FEATURES if name not in pairs.columns})


def _describe_terms(labels: list[str], language: Language) -> pl.DataFrame:
    keys = folded_words(to_texts(labels), language)
    function_words = " ".join(language.words[name] for name in ("of", "articles")).split()
    terms = pl.DataFrame({"term": np.arange(len(labels)), "key": keys, "head": head_words(keys, language)})
    words = col("key").str.extract_all(r"[^ ']+'?").list.filter(~pl.element().is_in(function_words))
    stems = words.list.eval(pl.element().str.head(STEM_LETTERS)).list.sort().list.join("")
    return terms.with_columns(
        words=words, stems=stems, letters=words.list.join(""), is_name=pl.Series(labels).str.contains(r"_|.\p{Lu}")
    )


def _ordered(pairs: pl.DataFrame) -> pl.DataFrame:
    ordered = pairs.with_columns(one=pl.min_horizontal(PAIR), other=pl.max_horizontal(PAIR))
    return ordered.filter(col("one") != col("other"))


def _sharing(rows: pl.DataFrame, *columns: str) -> pl.DataFrame:
    """Return the pairs of terms whose rows have equal values in the given columns, such as the same stems."""
    return _ordered(rows.select(*columns, one="term").join(rows.select(*columns, other="term"), columns)[PAIR])


def _senses(reader: Reader, texts: pl.Series, language: Language) -> pl.DataFrame | None:
    if (lexicon := wordnet(language.tag.partition("-")[0])) is None:
        return None
    senses = lexicon.senses(texts, subject_of(reader))
    parents = lexicon.edges.group_by("synset").agg(col("parent").min())
    return senses.select("synset", "probability", text=texts.gather(senses["term"])).join(parents, "synset", "left")


def _nearest(vectors: Array) -> pl.DataFrame:
    """Return each term's nearest others: `one`, `other` and `cosine`."""
    found = []
    for start in range(0, len(vectors), ROWS_AT_ONCE):
        cosines = vectors[start : start + ROWS_AT_ONCE] @ vectors.T
        rows, columns = np.nonzero(cosines >= np.sort(cosines)[:, -NEIGHBOURS - 1 :][:, :1])
        found.append(pl.DataFrame({"one": start + rows, "other": columns, "cosine": cosines[rows, columns]}))
    return pl.concat(found).filter(col("one") != col("other"))


def _mentions(reader: Reader, labels: list[str], language: Language) -> pl.DataFrame:
    """Count how often the text has each pair on the two sides of `also called`, of a bracket, and of `and` or `or`."""

    def any_of(*lists: str) -> str:
        return "|".join(re.escape(word) for name in lists for word in language.words[name].split()) or "$^"

    joints = {
        "stated": rf",? (?:\( )?(?:{'|'.join(language.terms['aliases']) or '$^'})",
        "bracketed": r" \(",
        "contrasted": f" (?:{any_of('conjunctions', 'alternatives')})",
    }
    query = f"SELECT sentence FROM ({text_query(reader.folder, reader.manifest)}) LIMIT {MOST_SENTENCES}"
    sentences = pl.DataFrame(reader.session.query(query))["sentence"].str.to_lowercase()
    # Each label becomes its number in angle brackets, and then a short pattern finds the pairs.
    numbers = {f" {labels[term].lower()}": f" ⟨{term}⟩" for term in np.argsort([-len(label) for label in labels])}
    text = (" " + sentences.str.replace_many({"(": "( ", '"': "", "“": "", "”": ""})).str.replace_many(
        numbers, leftmost=True
    )
    found = []
    for name, joint in joints.items():
        end = r"\)" if name == "bracketed" else r"(?:\W|$)"
        pattern = rf"⟨(?<one>\d+)⟩s?{joint} (?:(?:{any_of('articles')}) )?⟨(?<other>\d+)⟩s?{end}"
        pairs = text.str.extract_all(pattern).explode().drop_nulls().str.extract_groups(pattern).struct.unnest()
        found.append(_ordered(pairs.cast(pl.Int64)).with_columns(**{name: 1}))
    return pl.concat(found, how="diagonal").group_by(PAIR).sum()


def _with_spelling(pairs: pl.DataFrame, terms: pl.DataFrame, words: pl.DataFrame) -> pl.DataFrame:
    """Add features that compare each pair's spellings. `one_only` and `other_only` are the words that differ."""
    one, other = (terms[pairs[side]] for side in PAIR)
    counts = words["word"].drop_nulls().value_counts()
    sizes = pl.element().replace_strict(dict(counts.rows()), default=0, return_dtype=pl.Int64)
    only = [a["words"].list.set_difference(b["words"]) for a, b in ((one, other), (other, one))]
    pairs = pairs.with_columns(
        one_key=one["key"],
        other_key=other["key"],
        one_only=only[0].list.sort().list.join(" "),
        other_only=only[1].list.sort().list.join(" "),
        same_stems=one["stems"] == other["stems"],
        same_letters=pl.Series(
            [SequenceMatcher(None, *two).ratio() for two in zip(one["letters"], other["letters"], strict=True)],
            dtype=pl.Float64,
        ),
        same_head=one["head"] == other["head"],
        shared_words=one["words"].list.set_intersection(other["words"]).list.len(),
        family_size=one["words"].list.set_intersection(other["words"]).list.eval(sizes).list.min(),
        are_names=one["is_name"] & other["is_name"],
    ).with_columns(one_is_longer=(col("one_only") == "") != (col("other_only") == ""))
    shares = counts.select(extra="word", extra_word_share=col("count") / len(terms))
    extra = pl.when("one_is_longer").then(col("one_only") + col("other_only"))
    return pairs.with_columns(extra=extra).join(shares, "extra", "left", maintain_order="left")


def _are_opposed() -> pl.Expr:
    """Whether two terms differ by a number, a letter or a negating prefix, as `type 1` and `type 2` do."""
    one, other = col("one_only"), col("other_only")
    prefix = f"^(?:{NEGATING_PREFIXES}|un|in|im|ir|il|dis|de|a|hypo|hyper|up|down|out|on|off|over|under|sub|super) ?"
    bare = [side.str.replace(prefix, "") for side in (one, other)]
    is_label = [side.str.contains(r"\d|^(?:\pL|[ivx]+)$") for side in (one, other)]
    return (one != other) & ((bare[0] == bare[1]) | (bare[0] == other) | (bare[1] == one) | is_label[0] & is_label[1])


def _with_lexicon(pairs: pl.DataFrame, senses: pl.DataFrame) -> pl.DataFrame:
    comparisons = ("in_lexicon", "key", "synset"), ("difference_in_lexicon", "only", "synset")
    for name, part, common in (*comparisons, ("difference_is_siblings", "only", "parent")):
        sides = [f"{side}_{part}" for side in PAIR]
        one, other = (senses.rename({"text": side}) for side in sides)
        shared = pairs[sides].unique().join(one, sides[0]).join(other, [sides[1], common])
        shared = shared if common == "synset" else shared.filter(col("synset") != col("synset_right"))
        shared = shared.group_by(sides).agg((col("probability") * col("probability_right")).sqrt().max().alias(name))
        pairs = pairs.join(shared, sides, "left", maintain_order="left").with_columns(col(name).fill_null(0))
    return pairs.with_columns(difference_is_known=pl.all_horizontal(col("^.*_only$").is_in(senses["text"].implode())))


def _with_encoder(pairs: pl.DataFrame, labels: list[str], nearest: pl.DataFrame) -> pl.DataFrame:
    def cosines(some: Array, others: Array) -> Array:
        return np.asarray((some * others).sum(axis=1))

    vectors, best = encode(labels), np.zeros(len(labels), np.float32)
    one, other = (vectors[pairs[side].to_numpy()] for side in PAIR)
    np.maximum.at(best, nearest["one"].to_numpy(), nearest["cosine"].to_numpy())
    differences = (encode(pairs[f"{side}_only"].to_list()).synonym for side in PAIR)
    extra = encode(pairs["extra"].fill_null("").to_list())
    shorter = vectors[np.where(pairs["one_only"] == "", pairs["one"], pairs["other"])]
    return pairs.with_columns(
        cosine=(cosine := cosines(one.synonym, other.synonym)),
        topic_cosine=cosines(one.topic, other.topic),
        margin=(cosine - np.maximum(best[pairs["one"]], best[pairs["other"]])).round(3),
        difference_cosine=pl.when((col("one_only") != "") & (col("other_only") != "")).then(cosines(*differences)),
        extra_is_implied=pl.when("one_is_longer").then(cosines(extra.topic, shorter.topic)),
        direction=np.abs(cosines(one.as_descendant, other.as_parent) - cosines(other.as_descendant, one.as_parent)),
    )
