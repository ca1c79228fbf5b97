"""Convert a parse with UD, ClearNLP, Stanford or TIGER labels to one common scheme."""

from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.errors import InputError
from dsmstore.extraction.parses.conllu import Parse
from dsmstore.formats.arrays import Array, to_arrow, to_numpy, to_texts
from dsmstore.language.definition import Language, among, matching
from dsmstore.language.lemmas import lemmas_of
from dsmstore.language.plurals import singulars_of
from dsmstore.language.tokens import normalised

Role = IntEnum(
    "Role",
    "OTHER SUBJECT PASSIVE OBJECT INDIRECT MODIFIER OBLIQUE CONJUNCT APPOSITION POSSESSOR PREDICATE CLAUSE "
    "CASE FIXED PREPOSITION PREPOSITION_OBJECT COPULA DETERMINER AUXILIARY FLAT KERNEL CONJUNCTION COMPLEMENT",
    start=0,
)
# A label that is not here is looked up again without its subtype.
LABELS = {
    Role.SUBJECT: "nsubj sb",
    Role.PASSIVE: "nsubj:pass nsubjpass",
    Role.OBJECT: "obj dobj oa",
    Role.INDIRECT: "iobj dative da",
    Role.MODIFIER: "amod compound nn",
    Role.OBLIQUE: "obl nmod",
    Role.CONJUNCT: "conj cj",
    Role.APPOSITION: "appos app",
    Role.POSSESSOR: "poss nmod:poss ag",
    Role.PREDICATE: "attr acomp pd",
    Role.CLAUSE: "acl relcl rcmod partmod infmod vmod rc",
    Role.CASE: "case",
    Role.FIXED: "fixed mwe",
    Role.PREPOSITION: "prep agent mo mnr op pg sbp",
    Role.PREPOSITION_OBJECT: "pobj",
    Role.COPULA: "cop",
    Role.DETERMINER: "det",
    Role.AUXILIARY: "aux auxpass",
    Role.FLAT: "flat name pnc",
    Role.KERNEL: "nk",
    Role.CONJUNCTION: "cd",
    Role.COMPLEMENT: "oc",
}
ROLES = {label: role for role, labels in LABELS.items() for label in labels.split()}
# The other labels of those schemes, which give no link.
UNLINKED = """
_ ac adc advcl advmod ams avc cc ccomp clf cm cp csubj csubjpass cvc dep discourse dislocated dm ep expl goeswith intj
ju list mark meta neg ng nmc npadvmod num nummod oprd orphan par parataxis pcomp ph pm possessive preconj predet prt
punct quantmod re reparandum root rs svp tmod uc vo vocative xcomp
"""
UNIVERSAL = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X"
PENN = {"NN": "NOUN", "NNP": "PROPN", "VB": "VERB", "JJ": "ADJ", "RB": "ADV", "MD": "AUX", "POS": "PART"}
NOUN, VERB, ADJECTIVE = 1, 2, 3
SUFFIXES = ["", "-n", "-v", "-j"]
NONE = -1
SINGULAR, PLURAL = r"(^|\|)Number=Sing", r"(^|\|)Number=Plur"


