"""What is written is read back by other libraries than the ones that wrote it."""

import itertools
import logging

import fastobo
import pytest
import skosify
from rdflib import OWL, RDF, RDFS, SKOS, Graph, Literal, Namespace, URIRef
from rdflib.compare import graph_diff, to_isomorphic

from dsmstore.errors import UsageError
from dsmstore.formats.outputs.drawings import dot, tree
from dsmstore.formats.outputs.hierarchy import choose_form
from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.formats.thesauri.hierarchy import Edge, Hierarchy
from dsmstore.formats.thesauri.reading import read_thesaurus_file

T = Namespace("http://t/")
LION, PEAR = URIRef("urn:taxonomy:lion"), URIRef("urn:taxonomy:pear")
TABLE = "id,term,altLabel,definition,broader\n7,lion,king,A big cat.,cat\n,cat,,,\n,pear,,,\n,fruit,,,\n"
THESAURUS = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://t/> .
# A comment.
:s a skos:ConceptScheme ; skos:prefLabel "S"@en ; skos:hasTopConcept :1, :3 .
:1 a skos:Concept ; skos:prefLabel "Cats"@en, "chat"@fr ; skos:altLabel "puss"@en ; :n 1.50, ( 1 [ :p 2 ] ) .
:2 a skos:Concept ; skos:prefLabel "tiger"@en ; skos:broader :1 ; skos:inScheme :s .
:3 a skos:Concept ; skos:prefLabel "fruit"@en ; skos:inScheme :s .
"""
ONTOLOGY = """@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
<http://t/1> a owl:Class ; rdfs:label "cat" ; rdfs:subClassOf [ a owl:Restriction ; owl:onProperty <http://t/p> ] .
<http://t/3> a owl:Class ; rdfs:label "fruit" .
"""
OBO = "format-version: 1.2\n\n[Term]\nid: T:1\nname: cat\n\n[Term]\nid: T:3\nname: fruit\n\n[Typedef]\nid: p\n"


def added(before, after):
    """The triples that are new, having checked that no triple is lost."""
    _, lost, new = graph_diff(to_isomorphic(before), to_isomorphic(after))
    assert not list(lost)
    return new


def skosify_warnings(path, caplog):
    caplog.clear()
    with caplog.at_level(logging.WARNING):
        skosify.skosify(str(path), default_language="en", eliminate_redundancy=True, break_cycles=True)
    return caplog.messages


def test_skos_carries_a_table_through(world, write, tmp_path, caplog):
    options = {"evidence": True, "base_iri": "http://t/", "language": "en-GB"}
    world.taxonomy(write(TABLE, "a.csv"), output=tmp_path / "a.ttl", **options)
    graph = Graph().parse(tmp_path / "a.ttl")
    assert set(graph.subject_objects(SKOS.broader)) == {(T["7"], T.cat), (T.pear, T.fruit)}
    assert set(graph.objects(T[""], SKOS.hasTopConcept)) == {T.cat, T.fruit}
    for predicate, text in ((SKOS.prefLabel, "lion"), (SKOS.altLabel, "king"), (SKOS.definition, "A big cat.")):
        assert graph.value(T["7"], predicate) == Literal(text, lang="en-GB")
    assert graph.value(T["7"], SKOS.notation) == Literal("7")
    assert "The text says so 4 times." in graph.value(graph.value(None, RDF.subject, T.pear), SKOS.editorialNote)
    assert not skosify_warnings(tmp_path / "a.ttl", caplog)


@pytest.mark.parametrize("name", ["a.ttl", "a.rdf", "a.owl", "a.obo", "a.nt", "a.jsonld"])
def test_words_stay_text(tmp_path, name):
    words = ['say "hi"', "back\\slash", "a b", "a_b", "a%20b", "<b> . #", "..", "猫", "&lt;", "x ! {y}", "=1+1"]
    edges = [Edge(*pair, 0.5, "proposed", pair[0], "two\nlines\x07") for pair in itertools.pairwise(words)]
    hierarchy = Hierarchy([Concept(word, (word * 2,), word) for word in words], edges)
    form = choose_form(None, tmp_path / name, base_iri=None, suggest=None, evidence=True, additions=False)
    (path := tmp_path / name).write_text("".join(form.text(hierarchy)), encoding="utf-8")
    assert len(fastobo.load(str(path)) if name == "a.obo" else Graph().parse(path)) >= len(words)
    concepts = read_thesaurus_file(path).concepts
    assert {(one.labels, one.definition) for one in concepts} == {((word, word * 2), word) for word in words}
    assert {(one.label, *one.broader) for one in concepts if one.broader} == set(itertools.pairwise(words))


def test_drawings():
    edges = [Edge("c", "a", 0.9), Edge("c", "b", 0.8), Edge('"d"\x07', "c", 0.7)]
    hierarchy = Hierarchy([Concept(label) for label in ("a", "b", "c", '"d"\x07')], edges)
    shown = "".join(tree(hierarchy))
    assert shown.startswith('a\n└── c  0.90\n    └── "d"')
    assert shown.endswith("  0.70\nb\n└── c  0.80  (see under a)\n")
    assert '    n2 -> n0 [label="0.90"' in (graph := "".join(dot(hierarchy)))
    assert r'[label="\"d\"' in graph
    assert "\x07" not in shown + graph


def test_a_tree_shows_the_top_level_before_the_terms_that_found_no_parent():
    hierarchy = Hierarchy(list(map(Concept, "abyz")), [Edge("b", "a", 0.9), Edge("y", "z", 0.9)], top_level=["z"])
    assert "".join(tree(hierarchy)) == "z\n└── y  0.90\na\n└── b  0.90\n"


@pytest.mark.parametrize("names", [("a.ttl", "b.ttl"), ("a.ttl", "b.rdf"), ("a.rdf", "b.rdf"), ("a.rdf", "b.ttl")])
def test_an_extended_thesaurus_keeps_every_triple(world, cli, write, tmp_path, names, caplog):
    before, output = Graph().parse(data=THESAURUS), tmp_path / names[1]
    source = write(THESAURUS if names[0] == "a.ttl" else before.serialize(format="xml"), names[0])
    arguments = ["taxonomy", world.path, "--terms", write("lion\npear\ncat\nPuss\nchat\n"), "--extend", source]
    messages = cli(*arguments, "-o", output).stderr
    assert "3 terms: 'cat' (as 'Cats'), 'Puss' (as 'Cats'), 'chat' (as 'Cats')" in messages
    new = added(before, Graph().parse(output))
    assert set(new.subject_objects(SKOS.broader)) == {(LION, T["1"]), (PEAR, T["3"])}
    assert (LION, SKOS.inScheme, T.s) in new
    assert not skosify_warnings(output, caplog)
    assert output.read_text().startswith(THESAURUS) == (names == ("a.ttl", "b.ttl"))
    first = output.read_text()
    cli(*arguments, "-o", output)
    assert output.read_text() == first
    cli(*arguments, "--additions", "-o", output)
    assert to_isomorphic(Graph().parse(output)) == to_isomorphic(new)


def test_an_ontology_gets_classes(world, write, tmp_path):
    world.taxonomy(["lion"], extend=write(ONTOLOGY, "a.ttl"), output=tmp_path / "b.ttl")
    new = added(Graph().parse(data=ONTOLOGY), Graph().parse(tmp_path / "b.ttl"))
    assert set(new) == {
        (LION, RDF.type, OWL.Class),
        (LION, RDFS.label, Literal("lion")),
        (LION, RDFS.subClassOf, T["1"]),
    }


def test_obo_keeps_its_lines_and_its_ids_stay(store, write, tmp_path):
    store.review([("kitty", "cat", "same")])
    ids = []
    for terms in (["lion", "kitty"], ["pear", "lion"]):
        store.taxonomy(terms, extend=write(OBO, "a.obo"), output=tmp_path / "b.obo")
        lines = iter((tmp_path / "b.obo").read_text().splitlines())
        assert all(line in lines for line in OBO.splitlines())
        fastobo.load(str(tmp_path / "b.obo"))
        concepts = {concept.label: concept for concept in read_thesaurus_file(tmp_path / "b.obo").concepts}
        assert (concepts["lion"].broader, concepts["cat"].synonyms) == (("cat",), ("kitty",))
        ids.append(concepts["lion"].id)
    assert ids[0] == ids[1]
    assert ids[0].startswith("T:")


def test_a_new_id_is_never_an_old_one(world, write, tmp_path):
    renamed = THESAURUS.replace(":2 a", "<urn:taxonomy:lion> a")
    world.taxonomy(["lion"], extend=write(renamed, "a.ttl"), output=tmp_path / "b.ttl")
    ids = {concept.label: concept.id for concept in read_thesaurus_file(tmp_path / "b.ttl").concepts}
    assert (ids["tiger"], ids["lion"]) == ("urn:taxonomy:lion", "urn:taxonomy:lion~2")


def test_a_table_keeps_its_rows_and_columns(world, write):
    table = write("term,broader,team\ntiger,cat,zoo\nfruit,,\n", "a.csv")
    rows = world.taxonomy(["lion"], extend=table, format="terms")["term", "broader", "team"].rows()
    assert rows == [("tiger", "cat", "zoo"), ("fruit", None, None), ("lion", "cat", None)]
    assert world.taxonomy(["lion"], extend=table)["hyponym"].to_list() == ["tiger", "lion"]
    assert world.taxonomy(["lion"], extend=table, additions=True)["hyponym"].to_list() == ["lion"]


def test_a_table_with_ids_keeps_them_under_the_defaults(world, cli, write, tmp_path):
    command = "taxonomy", world.path, "--terms", write("lion\n", "terms.txt"), "--extend"
    table = write("id,term,broader\nZ1,cat,\nZ2,tiger,cat\n", "a.csv")
    expected = ["id,term,broader,synonyms,definition", "Z1,cat,,,", "Z2,tiger,cat,,", "Z6701019,lion,cat,,"]
    assert cli(*command, table).stdout.replace("\t", ",").splitlines() == expected
    assert "--format sheet" in cli(*command, table, "-o", path := tmp_path / "b.csv").stderr
    assert path.read_text(encoding="utf-8-sig").splitlines() == expected
    assert "decision" in cli(*command, table, "--format", "sheet").stdout
    assert cli(*command, write("hyponym,hypernym,score\ntiger,cat,1\n", "c.csv")).stdout.startswith("hyponym\thypernym")


def test_a_listed_id_is_never_an_old_one(world, write, tmp_path):
    terms, thesaurus = write("id,term\n1,lion\n", "a.csv"), write(THESAURUS, "a.ttl")
    with pytest.raises(UsageError, match="'lion' would get the id http://t/1, which 'Cats' has"):
        world.taxonomy(terms, extend=thesaurus, base_iri="http://t/", output=tmp_path / "b.ttl")


@pytest.mark.parametrize(("own", "given", "tag"), [("en", "de", "de"), ("en-GB", "en", "en-GB"), ("de", None, "de")])
def test_new_labels_are_tagged_in_their_language(world, write, tmp_path, own, given, tag):
    thesaurus = write(THESAURUS.replace("@en", f"@{own}"), "a.ttl")
    world.taxonomy(["lion"], extend=thesaurus, language=given, output=tmp_path / "b.ttl")
    assert Graph().parse(tmp_path / "b.ttl").value(LION, SKOS.prefLabel) == Literal("lion", lang=tag)


def test_a_table_that_links_by_id_is_extended_by_id(world, write):
    table = write("id,term,parent_id\n1,cat,2\n2,animal,\n", "a.csv")
    rows = world.taxonomy([("lion", "cat")], extend=table, format="terms")
    assert rows.row(-1)[:3] == ("6701019", "lion", "1")


def test_namesakes_in_a_table_keep_their_names_and_children(world, write):
    table = write("id,term,broader\n2,bank,\n10,bank,\n3,shore,2\n4,lender,10\n,a|b,\n,c,a|b\n", "a.csv")
    rows = world.taxonomy(table, min_score=1, format="terms")["id", "term", "broader"].rows()
    assert rows[:4] == [("2", "bank", None), ("10", "bank", None), ("3", "shore", "2"), ("4", "lender", "10")]
    assert rows[4:] == [(None, "a|b", None), (None, "c", "a|b")]


def test_an_accepted_parent_is_not_added_twice(store, write):
    store.review([("lion", "chat", "accept"), ("pear", "pome", "accept")])
    obsolete = ':4 a skos:Concept ; skos:prefLabel "pome"@en ; <http://www.w3.org/2002/07/owl#deprecated> true .'
    edges = store.taxonomy(["lion", "pear"], extend=write(THESAURUS + obsolete, "a.ttl"), additions=True)
    assert edges["hyponym", "hypernym"].rows() == [("lion", "Cats"), ("pear", "fruit")]


def test_a_conversion_says_what_it_leaves_out(world, cli, write):
    result = cli("taxonomy", world.path, "--terms", write("lion"), "--extend", write(OBO, "a.obo"), "--format", "skos")
    assert "To keep all, give --format obo" in result.stderr
    assert Graph().parse(data=result.stdout).value(LION, SKOS.broader) == URIRef("http://purl.obolibrary.org/obo/T_1")


def test_existing_edges_teach_where_unknown_terms_go(world):
    """Here a term goes by its first word."""
    kinds = {"zor": "alpha", "quib": "beta", "flum": "gamma"}
    edges = [
        (f"{start} {end}", parent) for start, parent in kinds.items() for end in ("oak", "elm", "fir", "yew", "ash")
    ]
    placed = world.taxonomy([f"{start} box" for start in kinds], extend=edges, additions=True)
    assert placed["hypernym"].to_list() == list(kinds.values())


def test_physh_survives_triple_by_triple(world, shared, tmp_path):
    source = shared / "thesauri/physh.ttl"
    edges = world.taxonomy(["Pulsed magnetron sputtering"], extend=source, output=tmp_path / "a.nt")
    assert "sputtering" in edges["hypernym"][-1].lower()
    assert set(Graph().parse(source)) < set(Graph().parse(tmp_path / "a.nt"))


@pytest.mark.parametrize("trailer", [" ! cat", ' {source="x"}', ' {source="x"} ! cat', '  {source="x"} \t ! cat'])
def test_what_follows_an_obo_parent_is_no_part_of_it(write, trailer):
    path = write(f"{OBO}\n[Term]\nid: T:2\nname: lion\nis_a: T:1{trailer}\n", "a.obo")
    assert {concept.label: concept.broader for concept in read_thesaurus_file(path).concepts}["lion"] == ("cat",)
