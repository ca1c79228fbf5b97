"""SKOS, OWL and OBO as their specifications define them. rdflib and fastobo read back what is written."""

import re
from pathlib import Path

import fastobo
import pytest
from rdflib import DCTERMS, RDF, SKOS, Dataset, Graph, Literal, Namespace, URIRef

from dsmstore.errors import InputError, UsageError
from dsmstore.formats.outputs.hierarchy import choose_form
from dsmstore.formats.outputs.sheets import sheet
from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.formats.thesauri.flaws import report_flaws
from dsmstore.formats.thesauri.hierarchy import Edge, Hierarchy
from dsmstore.formats.thesauri.reading import read_thesaurus
from dsmstore.resources import Resources
from tests.formats.test_hierarchy_layouts import LAYOUTS, TREE

T, XL, AWL = Namespace("http://t/"), Namespace("http://www.w3.org/2008/05/skos-xl#"), URIRef("urn:taxonomy:awl")
PREFIXES = f"""@prefix : <{T}> . @prefix skos: <{SKOS}> . @prefix xl: <{XL}> . @prefix rdf: <{RDF}> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix iso: <http://purl.org/iso25964/skos-thes#> .
"""
TOOL = ':tool a skos:Concept ; skos:prefLabel "tool"@en . '
XML = f"""<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE rdf:RDF [<!ENTITY t '{T}'><!ENTITY u '&t;a b'>]>
<rdf:RDF xmlns:rdf="{RDF}" xmlns:skos="{SKOS}"><skos:Concept rdf:about="&u;"><skos:prefLabel>tool</skos:prefLabel>
<skos:altLabel>équipement</skos:altLabel></skos:Concept></rdf:RDF>""".encode("latin-1")
OBO = "format-version: 1.4\nidspace: T http://t/\n\n[Term]\nid: T:01\nname: tool\nnamespace: shed\nalt_id: T:02\n"


@pytest.fixture
def read(write):
    def read(text, name="a.ttl", language="en"):
        path = write(PREFIXES + text if name == "a.ttl" else text, name)
        return read_thesaurus(path, Resources(1, 1 << 28), None, language, are_edges=True)

    return read


def extended(thesaurus, name="b.ttl", concept=None, language="en", **options):
    hierarchy = Hierarchy([concept or Concept("awl")], [Edge("awl", "tool", 0.9)], language, existing=thesaurus)
    form = choose_form(None, Path(name), base_iri=None, suggest=None, evidence=False, additions=False, **options)
    return "".join(form.text(hierarchy))


def parents(thesaurus):
    return {concept.label: concept.broader for concept in thesaurus.concepts if concept.broader}


@pytest.mark.parametrize(
    "text",
    [
        ":tool a owl:Class . :saw owl:equivalentClass [ owl:intersectionOf ( :tool [ a owl:Restriction ] ) ] .",
        ":tool a owl:Class . :saw rdfs:subClassOf [ owl:intersectionOf ( [ owl:intersectionOf ( :tool ) ] ) ] .",
        ":saw a owl:Class . :tool a owl:Class ; owl:equivalentClass [ owl:unionOf ( :saw [] ) ] .",
        TOOL + ':saw skos:prefLabel "saw"@en ; skos:broaderTransitive :tool .',
        TOOL + ':saw skos:prefLabel "saw"@en . :tool iso:narrowerGeneric :saw .',
        TOOL + ':saw skos:prefLabel "saw"@en ; :under :tool . :under rdfs:subPropertyOf skos:broader .',
    ],
)
def test_each_way_to_state_a_parent(read, text):
    assert parents(read(text)) == {"saw": ("tool",)}


def test_transitive_links_give_the_nearest_parent(read):
    text = TOOL + ":saw a skos:Concept ; skos:broaderTransitive :tool . :jigsaw a skos:Concept ; "
    assert parents(read(text + "skos:broaderTransitive :saw, :tool .")) == {"saw": ("tool",), "jigsaw": ("saw",)}


