"""A thesaurus or a list of terms, from any kind of file that can hold one."""

import re
import sys
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

import pyarrow as pa

from dsmstore.arguments import Edges, Terms, is_source
from dsmstore.errors import InputError, UsageError
from dsmstore.formats.files.streams import TextStream, check_utf8, extension
from dsmstore.formats.thesauri.concepts import Thesaurus
from dsmstore.resources import Resources

EXTENSIONS = (".ttl", ".turtle", ".n3", ".nt", ".jsonld", ".rdf", ".rdfs", ".owl", ".skos", ".xml", ".obo")
XML_START = re.compile(rb"\s*<(\?xml|!|[\w.-]+(:[\w.-]+)?\s)")
NESTED_ENTITY = re.compile(rb"""<!ENTITY\s[^"'<]*(?:"(?:[^"&]*&){2}|'(?:[^'&]*&){2})""")
BLOCK_BYTES = 1 << 24
BYTES_PER_BYTE = 12  # of RDF or OBO, once it is parsed


def read_thesaurus(
    given: Terms | Edges, resources: Resources, encoding: str | None, language: str | None = None, *, are_edges: bool
) -> Thesaurus:
    """`are_edges` says whether the second column of a table with no header holds parents."""
    if isinstance(given, str | PathLike) and is_thesaurus_file(given):
        return read_thesaurus_file(Path(given), encoding, language, resources)
    from dsmstore.formats.thesauri.tables import read_table

    return read_table(as_table(given, are_edges), resources, encoding, are_edges)


def as_table(given: Terms | Edges, are_edges: bool) -> object:
    """A list of terms or of pairs as a table. Anything else is one already, or names a file."""
    if is_source(given):
        return given
    items: list[object] = list(given) if isinstance(given, Iterable) else [given]
    if not are_edges and all(isinstance(item, str) for item in items):
        return pa.table({"term": pa.array(items, pa.string())})
    pairs = [item for item in items if isinstance(item, tuple | list) and len(item) == 2]
    if len(pairs) < len(items) or not all(isinstance(term, str | None) for pair in pairs for term in pair):
        wanted = "(hyponym, hypernym)" if are_edges else "terms"
        raise UsageError(f"Give a file, a table, or a list of {wanted}.")
    return pa.table([pa.array([pair[side] for pair in pairs], pa.string()) for side in (0, 1)], ["term", "broader"])


def is_thesaurus_file(given: object) -> bool:
    """Whether it is named as RDF or OBO is. Anything else is a table."""
    return isinstance(given, str | PathLike) and extension(Path(given)) in EXTENSIONS


def read_thesaurus_file(
    path: Path, encoding: str | None = None, language: str | None = None, resources: Resources | None = None
) -> Thesaurus:
    stream = TextStream(path, encoding)
    stream.longest_line = sys.maxsize
    text, suffix = b"".join(stream.blocks(BLOCK_BYTES)), extension(path)
    check_utf8(text, stream.name)
    if resources is not None:
        resources.require(BYTES_PER_BYTE * len(text), f"Reading {stream.name}")
    if suffix == ".obo":
        from dsmstore.formats.thesauri.obo import read_obo

        return read_obo(stream.name, text)
    from dsmstore.formats.thesauri.rdf import read_rdf

    # Ontology editors save Turtle and RDF/XML alike as .owl.
    syntax = suffix if suffix in (".nt", ".jsonld") else ".rdf" if XML_START.match(text) else ".ttl"
    if syntax == ".rdf":
        if nested := NESTED_ENTITY.search(text):
            cause, line = (
                "an entity is made of several others, which can grow without bound",
                text.count(b"\n", 0, nested.start()) + 1,
            )
            raise InputError(stream.name, cause, "Write its text out", line)
        text = re.sub(rb"""\A(\s*<\?xml[^>]*encoding\s*=\s*["'])[^"']*""", rb"\1utf-8", text)  # as it now is
    return read_rdf(stream.name, text, syntax, path.absolute().as_uri(), language)
