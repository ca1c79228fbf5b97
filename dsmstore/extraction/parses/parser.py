"""Parsing plain text with spaCy."""

import itertools
import re
from collections.abc import Iterable, Iterator
from typing import Any

from dsmstore.errors import UsageError, missing_extra
from dsmstore.reporting import task

# A parser's memory grows with its text, so a long line goes to it in pieces that end with sentences.
PIECE = re.compile(r".{1,5000}$|.{1,5000}[.!?] (?=[^a-z])|.{1,5000} |.{1,5000}")
BYTES_PER_PROCESS = 200_000  # a smaller text is parsed in less time than another process takes to start
MEMORY_PER_PROCESS = 500 << 20


class Parser:
    def __init__(self, model: str) -> None:
        try:
            import spacy
        except ImportError:
            raise missing_extra("--spacy", "spacy") from None
        try:
            self._nlp = spacy.load(model, exclude=["ner"])
        except (OSError, ValueError):
            cure = f"Install it with `python -m spacy download {model}`, or give the path of its folder"
            raise UsageError(f"spaCy cannot load the model {model!r}. {cure}.") from None
        if not any("token.dep" in self._nlp.get_pipe_meta(name).assigns for name in self._nlp.pipe_names):
            raise UsageError(f"The spaCy model {model!r} has no parser. Use one that has, such as en_core_web_sm.")
        self.name = "{lang}_{name}-{version}".format(**self._nlp.meta)

    def conllu(self, documents: Iterable[bytes], size: int, threads: int, memory: int) -> Iterator[bytes]:
        """One CoNLL-U text for each document. `size` is the number of bytes in them all."""
        pieces = ((piece, number) for number, document in enumerate(documents) for piece in _pieces(document))
        processes = max(1, min(threads, size // BYTES_PER_PROCESS, memory // MEMORY_PER_PROCESS))
        # spaCy warns that PyTorch, which transformers run on, may hang in several processes.
        if any("transformer" in self._nlp.get_pipe_meta(name).factory for name in self._nlp.pipe_names):
            processes = 1
        with task("Parsing", size) as advance:
            parsed = self._nlp.pipe(pieces, as_tuples=True, batch_size=64, n_process=processes)
            for _, of_document in itertools.groupby(parsed, key=lambda found: found[1]):
                sentences: list[str] = []
                for doc, _ in of_document:
                    advance(len(doc.text) + 1)
                    sentences += map(_sentence, doc.sents if len(doc) else ())
                yield "".join(sentences).encode()


def _pieces(document: bytes) -> list[str]:
    """Cut a document into pieces for the parser. An empty document gives one empty piece, to keep its place."""
    lines = (" ".join(line.split()) for line in document.decode().splitlines())
    return [piece.strip() for line in lines for piece in PIECE.findall(line)] or [""]


def _sentence(tokens: Any) -> str:
    lines = []
    for number, token in enumerate(tokens, 1):
        head = 0 if token.head.i == token.i else token.head.i - tokens.start + 1
        misc = "" if token.whitespace_ or number == len(tokens) else "SpaceAfter=No"
        described = (token.text, token.lemma_, token.pos_, token.tag_, str(token.morph))
        lines.append("\t".join(field or "_" for field in (str(number), *described, str(head), token.dep_, "", misc)))
    return "\n".join(lines) + "\n\n"
