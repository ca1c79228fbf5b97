"""Chooses the output format of a hierarchy from the options and the file name, and writes the hierarchy in it."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa

from dsmstore.engines.duck import Session
from dsmstore.errors import UsageError, unknown_choice
from dsmstore.formats.outputs import sheets
from dsmstore.formats.outputs.drawings import dot, tree
from dsmstore.formats.outputs.rows import FORMATS, choose_format
from dsmstore.formats.outputs.saving import check_terminal, save_rows, save_text
from dsmstore.formats.pages.tree import tree_page
from dsmstore.formats.thesauri.concepts import Thesaurus
from dsmstore.formats.thesauri.hierarchy import Hierarchy
from dsmstore.formats.thesauri.identifiers import BASE_IRI, ID_RANGE, IRI, iris, with_new_ids
from dsmstore.formats.thesauri.obo_writing import obo_text
from dsmstore.formats.thesauri.rdf_writing import rdf_text
from dsmstore.formats.thesauri.table_writing import term_table
from dsmstore.reporting import log

TEXTS = ("tree", "skos", "owl", "obo", "dot", "html")
TABLES = ("sheet", "terms")
EXTENSIONS = {
    **dict.fromkeys((".ttl", ".rdf", ".xml", ".nt", ".jsonld"), "rdf"),  # in the vocabulary that is extended, or SKOS
    **{".owl": "owl", ".obo": "obo", ".dot": "dot", ".gv": "dot", ".csv": "sheet", ".xlsx": "sheet"},
    **dict.fromkeys((".html", ".htm"), "html"),
}
SYNTAXES = {".rdf": ".rdf", ".xml": ".rdf", ".owl": ".rdf", ".nt": ".nt", ".jsonld": ".jsonld"}


@dataclass(frozen=True)
class Form:
    """How to write a hierarchy.

    `content` is one of TEXTS or TABLES, `rdf`, `edges` or `ranking`. `rows` is a table's file format, such as `csv`.
    """

    content: str
    rows: str | None
    syntax: str
    base_iri: str
    suggest: int
    evidence: bool
    additions: bool
    is_usual: bool  # whether it is a table by default, because no option asked for a format
    screen: int  # the terminal's width, to which a table is cut, or 0
    new_ids: str | None = None
    decided: Sequence[dict[str, object]] = ()  # the decisions that a sheet lists after its concepts
    page: dict[str, Any] = field(default_factory=dict)  # more arguments for `tree_page`

    @property
    def has_evidence(self) -> bool:
        return self.evidence or self.content in ("sheet", "html")

    def keeping(self, existing: Thesaurus) -> "Form":
        """Choose the output form for a table that is being extended, so that the table's own columns are kept."""
        source = existing.source
        if not self.is_usual or source is None or source.layout is None:
            return self
        edges = (source.layout.roles.get("term"), source.layout.roles.get("broader"))
        if source.layout.kind == "parents" and all(
            at in edges or name in ("", "score", "hypernym_added") for at, name in enumerate(source.header)
        ):
            return self
        if source.header == [""] and self.rows == "tsv":
            return replace(self, content="lines", rows=None)
        if self.content == "sheet":
            log.info(f"Writing an extended copy of {source.name}. For a sheet to review, give --format sheet.")
        return replace(self, content="terms")

    def table(self, hierarchy: Hierarchy) -> pa.Table:
        """Return the hierarchy as a table. For a form that is text, such as SKOS, return its edges."""
        if self.content == "sheet":
            return sheets.sheet(hierarchy, self.decided)
        if self.content == "ranking":
            return sheets.ranking_table(hierarchy, self.suggest, self.evidence)
        if self.content == "terms":
            return term_table(self._in_vocabulary(hierarchy, "table"), self.base_iri, self.additions)
        return sheets.edge_table(hierarchy if self.additions else hierarchy.whole(), self.evidence)

    def text(self, hierarchy: Hierarchy) -> Iterator[str]:
        if self.content in ("tree", "dot"):
            shown = hierarchy if self.additions else hierarchy.whole()
            return tree(shown, self.evidence) if self.content == "tree" else dot(shown)
        if self.content == "lines":  # an indented list, or a list of paths
            return (f"{line}\n" for line in replace(self, content="terms").table(hierarchy)[0].to_pylist())
        if self.content == "html":
            return iter(
                [tree_page(replace(hierarchy, existing=Thesaurus()) if self.additions else hierarchy, **self.page)]
            )
        if self.content == "obo":
            return obo_text(self._in_vocabulary(hierarchy, "obo"), self.additions)
        source = hierarchy.existing.source
        own = "owl" if source and source.vocabulary == "owl" else "skos"
        vocabulary = own if self.content == "rdf" else self.content
        return rdf_text(
            self._in_vocabulary(hierarchy, vocabulary), vocabulary, self.syntax, self.base_iri, self.additions
        )

    def save(self, hierarchy: Hierarchy, output: Path | BinaryIO, session: Session) -> None:
        if self.rows:
            session.attach("result", self.table(hierarchy))
            save_rows(session.connection, "FROM result", output, self.rows, self.screen)
        else:
            save_text(self.text(hierarchy), output)

    def _in_vocabulary(self, hierarchy: Hierarchy, vocabulary: str) -> Hierarchy:
        """Give new concepts their ids. To convert a thesaurus, as from OBO to SKOS, treat all its concepts as new."""
        source, hierarchy = hierarchy.existing.source, with_new_ids(hierarchy, self.new_ids, self.base_iri)
        if source is None or source.vocabulary == vocabulary or self.additions:
            return hierarchy
        if source.vocabulary != "table":
            log.warning(
                f"Converted {source.name} from {source.vocabulary.upper()}: only its ids, labels, definitions "
                f"and parents are written, in one language. To keep all, give --format {source.vocabulary}."
            )
        whole = hierarchy.whole()
        if source.prefixes and vocabulary != "table":
            ids = iris(hierarchy, self.base_iri)
            return replace(whole, concepts=[concept._replace(id=ids[concept.label]) for concept in whole.concepts])
        return whole


