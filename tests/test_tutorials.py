"""The tutorials' commands, on the real data. The one that needs PostgreSQL runs with the warehouse guides."""

import csv

import polars as pl
import pyarrow as pa
import rdflib

from tests.manual import ROOT, run_page

TUTORIALS = ROOT / "docs" / "tutorials"


def link_data(shared, folder):
    (folder / "BLESS.txt").symlink_to(shared / "gold/BLESS.txt")
    (folder / "parsed.conllu.zst").symlink_to(next(shared.glob("conllu/simplewiki-part*")))


def test_a_new_measure(shared, tmp_path):
    link_data(shared, tmp_path)
    run_page(TUTORIALS / "new-measure.md", tmp_path)
    assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")


def test_a_taxonomy(shared, tmp_path):
    """On a tenth of the corpus, with the terms saved as a spreadsheet saves them."""
    lines = pa.input_stream(shared / "corpus/medical.txt.zst").read().splitlines(keepends=True)
    (tmp_path / "medical.txt").write_bytes(b"".join(lines[::10]))
    gold = (shared / "gold/semeval/2A.medical.training.gold.txt").read_text(encoding="utf-8")
    terms = list(dict.fromkeys(gold.replace("\n", "\t").split("\t")))[:300]
    with (tmp_path / "terms.csv").open("w", encoding="utf-8-sig", newline="") as sheet:
        csv.writer(sheet).writerows([("ID", "Term"), *enumerate(terms)])
    run_page(TUTORIALS / "taxonomy.md", tmp_path)
    edges = pl.read_csv(tmp_path / "review.csv").drop_nulls("hypernym")
    broader = list(rdflib.Graph().parse(tmp_path / "terms.ttl").subject_objects(rdflib.SKOS.broader))
    assert len(broader) == len(edges) > 30