class Tree:
    """A block's dependency trees, in which content words head their phrases, as in Universal Dependencies.

    `pos`, `role`, `head`, `subject` and `preposition` have an item for each token. NONE means that it has none.
    """

    def __init__(self, parse: Parse, language: Language, lower: bool, fold: bool) -> None:
        self.parse, self.tags = parse, _universal_tags(parse)
        self.spelled, self.lowered = normalised(parse.forms, lower), normalised(parse.forms)
        self.lemmas = pc.utf8_trim_whitespace(normalised(_lemmas(parse, self.tags, language), lower))
        self.lowered_lemmas = pc.utf8_lower(self.lemmas)
        is_noun, is_be = among(self.tags, "NOUN PROPN"), among(self.lowered_lemmas, "be")
        inflected = to_numpy(pc.not_equal(self.lowered, self.lowered_lemmas)) & ~matching(parse.features, SINGULAR)
        self.is_plural = is_noun & (inflected | among(parse.own_tags, "NNS") | matching(parse.features, PLURAL))
        self.words = self.lemmas if fold else pc.if_else(to_arrow(is_noun), self.spelled, self.lemmas)
        kinds = NOUN * is_noun + VERB * (among(self.tags, "VERB") & ~is_be) + ADJECTIVE * among(self.tags, "ADJ")
        self.entry_pos: Array = (kinds * matching(self.words, r"\pL")).astype(np.int8)
        self.pos: Array = self.entry_pos.take(parse.entry)
        self.role = _roles(parse)
        self.head = parse.heads.copy()
        self.role[self.head == np.arange(len(self.head))] = Role.OTHER
        self._read_tiger()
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

    def _read_tiger(self) -> None:
        """Convert the labels of TIGER, the German treebank scheme, in which conjunctions and auxiliaries are heads."""
        kernels = self.having(Role.KERNEL)
        after_preposition = among(self.tags, "ADP")[self.parse.entry[self.head[kernels]]]
        self.role[kernels] = np.select(
            [after_preposition, among(self.tags, "DET")[self.parse.entry[kernels]], self.pos[kernels] == NOUN],
            [Role.PREPOSITION_OBJECT, Role.DETERMINER, Role.APPOSITION],
            Role.MODIFIER,
        )
        conjuncts = self.having(Role.CONJUNCT)
        conjuncts = conjuncts[self.role[self.head[conjuncts]] == Role.CONJUNCTION]
        self.head[conjuncts] = self.head[self.head[conjuncts]]
        if len(self.having(Role.COMPLEMENT)):
            # An auxiliary's subject is its verb's, in an active or a passive that the labels do not tell apart.
            subjects, verbs = self.having(Role.SUBJECT), self.child(Role.COMPLEMENT)
            subjects = subjects[(verbs[self.head[subjects]] != NONE) & (self.pos[self.head[subjects]] != VERB)]
            self.head[subjects] = verbs[self.head[subjects]]
            self.role[subjects[self.child(Role.OBJECT)[self.head[subjects]] == NONE]] = Role.OTHER

    def _first_conjuncts(self) -> Array:
        """For each token, the first item of its list. UD links all items to the first, and ClearNLP chains them."""
        first, conjuncts = np.arange(len(self.head), dtype=np.int32), self.having(Role.CONJUNCT)
        first[conjuncts] = self.head[conjuncts]
        for _ in range(len(conjuncts).bit_length()):
            first[conjuncts] = first[first[conjuncts]]
        return first

    def _attach_prepositions(self) -> Array:
        """In `lives in Africa`, make `Africa` depend on `lives`. Return each token's preposition."""
        preposition = self.child(Role.CASE)
        objects = self.having(Role.PREPOSITION_OBJECT)
        preposition[objects] = self.head[objects]
        above = self.head[self.first_conjunct[self.head[objects]]]
        self.head[objects] = np.where(
            self.role[above] == Role.PREPOSITION, self.head[above], above
        )  # `out of` is two links
        self.role[objects] = Role.OBLIQUE
        bare = (self.role == Role.OBLIQUE) & (preposition == NONE)
        self.role[bare] = np.where(self.pos[self.head[bare]] == NOUN, Role.MODIFIER, Role.OTHER)
        return preposition

    def _subjects(self) -> Array:
        """Each verb's subject. In `lions hunt and sleep`, `sleep` takes the subject of `hunt`."""
        subject, passive = self.child(Role.SUBJECT), self.child(Role.PASSIVE)
        return np.where((subject == NONE) & (passive == NONE), subject[self.first_conjunct], subject)

    def _attach_predicates(self, is_copula: Array) -> None:
        """In `tea is hot`, make `hot` depend on `tea`, and leave out `is`."""
        own = np.flatnonzero((self.child(Role.COPULA) != NONE) & (self.subject != NONE))
        below = (self.role == Role.PREDICATE) | ((self.role == Role.OBLIQUE) & is_copula[self.head])
        dependent = np.flatnonzero(below)
        subjects = np.concatenate([self.subject[own], self.subject[self.head[dependent]]])
        tokens = np.concatenate([own, dependent])
        self.role[tokens] = np.where(self.preposition[tokens] == NONE, Role.PREDICATE, Role.OBLIQUE)
        self.role[tokens[subjects == NONE]] = Role.OTHER
        self.head[tokens] = np.where(subjects == NONE, tokens, subjects)

    def _share_roles(self) -> None:
        """Give each item of a list the role of the first: in "eats fruit and leaves", `leaves` is an object too."""
        tokens = self.having(Role.CONJUNCT)
        tokens = tokens[(self.pos[tokens] != VERB) & (self.pos[self.first_conjunct[tokens]] != VERB)]
        tokens = tokens[
            ~np.isin(self.role[self.first_conjunct[tokens]], [Role.FLAT, Role.FIXED])
        ]  # as in `Rooms 1 and 2`
        first = self.first_conjunct[tokens]
        self.role[tokens], self.head[tokens] = self.role[first], self.head[first]
        own = self.preposition[tokens]
        self.preposition[tokens] = np.where(own == NONE, self.preposition[first], own)


