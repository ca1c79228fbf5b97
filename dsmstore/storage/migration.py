"""Reading stores of formats 1 and 2, and working out what those formats did not record, such as paths.

`upgrade_manifest` turns an old manifest into one of the current format, in memory, so a read-only store opens too.
It marks each table whose columns have changed since, and `upgraded_table` gives readers a temporary copy of such
a table with today's columns. The store's first write saves the new manifest.
"""

import glob
import hashlib
import itertools
import os
import tempfile
import threading
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dsmstore.errors import StoreError
from dsmstore.formats.files.s3 import Location, for_arrow

if TYPE_CHECKING:
    import polars as pl

Json = dict[str, Any]
EMBEDDING_DEFAULTS = {"dimensions": 128, "window": 2, "negatives": 5, "max_words": 1_000_000, "seed": 1}
SAMPLED_PATHS = 30

_writing_copy = threading.Lock()


def checksummed_fields(fields: Json, version: int) -> Json:
    """The part of a manifest that its checksum covers. Format 1 left the format's number out."""
    return fields if version == 1 else {"dsmstore_format": version, **fields}


def upgrade_manifest(fields: Json, version: int) -> None:
    """Change the JSON of an old manifest, in place, into that of the current format."""
    if version < 2:
        _from_format_1(fields)
    if version < 3:
        _from_format_2(fields)


def _from_format_1(fields: Json) -> None:
    derived, tuples = fields["derived"], [source["files"]["tuples"] for source in fields["sources"]]
    for source in fields["sources"]:
        if "sentences" in source["files"]:
            source["files"]["sentences"]["upgrade"] = ["sentences 1", source["name"]]
    if "isa" in derived:
        derived["isa"]["upgrade"] = ["isa 1"]
    # An embedding did not record which words or is-a pairs it was made from, so assume the present ones.
    tuples += [derived["shared_forms"]] if "shared_forms" in derived else []
    tuples_digest = hashlib.sha256("".join(sorted(file["sha256"] for file in tuples)).encode()).hexdigest()
    isa_digest = "".join(derived[role]["sha256"][:32] for role in ("isa", "isa_words") if role in derived)
    for embedding in fields["embeddings"].values():
        taxonomy, space = (embedding["recipe"].get(key) or {} for key in ("taxonomy", "space"))
        if taxonomy.get("name") == "the store's isa tuples":
            taxonomy.setdefault("isa", isa_digest)
        if space.get("name") in fields["spaces"]:
            space.setdefault("words", fields["spaces"][space["name"]]["files"]["words"]["sha256"])
            space.setdefault("tuples", tuples_digest)


def _from_format_2(fields: Json) -> None:
    """Upgrade a manifest of format 2. Its terms and hybrid index are dropped, and made in memory until rebuilt."""
    fields.pop("hybrid", None)
    fields["finds_terms"] = fields.get("terms", {}).pop("terms", None) is not None
    fields["needs_rebuild"] = bool(fields.get("text"))
    for source in fields["sources"]:
        if "column" in source["options"]:
            column = source["options"].pop("column")
            source["options"]["text_columns"] = [column] if column else []
        if "contexts" in source["options"] and "path" in source:  # format 1 never offered to keep the text
            source["options"]["keep_text"] = "text" in source["files"]
    if fields.get("decisions"):
        fields["decisions"]["upgrade"] = ["decisions 2"]
    for embedding in fields["embeddings"].values():
        embedding["settings"] = _chosen_settings(embedding["recipe"], embedding["dimensions"])


def _chosen_settings(recipe: Json, dimensions: int) -> Json:
    """Old recipes do not say which settings the user chose, so take those that differ from the defaults."""
    if recipe.get("method") == "svd":
        return {"dimensions": dimensions}
    chosen = {name: recipe[name] for name, usual in EMBEDDING_DEFAULTS.items() if recipe.get(name, usual) != usual}
    return chosen | ({"preset": recipe["preset"]} if recipe.get("preset") else {})


