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


def has_words_of_store(recipe: Mapping[str, Any], sources: Sequence[Source]) -> bool:
    """Whether an embedding, or one that it started from, took words from the store, or from a source's own files."""
    shown = {mark for corpus in recipe.get("corpus") or [] for mark in (corpus["name"], corpus["digest"])}
    is_shown = any(source.is_corpus and shown & {source.name, source.digest} for source in sources)
    is_own = _record(recipe, "text") or _record(recipe, "space") or _walked(recipe).get("name") == OWN_TAXONOMY
    return bool(recipe) and bool(is_own or is_shown or has_words_of_store(_record(recipe, "init"), sources))


def outside_inputs(recipe: Mapping[str, Any]) -> set[str]:
    """The digests of the vector files, corpora and walked taxonomies that gave an embedding words."""
    inputs = [recipe["file"]] if "file" in recipe else list(recipe.get("corpus") or [])
    inputs += [walked] if (walked := _walked(recipe)) and walked.get("name") != OWN_TAXONOMY else []
    return {one["digest"] for one in inputs}


def space_record(manifest: Manifest, name: str) -> dict[str, str]:
    """The weights are stored by number, so a word that is spelled anew may leave them as they were."""
    files = manifest.space(name).files
    digests = {"digest": files["weights"].sha256, "words": files["words"].sha256, "tuples": _tuples_digest(manifest)}
    return {"name": name, **digests}


def with_spaces_remade(old: Manifest, new: Manifest) -> dict[str, Embedding]:
    """A space of the same tuples and recipe has the same weights, though another release wrote them in other bytes."""

    def renewed(recipe: dict[str, Any]) -> dict[str, Any]:
        name, init = _record(recipe, "space").get("name"), _record(recipe, "init")
        is_alike = name in old.spaces and name in new.spaces and old.spaces[name].recipe == new.spaces[name].recipe
        if is_alike and recipe["space"] == space_record(old, str(name)):
            return recipe | {"space": space_record(new, str(name))}
        return recipe | {"init": renewed(dict(init))} if init else recipe

    if _tuples_digest(old) != _tuples_digest(new):
        return new.embeddings
    return {name: replace(embedding, recipe=renewed(embedding.recipe)) for name, embedding in new.embeddings.items()}


def _changed(manifest: Manifest, recipe: Mapping[str, Any]) -> str | None:
    space, text, taxonomy, init = (_record(recipe, key) for key in ("space", "text", "taxonomy", "init"))
    if space:
        if (name := str(space.get("name"))) in manifest.spaces:
            now = space_record(manifest, name)
            if any(space.get(key, now[key]) != now[key] for key in ("digest", "words")):
                return f"the space {name} has changed"
        elif space.get("tuples", _tuples_digest(manifest)) != _tuples_digest(manifest):
            return "the tuples have changed"
    if text and text.get("digest") != text_digest(manifest.sources, manifest.terms):
        return "the text or its terms have changed"
    if "isa" in taxonomy and taxonomy["isa"] != isa_digest(manifest):
        return "the is-a pairs have changed"
    return _changed(manifest, init) if init else None


def _tuples_digest(manifest: Manifest) -> str:
    return hashlib.sha256("".join(sorted(file.sha256 for file in manifest.tuple_files())).encode()).hexdigest()


def isa_digest(manifest: Manifest) -> str:
    return "".join(manifest.derived[role].sha256[:32] for role in ("isa", "isa_words") if role in manifest.derived)


def _walked(recipe: Mapping[str, Any]) -> Mapping[str, Any]:
    return _record(recipe, "taxonomy") if recipe.get("method") == "walks" else {}


def _record(recipe: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    record = recipe.get(key)
    return record if isinstance(record, dict) else {}
