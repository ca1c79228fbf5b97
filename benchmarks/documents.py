"""Measure how much of one text each format gives, on the files that `document_files.py` writes.

    python benchmarks/documents.py FOLDER          the sentences and is-a pairs that dsmstore gets from each file
    python benchmarks/documents.py FOLDER --race   the sentences that other libraries get, where they are installed

Recall is the share of plain.txt's sentences that a file gives, letter for letter. Precision is the share of the
file's sentences that plain.txt has. Add --misses to see the sentences that differ.
"""

import io
import re
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from importlib import import_module as load
from pathlib import Path

import dsmstore
from dsmstore.formats.documents.unwrapping import unwrap


def pdf_oxide_text(content: bytes) -> str:
    document = load("pdf_oxide").PdfDocument.from_bytes(content)
    return "\n".join(document.extract_text(page) for page in range(document.page_count()))


def justext_text(content: bytes) -> str:
    paragraphs = load("justext").justext(content, load("justext").get_stoplist("English"))
    return "\n".join(paragraph.text for paragraph in paragraphs if not paragraph.is_boilerplate)


def resiliparse_text(page: str, main_content: bool = True) -> str:
    return load("resiliparse.extract.html2text").extract_plain_text(page, main_content=main_content)


LIBRARIES: dict[str, dict[str, Callable[[bytes], str]]] = {
    ".pdf": {
        "pypdfium2": lambda content: "\n".join(
            page.get_textpage().get_text_range().replace("\ufffe", "-\n")
            for page in load("pypdfium2").PdfDocument(content)
        ),
        "pdf_oxide": pdf_oxide_text,
        "pdfminer.six": lambda content: load("pdfminer.high_level").extract_text(io.BytesIO(content)),
        "pypdf": lambda content: "\n".join(
            page.extract_text() for page in load("pypdf").PdfReader(io.BytesIO(content)).pages
        ),
        "pdftext": lambda content: load("pdftext.extraction").plain_text_output(content),
    },
    ".html": {
        "trafilatura": lambda content: load("trafilatura").extract(content) or "",
        "resiliparse": lambda content: resiliparse_text(content.decode()),
        "readability": lambda content: resiliparse_text(
            load("readability").Document(content.decode()).summary(), False
        ),
        "jusText": justext_text,
    },
}


def sentences_of(text: str) -> Counter[str]:
    """Split at line ends and full stops. A list item's mark and a heading's `¶` are no part of a sentence."""
    lines = (re.sub(r"^\W*(\d+\.\s)?|[¶#]$", "", " ".join(line.split())) for line in text.split("\n"))
    return Counter(sentence for line in lines for sentence in re.split(r"(?<=\.) ", line) if sentence)


def agreement(found: Counter, wanted: Counter) -> str:
    shared = (found & wanted).total()
    return f"{100 * shared / wanted.total():5.1f} {100 * shared / max(1, found.total()):5.1f}"


def race(folder: Path) -> None:
    wanted = sentences_of((folder / "plain.txt").read_text())
    for suffix, libraries in LIBRARIES.items():
        files = sorted(folder.glob(f"*{suffix}"))
        print("\nrecall and precision of sentences:", *(file.stem for file in files), "| CPU seconds")
        for name, read in libraries.items():
            read(files[0].read_bytes())
            start = time.process_time()
            texts = [read(file.read_bytes()) for file in files]
            seconds = time.process_time() - start
            texts = [unwrap(text.encode()).decode() if suffix == ".pdf" else text for text in texts]
            print(f"{name:14}", *(agreement(sentences_of(text), wanted) for text in texts), f"{seconds:.2f}", sep=" | ")


def extracted(file: Path) -> tuple[Counter[str], Counter[tuple[str, str]]]:
    with tempfile.TemporaryDirectory() as scratch:
        store = dsmstore.extract(Path(scratch) / "store", file)
        sentences = sentences_of("\n".join(store.sql("FROM text")["sentence"]))
        return sentences, Counter(store.sql("SELECT DISTINCT hyponym, hypernym FROM isa").rows())


def measure(folder: Path, shows_misses: bool) -> None:
    sentences, pairs = extracted(folder / "plain.txt")
    print(f"{sentences.total()} sentences, {pairs.total()} pairs. Recall and precision of each:")
    for file in sorted(folder.glob("*.*")):
        own_sentences, own_pairs = extracted(file)
        print(f"{file.name:22}", agreement(own_sentences, sentences), agreement(own_pairs, pairs), sep=" | ")
        if shows_misses:
            print("  lost:", *(sentences - own_sentences), *(pairs - own_pairs), sep="\n    ")
            print("  extra:", *(own_sentences - sentences), *(own_pairs - pairs), sep="\n    ")


if __name__ == "__main__":
    race(Path(sys.argv[1])) if "--race" in sys.argv else measure(Path(sys.argv[1]), "--misses" in sys.argv)
