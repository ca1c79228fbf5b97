"""The stores and the gold data behind docs/discovery.md, and the rule that splits the gold in two."""

import hashlib
import subprocess
from pathlib import Path

TASKS = {"medical": ("2A.medical", "medical"), "music": ("2B.music", "music"), "english": ("1A.english", "simplewiki")}
PAIRS = {"bless": "BLESS.txt", "evalution": "evalution-val.tsv", "weeds": "weeds-val.tsv"}


def is_for_tuning(term):
    """Settings are chosen on these terms. The others are only ever reported on."""
    return hashlib.sha256(f"6:{term.lower().removesuffix('-n')}".encode()).digest()[0] % 2 == 0


class Data:
    """`folder` has corpus/, gold/ and tuples/. Stores are built in `stores` when they are first needed."""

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
        return [line.split("\t") for line in (self.folder / "gold" / PAIRS[name]).read_text().splitlines()]

    def store(self, name):
        store, corpora = self.stores / name, self.folder / "corpus"
        if store.exists():
            return store
        self.stores.mkdir(parents=True, exist_ok=True)
        draft = store.with_suffix(".draft")
        if name == "tuples":
            run("ingest", draft, self.folder / "tuples" / "wiki-dm.tsv.zst", "--weighting", "lmi")
            run(
                "extract", draft, *(corpora / f"{corpus}.txt.zst" for _, corpus in TASKS.values()), "--contexts", "none"
            )
        else:
            terms = ["--terms", self.file(name, "vocabulary"), "--terms", self.file(name, "training.data")]
            for command in ("extract", "train"):
                run(command, draft, corpora / f"{TASKS[name][1]}.txt.zst", *terms)
        return draft.rename(store)


def run(*arguments):
    subprocess.run(["dsmstore", *map(str, arguments)], check=True)
