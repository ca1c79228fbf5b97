"""Dependency type counts with the conllu package: CORPUS OUTPUT. It follows the rules in docs/reference/extract.md."""

import io
import sys
import unicodedata
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

import conllu
import pyarrow as pa

LABELS = {
    "nsubjpass": "passive", "nsubj:pass": "passive", "dobj": "obj", "dative": "iobj", "amod": "modifier",
    "compound": "modifier", "nmod": "obl", "nmod:poss": "poss", "attr": "prd", "acomp": "prd", "relcl": "acl",
    "agent": "prep", "auxpass": "aux",
}  # fmt: skip
TAGS = {"NOUN": "n", "PROPN": "n", "VERB": "v", "ADJ": "j"}
# For each role: its link, what the dependent may be, and what its head must be.
LINKS = {
    "obj": ("obj", "n", "v"), "passive": ("obj", "n", "v"), "iobj": ("iobj", "n", "v"), "modifier": ("nmod", "nj", "n"),
    "acl": ("vmod", "v", "n"), "appos": ("appos", "n", "n"), "poss": ("poss", "n", "n"), "prd": ("prd", "nj", "n"),
}  # fmt: skip
PLAIN = str.maketrans({"’": "'", "‐": "-", "‑": "-", "\xad": None, "İ": "i", "Σ": "σ"})
UNPARSED = dict.fromkeys(("xpos", "feats", "deps", "misc"), lambda line, at: None)


@cache
def spelled(text):
    return unicodedata.normalize("NFC", text).translate(PLAIN).lower().strip()


@cache
def kind(tag, lemma):
    return TAGS.get(tag, "-") if any(map(str.isalpha, lemma)) and (tag, lemma) != ("VERB", "be") else "-"


@cache
def role_of(label):
    base = label.split(":")[0]
    return LABELS.get(label) or LABELS.get(base, base)


class Sentence:
    def __init__(self, tokens):
        self.forms = [spelled(token["form"]) for token in tokens]
        self.lemmas = [spelled(token["form" if token["lemma"] == "_" else "lemma"]) for token in tokens]
        self.head = head = [token["head"] - 1 if token["head"] else at for at, token in enumerate(tokens)]
        self.role = role = [role_of(token["deprel"]) for token in tokens]
        self.pos = pos = [
            "-" if r == "aux" else kind(t["upos"], w) for t, w, r in zip(tokens, self.lemmas, role, strict=True)
        ]
        self.first = first = list(range(len(tokens)))
        for at in first.copy():
            while role[first[at]] == "conj":
                first[at] = head[first[at]]

        heads, roles = head.copy(), role.copy()
        self.preposition = preposition = self.children("case")
        for at, label in enumerate(roles):
            if label == "pobj":
                above = heads[first[heads[at]]]
                preposition[at], head[at], role[at] = (
                    heads[at],
                    heads[above] if roles[above] == "prep" else above,
                    "obl",
                )
            elif label == "obl" and at not in preposition:
                role[at] = "modifier" if pos[head[at]] == "n" else ""

        own, passive, copulas = self.children("nsubj"), self.children("passive"), self.children("cop")
        shared = {at: own[one] for at, one in enumerate(first) if one in own and at not in passive}
        self.subject = subject = shared | own
        for at, above in enumerate(head):
            is_copula = self.lemmas[above] == "be" or tokens[above]["upos"] == "AUX"
            if role[at] == "prd" or (role[at] == "obl" and is_copula):
                about = subject.get(above)
            elif at in copulas and at in subject:
                about = subject[at]
            else:
                continue
            head[at], role[at] = (at, "") if about is None else (about, "obl" if at in preposition else "prd")

        for at, one in enumerate(first):
            if role[at] == "conj" and "v" not in (pos[at], pos[one]):
                role[at], head[at] = role[one], head[one]
                if one in preposition:
                    preposition.setdefault(at, preposition[one])

        expressions = defaultdict(list)
        for at in range(len(tokens)):
            top = at
            while roles[top] in ("flat", "fixed"):
                top = heads[top]
            expressions[top].append(self.forms[at])
        for at, forms in expressions.items():
            if len(forms) > 1:
                self.lemmas[at] = " ".join(forms)

    def children(self, label):
        """Each token's first dependent with this role."""
        return {self.head[at]: at for at in reversed(range(len(self.role))) if self.role[at] == label}

    def edges(self):
        pos, nouns, lists = self.pos, defaultdict(list), defaultdict(list)
        for at, (role, head) in enumerate(zip(self.role, self.head, strict=True)):
            if pos[at] == "-":
                continue
            if role in LINKS and pos[at] in LINKS[role][1] and pos[head] in LINKS[role][2]:
                yield at, LINKS[role][0], head
            if pos[at] == "n":
                nouns[role, head].append(at)
                if role == "obl" and pos[head] != "-" and at in self.preposition:
                    yield at, self.lemmas[self.preposition[at]], head
            yield from ((at, "coord", other) for other in lists[self.first[at]][-3:] if pos[other] == pos[at])
            lists[self.first[at]].append(at)
        objects = self.children("obj")
        for verb, one in self.subject.items():
            for subject in nouns["nsubj", self.head[one]] if pos[verb] == "v" else ():
                yield subject, "sbj_tr" if verb in objects else "sbj_intr", verb
                yield from ((subject, self.lemmas[verb], other) for other in nouns["obj", verb])

    def wordings(self):
        articles, modifiers = self.children("det"), self.children("modifier")

        def word(at):
            wording = self.forms[at], self.forms[articles[at]] if at in articles else None, at in modifiers
            return f"{self.lemmas[at]}-{self.pos[at]}", wording

        for dependent, link, head in self.edges():
            if link != "isa" and any(map(str.isalpha, link)):
                yield *word(dependent), link, *word(head)


def count(corpus):
    wordings = set()
    for tokens in conllu.parse_incr(io.TextIOWrapper(pa.input_stream(corpus), "utf-8"), field_parsers=UNPARSED):
        wordings.update(Sentence([token for token in tokens if isinstance(token["id"], int)]).wordings())
    counts = Counter((word, link, context) for word, _, link, context, _ in wordings)
    counts.update({(context, f"{link}-1", word): n for (word, link, context), n in counts.items()})
    return counts


if __name__ == "__main__":
    with Path(sys.argv[2]).open("w", encoding="utf-8") as file:
        file.writelines(f"{word}\t{link}\t{context}\t{n}\n" for (word, link, context), n in count(sys.argv[1]).items())
