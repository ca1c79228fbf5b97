"""Small stores on one subject each, as users have them. They are cut from corpora under CC BY or CC BY-SA."""

import io
import re
import shutil
from contextlib import ExitStack
from dataclasses import replace
from functools import cache

import pyarrow as pa

import dsmstore
from dsmstore.discovery.subject import subject_of
from dsmstore.models.prior.lexicon import wordnet
from dsmstore.taxonomy.knowledge import Knowledge
from training.folders import data_folder, work_folder

MOST_WORDS = 120_000
# A subject's paragraphs are those of a corpus in which its pattern matches at least twice.
SUBJECTS = {
    "diabetes": ("medical", r"diabet|insulin|glucose"),
    "surgery": ("medical", r"surg|an(a?)esthe|postoperative"),
    "instruments": ("music", r"\b(strings?|pickups?|valves?|reeds?|tuning|chords?|scales?|pitch|amplifier)\b"),
    "engineering": ("simplewiki", r"\b(engines?|voltage|fuel|circuits?|turbines?|steel|pressure|motors?|pumps?)\b"),
    "computing": ("simplewiki", r"\b(software|computers?|programming|servers?|files?|data|algorithms?|internet)\b"),
    "farming": ("simplewiki", r"\b(crops?|soil|farmers?|cattle|livestock|seeds?|harvest|breeds?|fertilizers?)\b"),
}
_open_stores = ExitStack()


def knowledge_of(store, terms, has_prior):
    """What a run on a store knows. A list that has no store of its own gets one on another subject."""
    shared = _knowledge(
        store if (work_folder("taxonomy") / store).exists() or store in (*SUBJECTS, "simplewiki") else "engineering"
    )
    return replace(
        shared,
        subject=replace(shared.subject, terms=terms),
        lexicon=wordnet("en") if has_prior else None,
        has_prior=has_prior,
    )


def subject_store(name):
    """Open the store of a subject, and build it first if this is the first use."""
    path = work_folder("taxonomy") / name
    if path.exists():
        return dsmstore.open(path)
    if name == "simplewiki":
        return dsmstore.build(path, data_folder() / "corpus/simplewiki.txt.zst")
    corpus, pattern = SUBJECTS[name]
    stream = pa.input_stream(data_folder() / "corpus" / f"{corpus}.txt.zst")
    paragraphs, words = [], 0
    for paragraph in io.TextIOWrapper(stream, encoding="utf-8"):
        if len(re.findall(pattern, paragraph)) >= 2:
            paragraphs.append(paragraph)
            if (words := words + paragraph.count(" ")) >= MOST_WORDS:
                break
    path.with_suffix(".txt").write_text("\n".join(paragraphs), encoding="utf-8")
    return dsmstore.build(path, path.with_suffix(".txt"))


def stating_store(tree, rng):
    """Make a store that states most of a list's edges, some higher ones and a few wrong ones. Return its name.

    Small corpora seldom state a pair twice, so they do not teach what a repeated statement is worth.
    """
    labels, rows = list(tree.ancestors), []
    for term, above in tree.ancestors.items():
        stated = [parent for parent, steps in above.items() if rng.random() < (0.75 if steps == 1 else 0.3)]
        rows += [(term, "isa", parent, rng.randint(1, 6)) for parent in stated]
        rows += [(term, "isa", rng.choice(labels), 1)] * (rng.random() < 0.15)
        rows.append((term, "near", f"only {term}", 1))
    path = work_folder("taxonomy") / f"stated-{tree.name}"
    shutil.rmtree(path, ignore_errors=True)
    dsmstore.ingest(path, dict(zip(("word", "link", "context", "weight"), zip(*rows, strict=True), strict=True)))
    return path.name


@cache
def _knowledge(name):
    reader = _open_stores.enter_context(subject_store(name)._reading())
    return Knowledge(reader.language, reader.session.resources, subject_of(reader), reader)
