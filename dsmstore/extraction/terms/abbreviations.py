"""Abbreviations that a text spells out, as in `horizontal-axis wind turbine (HAWT)` or the other way round.

An abbreviation means what its own document says. In a document that does not spell it out, it means what the other
documents say, if they agree. Capitals matter: `MS` may be `mitral stenosis`, but the `ms` of `160 ms` never is.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import compress

import numpy as np
import polars as pl

from dsmstore.extraction.terms.words import SHIFT, Role, phrase_keys
from dsmstore.extraction.tokenised import Stored, Tokenised
from dsmstore.formats.arrays import Array
from dsmstore.language.definition import among, matching

LONGEST_DEFINITION = 9  # tokens
SHAPE = r"^\p{Ll}?\p{Lu}[\pL\d.-]{0,6}\p{Lu}[\d.]?s?$"
MAJORITY = 0.7  # the share of an abbreviation's definitions that must agree
# The most uses in other documents that one definition may explain. Two-letter abbreviations get fewer.
USES_FOR_EACH_DEFINITION, USES_FOR_TWO_LETTERS = 1000, 200
DEFINITIONS = pl.Schema({"document": pl.Int32(), "short": pl.Int32(), "forms": pl.List(pl.Int32), "uses": pl.Int64()})
EVERY_DOCUMENT = -1


def resolve_abbreviations(text: Tokenised, words: pl.DataFrame, least_count: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Give each meaning of an abbreviation a form of its own in `text`, which has the key of its long form.

    Returns `words` with a row added for each new form, and the long forms: their `key`, `forms` and `uses`.
    """
    is_short = matching(text.forms, SHAPE) & (words["role"].to_numpy() == Role.CONTENT)
    shorts = words.select(
        short=pl.row_index().cast(pl.Int32), letters=pl.col("form").str.strip_suffix("s"), count="count"
    )
    shorts = shorts.filter(is_short)
    definitions = _find_definitions(text, words, is_short).join(shorts["short", "letters"], "short")
    if definitions.is_empty():
        return words, definitions["key", "forms", "uses"]
    uses = pl.col("uses").sum()
    allowed = (
        pl.when(pl.col("letters").str.len_chars() > 2).then(USES_FOR_EACH_DEFINITION).otherwise(USES_FOR_TWO_LETTERS)
    )
    general = (
        _majority(definitions, "letters")
        .join(shorts.group_by("letters").agg(pl.col("count").sum()), "letters")
        .filter(pl.col("count") * least_count <= allowed * pl.col("uses"))
        .with_columns(document=EVERY_DOCUMENT)
    )
    meanings = pl.concat([_majority(definitions, "letters", "document"), general], how="diagonal").join(
        shorts, "letters"
    )
    added = meanings["short", "key", "shift"].unique().sort("short", "key").with_row_index("new", len(words))
    meanings = meanings.join(added, ["short", "key"])["short", "document", "new"]
    text.split_forms(added["short"].to_numpy(), lambda stored: _renumbered(stored, is_short, meanings))
    new_words = words[added["short"]].with_columns(added["key"], added["shift"], is_abbreviation=True)
    long_forms = definitions.join(added, "key", "semi").group_by("key", "forms").agg(uses)
    words = pl.concat([words, new_words]).with_columns(count=text.counts)
    return words.with_columns(word_count=pl.col("count").sum().over("key")), long_forms


def _majority(definitions: pl.DataFrame, *scope: str) -> pl.DataFrame:
    """Return the meaning that most definitions agree on, for each value of the `scope` columns that has one."""
    meanings = definitions.group_by(*scope, "key", "shift").agg(pl.col("uses").sum())
    return meanings.filter(pl.col("uses") >= MAJORITY * pl.col("uses").sum().over(scope))


def _renumbered(stored: Stored, is_short: Array, meanings: pl.DataFrame) -> Array:
    """Return a passage's tokens, with each abbreviation replaced by the form for its meaning in that document."""
    forms = stored.forms.read().copy()
    places = np.flatnonzero(is_short.take(forms))
    uses = pl.DataFrame({"short": forms[places], "document": stored.documents_at(places)})
    general = meanings.filter(document=EVERY_DOCUMENT).select("short", general="new")
    uses = uses.join(meanings, ["short", "document"], "left", maintain_order="left")
    uses = uses.join(general, "short", "left", maintain_order="left")
    forms[places] = uses.select(pl.coalesce("new", "general", "short")).to_series().to_numpy()
    return forms


