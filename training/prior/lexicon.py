"""Writes the lexicon's files from WordNet 3.0, and from the Open Multilingual Wordnet's labels in other languages."""

import numpy as np
import polars as pl
import wordfreq
from scipy import sparse
from sklearn.preprocessing import normalize

from dsmstore.language.definition import load_language
from dsmstore.models.prior import FILES
from dsmstore.models.prior.lexicon import describe_synsets, label_keys, transitive_closure
from training.folders import data_folder, work_folder
from training.prior import wordnet

# How far each source of labels is trusted. WOLF was made by a program, and has many wrong senses.
TRANSLATIONS = {
    "de": {"wiktionary-de": 1.0},
    "es": {"wiktionary-es": 1.0},
    "fr": {"wiktionary-fr": 1.0, "wolf-fr": 0.2},
    "it": {"wiktionary-it": 1.0, "multiwordnet-it": 0.7},
}
COUNT_POWER = 0.7  # below 1, since SemCor is small and its counts are extreme
TOPIC_DIMENSIONS, TOPIC_LEVELS = 112, 7
RELATED = ("@", "~", "%p", "#p", "#m", ";c")  # hypernyms, hyponyms, parts, wholes, groups and fields
RELATED_SHARE, WHITENING = 0.6, 0.15
COMMON_SENSES, NEAREST_SENSES = 2000, 120


def main():
    nouns = wordnet.read_synsets("noun")
    numbers = {offset: number for number, offset in enumerate(nouns)}
    links = wordnet.HYPERNYM, wordnet.INSTANCE_OF
    edges = [(numbers[offset], numbers[parent]) for offset, noun in nouns.items() for parent in noun.linked(*links)]
    ancestors = transitive_closure(pl.DataFrame(edges, ["synset", "parent"], orient="row"))
    is_name = [bool(noun.linked(wordnet.INSTANCE_OF)) for noun in nouns.values()]
    synsets = pl.DataFrame({"is_name": is_name}).with_columns(synset=pl.int_range(len(nouns), dtype=pl.Int32))
    _write("ancestors", ancestors)
    definitions = [noun.definition for noun in nouns.values()]
    _write(
        "definitions",
        synsets.select("synset", wordnet_id=pl.Series(list(nouns), dtype=pl.Int32), definition=pl.Series(definitions)),
    )

    english = _english_labels(nouns, numbers)
    _write_labels("en", english)
    for language, sources in TRANSLATIONS.items():
        _write_labels(language, _translated_labels(language, sources, numbers, english))
    topics = _topics(nouns, numbers)
    np.save(FILES / "topics.npy", topics)
    synsets = synsets.select("synset", "is_name", hubness=pl.Series(_hubness(topics, english)))
    _write("synsets", describe_synsets(synsets, ancestors))


def _english_labels(nouns, numbers):
    senses = wordnet.read_senses()
    rows = [
        (numbers[offset], word, place == 0, *senses["noun", word.lower(), offset])
        for offset, noun in nouns.items()
        for place, word in enumerate(noun.words)
    ]
    labels = pl.DataFrame(rows, ["synset", "label", "is_preferred", "rank", "count"], orient="row")
    return labels.with_columns(weight=(pl.col("count") + 1 / pl.col("rank")) ** COUNT_POWER)


def _translated_labels(language, sources, numbers, english):
    """A sense is taken to be common if its sources agree, and if it is a common sense of an English word."""
    frames = [
        pl.read_csv(data_folder() / "wordnets" / f"{name}.tsv", separator="\t", quote_char=None).with_columns(
            trust=trust
        )
        for name, trust in sources.items()
    ]
    synset = pl.col("synset").str.head(8).cast(pl.Int64).replace_strict(numbers, default=None)
    labels = pl.concat(frames).select(
        synset, "trust", label=pl.col("lemma").str.replace_all("_", " ").str.strip_chars()
    )
    labels = labels.drop_nulls().group_by("synset", "label").agg(pl.col("trust").sum())
    usage = english.group_by("synset").agg(pl.col("weight").max().sqrt(), pl.col("count").sum())
    labels = (
        labels.join(usage, on="synset").with_columns(weight=pl.col("weight") * pl.col("trust")).sort("synset", "label")
    )
    zipf = pl.Series(
        [wordfreq.zipf_frequency(label, language) if " " not in label else 2.5 for label in labels["label"]]
    )
    # The preferred label is well attested and common, and usually means this synset.
    merit = (
        pl.col("trust") * (1 + zipf.clip(0, 4.5)) * (pl.col("weight") / pl.col("weight").sum().over("label")) ** 0.25
    )
    return labels.with_columns(merit=merit).with_columns(
        is_preferred=pl.col("merit").rank("ordinal", descending=True).over("synset") == 1,
        rank=pl.col("weight").rank("ordinal", descending=True).over("label"),
    )


def _write_labels(language, labels):
    keys = label_keys(labels["label"], load_language(language))
    types = {"synset": pl.Int32, "weight": pl.Float32, "rank": pl.Int16, "count": pl.Int32}
    labels = labels.with_columns(pl.col("weight").round(2), key=keys).cast(types)
    _write(
        f"labels-{language}",
        labels.select("synset", "label", "is_preferred", "key", "weight", "rank", "count").sort("synset", "label"),
    )


def _write(name, frame):
    frame.write_parquet(
        FILES / f"{name}.parquet", compression_level=19, use_pyarrow=True, pyarrow_options=_encodings(frame)
    )


def _encodings(frame):
    """Synsets that follow each other differ little, so their differences take little room."""
    numbers = [name for name in frame.columns if name in ("synset", "wordnet_id")]
    others = [name for name in frame.columns if name not in (*numbers, "label", "key", "definition")]
    return {"use_dictionary": others, "column_encoding": dict.fromkeys(numbers, "DELTA_BINARY_PACKED")}


def _topics(nouns, numbers):
    """The base model's vector of each synset's words and definition, in its main directions and in small integers."""
    kept = work_folder("lexicon") / "definitions.npy"
    if not kept.exists():
        from training.prior.network import Network, encode, tokenize

        texts = [f"{', '.join(noun.words[:3])}: {noun.definition}" for noun in nouns.values()]
        np.save(kept, encode(Network(), tokenize(texts)).half().numpy())
    vectors = np.load(kept).astype(np.float32)
    vectors = normalize(vectors - vectors.mean(axis=0))
    # A definition is short, so each synset also takes on some of the synsets that are related to it.
    links = [(numbers[offset], numbers[other]) for offset, noun in nouns.items() for other in noun.linked(*RELATED)]
    related = sparse.csr_array((np.ones(len(links), np.float32), np.transpose(links)), (len(nouns),) * 2)
    vectors += RELATED_SHARE * (normalize(related, "l1") @ vectors)
    variances, directions = np.linalg.eigh(vectors.T @ vectors)
    reduced = vectors @ directions[:, -TOPIC_DIMENSIONS:] / variances[-TOPIC_DIMENSIONS:] ** WHITENING
    return np.rint(TOPIC_LEVELS * reduced / np.abs(reduced).max(axis=1, keepdims=True)).astype(np.int8)


def _hubness(topics, english):
    """How near each synset is to the nearest of the commonest senses. It is high for a vague definition."""
    vectors = normalize(topics.astype(np.float32))
    common = vectors[english.sort("count", "synset").tail(COMMON_SENSES)["synset"].to_numpy()]
    blocks = (np.sort(block @ common.T, axis=1)[:, -NEAREST_SENSES:] for block in np.array_split(vectors, 16))
    return np.concatenate([block.mean(axis=1) for block in blocks]).round(3)


if __name__ == "__main__":
    main()