def test_obo_genus_and_qualifiers(read):
    text = (
        OBO + '[Term]\nid: T:3\nname: saw {a="! }"} ! x\nintersection_of: T:01 {b="{1}"}\nintersection_of: cuts T:3\n'
    )
    assert parents(read(text, "a.obo")) == {"saw": ("tool",)}


def test_labels_definitions_and_obsolete_classes(read):
    (tool,) = read(TOOL + ':tool skos:hiddenLabel "tol"@en ; skos:definition [ rdf:value "A thing."@en ] .').concepts
    assert (tool.labels, tool.translations, tool.definition) == (("tool",), ("tol",), "A thing.")
    (saw,) = read(':Saw a owl:DeprecatedClass ; rdfs:label "Serra"@pt .').concepts
    assert (saw.label, saw.translations, saw.is_obsolete) == ("Saw", ("Serra",), True)


@pytest.mark.parametrize(
    ("text", "name"),
    [("Prefix(:=<a:>)\nOntology()", "a.ofn"), ("Ontology: <a:>\n", "a.owl"), ('<Ontology xmlns="a:"/>', "a.owx")],
)
def test_other_syntaxes_of_owl_are_refused_by_name(read, text, name):
    with pytest.raises(InputError, match=r"it is in OWL.*RDF/XML or Turtle"):
        read(text, name)


def test_xml_with_entities_another_encoding_and_a_space_in_an_iri(read):
    thesaurus = read(XML, "a.rdf")
    assert thesaurus.concepts[0].labels == ("tool", "équipement")
    assert Graph().parse(data=extended(thesaurus, "b.rdf"), format="xml").value(AWL, SKOS.broader) == T["a b"]
    assert Graph().parse(data=extended(thesaurus)).value(AWL, SKOS.broader) == T["a%20b"]


@pytest.mark.parametrize(("name", "syntax"), [("b.ttl", "turtle"), ("b.rdf", "xml"), ("b.jsonld", "json-ld")])
def test_relative_ids_stay_relative(read, name, syntax):
    text = extended(read('<> a skos:ConceptScheme . <#t> a skos:Concept ; skos:prefLabel "tool"@en .'), name)
    graph = Graph().parse(data=text, format=syntax, publicID="http://t/x")
    assert (graph.value(AWL, SKOS.broader), graph.value(AWL, SKOS.inScheme)) == (T["x#t"], T.x)


def test_json_ld_keeps_its_named_graph(read):
    text = f'{{"@id": "{T.g}", "@graph": [{{"@id": "{T.tool}", "@type": "{SKOS.Concept}"}}]}}'
    dataset = Dataset()
    dataset.parse(data=extended(read(text, "a.json"), "b.jsonld"), format="json-ld")
    assert {quad[3] for quad in dataset.quads()} == {T.g}


def test_additions_take_the_style_of_the_file(read):
    text = """:Term rdfs:subClassOf skos:Concept . :s a skos:ConceptScheme ; skos:hasTopConcept :top .
    :other a skos:ConceptScheme . :top a :Term . :1 a :Term ; iso:broaderGeneric :top ;
    xl:prefLabel [ xl:literalForm "tool"@en-US ], [ xl:literalForm "tool"@en-GB ] ."""
    written = extended(read(text, language="en-GB"), language="en-GB")
    graph = Graph().parse(data=written)
    assert (graph.value(AWL, RDF.type), graph.value(AWL, SKOS.inScheme)) == (T.Term, T.s)
    assert graph.value(AWL, URIRef("http://purl.org/iso25964/skos-thes#broaderGeneric")) == T["1"]
    assert str(graph.value(graph.value(AWL, XL.prefLabel), XL.literalForm)) == "awl"
    assert '"awl"@en-GB' in written


def test_a_concept_keeps_its_language_source_and_marks(read, write):
    awl = Concept("awl", definition="Un outil.", language="fr", document="/home/me/a, b.pdf", page=3, is_added=True)
    graph = Graph().parse(data=extended(read(TOOL), concept=awl._replace(hidden=("aul",))))
    assert graph.value(AWL, SKOS.prefLabel) == Literal("awl", lang="fr")
    assert graph.value(AWL, SKOS.hiddenLabel) == Literal("aul", lang="fr")
    assert graph.value(AWL, DCTERMS.source) == Literal("a, b.pdf, page 3")
    assert "Added" in graph.value(AWL, SKOS.editorialNote)
    frame = str(fastobo.loads(extended(read(OBO, "a.obo"), "b.obo", awl))[1])
    assert all(part in frame for part in ('"a, b.pdf, page 3"', "comment: Added", "namespace: shed"))


