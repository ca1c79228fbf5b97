"""Merge the terms that name one concept, and find those that are already in the thesaurus being extended."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from dsmstore.formats.arrays import to_texts
from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.formats.thesauri.graph import Groups
from dsmstore.language.definition import Language
from dsmstore.language.keys import same_terms
from dsmstore.taxonomy.wording import without_qualifier


def number_terms(labels: Iterable[str], language: Language) -> dict[str, int]:
    """Give each label a number. Spelling variants of one term get the same number."""
    distinct = list(dict.fromkeys(labels))
    return dict(zip(distinct, same_terms(to_texts(distinct), language).tolist(), strict=True)) if distinct else {}


class Concepts:
    """Matches the user's listed terms with each other and with the thesaurus that is being extended.

    `old` has the thesaurus's concepts that are not obsolete. `new` has the terms that it lacks, with variants merged.
    `same` are pairs of labels that mean the same, such as an abbreviation and its full form.
    """

    def __init__(
        self,
        listed: Sequence[Concept],
        existing: Sequence[Concept],
        same: Sequence[tuple[str, str]],
        language: Language,
    ) -> None:
        if 2 * sum(concept.label[0].isupper() for concept in existing) > len(existing):
            # Where a thesaurus gives most labels a capital, a capital marks no name.
            plain = (without_qualifier(concept.label) for concept in existing)
            same = [*same, *((label, label.lower()) for label in plain if label.istitle() and " " not in label)]
        labels = [label for concept in (*existing, *listed) for label in concept.labels]
        labels += [without_qualifier(concept.label) for concept in existing]
        self._numbers = number_terms([*labels, *(label for pair in same for label in pair)], language)
        self._meanings = Groups[int]()
        for one, other in same:
            self._meanings.merge(self._numbers[one], self._numbers[other])
        self.old = [concept for concept in existing if not concept.is_obsolete]
        self._named: dict[object, str] = {}
        self._name(self.old)
        self.present = self._present(listed, existing)  # the existing concept of each listed term that has one
        self.new = self._merged([concept for concept in listed if concept.label not in self.present])
        self._name(self.new)

    def find(self, text: str) -> str | None:
        """Return the concept that a text names. Exact labels and ids are tried first, then variants, then any case."""
        return next((self._named[key] for key in self._keys(text) if key in self._named), None)

    def _keys(self, label: str) -> list[object]:
        return [label, *([self._meaning(label)] if label in self._numbers else []), (label.casefold(),)]

    def _meaning(self, label: str) -> int:
        return self._meanings[self._numbers[label]]

    def _name(self, concepts: Sequence[Concept]) -> None:
        """Index the concepts for `find`. A preferred label wins over the same text as another concept's synonym."""
        named = [(concept.label, concept) for concept in concepts]
        named += [(label, concept) for concept in concepts for label in concept.synonyms]
        for label, concept in named:
            for key in self._keys(label):
                self._named.setdefault(key, concept.label)
        for concept in concepts:
            for key in (concept.id, *((label.casefold(),) for label in concept.translations)):
                self._named.setdefault(key, concept.label)

    def _present(self, listed: Sequence[Concept], existing: Sequence[Concept]) -> dict[str, str]:
        """Map each listed term that the thesaurus has to its label there.

        An obsolete concept counts, and `mercury` matches `Mercury (metal)`.
        """
        preferred = {self._meaning(concept.label): concept.label for concept in reversed(self.old)}
        others: dict[object, str] = {}
        for concept in existing:
            labels = [without_qualifier(concept.label), *concept.synonyms * concept.is_obsolete]
            others |= dict.fromkeys([*map(self._meaning, labels), self._meaning(concept.label)], concept.label)
            others |= dict.fromkeys(map(str.casefold, concept.translations), concept.label)
        present = {}
        for concept in listed:
            meaning = self._meaning(concept.label)
            found = [self._named.get(key) for key in (concept.label, concept.id or meaning, meaning)]
            # Sharing a synonym is not enough, since an abbreviation may stand for several things.
            found += [preferred.get(self._meaning(synonym)) for synonym in concept.synonyms]
            if label := next(filter(None, [*found, others.get(meaning), others.get(concept.label.casefold())]), None):
                present[concept.label] = label
        return present

    def _merged(self, listed: Sequence[Concept]) -> list[Concept]:
        """Merge listed terms that are variants or stated synonyms of each other, unless they have different ids."""
        groups, first = Groups[int](), dict[int, int]()
        for place, concept in enumerate(listed):
            first.setdefault(self._meaning(concept.label), place)
        ids = {place: concept.id for place, concept in enumerate(listed)}
        for place, concept in enumerate(listed):
            for meaning in map(self._meaning, concept.labels):
                one, other = groups[place], groups[first.get(meaning, place)]
                if not (ids[one] and ids[other]):
                    groups.merge(one, other)
                    ids[groups[one]] = ids[one] or ids[other]
        members = defaultdict(list)
        for place, concept in enumerate(listed):
            members[groups[place]].append(concept)
        return [merged(sorted(group, key=_count_abbreviations)) for group in members.values()]


def merged(members: Sequence[Concept]) -> Concept:
    """Make one concept of several. The first gives the preferred label."""
    defined = next((concept for concept in members if concept.definition), members[0])
    return members[0]._replace(
        synonyms=tuple(dict.fromkeys(label for concept in members for label in concept.labels))[1:],
        definition=defined.definition,
        document=defined.document,
        page=defined.page,
        id=next((concept.id for concept in members if concept.id), None),
        broader=tuple(dict.fromkeys(parent for concept in members for parent in concept.broader)),
        is_added=all(concept.is_added for concept in members),
    )


def _count_abbreviations(concept: Concept) -> int:
    """Count the abbreviations in a concept's label, so that `chronic heart failure` is preferred to `chronic HF`."""
    return sum(len(word) > 1 and word.removesuffix("s").isupper() for word in concept.label.split())