def former_home(store: Path, paths: list[str]) -> str:
    """Old formats did not record where the store was. Return the place that best explains its files' paths.

    For example, /b/store once was /a/store if it has /a/docs/x.txt and there is a /b/docs/x.txt. If /a/docs/x.txt is
    still there as well, that is believed only if /a/store is too, as it is after a project has been copied.
    """
    files = [Path(path.partition("#")[0]) for path in paths if Path(path).is_absolute()]
    files = files[:: 1 + len(files) // SAMPLED_PATHS]
    scores = {store: (sum(map(Path.exists, files)), 0.5)}
    for new, old in itertools.product(store.parents[:3], {folder for file in files for folder in file.parents}):
        found = sum((new / file.relative_to(old)).exists() for file in files if file.is_relative_to(old))
        home = old / store.relative_to(new)
        if found and home != store:
            scores[home] = max(scores.get(home, (0, 0)), (found, os.path.exists(home / "manifest.json")))  # noqa: PTH110
    return str(max(sorted(scores), key=scores.__getitem__))


def path_of_name(name: str, store: Path, given: Sequence[str] = ()) -> str:
    """Format 1 recorded a source only by its name as typed, so return the path that this name most likely meant.

    Look beside the store, then in the working folder, and then along the paths of the command's `given` files.
    """
    if "://" in name:
        return name
    along = (place for path in given for place in (Path(path), *Path(path).parents) if place.name == Path(name).name)
    places = itertools.chain([store.parent / name, Path(name)], along)
    found = (place for place in places if place.exists() or glob.glob(str(place)))  # noqa: PTH207
    return os.path.realpath(next(found, store.parent / name))


def former_folder(name: str, first_file: tuple[str, str] | None, store: Path) -> str | None:
    """Return the folder that a source came from, if any, given its name and the name and path of one of its files."""
    if first_file is None:
        return place if Path(place := path_of_name(name, store)).is_dir() else None
    file, path = map(Path, first_file)
    depth = len(file.relative_to(name).parts) if file.is_relative_to(name) else 0
    return str(path.parents[depth - 1]) if depth and path.parts[-depth:] == file.parts[-depth:] else None


def folder_options(options: Json) -> Json:
    """Return the options for new files in an old source's folder, without `contexts` if that is a parse's default."""
    by_default = options["contexts"] == "dependency"
    return {name: value for name, value in options.items() if name != "contexts" or not by_default}


def _sentences_of_format_1(table: "pl.DataFrame", source: str) -> "pl.DataFrame":
    """Add the confidences, which format 1 lacked, and use the source's name as each sentence's document."""
    import polars as pl

    return table.with_columns(document=pl.lit(source), pair_doubt=0, pair_definitions=0)


def _isa_of_format_1(table: "pl.DataFrame") -> "pl.DataFrame":
    import polars as pl

    return table.with_columns(weight=pl.col("count").cast(pl.Float32), definitions=pl.lit(0, pl.Int64))


def _decisions_of_format_2(table: "pl.DataFrame") -> "pl.DataFrame":
    """Turn the table into a log. In format 2 an acceptance outweighed a rejection, so acceptances go last."""
    import polars as pl

    log = table.rename({"hyponym": "term", "hypernym": "value"}).sort(
        pl.col("decision") == "accept", maintain_order=True
    )
    undoes = pl.lit([], pl.List(pl.Int64))
    return log.with_columns(action=1, time=pl.lit(None, pl.Datetime), undoes=undoes, proposed=pl.lit(None, pl.String))


# A file's `upgrade` is one of these names, followed by the function's other arguments.
TABLE_UPGRADES: dict[str, Callable[..., "pl.DataFrame"]] = {
    "sentences 1": _sentences_of_format_1,
    "isa 1": _isa_of_format_1,
    "decisions 2": _decisions_of_format_2,
}


def upgraded_table(path: Location, sha256: str, upgrade: list[str]) -> Path:
    """Return a copy of an old table that has today's columns. The copy is deleted when the process ends."""
    import polars as pl
    import pyarrow.parquet as pq

    name = hashlib.sha256(repr([sha256, *upgrade]).encode()).hexdigest()
    copy = Path(_copies().name, f"{name}.parquet")
    with _writing_copy:
        if not copy.exists():
            table = pl.DataFrame(pq.ParquetFile(for_arrow(path)).read())
            upgraded, draft = TABLE_UPGRADES[upgrade[0]](table, *upgrade[1:]), copy.with_suffix(".draft")
            try:
                pq.write_table(upgraded.to_arrow(), draft)
            except OSError:
                raise StoreError(
                    f"Cannot write to {copy.parent}, where an older store's tables are converted. "
                    "Check its free space, or set TMPDIR to another folder."
                ) from None
            draft.replace(copy)
    return copy


@cache
def _copies() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="dsmstore-")