def _universal_tags(parse: Parse) -> pa.Array:
    """Return universal part-of-speech tags, converting the Penn Treebank tags that older files have."""
    tags = parse.universal_tags
    other = ~among(tags, UNIVERSAL)
    for penn, universal in PENN.items() if other.any() else ():
        has = matching(parse.own_tags, f"^{penn}") | matching(parse.universal_tags, f"^{penn}")
        tags = pc.if_else(to_arrow(other & has), to_texts([universal]).cast(tags.type)[0], tags)
    return tags


def _lemmas(parse: Parse, tags: pa.Array, language: Language) -> pa.Array:
    """Fill in the lemmas that a parse leaves blank, from the dictionary."""
    lacking = among(parse.lemmas, "_") | matching(parse.lemmas, r"^\s*$")
    lemmas = pc.if_else(to_arrow(lacking), parse.forms, parse.lemmas).cast(pa.large_string())
    nouns = lacking & among(tags, "NOUN") & ~matching(parse.features, SINGULAR) & ~among(parse.own_tags, "NN")
    singulars = singulars_of(normalised(lemmas.filter(to_arrow(nouns))), language)
    lemmas = pc.replace_with_mask(lemmas, to_arrow(nouns), singulars)
    others = to_arrow(lacking & among(tags, "VERB AUX ADJ"))
    forms = normalised(lemmas.filter(others))
    known = lemmas_of(forms, language)
    return pc.replace_with_mask(lemmas, others, pc.if_else(to_arrow(matching(known, ".")), known, forms))


def _roles(parse: Parse) -> Array:
    """Each token's Role. A parse is refused if most of its labels are of no known scheme."""
    given, of_token = parse.labels.dictionary.to_pylist(), to_numpy(parse.labels.indices)
    labels = [label.lower() if label.lower() in ROLES else label.lower().split(":")[0] for label in given]
    unknown = np.array([label not in ROLES and label not in UNLINKED.split() for label in labels], bool)
    counts = np.bincount(of_token, minlength=len(labels)) * unknown
    if 2 * counts.sum() > len(of_token):
        commonest = ", ".join(given[at] for at in np.argsort(-counts, kind="stable")[:5] if counts[at])
        cause = f"its dependency labels ({commonest}) are not those of UD, ClearNLP, Stanford or TIGER"
        raise InputError(parse.file, cause, "Convert them to Universal Dependencies, or give the text as plain text")
    return np.array([ROLES.get(label, Role.OTHER) for label in labels], np.int8).take(of_token)
