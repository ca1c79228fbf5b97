"""Which labels name one term.

Spellings such as `Rotor-blades` and `rotor blade` are one term, until a person tells them apart. People do that by
saying `different`, or by deciding the opposite for each: accepting `Turkey → country` and rejecting `turkey → country`.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from dsmstore.decisions.log import Entry
from dsmstore.language.definition import Language

INNER_HYPHEN = re.compile(r"(?<=\w)[-–](?=\w)")
MOST_CACHED = 200_000


class Spelling(NamedTuple):
    exact: str  # as written, apart from spacing and hyphens
    folded: str  # without case, plurals and the like


_cache: dict[object, dict[str, Spelling]] = defaultdict(dict)  # by language, since each decision reads the whole log


def spellings_of(labels: Iterable[str], language: Language) -> dict[str, Spelling]:
    rules = tuple((one.name, one.source) for one in (language, *language.others))
    if len(_cache[rules]) > MOST_CACHED:
        _cache[rules] = {}
    known, distinct = _cache[rules], dict.fromkeys(labels)
    if new := [label for label in distinct if label not in known]:
        from dsmstore.formats.arrays import to_texts
        from dsmstore.language.keys import spelling_keys, term_keys

        texts = to_texts(new)
        exact = [INNER_HYPHEN.sub(" ", key) for key in spelling_keys(texts).to_pylist()]
        known.update(zip(new, map(Spelling, exact, term_keys(texts, language).to_pylist()), strict=True))
    return {label: known[label] for label in distinct}


def told_apart(entries: Iterable[Entry], spellings: Mapping[str, Spelling]) -> list[tuple[str, str]]:
    """Return the pairs of labels that differ only in spelling, and that these decisions treat as two terms."""
    apart: dict[frozenset[str], tuple[str, str]] = {}
    # For each question, such as "is this a kind of that?", the latest answer under each way of spelling it.
    answers: dict[tuple[str, ...], dict[tuple[str, ...], tuple[bool, tuple[str, ...]]]] = defaultdict(dict)

    def separate(one: str, other: str) -> None:
        first, second = spellings[one], spellings[other]
        if first.folded == second.folded and first.exact != second.exact:
            apart.setdefault(frozenset((first.exact, second.exact)), (one, other))

    def answer(labels: tuple[str, ...], is_yes: bool) -> None:
        exact, folded = zip(*map(spellings.__getitem__, labels), strict=True)
        for spelled, (was_yes, others) in answers[folded].items():
            # If both labels are respelled, as in `Lion → cats` after `lion → cat`, it is a change of mind.
            if was_yes != is_yes and sum(map(str.__ne__, spelled, exact)) == 1:
                for one, other in zip(others, labels, strict=True):
                    separate(one, other)
        answers[folded][exact] = is_yes, labels

    ways = Counter(folded for _, folded in set(spellings.values()))
    varied = {label for label, spelling in spellings.items() if ways[spelling.folded] > 1}
    for entry in (entry for entry in entries if entry.term in varied or entry.value in varied):
        if entry.decision in ("accept", "different"):
            separate(entry.term, entry.value)
        if entry.decision in ("accept", "reject"):
            answer(entry.labels, entry.decision == "accept")
        if entry.decision in ("accept", "add", "drop"):
            for label in entry.labels:
                answer((label,), entry.decision != "drop")
    return list(apart.values())


def special_spellings(apart: Iterable[tuple[str, str]], spellings: Mapping[str, Spelling]) -> set[str]:
    """Of two spellings that were told apart, return the less ordinary one: `Turkey`, `shingles`, `glass of wine`.

    It becomes a term of its own. The ordinary one keeps all other variants, so `turkeys` still means `turkey`.
    """
    pairs = ([spellings[label].exact for label in pair] for pair in apart)
    return {max(pair, key=lambda exact: (exact != exact.lower(), len(exact), exact)) for pair in pairs}
