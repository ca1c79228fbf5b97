from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import dsmstore
from dsmstore.cli.options import (
    CorpusFormat,
    Encoding,
    KeepCase,
    KeepPlurals,
    MemoryLimit,
    ReplaceVectors,
    StorePath,
    Taxonomy,
    TextColumn,
    Threads,
)
from dsmstore.models.embeddings.settings import Settings


def _setting(name: str, meaning: str) -> Any:
    """None stands for the preset's value, so the help has to name the default itself."""
    default = getattr(Settings, name)
    return Option(metavar="N" if isinstance(default, int) else "X", help=f"{meaning} By default, {default:,}.")


def train(
    store: StorePath,
    corpora: Annotated[
        list[Path] | None,
        Argument(metavar="CORPUS", help="Files, folders or globs; - is standard input. By default, the store's text."),
    ] = None,
    name: Annotated[
        str | None,
        Option("--name", metavar="NAME", help="The new embedding: default, or with --init the method's name."),
    ] = None,
    preset: Annotated[
        str | None,
        Option(metavar="P", help="topical: related words, not like ones. adapt: the ADAPT system's settings."),
    ] = None,
    terms: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Terms that get vectors of their own. Repeatable.")
    ] = None,
    method: Annotated[str, Option(metavar="M", help="sgns, or with a taxonomy hypervec or walks.")] = "sgns",
    taxonomy: Taxonomy = None,
    init: Annotated[str | None, Option(metavar="NAME", help="An embedding of the store to start from.")] = None,
    dimensions: Annotated[int | None, _setting("dimensions", "The length of a vector.")] = None,
    window: Annotated[int | None, _setting("window", "Words on each side, within a sentence.")] = None,
    negatives: Annotated[int | None, _setting("negatives", "Negative samples for each pair.")] = None,
    epochs: Annotated[int | None, _setting("epochs", "Passes over the corpus; a small one gets up to 15.")] = None,
    learning_rate: Annotated[float | None, _setting("learning_rate", "The first rate; it falls to 0.")] = None,
    sample: Annotated[float | None, _setting("sample", "Thin out words above this share; 0 keeps all.")] = None,
    min_count: Annotated[int | None, _setting("min_count", "Leave out rarer words, but for --terms.")] = None,
    max_words: Annotated[int | None, _setting("max_words", "Keep only the commonest words.")] = None,
    walks: Annotated[int | None, _setting("walks", "Walks from each node, for --method walks.")] = None,
    seed: Annotated[int | None, _setting("seed", "It repeats exactly on a small corpus or one thread.")] = None,
    language: Annotated[str, Option(metavar="L", help="en, de, es, fr, it, or your own .toml file.")] = "en",
    keep_case: KeepCase = False,
    keep_plurals: KeepPlurals = False,
    input_format: CorpusFormat = None,
    text_column: TextColumn = None,
    encoding: Encoding = None,
    replace: ReplaceVectors = False,
    threads: Threads = None,
    memory_limit: MemoryLimit = None,
) -> None:
    """Train word vectors by skip-gram, into a new or existing store.

    hypervec also pulls known hyponyms and hypernyms together, for -m hyperscore. walks trains on random
    walks over the taxonomy, and on a corpus too if one is given.

    \b
    Examples:
      dsmstore train wiki
      dsmstore train wiki wiki.txt.zst --terms terms.txt
      dsmstore train wiki wiki.txt.zst --preset adapt --name adapt
      dsmstore train wiki wiki.txt.zst --method hypervec --taxonomy pairs.tsv --init default
    """
    options = dict(locals())
    dsmstore.train(options.pop("store"), *options.pop("corpora") or (), **options)
