import itertools
import re

import polars as pl
import pytest

import dsmstore
from dsmstore.errors import UsageError

TERMS = ["Lion", "cat", "Animals", "organism", "pear", "fruit", "animal", "qq"]
EDGES = [("Lion", "cat"), ("cat", "Animals"), ("Animals", "organism"), ("pear", "fruit")]


def pairs(frame):
    return frame["hyponym", "hypernym"].rows()


def reachable(edges, start):
    """Everything above a term, the naive way."""
    found = {parent for child, parent in edges if child == start}
    while more := {parent for child, parent in edges if child in found} - found:
        found |= more
    return found


def test_each_term_takes_its_nearest_parent(world):
    edges = world.taxonomy(TERMS)
    assert edges.columns == ["hyponym", "hypernym", "score"]
    assert pairs(edges) == EDGES
    assert world.taxonomy(TERMS, min_score=1).is_empty()


@pytest.mark.parametrize("terms", [[], ["qq"], ["?"], ["qq", "zz"]])
def test_lists_with_nothing_to_arrange(world, terms):
    assert world.taxonomy(terms, evidence=True).is_empty()
    assert len(world.taxonomy(terms, format="sheet")) == len(terms)


@pytest.mark.parametrize("root", ["organism", "thing"])
@pytest.mark.parametrize("options", [{}, {"min_score": 0.9}, {"min_score": 0, "parents": 3}])
def test_every_term_is_under_the_root(world, root, options):
    edges = pairs(world.taxonomy(TERMS, root=root, **options))
    assert all(root in reachable(edges, term) for term in {*TERMS} - {root, "animal"})
    assert not reachable(edges, root)
    assert not any(parent in reachable({*edges} - {(child, parent)}, child) for child, parent in edges)


def test_a_stated_chain_is_kept(store_of):
    names = [f"q{letter}z" for letter in "abcdefghijklmnop"]
    edges = list(itertools.pairwise(names))
    assert pairs(store_of([(child, "isa", parent, 3) for child, parent in edges]).taxonomy(names)) == edges


@pytest.mark.parametrize("options", [{}, {"root": "thing"}, {"root": "thing", "prior": False}])
def test_a_modifier_is_no_parent(world, options):
    terms = ["cat", "wild cat", "cat food", "mitral valve", "mitral valve area", "renal", "renal disease"]
    edges = set(pairs(world.taxonomy(terms, **options)))
    assert ("wild cat", "cat") in edges
    assert edges.isdisjoint([("cat food", "cat"), ("mitral valve area", "mitral valve"), ("renal disease", "renal")])


def test_a_chance_ending_or_a_related_word_is_no_parent(world):
    terms = ["immutable", "table", "spironolactone", "tone", "bat", "bird", "habitat"]
    edges = set(pairs(world.taxonomy(terms)))
    assert ("bat", "animal") in edges
    assert edges.isdisjoint(
        [("immutable", "table"), ("spironolactone", "tone"), ("bat", "habitat"), ("bird", "habitat")]
    )


def test_an_empty_abstraction_takes_in_nothing(world):
    assert "entity" not in world.taxonomy(["entity", "tax", "judge", "evidence", "brochure", "victim"])["hypernym"]


def test_a_qualifier_in_brackets_is_no_head(world):
    old = [
        ("Cranes (machines)", "Machines"),
        ("Cranes (birds)", "Birds"),
        ("Mercury (metal)", "Metals"),
        ("Ferns", "Plants (botany)"),
    ]
    hierarchy = world.hierarchy(["mercury", "tower crane", "sandhill crane", "oak", "birch"], extend=old)
    assert hierarchy.present == {"mercury": "Mercury (metal)"}
    assert {edge.hyponym: edge.hypernym for edge in hierarchy.edges} == {
        "tower crane": "Cranes (machines)",
        "sandhill crane": "Cranes (birds)",
        "oak": "Plants (botany)",
        "birch": "Plants (botany)",
    }


def test_the_spelled_out_label_is_preferred(world):
    terms = {"term": ["CHF", "chronic heart failure"], "synonyms": [None, "CHF"]}
    assert world.hierarchy(terms).concepts[0].labels == ("chronic heart failure", "CHF")


