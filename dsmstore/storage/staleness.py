"""Telling whether an embedding is out of date, because what it was made from has changed."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from dsmstore.formats.files.s3 import Location
from dsmstore.storage.manifest import Embedding, File, Manifest, Source

OWN_TAXONOMY = "the store's isa tuples"
WORD_OPTIONS = ("language_name", "language_source", "lower_case", "fold_plurals")


def text_digest(sources: Sequence[Source], terms: Mapping[str, File]) -> str:
    """Return a hash of the kept text, and of the options and term lists that decide which words it has."""
    texts = [
        json.dumps([source.files["text"].sha256, *map(source.options.get, WORD_OPTIONS)])
        for source in sources
        if source.keeps_text
    ]
    lists = [terms[role].sha256 for role in ("listed", "variants") if role in terms]
    return hashlib.sha256("".join(sorted(texts) + lists).encode()).hexdigest()


def out_of_date(manifest: Manifest, name: str) -> str | None:
    """Say what has changed since an embedding was made, or return None if nothing has."""
    return _changed(manifest, manifest.embedding(name).recipe)


def stale_warning(folder: Location, manifest: Manifest, name: str) -> str | None:
    cause = out_of_date(manifest, name)
    if not cause:
        return None
    recipe = manifest.embedding(name).recipe
    cure = "Make it again from its files" if needs_outside_files(recipe) else f"Update it with: dsmstore build {folder}"
    if not any(source.keeps_text for source in manifest.sources):
        cure = "Run the command that made it again"
    return f"The embedding {name} is out of date: {cause} since it was made. {cure}"


def is_plain_training(recipe: Mapping[str, Any]) -> bool:
    """Say whether an embedding is skip-gram on the store's text, and nothing more."""
    return recipe["method"] == "sgns" and "text" in recipe and "init" not in recipe


def has_outside_words(recipe: Mapping[str, Any], sources: Sequence[Source] = ()) -> bool:
    """Say whether an embedding, or one that it started from, took words from a file that is none of `sources`."""
    names = {mark for source in sources for mark in (source.name, source.digest)}
    own = {corpus["digest"] for corpus in recipe.get("corpus") or [] if names & {corpus["name"], corpus["digest"]}}
    return bool(outside_inputs(recipe) - own) or ("init" in recipe and has_outside_words(recipe["init"], sources))


def needs_outside_files(recipe: Mapping[str, Any]) -> bool:
    """Say whether making an embedding again would need files that the store does not hold."""
    return bool(outside_inputs(recipe)) or _record(recipe, "taxonomy").get("name") not in (None, OWN_TAXONOMY)


def has_words_of_store(recipe: Mapping[str, Any], sources: Sequence[Source]) -> bool:
    """Say whether an embedding, or one that it started from, took words from the store or from a source's files."""
    shown = {mark for corpus in recipe.get("corpus") or [] for mark in (corpus["name"], corpus["digest"])}
    is_shown = any(source.is_corpus and shown & {source.name, source.digest} for source in sources)
    is_own = _record(recipe, "text") or _record(recipe, "space") or _walked(recipe).get("name") == OWN_TAXONOMY
    return bool(recipe) and bool(is_own or is_shown or has_words_of_store(_record(recipe, "init"), sources))


def outside_inputs(recipe: Mapping[str, Any]) -> set[str]:
    """Return the digests of the outside files that gave an embedding its words: vectors, corpora or a taxonomy."""
    inputs = [recipe["file"]] if "file" in recipe else list(recipe.get("corpus") or [])
    inputs += [walked] if (walked := _walked(recipe)) and walked.get("name") != OWN_TAXONOMY else []
    return {one["digest"] for one in inputs}


def space_record(manifest: Manifest, name: str) -> dict[str, str]:
    """Identify a space for a recipe. Its words are included, since respelling a word may not change the weights."""
    files = manifest.space(name).files
    digests = {"digest": files["weights"].sha256, "words": files["words"].sha256, "tuples": _tuples_digest(manifest)}
    return {"name": name, **digests}


def with_spaces_remade(old: Manifest, new: Manifest) -> dict[str, Embedding]:
    """Keep embeddings up to date when a space was rebuilt from the same tuples and recipe.

    Its weights are then the same, though another release may write them as other bytes.
    """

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
    """Return the record of the taxonomy that `--method walks` trained on. Other methods take no words from one."""
    return _record(recipe, "taxonomy") if recipe.get("method") == "walks" else {}


def _record(recipe: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    record = recipe.get(key)
    return record if isinstance(record, dict) else {}
