"""Finding example sentences for a feature: those in which a word occurs near the feature's context word."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.errors import check_range
from dsmstore.extraction.kept_text import concordance
from dsmstore.extraction.kept_text.concordance import Concordance, occurrences
from dsmstore.extraction.kept_text.forms import Slot
from dsmstore.formats.arrays import to_numpy
from dsmstore.language.tokens import split_tokens
from dsmstore.storage.manifest import Source

SCHEMA = concordance.SCHEMA.append(pa.field("context", pa.string())).append(pa.field("offset", pa.int64()))
SIDES = ("before", "after")
WINDOW_SIDES = {"near": SIDES, "left": SIDES[:1], "right": SIDES[1:]}  # by link


class Collocations(Concordance):
    def sentences(self, word: str, link: str, context: str, k: int) -> pa.Table:
        """Return the first k concordance lines that have the context, with its spelling there and its `offset` in
        characters.

        For a window's link, such as `near`, it looks within the window. It looks in the whole sentence for any other
        link, and also if the window finds nothing, since multi-word terms and skipped words make a window wider.
        """
        check_range("k", k, 1, 2**62)
        phrases, contexts = self.phrases(word), self.phrases(context)
        found = list(islice(self._near(phrases, link, contexts, link in WINDOW_SIDES), k))
        if not found and link in WINDOW_SIDES:
            found = list(islice(self._near(phrases, link, contexts, False), k))
        return pa.Table.from_pylist(found, SCHEMA)

    def _near(
        self, phrases: list[list[Slot]], link: str, contexts: list[list[Slot]], in_window: bool
    ) -> Iterator[dict[str, object]]:
        """Yield one line for each sentence, even if the sentence has the word several times."""
        seen = set()
        for source in self._sources:
            groups = np.intersect1d(self._groups(source, phrases), self._groups(source, contexts))
            for lines in self._in_groups(source, groups, phrases):
                for line in _nearest(lines, contexts, WINDOW_SIDES.get(link, SIDES), _reach(source, in_window)):
                    if (sentence := "{before}{word}{after}".format_map(line)) not in seen:
                        seen.add(sentence)
                        yield line


def _reach(source: Source, in_window: bool) -> int:
    return int(source.options["size"]) if in_window else concordance.CONTEXT_TOKENS


def _nearest(
    lines: pa.Table, contexts: list[list[Slot]], sides: tuple[str, ...], reach: int
) -> Iterator[dict[str, object]]:
    """Yield each line that has a context within `reach` words, with the nearest one. Punctuation is not counted."""
    if not len(lines):
        return
    pieces = [text.encode() for side in sides for text in lines[side].to_pylist()]
    starts = np.cumsum([0, *(len(piece) + 1 for piece in pieces)])
    tokens = split_tokens(b"\n".join(pieces))
    texts, forms = tokens.forms.dictionary, to_numpy(tokens.forms.indices)
    piece = starts.searchsorted(tokens.at, "right") - 1
    first, last = occurrences(texts, forms, piece, contexts)
    words_before = np.append(0, to_numpy(pc.match_substring_regex(texts, r"[\pL\pN]")).take(forms).cumsum())
    side, line = np.divmod(piece[first], len(lines))
    is_after = np.array(sides)[side] == "after"
    between = np.where(
        is_after,
        words_before[first] - words_before[piece.searchsorted(piece[first])],
        words_before[piece.searchsorted(piece[first], "right")] - words_before[last + 1],
    )
    order = np.lexsort((between, line))
    order = order[between[order] < reach]
    for place in order[np.unique(line[order], return_index=True)[1]]:
        (row,), own = lines.slice(line[place], 1).to_pylist(), piece[first[place]]
        start, end = tokens.at[first[place]] - starts[own], tokens.ends[last[place]] - starts[own]
        written = pieces[own][start:end].decode()
        offset = len(pieces[own][:start].decode()) + (len(row["before"] + row["word"]) if is_after[place] else 0)
        yield row | {"context": written, "offset": offset}
