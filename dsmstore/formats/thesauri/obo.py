"""Reading the terms of an OBO file. Its imports are not opened.

Real ontologies break the grammar in their cross-references, so only the clauses that matter here are parsed.
"""

import re
from collections import defaultdict

from dsmstore.errors import InputError
from dsmstore.formats.thesauri.concepts import Concept, Source, Thesaurus, one_line, thesaurus_of

TAGS = ("id", "name", "def", "synonym", "exact_synonym", "is_a", "intersection_of", "is_obsolete", "namespace")
QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"\s*(\w*)')  # and a synonym's scope
# What may follow a value: qualifiers such as {source="x"}, and a comment.
TRAILER = re.compile(r"""(\s*(?<!\\)\{[^\s={}]+\s*=(?:"(?:[^"\\]|\\.)*"|[^"{}])*\}\s*)?(\s*(?<![^\s}])!.*)?$""")
IDSPACE = re.compile(r"^idspace:[ \t]*(\S+)[ \t]+(\S+)", re.MULTILINE)

Clauses = defaultdict[str, list[str]]


def read_obo(name: str, text: bytes) -> Thesaurus:
    terms: dict[str, Clauses] = defaultdict(lambda: defaultdict(list))
    for line, frame in _term_frames(name, text.decode()):
        if not any(frame["id"]):
            raise InputError(name, "the [Term] has no id", "Give it a line such as id: TERM:1", line)
        for tag, values in frame.items():  # several frames may describe one term
            terms[frame["id"][0]][tag] += values
    if not terms:
        raise InputError(name, "it has no [Term]", "Give an OBO file with at least one term")
    prefixes = {prefix: _unescaped(iri) for prefix, iri in IDSPACE.findall(text.decode())}
    source = Source(
        name, "obo", text=text, schemes={id: own["namespace"] for id, own in terms.items()}, prefixes=prefixes
    )
    return thesaurus_of([_concept(id, clauses) for id, clauses in terms.items()], None, source)


def _term_frames(name: str, text: str) -> list[tuple[int, Clauses]]:
    frames, is_term = list[tuple[int, Clauses]](), False
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        tag, colon, value = line.partition(":")
        if line.startswith("["):
            if is_term := line.startswith("[Term]"):
                frames.append((number, defaultdict(list)))
        elif line and not line.startswith("!") and not (tag and colon):
            raise InputError(name, "the line is no OBO clause", "Write it as tag: value", number)
        elif is_term and tag in TAGS:
            # A quoted text may hold what would otherwise start a comment.
            is_quoted = tag in ("def", "synonym", "exact_synonym")
            if is_quoted and not QUOTED.match(value.strip()):
                raise InputError(name, f"the {tag} is not in quotes", f'Write it as {tag}: "text" []', number)
            frames[-1][1][tag].append((value if is_quoted else TRAILER.sub("", value)).strip())
    return frames


def _concept(id: str, clauses: Clauses) -> Concept:
    """Make a concept from an OBO term. Only EXACT synonyms become labels: BROAD, NARROW and RELATED ones differ."""
    label = _unescaped(next(iter(clauses["name"]), "")) or id
    definition = next((text for text, _ in map(_quoted, clauses["def"])), None)
    synonyms = [text for text, scope in map(_quoted, clauses["synonym"]) if scope == "EXACT"]
    synonyms += [text for text, _ in map(_quoted, clauses["exact_synonym"])]
    others = tuple(dict.fromkeys(synonym for synonym in synonyms if synonym and synonym != label))
    genera = [value for value in clauses["intersection_of"] if len(value.split()) == 1]  # the others name a relation
    parents = tuple(dict.fromkeys(clauses["is_a"] + genera))
    return Concept(label, others, definition, id, parents, is_obsolete="true" in clauses["is_obsolete"])


def _quoted(value: str) -> tuple[str, str]:
    text, scope = QUOTED.findall(value)[0]
    return _unescaped(text), scope


def _unescaped(text: str) -> str:
    return one_line(re.sub(r"\\(.)", lambda match: " " if match[1] in "ntW" else match[1], text))
