"""Turns a new store into one of an old format, for tests that need such a store beside its own documents."""

import json

from dsmstore.storage.manifest import _digest


def _rewrite(store, version, change):
    fields = json.loads((store / "manifest.json").read_text())
    for key in ("dsmstore_format", "checksum", "taxonomy", "origins", "removed", "home", "needs_rebuild"):
        del fields[key]
    del fields["finds_terms"]
    for embedding in fields["embeddings"].values():
        del embedding["settings"]
    for source in fields["sources"]:
        options = source["options"]
        del source["has_pages"], options["keep_text"], options["id_column"]
        options["column"] = next(iter(options.pop("text_columns")), None)
    change(fields)
    whole = {"dsmstore_format": version, "checksum": _digest(fields, version), **fields}
    (store / "manifest.json").write_text(json.dumps(whole))


def as_format_2(store):
    _rewrite(store, 2, lambda fields: None)


def as_format_1(store):
    """The store must have been made with --no-keep-text and --no-patterns."""

    def change(fields):
        for key in ("text", "hybrid", "terms", "decisions"):
            del fields[key]
        for source in fields["sources"]:
            source["files"].pop("files", None)
            del source["path"], source["documents"]

    _rewrite(store, 1, change)
