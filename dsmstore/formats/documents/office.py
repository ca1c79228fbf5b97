"""The text of Word, PowerPoint, OpenDocument and EPUB files, each of which is a zip archive of XML."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any
from urllib.parse import unquote

from bs4.dammit import UnicodeDammit
from lxml import etree

from dsmstore.errors import InputError
from dsmstore.formats.documents.letters import paragraph_lines, raised
from dsmstore.formats.documents.markup import html_text

Element = Any
Rule = Callable[[str, Element, str], str]  # from an element's name, itself and the text inside it, to its text

DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, LookupError, ValueError, SyntaxError, AttributeError)
SET_ASIDE = ("txbxContent", "note", "text-box")  # these follow the document, so that they cut no sentence
UNSEEN = ("del", "moveFrom", "Fallback", "rt", "tracked-changes", "annotation", "note-citation", "placeholder", "desc")


def office_text(content: bytes, name: str, format: str) -> str:
    """Return what a reader sees, with tracked changes accepted and a paragraph on each line."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return paragraph_lines("\n".join(READERS[format](archive)).split("\n"))
    except DAMAGED:
        cause = f"is not a .{format} file, or is cut short or damaged, or needs a password"
        raise InputError(name, cause, f"Save it again as .{format}, without a password") from None


def _word(archive: zipfile.ZipFile) -> Iterator[str]:
    styles = {_value(one, "styleId"): one for part in _parts(archive, "word/styles") for one in part.iter("{*}style")}

    @cache
    def inherited(style: str, path: str) -> list[Element]:
        """Return the settings of a style, and then those of the styles that it is based on."""
        chain = [style] if style in styles else []
        for one in chain:
            chain += {_value(styles[one].find("{*}basedOn"))} & styles.keys() - {*chain}
        return [found for one in chain for found in styles[one].iterfind(path)]

    def setting(node: Element, kind: str, name: str) -> str | None:
        """Return a setting of a run (`r`) or paragraph (`p`), which is its own or its style's. None means off."""
        own = node.find(f"{{*}}{kind}Pr")
        found = [] if own is None else own.findall(name)
        style = _value(None if own is None else own.find(f"{{*}}{kind}Style"))
        found += inherited(style, f"{{*}}{kind}Pr/{name}")
        if kind == "r":
            found += inherited(_value(node.find("../{*}pPr/{*}pStyle")), f"{{*}}rPr/{name}")
        value = (_value(found[0]) or "on") if found else "off"
        return None if value in ("0", "false", "off") else value

    def text_of(tag: str, node: Element, text: str) -> str:
        if tag == "r" and (node.find("{*}rPr") is not None or node.find("../{*}pPr/{*}pStyle") is not None):
            if any(setting(node, "r", f"{{*}}{name}") for name in ("vanish", "strike", "dstrike")):
                return ""
            return raised(text) if setting(node, "r", "{*}vertAlign") == "superscript" else text
        if tag == "p":
            is_item = setting(node, "p", "{*}numPr/{*}numId") and not setting(node, "p", "{*}outlineLvl")
            is_merged = any(node.find(f"{{*}}pPr/{{*}}rPr/{{*}}{name}") is not None for name in ("del", "moveFrom"))
            is_term = setting(node, "p", "{*}pStyle") == "DefinitionTerm"
            return "- " * bool(is_item and text) + text + ("" if is_merged else ": " if is_term else "\n")
        if tag == "sdt" and node.find("{*}sdtPr/{*}showingPlcHdr") is not None:
            return "\n" * text.endswith("\n")
        return {"t": node.text or "", "tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}.get(
            tag, text
        )

    for part in (_parts(archive, r"word/document\d*")[0], *_parts(archive, "word/(foot|end)notes")):
        yield from _texts(part, text_of)


