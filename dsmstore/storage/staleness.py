"""Whether an embedding was made from what the store has now."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from dsmstore.storage.manifest import Embedding, File, Manifest, Source

OWN_TAXONOMY = "the store's isa tuples"
DECIDES_WORDS = ("language_name", "language_source", "lower_case", "fold_plurals")


def text_digest(sources: Sequence[Source], terms: Mapping[str, File]) -> str:
    """Of the kept text, and of all that decides which words it has."""
    texts = [
        json.dumps([source.files["text"].sha256, *map(source.options.get, DECIDES_WORDS)])
        for source in sources
        if source.keeps_text
    ]
    lists = [terms[role].sha256 for role in ("listed", "variants") if role in terms]
    return hashlib.sha256("".join(sorted(texts) + lists).encode()).hexdigest()


def out_of_date(manifest: Manifest, name: str) -> str | None:
    """What has changed since an embedding was made, if anything has."""
    return _changed(manifest, manifest.embedding(name).recipe)


def stale_warning(manifest: Manifest, name: str) -> str | None:
    cause = out_of_date(manifest, name)
    return cause and f"The embedding {name} is out of date: {cause} since it was made. Make it again, or drop it."


def derives_from(recipe: Mapping[str, Any], kind: str) -> bool:
    """Whether an embedding, or one that it started from, was made from the store's "text" or from a "space"."""
    return bool(recipe) and (bool(_record(recipe, kind)) or derives_from(_record(recipe, "init"), kind))


def with_isa_digests(manifest: Manifest) -> dict[str, Embedding]:
    """Format 1 did not record which of its is-a pairs an embedding had used. They are taken to be the present ones."""
    embeddings = dict(manifest.embeddings)
    for name, embedding in manifest.embeddings.items():
        if (taxonomy := _record(embedding.recipe, "taxonomy")).get("name") == OWN_TAXONOMY:
            recorded = {"isa": isa_digest(manifest), **taxonomy}
            embeddings[name] = replace(embedding, recipe=embedding.recipe | {"taxonomy": recorded})
    return embeddings


def _changed(manifest: Manifest, recipe: Mapping[str, Any]) -> str | None:
    space, text, taxonomy, init = (_record(recipe, key) for key in ("space", "text", "taxonomy", "init"))
    if space:
        now = manifest.spaces.get(str(space.get("name")))
        if now and now.files["weights"].sha256 != space.get("digest"):
            return f"the space {space.get('name')} has changed"
        if space.get("tuples", tuples_digest(manifest)) != tuples_digest(manifest) and not now:
            return "the tuples have changed"
    if text and text.get("digest") != text_digest(manifest.sources, manifest.terms):
        return "the text or its terms have changed"
    if "isa" in taxonomy and taxonomy["isa"] != isa_digest(manifest):
        return "the is-a pairs have changed"
    return _changed(manifest, init) if init else None


def tuples_digest(manifest: Manifest) -> str:
    return hashlib.sha256("".join(sorted(file.sha256 for file in manifest.tuple_files())).encode()).hexdigest()


def isa_digest(manifest: Manifest) -> str:
    return "".join(manifest.derived[role].sha256[:32] for role in ("isa", "isa_words") if role in manifest.derived)


def _record(recipe: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    record = recipe.get(key)
    return record if isinstance(record, dict) else {}
