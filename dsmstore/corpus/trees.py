"""A parse in one scheme, whether it came with UD, ClearNLP or Stanford labels."""

from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.corpus.conllu import Parse
from dsmstore.corpus.language import among, matching
from dsmstore.corpus.tokens import normalised
from dsmstore.formats.arrays import Array, to_arrow, to_numpy, to_texts

Role = IntEnum(
    "Role",
    "OTHER SUBJECT PASSIVE OBJECT INDIRECT MODIFIER OBLIQUE CONJUNCT APPOSITION POSSESSOR PREDICATE CLAUSE "
    "CASE FIXED PREPOSITION PREPOSITION_OBJECT COPULA DETERMINER AUXILIARY",
    start=0,
)
# A label that is not here is looked up again without its subtype.
LABELS = {
    Role.SUBJECT: "nsubj",
    Role.PASSIVE: "nsubj:pass nsubjpass",
    Role.OBJECT: "obj dobj",
    Role.INDIRECT: "iobj dative",
    Role.MODIFIER: "amod compound nn",
    Role.OBLIQUE: "obl nmod",
    Role.CONJUNCT: "conj",
    Role.APPOSITION: "appos",
    Role.POSSESSOR: "poss nmod:poss",
    Role.PREDICATE: "attr acomp",
    Role.CLAUSE: "acl relcl rcmod partmod infmod vmod",
    Role.CASE: "case",
    Role.FIXED: "fixed",
    Role.PREPOSITION: "prep agent",
    Role.PREPOSITION_OBJECT: "pobj",
    Role.COPULA: "cop",
    Role.DETERMINER: "det",
    Role.AUXILIARY: "aux auxpass",
}
ROLES = {label: role for role, labels in LABELS.items() for label in labels.split()}
UNIVERSAL = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X"
PENN = {"NN": "NOUN", "NNP": "PROPN", "VB": "VERB", "JJ": "ADJ", "RB": "ADV", "MD": "AUX", "POS": "PART"}
NOUN, VERB, ADJECTIVE = 1, 2, 3
SUFFIXES = ["", "-n", "-v", "-j"]
NONE = -1


