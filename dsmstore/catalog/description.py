"""The rows of `info`, which describe a store's sources, spaces and embeddings from its manifest."""

from collections.abc import Iterable
from typing import Any

from dsmstore.engines.duck import Rows, Session
from dsmstore.reporting import counted
from dsmstore.storage.manifest import DEFAULT_SPACE, File, Manifest, Recipe, Source
from dsmstore.storage.staleness import out_of_date


def info(session: Session, name: str, manifest: Manifest) -> Rows:
    """A row for the store, for each source, for each space and for each embedding."""
    files = manifest.space(DEFAULT_SPACE).files
    sizes = ", ".join(f"{files[role].rows:,} {role}" for role in ("words", "links", "contexts"))
    rows: list[tuple[Any, ...]] = [
        ("store", name, manifest.tuples, _bytes(manifest.files()), f"{sizes}; format {manifest.format}")
    ]
    for source in manifest.sources:
        tuples = source.files["tuples"].rows if "tuples" in source.files else None
        rows.append(("source", source.name, tuples, _bytes(source.files.values()), _details(source)))
    for origin in manifest.origins:
        rows.append(("remembered", origin.name, None, 0, f"build reads {origin.path}"))
    if kept := [source for source in manifest.sources if source.keeps_text]:
        held = f"the store holds the text of {counted(sum(source.documents for source in kept), 'document')}"
        held += f"; {counted(manifest.terms['listed'].rows, 'listed term')}" if "listed" in manifest.terms else ""
        tuples = manifest.text["tuples"].rows if "tuples" in manifest.text else 0
        rows.append(("text", "text", tuples, _bytes(manifest.text.values()), held))
    for space_name, space in manifest.spaces.items():
        rows.append(
            ("space", space_name, space.files["weights"].rows, _bytes(space.files.values()), _options(space.recipe))
        )
    if pairs := manifest.derived.get("isa"):
        words = f"{manifest.derived['isa_words'].rows:,} words"
        rows.append(("patterns", "isa", pairs.rows, _bytes(manifest.derived.values()), words))
    for embedding_name, embedding in manifest.embeddings.items():
        made = f"{embedding.files['vectors'].rows:,} × {embedding.dimensions}; {_record(embedding.recipe)}"
        if cause := out_of_date(manifest, embedding_name):
            made = f"out of date: {cause}; {made}"
        rows.append(("embedding", embedding_name, None, _bytes(embedding.files.values()), made))
    return session.values(["kind", "name", "tuples", "bytes", "details"], rows)


def list_spaces(session: Session, manifest: Manifest) -> Rows:
    rows = [
        (
            name,
            recipe.weighting,
            " ".join(recipe.links) or None,
            recipe.min_weight,
            recipe.top_features,
            space.files["weights"].rows,
        )
        for name, space in manifest.spaces.items()
        for recipe in [space.recipe]
    ]
    listing = session.values(["space", "weighting", "links", "min_weight", "top_features", "tuples"], rows)
    types = "links::VARCHAR AS links, min_weight::DOUBLE AS min_weight, top_features::BIGINT AS top_features"
    return listing._replace(query=f"SELECT * REPLACE ({types}) {listing.query}")


def _details(source: Source) -> str:
    details = [f"id {source.id}"]
    if "files" in source.files:
        details.append(counted(source.files["files"].rows, "file"))
    if source.keeps_text:
        details += [counted(source.rows, "sentence"), f"language {source.options.get('language_name')}", "text kept"]
    else:
        details += [f"{source.rows:,} rows"] + ["text not kept"] * source.is_corpus
    if skipped := source.files.get("skipped"):
        details.append(f"{skipped.rows:,} skipped, in {skipped.path}")
    return "; ".join(details)


def _bytes(files: Iterable[File]) -> int:
    return sum(file.bytes for file in set(files))


def _options(recipe: Recipe) -> str:
    chosen = {name: value for name, value in vars(recipe).items() if value not in (None, [])}
    return "; ".join(
        f"{name} {' '.join(value) if isinstance(value, list) else value}" for name, value in chosen.items()
    )


def _record(recipe: dict[str, Any]) -> str:
    """Describe how an embedding was made: its settings, and the names of its inputs."""

    def shown(value: Any) -> str:
        if isinstance(value, list):
            return " ".join(map(shown, value))
        return str(value.get("name") if isinstance(value, dict) else value)

    listed = {name: value for name, value in recipe.items() if name != "language_source"}  # a whole file
    return "; ".join(f"{name} {shown(value)}" for name, value in listed.items() if value not in (None, []))
