"""The ways in which a store's text writes a word: its inflections, and its variants."""

import re
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.formats.arrays import Array, to_numpy, to_texts
from dsmstore.language.tokens import normalised, split_tokens


class Slot(NamedTuple):
    """One position in a phrase that is searched for, with the written forms that may fill it."""

    words: set[str]  # these match in any case
    inflections: set[str]  # these match only as they are written
    others: set[str]  # these look like one of the words, but are another word, as AIDS is

    def lowered(self) -> list[str]:
        return sorted(self.words | {form.lower() for form in self.inflections})

    def takes(self, forms: pa.Array) -> Array:
        """Say which of these written forms match."""
        written = normalised(forms, lower=False)
        spelled = _among(pc.utf8_lower(written), self.words) & ~_among(written, self.others)
        return spelled | _among(written, self.inflections)


class Forms:
    """`inflections` has the columns word and form, and `variants` word and variant."""

    def __init__(self, inflections: pa.Table, variants: pa.Table | None) -> None:
        self._inflections = inflections.append_column("lowered", pc.utf8_lower(inflections["form"]))
        self._variants = variants

    def phrases(self, word: str) -> list[list[Slot]]:
        """Return each way to write a word or a phrase, as a list with a slot for each token."""
        typed = " ".join(normalised(to_texts([word]), lower=False)[0].as_py().split())
        given = {typed, typed.replace("_", " "), re.sub(r"(?<=.)-[nvj]$", "", typed)}
        words = {one for spelling in given for one in self._words(spelling)}
        for start, _, last in (spelling.rpartition(" ") for spelling in given):
            words |= {f"{start} {singular}".lower() for singular in self._words(last) if start}
        words |= self._related(words, "variant", "word")
        spellings = given | (words | self._related(words, "word", "variant")) - {one.lower() for one in given}
        phrases = [[self._slot(words)]]  # an abbreviation is one token that counts as a phrase
        for spelling in sorted(spellings):
            tokens = split_tokens(spelling.encode()).forms.to_pylist()
            slots = [self._slot(self._words(token)) for token in tokens]
            if len(slots) > 1:  # the other words settle which one is meant, so `hawt blade` finds `HAWT blades`
                slots = [slot._replace(others=set()) for slot in slots]
            phrases += [slots] if slots else []
        return phrases

    def _words(self, form: str) -> set[str]:
        """Return the words that a form may count as, such as `mouse` for `mice`.

        A form that the text has in exactly this case, such as `AIDS`, is not also looked up in lower case.
        """
        exact = _where(self._inflections, "form", {form})
        found = exact if len(exact) else _where(self._inflections, "form", {form.lower()})
        return {form.lower(), *found["word"].to_pylist()}

    def _related(self, texts: set[str], column: str, other: str) -> set[str]:
        if self._variants is None:
            return set()
        rows = self._variants.filter(pc.is_in(pc.utf8_lower(self._variants[column]), to_texts(sorted(texts))))
        return set(pc.utf8_lower(rows[other]).to_pylist())

    def _slot(self, words: set[str]) -> Slot:
        own = set(_where(self._inflections, "word", words)["form"].to_pylist())
        alike = set(_where(self._inflections, "lowered", words)["form"].to_pylist())
        return Slot(words, own, alike - own)


def _where(table: pa.Table, column: str, texts: set[str]) -> pa.Table:
    return table.filter(pc.is_in(table[column], to_texts(sorted(texts)).cast(table[column].type)))


def _among(texts: pa.Array, known: set[str]) -> Array:
    return to_numpy(pc.is_in(texts, to_texts(sorted(known)).cast(texts.type)))
