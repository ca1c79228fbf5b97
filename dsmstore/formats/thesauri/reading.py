"""Reading a thesaurus or a list of terms, from a table, a text file, RDF or OBO."""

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

RDF_EXTENSIONS = (".ttl", ".turtle", ".n3", ".nt", ".nq", ".trig", ".jsonld", ".rdf", ".rdfs", ".owl", ".skos", ".xml")
EXTENSIONS = (*RDF_EXTENSIONS, ".obo", ".ofn", ".owx", ".omn")
XML_START = re.compile(rb"\W{0,3}\s*<(\?xml|!|[\w.-]+(:[\w.-]+)?\s)")
# The syntaxes of OWL that are not RDF, by how a line starts.
OTHER_SYNTAXES = {
    "OWL/XML": re.compile(rb"\A<(\w+:)?Ontology\b"),
    "OWL's functional syntax": re.compile(rb"(?m)^(Prefix|Ontology)\s*\("),
    "OWL's Manchester syntax": re.compile(rb"(?m)^(Prefix|Ontology|Class): "),
}
BLOCK_BYTES = 1 << 24
BYTES_PER_BYTE = 12  # the memory that each byte of RDF or OBO takes once it is parsed


def read_thesaurus(
    given: Terms | Edges, resources: Resources, encoding: str | None, language: str | None = None, *, are_edges: bool
) -> Thesaurus:
    """Read a thesaurus in any format. `are_edges` says that column 2 of a table with no header holds parents."""
    if isinstance(given, str | PathLike) and is_thesaurus_file(given):
        return read_thesaurus_file(Path(given), encoding, language, resources)
    from dsmstore.formats.thesauri.tables import read_table

    return read_table(as_table(given, are_edges), resources, encoding, are_edges)


def as_table(given: Terms | Edges, are_edges: bool) -> object:
    """Turn a Python list of terms or of pairs into a table. A table or a file's name is returned as it is."""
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
    """Whether a file is RDF or OBO, going by its name. A .json file is RDF if it has JSON-LD's keywords."""
    if not isinstance(given, str | PathLike):
        return False
    if extension(path := Path(given)) == ".json" and path.is_file():
        return bool(re.search(rb'"@(context|graph|id)"\s*:', TextStream(path).content()))
    return extension(path) in EXTENSIONS


def read_thesaurus_file(
    path: Path, encoding: str | None = None, language: str | None = None, resources: Resources | None = None
) -> Thesaurus:
    stream, suffix = TextStream(path, encoding), extension(path)
    content = stream.content()
    if resources is not None:
        resources.require(BYTES_PER_BYTE * len(content), f"Reading {stream.name}")
    # Ontology editors save Turtle and RDF/XML alike as .owl. In UTF-16, every other byte is zero.
    if XML_START.match(content[:1024].replace(b"\0", b"")):
        text, syntax = _plain_xml(content, stream.name, encoding), ".rdf"
    else:
        stream.longest_line = sys.maxsize
        text = b"".join(stream.blocks(BLOCK_BYTES))
        syntax = ".jsonld" if suffix == ".json" else suffix if suffix in (".nt", ".nq", ".trig", ".jsonld") else ".ttl"
        check_utf8(text, stream.name)
    if suffix == ".obo":
        from dsmstore.formats.thesauri.obo import read_obo

        return read_obo(stream.name, text)
    for name, start in OTHER_SYNTAXES.items():
        if start.search(text, 0, 4096):
            cure = "Save it as RDF/XML or Turtle, with Protégé or with: robot convert"
            raise InputError(stream.name, f"it is in {name}, which is not read", cure)
    from dsmstore.formats.thesauri.rdf import read_rdf

    return read_rdf(stream.name, text, syntax, language)


def _plain_xml(content: bytes, name: str, encoding: str | None) -> bytes:
    """Return XML as UTF-8, with its own entities written out. lxml refuses external ones, and any that grow too far."""
    from lxml import etree

    from dsmstore.formats.thesauri.triples import unreadable

    parser = etree.XMLParser(encoding=encoding, resolve_entities="internal")
    try:
        return bytes(etree.tostring(etree.fromstring(content.lstrip(), parser), encoding="utf-8"))
    except SyntaxError as error:
        raise unreadable(name, error) from None
