"""CoNLL-U Plus, whose first line names its columns, as plain CoNLL-U."""

import re

from dsmstore.errors import InputError

COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
DECLARATION = re.compile(rb"\s*#\s*global\.columns\s*=(.*)")


def declared_columns(start: bytes) -> list[str] | None:
    """The columns that a file's first line names, unless they are the usual ten."""
    found = DECLARATION.match(start)
    columns = found[1].decode(errors="replace").upper().split() if found else None
    return None if columns == list(COLUMNS) else columns


def standard_columns(content: bytes, columns: list[str], file: str, lines_before: int = 0) -> bytes:
    """Whole lines with the usual ten columns, where one that the file lacks is `_`. Each line keeps its place."""
    import polars as pl

    if missing := [name for name in ("ID", "FORM") if name not in columns]:
        raise InputError(file, f"its global.columns has no {missing[0]}", "Add that column", 1)
    line = pl.col("line")
    fields = line.str.strip_suffix("\r").str.split("\t")
    is_token = ~line.str.contains(r"^(#|\s*$)")
    lines = pl.DataFrame({"line": content.decode().split("\n")})
    sizes = lines.select(pl.when(is_token).then(fields.list.len()).otherwise(len(columns))).to_series()
    if len(wrong := (sizes != len(columns)).arg_true()):
        cause = f"global.columns names {len(columns)} fields, and the line has {sizes[wrong[0]]}"
        raise InputError(file, cause, "Correct the line", lines_before + wrong[0] + 1)
    cells = [
        fields.list.get(columns.index(name), null_on_oob=True) if name in columns else pl.lit("_") for name in COLUMNS
    ]
    standard = pl.when(is_token).then(pl.concat_str(cells, separator="\t")).otherwise(line)
    return str(lines.select(standard.str.join("\n")).item()).encode()