@pytest.mark.parametrize(
    ("document", "shown"), [("/home/me/a.pdf", "a.pdf"), ("C:\\me\\a.csv#1/2", "a.csv#1/2"), ("d/C#/a", "a")]
)
def test_a_sheet_names_no_local_path(document, shown):
    awl, edge = Concept("awl", definition="A tool.", document=document), Edge("awl", "tool", 0.5, document=document)
    row = sheet(Hierarchy([awl, Concept("tool")], [edge])).to_pylist()[0]
    assert (row["document"], row["source"]) == (shown, shown)


def test_new_ids_come_from_the_range_and_an_idspace_gives_their_iris(read):
    assert "id: T:03\nname: awl" in extended(read(OBO, "a.obo"), "b.obo", new_ids="T:01-09")
    graph = Graph().parse(data=extended(read(OBO, "a.obo"), new_ids="T:01..T:09"))
    assert list(graph.subject_objects(SKOS.broader)) == [(T["03"], T["01"])]
    with pytest.raises(UsageError, match="too few free ids"):
        extended(read(OBO, "a.obo"), "b.obo", new_ids="T:01-02")


def test_new_ids_look_like_those_of_the_file(read):
    for id, like in (("T:0000001", r"T:\d{7}"), ("T:01", r"T:\d\d"), ("T:35", r"T:[1-9]\d{6}")):
        assert re.search(rf"id: {like}\nname: awl", extended(read(OBO.replace("T:01", id), "a.obo"), "b.obo"))
    crowded = OBO + "".join(f"alt_id: T:{number:02}\n" for number in range(100) if number != 7)
    assert "id: T:07\nname: awl" in extended(read(crowded, "a.obo"), "b.obo")
    for id, like in (("1", r"[1-9]\d{6}"), ("C001", r"C\d{3}"), ("tool", "urn:taxonomy:awl")):
        hierarchy = Hierarchy([Concept("awl")], [], existing=read(f"id,term\n{id},tool\n", "a.csv"))
        form = choose_form("terms", None, base_iri=None, suggest=None, evidence=False, additions=False)
        assert re.fullmatch(like, form.table(hierarchy)["id"][-1].as_py())


def test_flaws_are_named(read, caplog):
    text = "id,term,parent_id\n1,a,2\n2,b,1\n3,c,1\n4,c,1\n5,d,99\n6,e,\n"
    report_flaws(read(text, "a.csv"))
    assert [message.partition(" has ")[2].replace("'", "") for message in caplog.messages[-4:]] == [
        "1 cycle: a ↔ b.",
        "1 repeated label: c.",
        "1 orphan whose parent is not in the file: d.",
        "1 orphan with no parent and no child: e.",
    ]


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_table_is_extended_in_its_own_layout(read, name):
    new = {"awls": ("tools",), "junior": ("hacksaws",), "mini": ("junior",), "paints": ()}
    edges = [Edge(child, parent, 0.9) for child, above in new.items() for parent in above]
    hierarchy = Hierarchy(list(map(Concept, new)), edges, existing=read(LAYOUTS[name], name))
    form = choose_form(None, Path("b.tsv"), base_iri=None, suggest=None, evidence=False, additions=False)
    form = form.keeping(hierarchy.existing)
    if form.rows:
        table = form.table(hierarchy.whole() if form.content == "edges" else hierarchy)
        lines = [table.column_names, *(row.values() for row in table.to_pylist())]
        text = "".join("\t".join(str(cell or "") for cell in line) + "\n" for line in lines)
    else:
        text = "".join(form.text(hierarchy))
    assert parents(read(text, "b.tsv")) == {child: above for child, above in (TREE | new).items() if above}
