"""Which terms are one concept, which are in the thesaurus already, and which concept a label names."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from dsmstore.decisions.log import Entry as Decision
from dsmstore.formats.arrays import to_texts
from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.language.definition import Language
from dsmstore.language.keys import same_terms
from dsmstore.taxonomy.graph import Groups


def number_terms(labels: Iterable[str], language: Language) -> dict[str, int]:
    """A number for each label, which its variants share."""
    distinct = list(dict.fromkeys(labels))
    return dict(zip(distinct, same_terms(to_texts(distinct), language).tolist(), strict=True)) if distinct else {}


class Concepts:
    """`all` has the thesaurus's living concepts, and from `first_new` on those to place. A place in it is a number.

    `expansions` has the store's word for a listed term that is an abbreviation or another variant of one.
    """

    def __init__(
        self,
        listed: Sequence[Concept],
        existing: Sequence[Concept],
        decisions: Sequence[Decision],
        expansions: Mapping[str, str],
        language: Language,
        root: str | None = None,
    ) -> None:
        labels = [label for concept in (*existing, *listed) for label in concept.labels]
        labels += [label for decision in decisions for label in decision[:2]]
        # Where a thesaurus gives most labels a capital, that marks no name, however the new terms are written.
        capitalised = [concept.label for concept in existing if concept.label.istitle()]
        if 2 * sum(concept.label[0].isupper() for concept in existing) > len(existing):
            expansions = {label: label.lower() for label in capitalised if " " not in label} | dict(expansions)
        labels += expansions.values()
        self._numbers = number_terms(labels, language)
        self._same = [decision for decision in decisions if decision.decision == "same"]
        self._senses = Groups()
        for one, other in (*expansions.items(), *(decision[:2] for decision in self._same)):
            self._senses.merge(self._numbers[one], self._numbers[other])
        self.all = [concept for concept in existing if not concept.is_obsolete]
        self.first_new = len(self.all)
        self._places: dict[object, int] = {}
        self._name(range(self.first_new))
        self.present: dict[str, str] = {}  # the existing concept of each listed term that has one
        self.new_synonyms: dict[str, list[str]] = defaultdict(list)  # that decisions give to existing concepts
        self._add(self._absent(listed, existing))
        self._add_accepted(decisions, existing, root)
        self._add_synonyms()

    @property
    def new(self) -> list[Concept]:
        return self.all[self.first_new :]

    def find(self, label: str) -> int | None:
        """By its very spelling, as an id, as a variant or synonym, and lastly in any case."""
        return next((self._places[key] for key in self._keys(label) if key in self._places), None)

    def pairs(self, named: Iterable[Sequence[str]]) -> list[tuple[int, int]]:
        """Those whose labels name two concepts."""
        found = ((self.find(pair[0]), self.find(pair[1])) for pair in named)
        return list({(u, v): None for u, v in found if u is not None and v is not None and u != v})

    def _keys(self, label: str) -> list[object]:
        return [label, *([self._sense(label)] if label in self._numbers else []), (label.casefold(),)]

    def _sense(self, label: str) -> int:
        return self._senses[self._numbers[label]]

    def _name(self, places: Sequence[int]) -> None:
        """A preferred label comes before any synonym."""
        named = [(self.all[place].label, place) for place in places]
        named += [(label, place) for place in places for label in self.all[place].synonyms]
        for label, place in named:
            for key in self._keys(label):
                self._places.setdefault(key, place)
        for place in places:
            self._places.setdefault(self.all[place].id, place)
            for label in self.all[place].translations:
                self._places.setdefault((label.casefold(),), place)

    def _absent(self, listed: Sequence[Concept], existing: Sequence[Concept]) -> list[Concept]:
        """An obsolete concept is still there, and a label in another language is still a label."""
        held: dict[object, str] = {}
        for concept in existing:
            held |= dict.fromkeys(map(str.casefold, concept.translations), concept.label)
            held |= dict.fromkeys(map(self._sense, concept.labels if concept.is_obsolete else ()), concept.label)
        for concept in listed:
            names = (concept.label, concept.id) if concept.id else (concept.label,)
            places = [self._places.get(key) for key in (*names, self._sense(concept.label))]
            # Sharing a synonym is not enough, since an abbreviation may stand for several things.
            for synonym in concept.synonyms:
                place = self._places.get(self._sense(synonym))
                places += [place] * (place is not None and self._sense(self.all[place].label) == self._sense(synonym))
            found = [self.all[place].label for place in places if place is not None]
            found += [held[key] for key in (concept.label.casefold(), self._sense(concept.label)) if key in held]
            if found:
                self.present[concept.label] = found[0]
        return [concept for concept in listed if concept.label not in self.present]

    def _add(self, listed: Sequence[Concept]) -> None:
        """Variants, and a term that another has as a synonym, become one concept. Two ids stay two concepts."""
        groups, first = Groups(), dict[int, int]()
        for place, concept in enumerate(listed):
            first.setdefault(self._sense(concept.label), place)
        ids = {place: concept.id for place, concept in enumerate(listed)}
        decided = {self._sense(decision.term) for decision in self._same}
        for place, concept in enumerate(listed):
            for sense in map(self._sense, concept.labels):
                one, other = groups[place], groups[first.get(sense, place)]
                if not (ids[one] and ids[other]) or sense in decided:
                    groups.merge(one, other)
                    ids[groups[one]] = ids[one] or ids[other]
        demoted, start = {self._numbers[decision.term] for decision in self._same}, len(self.all)
        members = defaultdict(list)
        for place, concept in enumerate(listed):
            members[groups[place]].append(concept)
        for group in members.values():
            self.all.append(_merged(sorted(group, key=lambda one: self._numbers[one.label] in demoted)))
        self._name(range(start, len(self.all)))

    def _add_accepted(self, decisions: Sequence[Decision], existing: Sequence[Concept], root: str | None) -> None:
        """An accepted parent that is missing joins the list, as do its own, unless it is obsolete or the root's."""
        obsolete = {self._sense(concept.label) for concept in existing if concept.is_obsolete}
        accepted = [one for one in decisions if one.decision == "accept" and self._sense(one.value) not in obsolete]
        if root:
            accepted = [one for one in accepted if self.find(one.term) != self.find(root)]
        while missing := {
            parent: None
            for child, parent, *_ in accepted
            if self.find(parent) is None and (place := self.find(child)) is not None and place >= self.first_new
        }:
            self._add([Concept(label) for label in missing])

    def _add_synonyms(self) -> None:
        for label in (label for decision in self._same for label in decision[:2]):
            place = self.find(label)
            if place is None or self._numbers[label] in map(self._numbers.get, self.all[place].labels):
                continue
            concept = self.all[place]
            self.all[place] = concept._replace(synonyms=(*concept.synonyms, label))
            if place < self.first_new:
                self.new_synonyms[concept.label].append(label)


def _merged(members: list[Concept]) -> Concept:
    label, *synonyms = dict.fromkeys(label for concept in members for label in concept.labels)
    return Concept(
        label,
        tuple(synonyms),
        next((concept.definition for concept in members if concept.definition), None),
        next((concept.id for concept in members if concept.id), None),
        tuple(dict.fromkeys(parent for concept in members for parent in concept.broader)),
    )