def choose_form(
    format: str | None,
    output: Path | BinaryIO | None,
    *,
    base_iri: str | None,
    suggest: int | None,
    evidence: bool,
    additions: bool,
    is_partial: bool = False,
    new_ids: str | None = None,
) -> Form:
    """Check the options, and choose the form. `is_partial` means that --since or --undecided leaves terms out."""
    if not IRI.fullmatch(base_iri := base_iri or BASE_IRI):
        raise UsageError(f"--base-iri takes an IRI such as https://example.org/terms/, not {base_iri!r}.")
    if new_ids and not ID_RANGE.fullmatch(new_ids):
        raise UsageError(f"--new-ids takes a range such as ENVO:03600000-03600999, not {new_ids!r}.")
    path = output if isinstance(output, Path) else None
    terminal = not isinstance(output, Path | None) and output.isatty()
    format, suffix = (format or "").lower(), path.suffix.lower() if path else ""
    if format and format not in (*TEXTS, *TABLES, *FORMATS):
        raise unknown_choice("format", format, (*TEXTS, *TABLES, *FORMATS))
    content = format or EXTENSIONS.get(suffix) or ("tree" if terminal and suggest is None else "edges")
    content = "edges" if content in FORMATS else content
    if suggest is not None:
        if suggest < 1 or not (content == "edges" or (content == "sheet" and not format)):
            raise UsageError(
                "--suggest takes 1 or more, and gives a table. Write it as tsv, csv, xlsx, jsonl or parquet."
            )
        content = "ranking"
    if is_partial and content in ("skos", "owl", "obo", "rdf", "terms"):
        raise UsageError("--since and --undecided leave terms out, so they are for a sheet or a tree, not a thesaurus.")
    is_text = content in (*TEXTS, "rdf")
    rows = None if is_text else choose_format(format if format in FORMATS else None, path, terminal)
    check_terminal(rows, terminal)
    additions = additions or is_partial
    is_usual = output is not None and content in ("edges", "sheet") and not (format or evidence or additions)
    screen = shutil.get_terminal_size((0, 0)).columns if terminal and format not in FORMATS else 0
    syntax = SYNTAXES.get(suffix, ".ttl")
    return Form(content, rows, syntax, base_iri, suggest or 0, evidence, additions, is_usual, screen, new_ids)