def test_no_new_terms_is_no_error(world, cli, write):
    result = cli("taxonomy", world.path, "--terms", write("lions\n"), "--extend", write("lion,cat\n", "old.csv"))
    assert (result.exit_code, "There are no new terms" in result.stderr) == (0, True)


def test_next_month_offers_the_best_new_terms_in_their_language(tmp_path, write):
    english = "The rotor blade turns the main shaft. A gearbox drives the generator on day {}.\n"
    french = "Le cheval de dressage suit le cavalier dans le manège au jour {}.\n"
    store = dsmstore.build(tmp_path / "s", write("".join(map(english.format, range(30))), "en.txt"))
    store = dsmstore.build(tmp_path / "s", write("".join(map(french.format, range(20))), "fr.txt"), language="fr")
    best = [concept for concept in store.hierarchy(k=8).concepts if not concept.is_added]
    languages = {concept.label: concept.language for concept in best}
    assert (languages["gearbox"], languages["cavalier"]) == (None, "fr")
    later = store.hierarchy(k=3, extend=[(concept.label, "thing") for concept in best[:3]])
    assert [concept.label for concept in later.concepts] == [concept.label for concept in best[3:6]]
    assert len(later.edges) == 3


@pytest.mark.parametrize("kind", ["thesaurus", "store"])
def test_a_background_places_what_the_store_lacks(world, store_of, write, kind):
    known = [("zorb", "quux"), ("blick", "quux"), ("wug", "frob"), ("dax", "frob")]
    background = write(known, "a.tsv") if kind == "thesaurus" else store_of([(u, "isa", v, 5) for u, v in known]).path
    terms = ["zorb", "blick", "quux", "wug", "dax", "frob"]
    assert (
        pairs(
            world.taxonomy(terms, root="thing", prior=False, background=background).filter(
                pl.col("hypernym") != "thing"
            )
        )
        == known
    )


@pytest.mark.parametrize(
    "variants",
    [
        ("brain tumour", "brain tumor"),
        ("tip-speed ratio", "tip speed ratio"),
        ("cancer of prostate", "prostate cancer"),
    ],
)
def test_variants_are_one_concept(world, variants):
    assert [concept.labels for concept in world.hierarchy(variants).concepts] == [variants]


def test_a_name_is_no_plural_and_two_ids_are_two_concepts(world):
    assert len(world.hierarchy(["stream tubes", "streamtube", "green house", "greenhouse"], prior=False).concepts) == 3
    assert len(world.hierarchy(["AIDS", "aid", "Mars", "mar", "cat"], prior=False).concepts) == 5
    assert len(world.hierarchy({"term": ["bank", "bank", "banks"], "id": ["1", "2", "3"]}, prior=False).concepts) == 3


def test_a_listed_synonym_joins_its_concept(world):
    hierarchy = world.hierarchy({"term": ["cat", "puss", "animal"], "synonyms": ["puss|kitty", None, None]})
    assert [concept.labels for concept in hierarchy.concepts] == [("cat", "puss", "kitty"), ("animal",)]


def test_the_text_gives_terms_abbreviations_and_definitions(tmp_path, write):
    text = "In a mill, the rotor is the part that turns. The wind turbine (WT) turns. Each WT has a rotor.\n"
    store = dsmstore.build(tmp_path / "s", write("".join(f"Day {day} came. {text}" for day in range(9)), "a.txt"))
    listed = store.hierarchy(["wind turbine", "WT", "rotor", "part"], evidence=True, prior=False)
    assert [concept.labels for concept in listed.concepts] == [("wind turbine", "WT"), ("rotor",), ("part",)]
    assert listed.by_label["rotor"].definition == "In a mill, the rotor is the part that turns."
    assert listed.by_label["rotor"].document.endswith("a.txt")
    assert listed.ranking["rotor"][0].sentence == "In a mill, the rotor is the part that turns."
    assert ("wind turbine", "WT") in [concept.labels for concept in store.hierarchy(k=10).concepts]
    store.review([("WT", "part", "accept")])
    assert store.hierarchy(["wind turbine", "part"]).above["wind turbine"][0].status == "accepted"


def test_a_definition_places_a_term_that_the_store_lacks(world):
    terms = {"term": ["zorble", "fruit", "cat"], "definition": ["A zorble is a sweet fruit that cats eat.", None, None]}
    edges = world.taxonomy(terms, root="thing", evidence=True)
    assert pairs(edges)[0] == ("zorble", "fruit")
    assert edges["evidence"][0] == "Its definition names 'fruit'."


