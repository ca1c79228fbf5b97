"""Reading a corpus's files in one pass, into tokens and into the tables that keep its text and its parse."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

from dsmstore.errors import InputError
from dsmstore.extraction.kept_text.parses import write_parses
from dsmstore.extraction.kept_text.sentences import TextWriter
from dsmstore.extraction.parses.parser import Parser
from dsmstore.extraction.tokenised import Part, Tokenised
from dsmstore.formats.documents.blocks import Block, Document, block_bytes, gathered, with_whole_lines
from dsmstore.formats.documents.corpora import CorpusInput
from dsmstore.ingestion.text_options import unparsed
from dsmstore.resources import Resources
from dsmstore.storage.manifest import File
from dsmstore.storage.transaction import Transaction


class CorpusReader:
    """Reads the files of one new source. A file that cannot be read goes into `failures`, and the rest are read."""

    def __init__(self, name: str, inputs: Sequence[CorpusInput], resources: Resources) -> None:
        self.name, self.inputs, self._resources = name, inputs, resources
        self._language = inputs[0].reading.language
        self._size = block_bytes(resources)
        self.with_text: set[int] = set()  # the numbers of the inputs that have given any text
        self.failures: dict[CorpusInput, InputError] = {}
        self.has_pages = any(one.has_pages() for one in inputs)

    def tokenise(self, text: Tokenised) -> Part:
        return text.add(self.name, text.split(self._plain_blocks()))

    def keep(self, text: Tokenised, transaction: Transaction) -> tuple[Part, dict[str, File]]:
        """Tokenise the files, and write their text to the store meanwhile."""
        writer = TextWriter(transaction, self.has_pages)
        return text.add(self.name, writer.passing(text.split(self._plain_blocks()), self._resources)), writer.seal()

    def keep_parse(self, transaction: Transaction, parser: Parser | None) -> File:
        return write_parses(transaction, gathered(self._parses(parser), self._size))

    def _blocks(self) -> Iterator[Block]:
        return with_whole_lines(self._as_read(), self._language)

    def _as_read(self) -> Iterator[Block]:
        for number, source in enumerate(self.inputs):
            try:
                for block in () if source in self.failures else source.blocks(self._size):
                    if not block.content.isspace():
                        self.with_text.add(number)
                        documents = [Document(name, number, at, page) for name, _, at, page in block.documents]
                        yield block._replace(documents=documents)
            except InputError as error:
                self.failures[source] = error

    def _plain_blocks(self) -> Iterator[Block]:
        """Join small blocks of plain text. Those of CoNLL-U stay apart, so that an error can name its line."""
        for is_parsed, blocks in itertools.groupby(self._blocks(), lambda block: block.parsed):
            yield from gathered(blocks, 0 if is_parsed else self._size)

    def _parses(self, parser: Parser | None) -> Iterator[Block]:
        size, plain = 0, list[Document]()
        for block in self._blocks():
            if block.parsed:
                yield block
            elif parser:
                size += len(block.content)
                plain += block.documents
            else:
                raise unparsed(block.file)
        if parser and plain:
            texts: Iterable[bytes] = (text for block in self._blocks() if not block.parsed for text in block.texts())
            parses = parser.conllu(texts, size, self._resources.threads, self._resources.memory)
            for document, conllu in zip(plain, parses, strict=True):
                yield Block(conllu, True, document.name, 0, [document._replace(start=0)])
