"""Small stores on one subject each, as users have them. They are cut from corpora under CC BY or CC BY-SA."""

import io
import re

import pyarrow as pa

import dsmstore
from training.folders import data_folder, work_folder

MOST_WORDS = 120_000
# A subject's paragraphs are those of a corpus in which its pattern matches at least twice.
SUBJECTS = {
    "diabetes": ("medical", r"diabet|insulin|glucose"),
    "surgery": ("medical", r"surg|an(a?)esthe|postoperative"),
    "instruments": ("music", r"\b(strings?|pickups?|valves?|reeds?|tuning|chords?|scales?|pitch|amplifier)\b"),
    "engineering": ("simplewiki", r"\b(engines?|voltage|fuel|circuits?|turbines?|steel|pressure|motors?|pumps?)\b"),
    "computing": ("simplewiki", r"\b(software|computers?|programming|servers?|files?|data|algorithms?|internet)\b"),
    "law": ("simplewiki", r"\b(courts?|tax|taxes|laws?|crimes?|contracts?|banks?|legal|judges?|loans?)\b"),
    "farming": ("simplewiki", r"\b(crops?|soil|farmers?|cattle|livestock|seeds?|harvest|breeds?|fertilizers?)\b"),
}


def subject_store(name):
    """Open the store of a subject, and build it first if this is the first use."""
    path = work_folder("taxonomy") / name
    if path.exists():
        return dsmstore.open(path)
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
