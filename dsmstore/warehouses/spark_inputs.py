"""Tuples, pairs and terms as Spark frames. Parquet is read by the executors, and anything else by the driver."""

import re
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from dsmstore.discovery.inputs import given_pairs, given_terms
from dsmstore.engines.duck import Session
from dsmstore.engines.spark import hadoop_path
from dsmstore.errors import InputError
from dsmstore.formats.arrays import to_table
from dsmstore.formats.files.s3 import SCHEMES, URL, location, scheme
from dsmstore.formats.files.streams import extension
from dsmstore.formats.inputs import pair_roles, tuples
from dsmstore.formats.tables import term_roles
from dsmstore.formats.tables.reader import EXTENSIONS
from dsmstore.formats.tables.roles import Names, named_roles
from dsmstore.formats.tables.versioned import KINDS, refuse_versioned

ORDER = "dsm_position"
ESCAPED = "=[^/]*%25[89A-Fa-f]"  # matches a partition whose value has a non-ASCII letter, in a file's URI


def place_of(given: str | PathLike[str]) -> Any:
    """Return a `Path`, an `S3Path` or, for any other URL such as hdfs://, its text for Hadoop to read."""
    if scheme(given) in (None, *SCHEMES):
        return location(given)
    kind, rest = URL.findall(str(given))[0]
    return Path("/", rest) if kind == "file" else f"{kind}://{rest}"


def is_frame(source: Any) -> bool:
    return hasattr(source, "sparkSession")


def read_parquet(spark: Any, *places: Any) -> Any:
    from pyspark.sql.functions import col, decode, encode, when

    if absent := [place for place in places if isinstance(place, Path) and not place.exists()]:
        raise InputError(str(absent[0]), "there is no such file or folder", "Check the path")
    for place in places:
        if isinstance(place, str):
            _refuse_versioned_url(spark, place)
        else:
            refuse_versioned(place)
    frame = spark.read.parquet(*map(hadoop_path, places))
    # Arrow and DuckDB write the partition é as %C3%A9, which Spark reads as two letters of Latin-1.
    for name in {name for file in frame.inputFiles() for name in re.findall(f"/([^/=]+){ESCAPED}", file)}:
        if name in frame.columns:
            is_escaped = col("_metadata.file_path").rlike(f"/{re.escape(name)}{ESCAPED}")
            mended = decode(encode(column(name), "ISO-8859-1"), "UTF-8")
            frame = frame.withColumn(name, when(is_escaped, mended).otherwise(column(name)))
    return frame


def tuple_frame(frame: Any, name: str) -> Any:
    """Select word, link, context and weight from a frame, whose columns may have any name that `ingest` knows."""
    from pyspark.sql import functions

    roles = _roles(frame, tuples.NAMES)
    if not {"word", "context"} <= roles.keys() or len(roles) < min(4, len(frame.columns)):
        cause = f"cannot tell the word, link, context and weight from the columns {', '.join(frame.columns)}"
        raise InputError(name, cause, "Give them those names")
    defaults = {"link": functions.lit(tuples.FIXED_LINK), "weight": functions.lit(1)}
    types = dict.fromkeys(tuples.NAMES, "string") | {"weight": "double"}
    return frame.select([(defaults | roles)[role].cast(kind).alias(role) for role, kind in types.items()])


def pair_frame(spark: Any, session: Session, source: Any, encoding: str | None) -> Any:
    """Return pairs as a Spark frame: a column that keeps their order, hyponym, hypernym, and any other columns."""
    if (large := _ordered(spark, source)) is None:
        table = given_pairs(source, session.resources, encoding)
        return spark.createDataFrame(
            session.query(f"SELECT row_number() OVER () AS {ORDER}, * FROM given", given=table)
        )
    frame, order = large
    named = named_roles(frame.columns, {role: pair_roles.NAMES[role] for role in ("hyponym", "hypernym")})
    free = [at for at in range(len(frame.columns)) if at not in named.values()]
    if len(frame.columns) < 2:
        raise InputError("the pairs", "there are not two columns of words", "Give a hyponym and a hypernym in each row")
    chosen = {role: named[role] if role in named else free.pop(0) for role in ("hyponym", "hypernym")}
    words = [column(frame.columns[at]).cast("string").alias(role) for role, at in chosen.items()]
    return frame.select(order.alias(ORDER), *words, *(column(frame.columns[at]) for at in free))


def term_frame(spark: Any, session: Session, source: Any, encoding: str | None) -> Any:
    """Return terms as a Spark frame of position and term. A string is one term, and a `Path` is a file."""
    if isinstance(source, str) or (large := _ordered(spark, source)) is None:
        listing = given_terms(source, session.resources, encoding).unique()
        return spark.createDataFrame(to_table(position=np.arange(len(listing)), term=listing))
    frame, order = large
    term = _roles(frame, term_roles.LISTED).get("term", column(frame.columns[0]))
    return frame.select(order.alias("position"), term.cast("string").alias("term")).dropna()


def column(name: str) -> Any:
    """Return a Spark column by name. The name is quoted, or a dot in it would mean a field of a struct."""
    from pyspark.sql import functions

    return functions.col(f"`{name.replace('`', '``')}`")


def _refuse_versioned_url(spark: Any, url: str) -> None:
    """Refuse a Delta, Iceberg or Hudi table at a URL whose files only Hadoop can list."""
    from pyspark.errors import AnalysisException

    for marker, (kind, _) in KINDS.items():
        with suppress(AnalysisException):  # nothing matches
            if spark.read.format("binaryFile").load(f"{hadoop_path(url)}/{marker}").inputFiles():
                cause = f"it is {kind} table, whose files also hold its deleted rows"
                raise InputError(url, cause, "Read it with Spark, and pass the frame to dsmstore.spark")


def _ordered(spark: Any, source: Any) -> tuple[Any, Any] | None:
    """For a Spark frame or Parquet table, return the frame and an expression for its row order. Otherwise None."""
    from pyspark.sql import functions

    if is_frame(source):
        return source, functions.monotonically_increasing_id()
    if not isinstance(source, str | PathLike):
        return None
    suffix, place = extension(Path(source)), place_of(source)
    if EXTENSIONS.get(suffix) == "parquet" or (place.is_dir() if isinstance(place, Path) else not suffix):
        return read_parquet(spark, place), functions.struct("_metadata.file_path", "_metadata.row_index")
    return None


def _roles(frame: Any, names: Names) -> dict[str, Any]:
    return {role: column(frame.columns[at]) for role, at in named_roles(frame.columns, names).items()}