class Tree:
    """Content words head their phrases, as in UD. Each array has an item for each token, and NONE for no token."""

    def __init__(self, parse: Parse, lower: bool, fold: bool) -> None:
        self.parse, self.tags = parse, _universal_tags(parse)
        self.spelled, self.lowered = normalised(parse.forms, lower), normalised(parse.forms)
        lemmas = pc.if_else(
            to_arrow(among(parse.lemmas, "_") | matching(parse.lemmas, r"^\s*$")), parse.forms, parse.lemmas
        )
        self.lemmas = pc.utf8_trim_whitespace(normalised(lemmas, lower))
        self.lowered_lemmas = pc.utf8_lower(self.lemmas)
        is_noun, is_be = among(self.tags, "NOUN PROPN"), among(self.lowered_lemmas, "be")
        self.is_plural = is_noun & (
            to_numpy(pc.not_equal(self.lowered, self.lowered_lemmas)) | among(parse.own_tags, "NNS")
        )
        self.words = self.lemmas if fold else pc.if_else(to_arrow(is_noun), self.spelled, self.lemmas)
        kinds = NOUN * is_noun + VERB * (among(self.tags, "VERB") & ~is_be) + ADJECTIVE * among(self.tags, "ADJ")
        self.entry_pos: Array = (kinds * matching(self.words, r"\pL")).astype(np.int8)
        self.pos: Array = self.entry_pos.take(parse.entry)
        labels = [label.lower() for label in parse.labels.dictionary.to_pylist()]
        roles = [ROLES.get(label, ROLES.get(label.split(":")[0], Role.OTHER)) for label in labels]
        self.role: Array = np.array(roles, np.int8).take(to_numpy(parse.labels.indices))
        self.head = parse.heads.copy()
        self.role[self.head == np.arange(len(self.head))] = Role.OTHER
        self.pos[self.role == Role.AUXILIARY] = 0
        self.first_conjunct = self._first_conjuncts()
        self.preposition = self._attach_prepositions()
        self.subject = self._subjects()
        self._attach_predicates(is_be.take(parse.entry) | among(self.tags, "AUX").take(parse.entry))
        self._share_roles()

    def having(self, role: int) -> Array:
        return np.flatnonzero(self.role == role)

    def child(self, role: int) -> Array:
        """Each token's first dependent with this role."""
        children, tokens = np.full(len(self.head), NONE, np.int32), self.having(role)[::-1]
        children[self.head[tokens]] = tokens
        return children

    def _first_conjuncts(self) -> Array:
        """UD hangs a list from its first item; ClearNLP chains it. Doubling follows any chain, and ends on a loop."""
        first, conjuncts = np.arange(len(self.head), dtype=np.int32), self.having(Role.CONJUNCT)
        first[conjuncts] = self.head[conjuncts]
        for _ in range(len(conjuncts).bit_length()):
            first[conjuncts] = first[first[conjuncts]]
        return first

    def _attach_prepositions(self) -> Array:
        preposition, fixed = self.child(Role.CASE), self.child(Role.FIXED)
        preposition = np.where((preposition != NONE) & (fixed[preposition] != NONE), fixed[preposition], preposition)
        objects = self.having(Role.PREPOSITION_OBJECT)
        preposition[objects] = self.head[objects]
        above = self.head[self.first_conjunct[self.head[objects]]]
        self.head[objects] = np.where(self.role[above] == Role.PREPOSITION, self.head[above], above)  # out of
        self.role[objects] = Role.OBLIQUE
        bare = (self.role == Role.OBLIQUE) & (preposition == NONE)
        self.role[bare] = np.where(self.pos[self.head[bare]] == NOUN, Role.MODIFIER, Role.OTHER)
        return preposition

    def _subjects(self) -> Array:
        """A conjunct with no subject of its own has that of the first."""
        subject, passive = self.child(Role.SUBJECT), self.child(Role.PASSIVE)
        return np.where((subject == NONE) & (passive == NONE), subject[self.first_conjunct], subject)

    def _attach_predicates(self, is_copula: Array) -> None:
        """What is said of a subject depends on that subject, and the copula drops out."""
        own = np.flatnonzero((self.child(Role.COPULA) != NONE) & (self.subject != NONE))
        below = (self.role == Role.PREDICATE) | ((self.role == Role.OBLIQUE) & is_copula[self.head])
        dependent = np.flatnonzero(below)
        subjects = np.concatenate([self.subject[own], self.subject[self.head[dependent]]])
        tokens = np.concatenate([own, dependent])
        self.role[tokens] = np.where(self.preposition[tokens] == NONE, Role.PREDICATE, Role.OBLIQUE)
        self.role[tokens[subjects == NONE]] = Role.OTHER
        self.head[tokens] = np.where(subjects == NONE, tokens, subjects)

    def _share_roles(self) -> None:
        """In "eats fruit and leaves", the leaves are eaten too."""
        tokens = self.having(Role.CONJUNCT)
        tokens = tokens[(self.pos[tokens] != VERB) & (self.pos[self.first_conjunct[tokens]] != VERB)]
        first = self.first_conjunct[tokens]
        self.role[tokens], self.head[tokens] = self.role[first], self.head[first]
        own = self.preposition[tokens]
        self.preposition[tokens] = np.where(own == NONE, self.preposition[first], own)


def _universal_tags(parse: Parse) -> pa.Array:
    """Older files have Penn Treebank tags, in either column."""
    tags = parse.universal_tags
    other = ~among(tags, UNIVERSAL)
    for penn, universal in PENN.items() if other.any() else ():
        has = matching(parse.own_tags, f"^{penn}") | matching(parse.universal_tags, f"^{penn}")
        tags = pc.if_else(to_arrow(other & has), to_texts([universal]).cast(tags.type)[0], tags)
    return tags
