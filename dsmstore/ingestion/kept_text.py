"""A store's text, tokenised, together with its listed terms and the terms that are found in it."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import pyarrow as pa

from dsmstore.extraction.kept_text.sentences import read_text
from dsmstore.extraction.phrases import load_terms
from dsmstore.extraction.tokenised import Part, Tokenised
from dsmstore.formats.documents.blocks import block_bytes
from dsmstore.formats.files.s3 import Location
from dsmstore.ingestion.term_lists import read_lists
from dsmstore.ingestion.text_options import TextOptions
from dsmstore.resources import Resources
from dsmstore.storage.manifest import File, Source

if TYPE_CHECKING:
    from dsmstore.extraction.terms.finding import Terminology


class SourceText(NamedTuple):
    options: TextOptions
    part: Part
    parse: File | None


class KeptText:
    """Reads and tokenises the text of all the sources that keep theirs.

    To include new text, add it to `in_language(options)` and to `sources` before asking for terms.
    """

    def __init__(
        self,
        sources: Sequence[Source],
        term_files: Mapping[str, File],
        locate: Callable[[File], Location],
        scratch: Callable[[], Path],
        resources: Resources,
    ) -> None:
        self._scratch, self._resources = scratch, resources
        self._texts: dict[tuple[str, str | None], Tokenised] = {}
        self._found: dict[Tokenised, Terminology] = {}
        self._lists = list(read_lists(locate(term_files["listed"])).values()) if "listed" in term_files else []
        self.sources = [self._read(source, locate(source.files["text"])) for source in sources if source.keeps_text]

    def in_language(self, options: TextOptions) -> Tokenised:
        """Return all the tokenised text in the language of these options."""
        key = options.language_name, options.language_source
        if key not in self._texts:
            self._texts[key] = Tokenised(options.language(), self._scratch, self._resources)
        return self._texts[key]

    def terms(self, options: TextOptions, *more: list[str]) -> pa.Array:
        """Return the terms of the store's term lists and of the lists in `more`, spelled as the store's words are."""
        return load_terms([*self._lists, *more], self.in_language(options).language, options.lower_case)

    def found(self, options: TextOptions) -> "Terminology":
        from dsmstore.extraction.terms.finding import find_terms

        if (text := self.in_language(options)) not in self._found:
            self._found[text] = find_terms(text, self.terms(options), options.lower_case)
        return self._found[text]

    def terminologies(self) -> list["Terminology"]:
        """Return the found terms of each language."""
        by_language = {self.in_language(source.options): source.options for source in self.sources}
        return list(map(self.found, by_language.values()))

    def _read(self, source: Source, path: Location) -> SourceText:
        text = self.in_language(options := TextOptions.of(source))
        part = text.add(source.name, text.split(read_text(path, block_bytes(self._resources))))
        return SourceText(options, part, source.files.get("parse"))
