"""The stores and the gold data behind hybrid's weights and figures, and the rule that splits the gold in two."""

import hashlib
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow as pa

from dsmstore.cli.demo import SENTENCES

TASKS = {"medical": ("2A.medical", "medical"), "music": ("2B.music", "music"), "english": ("1A.english", "simplewiki")}
PAIRS = {"bless": "BLESS.txt", "evalution": "evalution-val.tsv", "weeds": "weeds-val.tsv"}
SUITE = ("bless", "eval", "leds", "shwartz", "wbless")
# Stores that `build` makes: a corpus, and how many parts it is cut into, of which the first is taken.
BUILT = {"everyday": ("simplewiki", 1), "tenth": ("simplewiki", 10), "hundredth": ("simplewiki", 100)}
BUILT |= {"small-music": ("music", 30), "small-medical": ("medical", 30)}
ENCODED = "-encoded"  # the ending of a copy on which `vectors encode` has run
PASSAGE = 20  # lines
REPEATABLE = ("--threads", "1")  # vectors that several threads train vary from run to run


def is_for_tuning(term):
    """Settings are chosen on these terms. The others are only ever reported on."""
    return hashlib.sha256(f"6:{term.lower().removesuffix('-n')}".encode()).digest()[0] % 2 == 0


class Data:
    """`folder` has corpus/, documents/, gold/ and tuples/. Stores are built in `stores` when they are first needed."""

    def __init__(self, folder, stores):
        self.folder, self.stores = Path(folder), Path(stores)

    def file(self, task, part):
        return self.folder / "gold" / "semeval" / f"{TASKS[task][0]}.{part}.txt"

    def examples(self, task):
        """The training split, as (term, hypernyms)."""
        terms, gold = (self.file(task, f"training.{part}").read_text().splitlines() for part in ("data", "gold"))
        return [(term.split("\t")[0], line.strip().split("\t")) for term, line in zip(terms, gold, strict=True)]

    def pairs(self, name):
        """The rows of a file of pairs, as lists of fields."""
        return self._rows(PAIRS[name])

    def suite(self, name):
        """A validation fold of hypernymysuite, as (hyponym, hypernym, is true)."""
        return [(u, v, label == "True") for u, v, label, *_ in self._rows(f"hypernymysuite/{name}-val.tsv")[1:]]

    def everyday_nouns(self):
        """The held-out half, each with its hypernyms."""
        return {noun: set(above) for noun, *above in self._rows("everyday-nouns.tsv") if not is_for_tuning(noun)}

    def store(self, name):
        store = self.stores / name
        if not store.exists():
            self.stores.mkdir(parents=True, exist_ok=True)
            shutil.rmtree(draft := store.with_suffix(".draft"), ignore_errors=True)
            self._make(name, draft)
            draft.rename(store)
        return store

    def _make(self, name, draft):
        if name.endswith(ENCODED):
            shutil.copytree(self.store(name.removesuffix(ENCODED)), draft)
            run("vectors", "encode", draft)
        elif name in BUILT:
            run("build", draft, self._part(*BUILT[name]), *REPEATABLE)
        elif name == "demo":
            run("demo", draft)
        elif name == "glossary":  # a text in which every sentence is a statement
            run("build", draft, SENTENCES, *REPEATABLE)
        elif name == "wind":
            run("build", draft, *sorted(self.folder.glob("documents/en-wind*")), *REPEATABLE)
        elif name == "hearst":
            run("ingest", draft, self.folder / "tuples" / "hearst-counts.tsv.zst")
        elif name == "tuples-alone":
            run("ingest", draft, self.folder / "tuples" / "wiki-dm.tsv.zst", "--weighting", "lmi")
        elif name == "tuples":
            shutil.copytree(self.store("tuples-alone"), draft)
            run("extract", draft, *(self._part(corpus, 1) for _, corpus in TASKS.values()), "--contexts", "none")
        else:
            terms = ["--terms", self.file(name, "vocabulary"), "--terms", self.file(name, "training.data")]
            run("extract", draft, self._part(TASKS[name][1], 1), *terms)
            run("train", draft, *REPEATABLE)

    def _part(self, corpus, parts):
        whole = self.folder / "corpus" / f"{corpus}.txt.zst"
        if parts == 1:
            return whole
        lines, part = pa.input_stream(whole).read().splitlines(keepends=True), self.stores / f"{corpus}-{parts}.txt"
        part.write_bytes(b"".join(line for at, line in enumerate(lines) if at // PASSAGE % parts == 0))
        return part

    def _rows(self, name):
        return [line.split("\t") for line in (self.folder / "gold" / name).read_text().splitlines()]


def run(*arguments):
    subprocess.run([sys.executable, "-m", "dsmstore", *map(str, arguments)], check=True, stdout=sys.stderr)
