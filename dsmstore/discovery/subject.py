"""A store's subject, by which the lexicon chooses among the senses of a word."""

import polars as pl

from dsmstore.discovery.evidence import Features
from dsmstore.discovery.reader import Reader
from dsmstore.formats.arrays import to_texts
from dsmstore.models.prior.lexicon import FIELD_TERMS
from dsmstore.models.prior.subject import SHORTEST_WORD, Subject
from dsmstore.storage.tables import read_table


def subject_of(reader: Reader) -> Subject:
    """Describe the store's field by its best terms, or its highest-weighted words if it has no terms."""
    if "terms" in reader.manifest.terms:
        listing = read_table(reader.locate(reader.manifest.terms["terms"]), ["word", "score"])
    else:
        listing = read_table(reader.space.path("words"), ["key", "total"])
    words = pl.DataFrame(listing.rename_columns(["word", "score"])).filter(
        pl.col("word").str.len_chars() >= SHORTEST_WORD
    )
    best = words.top_k(FIELD_TERMS, by=["score", "word"]).sort("score", "word", descending=True)["word"].to_list()
    return Subject(
        best, reader.space, lambda terms: reader.evidence(Features).vocabulary.find(to_texts(list(terms))).ids
    )
