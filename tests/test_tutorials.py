"""The tutorials' commands, on the real data. The one that needs PostgreSQL runs with the warehouse guides."""

import polars as pl
import rdflib

from tests.manual import ROOT, run_page

TUTORIALS = ROOT / "docs" / "guides"


def link_data(shared, folder):
    (folder / "BLESS.txt").symlink_to(shared / "gold/BLESS.txt")
    (folder / "parsed.conllu.zst").symlink_to(next(shared.glob("conllu/simplewiki-part*")))


def test_a_new_measure(shared, tmp_path):
    link_data(shared, tmp_path)
    run_page(TUTORIALS / "new-measure.md", tmp_path)
    assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")


def test_from_documents_to_a_thesaurus_and_next_month(shared, tmp_path):
    (tmp_path / "documents").symlink_to(shared / "documents/en-wind")
    (tmp_path / "more-documents").mkdir()
    for path in sorted(shared.glob("documents/en-wind-more/*"))[:4]:
        (tmp_path / "more-documents" / path.name).symlink_to(path)
    run_page(TUTORIALS / "taxonomy.md", tmp_path)
    run_page(TUTORIALS / "extend.md", tmp_path)
    first, second = (rdflib.Graph().parse(tmp_path / name) for name in ("wind.ttl", "wind-2.ttl"))
    assert {triple for triple in first if isinstance(triple[0], rdflib.URIRef)} < set(second)
    label = {concept: str(text) for concept, text in second.subject_objects(rdflib.SKOS.prefLabel)}
    edges = {(label[child], label[parent]) for child, parent in second.subject_objects(rdflib.SKOS.broader)}
    assert ("nacelle", "turbine part") in edges
    old, new = (pl.read_csv(tmp_path / name) for name in ("review.csv", "new.csv"))
    assert set(old["hyponym"]).isdisjoint(new["hyponym"])
    accepted, rejected = (set(new.filter(decision=kind)["hyponym", "hypernym"].rows()) for kind in ("accept", "reject"))
    assert len(accepted) > 10
    assert accepted <= edges
    assert rejected
    assert rejected.isdisjoint(edges)