def _slides(archive: zipfile.ZipFile) -> Iterator[str]:
    def text_of(tag: str, node: Element, text: str) -> str:
        if tag == "r":
            own = node.find("{*}rPr")
            is_raised, is_struck = _value(own, "baseline")[:1] not in "-0", _value(own, "strike")[:1] in ("s", "d")
            return "" if is_struck else raised(text) if is_raised else text
        if tag == "p":
            shape = node.getparent().getparent().find(".//{*}ph")  # the text of a slide's body has bullets by default
            is_body = shape is not None and _value(shape, "type") in ("", "body") and node.find("*/{*}buNone") is None
            is_item = is_body or any(node.find(f"*/{{*}}{name}") is not None for name in ("buChar", "buAutoNum"))
            return "- " * bool(is_item and text) + text + "\n"
        if tag == "sp" and _value(node.find(".//{*}ph"), "type") in ("ftr", "hdr", "dt", "sldNum"):
            return ""
        return {"t": text or node.text or "", "br": "\n"}.get(tag, text)  # in a diagram, a `t` holds paragraphs

    archive.getinfo("ppt/presentation.xml")
    for part in _parts(archive, r"ppt/slides/slide\d+") + _parts(archive, r"ppt/diagrams/data\d+"):  # and SmartArt
        yield from _texts(part, text_of) if part.get("show") not in ("0", "false") else ()


def _open_document(archive: zipfile.ZipFile) -> Iterator[str]:
    parts = _parts(archive, "styles|content")
    styles = {_value(one, "name"): one.find("{*}text-properties") for part in parts for one in part.iter("{*}style")}

    def text_of(tag: str, node: Element, text: str) -> str:
        style_name = _value(node, "style-name")
        style = styles.get(style_name)
        if (
            "none" in (_value(style, "display"), _value(node, "display"))
            or _value(style, "text-line-through-style") == "solid"
        ):
            return ""
        if tag == "span" and re.match("super|[1-9]", _value(style, "text-position")):
            return raised(text)
        if tag in ("p", "h"):
            is_item = tag == "p" and node.getparent().tag.endswith("list-item") and node.getprevious() is None
            return "- " * is_item + text + (": " if style_name.startswith("Definition_20_Term") else "\n")
        return {"s": " ", "tab": " ", "line-break": "\n"}.get(tag, text)

    return _texts(_parts(archive, "content")[0].find("{*}body"), text_of, is_mixed=True)


def _book(archive: zipfile.ZipFile) -> Iterator[str]:
    package = _parts(archive, "META-INF/container")[0].find(".//{*}rootfile").attrib["full-path"]
    contents = _parsed(archive.read(package))
    files = {item.get("id"): unquote(item.get("href")) for item in contents.iter("{*}item")}
    for chapter in contents.iter("{*}itemref"):
        path = posixpath.normpath(posixpath.join(posixpath.dirname(package), files[chapter.get("idref")]))
        yield html_text(UnicodeDammit(archive.read(path), user_encodings=["utf-8"]).unicode_markup or "")


READERS = {"docx": _word, "pptx": _slides, "odt": _open_document, "epub": _book}


def _texts(root: Element, rule: Rule, is_mixed: bool = False) -> Iterator[str]:
    """Yield an element's text, then that of its notes and text boxes. `is_mixed` says that text lies between tags."""
    waiting = [root]

    def inside(node: Element) -> str:
        pieces = [node.text or ""] if is_mixed else []
        for child in node:
            tag = child.tag.rpartition("}")[2]
            if tag in SET_ASIDE:
                waiting.append(child)
            elif tag not in UNSEEN:
                pieces.append(rule(tag, child, inside(child)))
            pieces += [(child.tail or "").replace("\n", " ")] * is_mixed
        return "".join([pieces[0].replace("\n", " "), *pieces[1:]] if is_mixed else pieces)

    return map(inside, waiting)


def _parts(archive: zipfile.ZipFile, pattern: str) -> list[Element]:
    """Parse the XML files whose names match, with slide2 before slide10."""
    names = [name for name in archive.namelist() if re.fullmatch(rf"({pattern})\.xml", name)]
    return [_parsed(archive.read(name)) for name in sorted(names, key=lambda name: (len(name), name))]


def _parsed(xml: bytes) -> Element:
    return etree.fromstring(xml, etree.XMLParser(remove_comments=True, remove_pis=True, resolve_entities="internal"))


def _value(node: Element | None, attribute: str = "val") -> str:
    """Return an attribute, whatever its namespace, since Strict Open XML has namespaces of its own."""
    items = () if node is None else node.items()
    return next((str(value) for name, value in items if name.rpartition("}")[2] == attribute), "")