def test_given_pairs_score_one(world):
    known = [("qq", "zz"), ("pear", "cat")]
    edges = world.taxonomy(["qq", "zz", "pear", "cat", "fruit"], examples=known, min_score=1)
    assert edges.rows() == [(*pair, 1) for pair in known]
    assert world.taxonomy({"term": ["qq"], "broader": ["zz"]}, min_score=1).rows() == [("qq", "zz", 1)]
    assert ("pear", "fruit") not in pairs(world.taxonomy(TERMS, examples=[("pear", "fruit", False)]))


def test_suggestions_are_ranked(world):
    ranking = world.taxonomy(TERMS, root="organism", suggest=2)
    assert ranking.columns == ["hyponym", "rank", "hypernym", "score"]
    lion = ranking.filter(hyponym="Lion")
    assert lion["rank", "hypernym"].rows() == [(1, "cat"), (2, "Animals")]
    assert 0 < lion["score"][1] < lion["score"][0] < 1


def test_the_tree_shows_every_term(world, cli, write):
    result = cli("taxonomy", world.path, "--terms", write("\n".join(["term", *TERMS]), "a.csv"), "--format", "tree")
    tree = "fruit\n└── pear\norganism\n└── Animals\n    └── cat\n        └── Lion\nqq\n"
    assert re.sub(r"  \d\.\d\d", "", result.stdout) == tree
    assert "'qq'" in result.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_score": 2}, "from 0 to 1"),
        ({"parents": 0}, "1 or more"),
        ({"output": "a.ttl", "base_iri": "a b>"}, "takes an IRI"),
        ({"output": "a", "format": "rtf"}, "skos"),
        ({"output": "a.ttl", "suggest": 3}, "gives a table"),
        ({"output": "a.ttl", "undecided": True}, "not a thesaurus"),
        ({"language": "not a tag"}, "takes a tag"),
        ({"k": 5}, "Leave out -k or --terms"),
        ({"terms": {"term": ["a", "b"], "broader": ["b", "a"]}}, "b → a → b"),
    ],
)
def test_bad_options(world, options, message):
    with pytest.raises(UsageError, match=message):
        world.taxonomy(**{"terms": TERMS} | options)


def test_a_list_that_does_not_fit_is_refused(world):
    with pytest.raises(UsageError, match=r"A taxonomy of 8,000 concepts needs 250 MB .* Give --memory-limit 250MB"):
        dsmstore.open(world.path, memory_limit="100MB").taxonomy([f"term {number}" for number in range(8000)])


def test_a_tight_limit_changes_no_edge(world):
    old = [(f"old{number} kind{number % 9}", f"kind{number % 9}") for number in range(150)]
    terms = [f"new{number} kind{number % 11}" for number in range(150)]
    tight, ample = (
        dsmstore.open(world.path, memory_limit=limit, threads=2).taxonomy(terms, extend=old)
        for limit in ("100MB", "4GB")
    )
    assert tight["hyponym", "hypernym"].equals(ample["hyponym", "hypernym"])
    assert tight["score"].to_list() == pytest.approx(ample["score"].to_list(), abs=1e-4)


def test_a_clipped_synonym_is_no_head(world, write):
    old = write("term,broader,synonyms\ngasoline,fuel,gas\nautomobile,vehicle,car\n", "old.csv")
    terms = write("term\ngreenhouse gas\nsports car\n", "new.csv")
    above = world.hierarchy(terms, extend=old, evidence=True).ranking
    heads = {(edge.hyponym, edge.hypernym) for edges in above.values() for edge in edges if edge.origin == "spelling"}
    assert heads == {("sports car", "automobile")}


def test_the_summary_accounts_for_every_term(world, cli, write):
    notes = cli("taxonomy", world.path, "--terms", write("lion\ncat\nqq\n")).stderr
    assert "Placed 1 of 3 concepts.\nFound no parent for 2 concepts: 'cat', 'qq'." in notes
    notes = cli("taxonomy", world.path, "--terms", write("asthma\nmeasles\ninfluenza\n")).stderr
    assert "Added 1 concept to group the 3 terms.\nPlaced 3 of 4 concepts, and the top level has 1." in notes
