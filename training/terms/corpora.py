"""The corpora that the rankers of terms are fitted on, and which of their candidates are terms and concepts.

ACTER's annotators marked every term of six corpora. They count adjectives and names as terms, so a *concept* is one
of their terms that is no name, and whose head spaCy tags as a noun. The likeliest candidates of four more corpora are
model-labelled, in concepts.tsv.
"""

import io
import itertools
import os
import re
import shutil
import tempfile
from collections import Counter
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from polars import col

import dsmstore
from dsmstore.extraction.kept_text.sentences import as_block, read_text
from dsmstore.extraction.terms.finding import Analysis, analyse
from dsmstore.extraction.tokenised import Tokenised
from dsmstore.formats.documents.blocks import MOST_BYTES
from dsmstore.language.definition import load_language
from dsmstore.resources import Resources
from dsmstore.storage.manifest import read_manifest
from training.folders import data_folder, work_folder

ACTER = [f"{language}-{field}" for language in ("en", "fr") for field in ("corp", "equi", "wind")]
# The wind documents with five times as much text beside them, so that the rankers also meet a text of that size.
LARGER = ["en-wind-more", "fr-wind-more"]
# Short texts from each of ACTER's corpora: where each starts, as a share of the corpus, and its number of sentences.
EXCERPTS = [(number / 11, size) for number, size in enumerate([6, 40, 10, 15, 300, 6, 40, 10, 100, 15], 1)]
# Each is the paragraphs of a larger corpus that match a pattern.
EXTRACTS = {
    "en-heart": ("medical", "heart failure"),
    "en-law": (
        "simplewiki",
        r"\b(courts?|laws|legal|crimes?|taxes|parliament)\b.*\b(courts?|laws?|legal|crimes?|government)\b",
    ),
    "en-engines": (
        "simplewiki",
        r"\b(engines?|voltage|turbines?|circuits?)\b.*\b(engines?|fuel|current|power|motors?)\b",
    ),
}
LABELLED = ["en-postgres", *EXTRACTS]
POSTGRES_MANUAL = Path("/usr/share/doc/postgresql-doc-15/html")  # Debian's package postgresql-doc-15
TAGGERS = {"en": "en_core_web_sm", "fr": "fr_core_news_md"}
SURE_COUNT = 5
FRAGMENT_COUNT, FRAGMENT_NESTED = 4, 0.7  # such a phrase, as `axis wind turbine` is, is no concept
NOUN_SHARE_OF_A_WORD, NOUN_SHARE_OF_A_HEAD = 0.5, 0.2


def field_of(name: str) -> str:
    return name.split("-")[1]


def documents_of(name: str) -> list[Path]:
    if name == "en-postgres":
        return [POSTGRES_MANUAL]
    if name in EXTRACTS:
        corpus, pattern = EXTRACTS[name]
        with pa.input_stream(data_folder() / f"corpus/{corpus}.txt.zst") as stream:
            paragraphs = list(filter(re.compile(pattern).search, io.TextIOWrapper(stream, "utf-8")))
        (path := work_folder("terms") / f"{name}.txt").write_text("".join(dict.fromkeys(paragraphs)), encoding="utf-8")
        return [path]
    return [data_folder() / "documents" / one for one in dict.fromkeys([name.removesuffix("-more"), name])]


def text_store(name: str) -> Path:
    """Return a store that holds the corpus's text. It is made only once."""
    if not (path := work_folder("terms") / name).exists():
        dsmstore.extract(path, *documents_of(name), language=name[:2], contexts="none")
    return path


def full_store(name: str) -> dsmstore.Store:
    """Return a new store of the corpus, with the terms that the shipped rankers find."""
    shutil.rmtree(path := work_folder("terms") / f"{name}-full", ignore_errors=True)
    shutil.copytree(text_store(name), path)
    return dsmstore.extract(path, find_terms=True, contexts="window")


