"""The stores that hybrid is fitted and measured on. Each is built when it is first needed, and then kept."""

import lzma
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.cli.demo import SENTENCES, build_demo

SEMEVAL = {
    "medical": ("2A.medical", "medical"),
    "music": ("2B.music", "music"),
    "english": ("1A.english", "simplewiki"),
}
# Even samples of a corpus: its name, and how many parts it is cut into. The first part is taken.
SAMPLES = {
    "everyday": ("simplewiki", 1),
    "tenth": ("simplewiki", 10),
    "hundredth": ("simplewiki", 100),
    "thousandth": ("simplewiki", 1000),
    "small-music": ("music", 30),
    "small-medical": ("medical", 30),
}
# Corpora on one subject, as users have them: the first paragraphs that mention it twice, up to a number of words.
SUBJECTS = {
    "computing": ("simplewiki", "computers?|software|programs?|internet|data|files?|memory|servers?", 100_000),
    "vehicles": ("simplewiki", "engines?|aircraft|cars?|wheels?|fuel|locomotives?|vehicles?|brakes?", 200_000),
    "cooking": ("simplewiki", "cooked|cooking|dish|dishes|sauce|baked|flour|meat|bread|cheese", 60_000),
    "finance": ("simplewiki", "money|banks?|prices?|markets?|tax|taxes|economy|goods|loans?", 100_000),
    "games": ("simplewiki", "ball|players?|referee|goals?|rules|scores?|bat|pitch", 150_000),
    "physics": ("simplewiki", "electrons?|atoms?|particles?|waves?|magnetic|voltage|force|mass", 80_000),
    "farming": ("simplewiki", "soil|crops?|seeds?|farmers?|leaves|roots?|cattle|plants", 50_000),
    "trials": ("medical", "randomi[sz]ed|placebo|baseline|trial", 50_000),
    "cancer": ("medical", "cancer|tumou?rs?|chemotherapy", 300_000),
    "instruments": ("music", "strings?|chords?|notes?|scales?|pitch|tuning|keys?", 100_000),
    "statistics": ("medical", "variance|regression|covariates?|significance|estimates?|models?|sample size", 60_000),
    "genetics": ("medical", "genes?|chromosomes?|mutations?|proteins?|receptors?|DNA|enzymes?", 150_000),
    "recording": ("music", "tapes?|microphones?|signals?|amplifiers?|frequency|mixing|channels?|filters?", 100_000),
    "geology": ("simplewiki", "rocks?|plates?|volcano|crust|minerals?|erosion|faults?|glaciers?|lava", 80_000),
}
MANUALS = {"postgres": Path("/usr/share/doc/postgresql-doc-15/html")}  # from Debian's postgresql-doc-15
# Stores of a few sentences that all state a pair: how many sentences each has.
GLOSSARIES = {"glossary": None, "glossary-1000": 1000, "glossary-100": 100}
ENCODED = "-encoded"  # ends the name of a copy on which `vectors encode` has run
PASSAGE_LINES = 20
REPEATABLE = ("--threads", "1")  # vectors that several threads train vary from run to run


class Stores:
    """`data` has corpus/, documents/, gold/ and tuples/. The stores are built in `folder`."""

    def __init__(self, data, folder):
        self.data, self.folder = Path(data), Path(folder)

    def path(self, name):
        store = self.folder / name
        if not store.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            shutil.rmtree(draft := store.with_suffix(".draft"), ignore_errors=True)
            self._build(name, draft)
            draft.rename(store)
        return store

    def semeval_file(self, task, part):
        return self.data / "gold" / "semeval" / f"{SEMEVAL[task][0]}.{part}.txt"

    def _build(self, name, draft):
        if name.endswith(ENCODED):
            shutil.copytree(self.path(name.removesuffix(ENCODED)), draft)
            run("vectors", "encode", draft)
        elif name == "demo":
            build_demo(draft).close()
        elif name == "hearst":
            run("ingest", draft, self.data / "tuples" / "hearst-counts.tsv.zst")
        elif name == "tuples-alone":
            run("ingest", draft, self.data / "tuples" / "wiki-dm.tsv.zst", "--weighting", "lmi")
        elif name == "tuples":
            shutil.copytree(self.path("tuples-alone"), draft)
            run("extract", draft, *(self._corpus(corpus) for _, corpus in SEMEVAL.values()), "--contexts", "none")
        elif name in SEMEVAL:
            lists = [self.semeval_file(name, part) for part in ("vocabulary", "training.data")]
            run("extract", draft, self._corpus(SEMEVAL[name][1]), "--terms", lists[0], "--terms", lists[1])
            run("train", draft, *REPEATABLE)
        else:
            run("build", draft, *self._texts(name), *REPEATABLE)

    def _texts(self, name):
        if name == "wind":
            return sorted(self.data.glob("documents/en-wind*"))
        if name in MANUALS:
            return [MANUALS[name]]
        if name in SAMPLES:
            corpus, parts = SAMPLES[name]
            if parts == 1:
                return [self._corpus(corpus)]
            lines = [line for at, line in enumerate(self._lines(corpus)) if at // PASSAGE_LINES % parts == 0]
        elif name in SUBJECTS:
            lines = self._on_subject(*SUBJECTS[name])
        elif name in GLOSSARIES:
            lines = lzma.decompress(SENTENCES.read_bytes()).decode().splitlines()[: GLOSSARIES[name]]
        else:
            return [self.data / "documents" / name]
        (text := self.folder / f"{name}.txt").write_text("\n".join(lines), encoding="utf-8")
        return [text]

    def _on_subject(self, corpus, keywords, words):
        paragraphs = pa.array(self._lines(corpus))
        mentions = pc.count_substring_regex(paragraphs, rf"\b(?:{keywords})\b").to_numpy()
        for paragraph in paragraphs.filter(mentions >= 2).to_pylist():
            if (words := words - len(paragraph.split())) < 0:
                return
            yield paragraph

    def _corpus(self, name):
        return self.data / "corpus" / f"{name}.txt.zst"

    def _lines(self, corpus):
        return pa.input_stream(self._corpus(corpus)).read().decode().splitlines()


def run(*arguments):
    subprocess.run([sys.executable, "-m", "dsmstore", *map(str, arguments)], check=True, stdout=sys.stderr)