def _find_definitions(text: Tokenised, words: pl.DataFrame, is_short: Array) -> pl.DataFrame:
    """Return each document's definitions: the `short` form, and the `forms`, `key` and `shift` of its long form."""
    opens, closes = among(text.forms, "( ["), among(text.forms, ") ] ; ,")
    is_word = ((words["role"] != Role.NOWHERE) | words["is_function"]).to_numpy() & ~is_short
    windows = Counter(found for stored in text.stored() for found in _windows(stored, is_short, is_word, opens, closes))
    written, is_content, rows = words["form"], words["role"].to_numpy() == Role.CONTENT, []
    for (document, short, is_bracketed, *forms), uses in windows.items():
        start = long_form_start(written[short], [written[form] for form in forms], is_content[forms].tolist())
        if start is not None and not (is_bracketed and start):
            rows.append((document, short, forms[start:], uses))
    found = pl.DataFrame(rows, DEFINITIONS, orient="row")
    padded = np.array([[*row[2], *[-1] * LONGEST_DEFINITION][:LONGEST_DEFINITION] for row in rows], int)
    padded = padded.reshape(-1, LONGEST_DEFINITION)
    shifts = np.where(padded >= 0, words["shift"].to_numpy()[padded], SHIFT**0).prod(axis=1)
    return found.with_columns(key=phrase_keys(words, padded, padded >= 0), shift=shifts)


def _windows(stored: Stored, is_short: Array, is_word: Array, opens: Array, closes: Array) -> Iterator[tuple[int, ...]]:
    """Yield the possible definitions of abbreviations, as in `wind turbine (WT)` or `WT (wind turbine)`.

    Each is the document, the abbreviation, whether the words are inside the brackets, and then those words.
    """
    forms, _, begins, _ = stored.read()
    reach, last = np.arange(1, LONGEST_DEFINITION + 1), len(forms) - 1
    brackets = np.flatnonzero(opens.take(forms[1:-2])) + 1
    # `wind turbine (WT)`
    places = brackets[is_short[forms[brackets + 1]] & closes[forms[brackets + 2]]]
    before = (places[:, None] - reach).clip(0)
    is_run = is_word[forms[before]] & ~begins[before + 1] & (places[:, None] >= reach)
    sizes = np.logical_and.accumulate(is_run, axis=1).sum(axis=1)
    for document, at, size in np.column_stack([stored.documents_at(places), places, sizes]).tolist():
        yield document, int(forms[at + 1]), False, *forms[at - size : at].tolist()
    # `WT (wind turbine)`
    places = brackets[is_short[forms[brackets - 1]]]
    after = (places[:, None] + reach).clip(max=last)
    sizes = np.logical_and.accumulate(is_word[forms[after]] & ~begins[after], axis=1).sum(axis=1)
    is_closed = closes[forms[(places + sizes + 1).clip(max=last)]]
    for document, at, size in np.column_stack([stored.documents_at(places), places, sizes])[is_closed].tolist():
        yield document, int(forms[at - 1]), True, *forms[at + 1 : at + 1 + size].tolist()


def long_form_start(abbreviation: str, tokens: list[str], is_content: list[bool]) -> int | None:
    """Return the token at which an abbreviation's long form begins, given that it ends with the last token.

    The long form has the abbreviation's letters as its initials, or failing that, in order (Schwartz & Hearst 2003).
    """
    letters = "".join(filter(str.isalnum, abbreviation.removesuffix("s"))).lower()
    tokens = [token.lower() for token in tokens]
    starts = [at for at in reversed(range(len(tokens))) if is_content[at] and tokens[at].startswith(letters[0])]
    if not starts or not is_content[-1]:
        return None
    initials = ["".join(part[:1] for part in token.split("-")) for token in tokens]
    for start in starts:
        if letters in ("".join(compress(initials[start:], is_content[start:])), "".join(initials[start:])):
            return start
    for start in starts:
        phrase = iter(" ".join(tokens[start:]))
        if all(letter in phrase for letter in letters):
            # Any long phrase has the letters somewhere, so its last word and all but one other must begin with one.
            gives = [token[0] in letters for token in compress(tokens[start:], is_content[start:])]
            is_tight = gives[-1] and gives.count(False) <= 1 and len(gives) <= len(letters) + 1
            return start if is_tight and len("".join(tokens[start:])) > 2 * len(letters) else None
    return None