def analysed(name: str, excerpt: tuple[float, int] | None = None) -> Analysis:
    """An `excerpt` is where to start, as a share of the corpus, and a number of sentences."""
    store = text_store(name)
    paths = [store / source.files["text"].path for source in read_manifest(store).sources]
    blocks = [block for path in paths for block in read_text(path, MOST_BYTES)] if excerpt is None else []
    if excerpt is not None:
        sentences = pq.read_table(paths[0])
        blocks = [as_block(sentences.slice(int(excerpt[0] * len(sentences)), excerpt[1]))]
    with tempfile.TemporaryDirectory() as folder:
        scratch = (Path(folder, str(number)) for number in itertools.count()).__next__
        text = Tokenised(load_language(name[:2]), scratch, Resources(1, 1 << 30))
        text.add(name, text.split(blocks))
        return analyse(text, pl.Series(dtype=pl.String))


def gold_terms(name: str) -> pl.DataFrame:
    """Return ACTER's terms: `lowered` and `kind`."""
    path = data_folder() / f"gold/terms/{name.removesuffix('-more')}.tsv"
    return pl.read_csv(path, separator="\t", has_header=False, new_columns=["lowered", "kind"], quote_char=None)


def labels_of(name: str, analysis: Analysis) -> pl.DataFrame:
    """Return `key`, `is_term`, `is_concept` and `is_sure` for the candidates that were judged. Null means not judged.

    ACTER's annotators passed over many a good concept, so their silence is sure only for a common phrase or a word.
    """
    if name in LABELLED:
        labels = pl.read_csv(Path(__file__).with_name("concepts.tsv"), separator="\t", quote_char=None)
        judged = analysis.spellings.join(labels.filter(corpus=name), left_on="lowered", right_on="term")
        return judged.group_by("key").agg(
            is_term=pl.lit(None, pl.Boolean), is_concept=col("is_concept").max() == 1, is_sure=True
        )
    head = col("lowered").str.extract("^([^ ']+)" if name.startswith("fr") else "([^ ]+)$")
    least = pl.when(col("size") > 1).then(NOUN_SHARE_OF_A_HEAD).otherwise(NOUN_SHARE_OF_A_WORD)
    rows = analysis.spellings.join(gold_terms(name), "lowered", "left").with_columns(head=head)
    rows = rows.join(_noun_shares(name.removesuffix("-more")), "head", "left")
    is_noun = (col("noun_share").fill_null(1) >= least).first()
    labels = rows.group_by("key").agg(
        is_term=col("kind").is_not_null().any(),
        is_sure=col("kind").is_not_null().any()
        | ~is_noun
        | (col("uses").sum() >= SURE_COUNT)
        | (col("size") == 1).first(),
        is_concept=col("kind").is_in(["Specific_Term", "Common_Term"]).any() & is_noun,
    )
    is_fragment = (col("count") >= FRAGMENT_COUNT) & (col("nested") >= FRAGMENT_NESTED) & (col("size") > 1)
    fragments = analysis.candidates.filter(is_fragment).select("key", is_concept=False, is_sure=True)
    labels = labels.update(fragments, "key")
    return labels.join(analysed(name.removesuffix("-more")).candidates, "key", "semi") if name in LARGER else labels


def _noun_shares(name: str) -> pl.DataFrame:
    """Return the share of each lower-case word's uses that spaCy tags as a noun."""
    if not (path := work_folder("terms") / f"{name}-nouns.parquet").exists():
        import spacy

        tagger = spacy.load(
            Path(os.environ.get("SPACY_MODELS", ""), TAGGERS[name[:2]]).as_posix(),
            exclude=["parser", "ner", "lemmatizer"],
        )
        sentences = dsmstore.open(text_store(name)).sql("SELECT sentence FROM text")["sentence"]
        tags = Counter(
            (token.lower_, token.pos_ in ("NOUN", "PROPN")) for one in tagger.pipe(sentences) for token in one
        )
        uses = pl.DataFrame([(*tag, count) for tag, count in tags.items()], ["head", "is_noun", "uses"], orient="row")
        uses.group_by("head").agg(noun_share=(col("is_noun") * col("uses")).sum() / col("uses").sum()).write_parquet(
            path
        )
    return pl.read_parquet(path)
