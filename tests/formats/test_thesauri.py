import gzip
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import rdflib

from dsmstore.errors import InputError
from dsmstore.formats.inputs.terms import read_terms
from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.formats.thesauri.reading import read_thesaurus
from dsmstore.resources import Resources

RESOURCES = Resources(1, 1 << 28)
SKOS = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://t/> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
:1 a skos:Concept ; skos:prefLabel "animal"@en, "bête"@fr ; skos:narrower :2 .
:2 a skos:Concept ; skos:prefLabel "cat"@en, "chat"@fr ; skos:altLabel "puss"@en-GB ; skos:definition "A\\n pet."@en .
:3 a skos:Concept ; xl:prefLabel [ xl:literalForm "cat"@en ] ; skos:broader :1, <http://elsewhere/x> .
"""
OWL = """<?xml version="1.0"?>
<!DOCTYPE rdf:RDF [<!ENTITY t "http://t/">{entity}]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:owl="http://www.w3.org/2002/07/owl#"
  xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#">
<owl:Ontology rdf:about="&t;"><owl:imports rdf:resource="{other}"/></owl:Ontology>
<owl:Class rdf:about="&t;WindTurbine"><rdfs:subClassOf rdf:resource="&t;m"/>
  <rdfs:subClassOf><owl:Restriction><owl:someValuesFrom rdf:resource="&t;old"/></owl:Restriction></rdfs:subClassOf>
</owl:Class>
<owl:Class rdf:about="&t;m"><rdfs:label>machine{use}</rdfs:label></owl:Class>
<owl:Class rdf:about="&t;old"><owl:deprecated>true</owl:deprecated></owl:Class>
</rdf:RDF>"""
GROWING = '<!ENTITY e0 "text">' + "".join(f'<!ENTITY e{n + 1} "' + f"&e{n};" * 10 + '">' for n in range(9))
OBO = r"""format-version: 1.2
import: {other}

[Term]
id: T:1
name: lake ! a comment
def: "A \"body\" of water ! Still." [Adapted from http\://a b]
synonym: "loch" EXACT []
synonym: "tarn" NARROW []
is_a: T:2 {{source="x"}} ! water
[Term]
id: T:2
name: water

[Typedef]
id: part_of
name: part of
"""


def concepts(given, language=None, encoding=None, are_edges=True):
    return read_thesaurus(given, RESOURCES, encoding, language, are_edges=are_edges).concepts


def test_skos_gives_labels_definitions_and_links_either_way(write):
    assert concepts(write(SKOS, "a.ttl")) == [
        Concept("animal", id="http://t/1", translations=("bête",)),
        Concept("cat", ("puss",), "A pet.", "http://t/2", ("animal",), ("chat",)),
        Concept("cat [http://t/3]", ("cat",), None, "http://t/3", ("animal",)),
    ]
    assert [concept.label for concept in concepts(write(SKOS, "a.ttl"), "fr")] == ["bête", "chat", "cat"]


def test_owl_gives_its_named_classes(write):
    assert concepts(write(OWL.format(entity="", use="", other="urn:x"), "a.owl")) == [
        Concept("Wind Turbine", id="http://t/WindTurbine", broader=("machine",)),
        Concept("machine", id="http://t/m"),
        Concept("old", id="http://t/old", is_obsolete=True),
    ]


def test_obo_gives_its_terms_and_exact_synonyms(write):
    assert concepts(write(OBO.format(other="x.obo"), "a.obo")) == [
        Concept("lake", ("loch",), 'A "body" of water ! Still.', "T:1", ("water",)),
        Concept("water", id="T:2"),
    ]


@pytest.mark.parametrize(("text", "name"), [(SKOS, "a.ttl"), (SKOS, "a.owl"), (OBO.format(other="x"), "a.obo")])
def test_files_as_people_save_them(write, text, name):
    clean = concepts(write(text, name))
    assert concepts(write(("\ufeff" + text.replace("\n", "\r\n")).encode(), name)) == clean
    assert concepts(write(gzip.compress(text.encode()), name + ".gz")) == clean
    assert concepts(write(text.encode("utf-16"), name), encoding="utf-16") == clean


def test_reading_fetches_nothing(write):
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/other"
        try:
            assert len(concepts(write(OWL.format(entity="", use="", other=url), "a.owl"))) == 3
            assert len(concepts(write(OBO.format(other=url), "a.obo"))) == 2
            for place in (url, write("private", "private.txt").as_uri()):
                with pytest.raises(InputError, match="cannot be read as RDF"):
                    concepts(write(OWL.format(entity=f'<!ENTITY e SYSTEM "{place}">', use="&e;", other=url), "b.owl"))
            with pytest.raises(InputError, match="cannot be read as RDF"):
                concepts(write(f'{{"@context": "{url}", "@id": "urn:a"}}', "a.jsonld"))
        finally:
            server.shutdown()
    assert not asked


def test_a_table_keeps_its_ids_definitions_synonyms_and_parents(write):
    table = 'ID;Term;skos:altLabel;Broader;Definition\n7;cat;puss|kitty;pet;"A small\nfeline"\n7;cat;;9;\n9;mammal;;;\n'
    assert concepts(write(table, "a.csv")) == [
        Concept("cat", ("puss", "kitty"), "A small feline", "7", ("pet", "mammal")),
        Concept("mammal", id="9"),
        Concept("pet"),
    ]


def test_edges_and_plain_lists(write):
    edges = [Concept("cat", broader=("pet",)), Concept("pet")]
    assert concepts(write("cat\tpet\n")) == concepts(write("parent,child\npet,cat\n", "a.csv")) == edges
    assert concepts([("cat", "pet")]) == edges
    assert concepts(write("cat\tConcept\npet, tame\tEntity\n"), are_edges=False) == [
        Concept("cat"),
        Concept("pet, tame"),
    ]


def test_a_thesaurus_is_a_term_list_for_any_command(write):
    assert read_terms(write(SKOS, "a.ttl"), RESOURCES).to_pylist() == ["animal", "cat", "cat"]


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        (SKOS + ":4 a .", "a.ttl", "line 6: it cannot be read as RDF"),
        ("<urn:a> <urn:b> <urn:c> .", "a.ttl", "no skos:Concept"),
        (OWL.format(entity="", use="", other="urn:x")[:-100], "a.owl", "cannot be read as RDF"),
        (OWL.format(entity=GROWING, use="&e9;", other="urn:x"), "a.owl", "cannot be read as RDF"),
        ("[Term]\nname: x\n", "a.obo", "line 1: the .Term. has no id"),
        ("[Term]\nid: a\nlake\n", "a.obo", "line 3: the line is no OBO clause"),
        ("id,term\n1,cat\n1,dog\n", "a.csv", "line 3: 'dog' has the id '1'"),
        ("term,broader\ncat,pet\n,pet\n", "a.csv", "line 3: the row has no term"),
    ],
)
def test_bad_files(write, text, name, message):
    with pytest.raises(InputError, match=message):
        concepts(write(text, name))


def test_real_files(shared):
    turtle, xml = (concepts(shared / "thesauri" / name) for name in ("physh.ttl", "physh.rdf.gz"))
    labels = rdflib.Graph().parse(data=gzip.decompress((shared / "thesauri/physh.rdf.gz").read_bytes()), format="xml")
    assert {concept.name for concept in xml} == set(map(str, labels.objects(None, rdflib.SKOS.prefLabel)))
    assert (len(turtle), sum(len(concept.broader) for concept in turtle)) == (3925, 4422)
    envo = shared / "thesauri/envo-basic.obo"
    assert len(concepts(envo)) == envo.read_text().count("\n[Term]\n")
