"""The concepts, synonyms and definitions that a store offers."""

import itertools

import pytest

import dsmstore
from dsmstore.errors import UsageError
from dsmstore.formats.thesauri.concepts import Concept
from dsmstore.taxonomy.definitions import Definition, definitions_of
from dsmstore.taxonomy.stored_terms import best_concepts, languages_of
from dsmstore.taxonomy.synonyms import synonym_pairs
from tests.formats.documents import pdf

CLINIC = """In heart failure (HF) the ventricle is weak. Chronic HF shortens life, and acute HF needs a diuretic.
Blood sugar, also called blood glucose, strains the ventricle. A diuretic is a drug that removes water.
Acute pain and renal damage are common. The renal artery feeds the kidney, as Larry Jones showed in an acute case.
The ventricle is large in athletes. The cost of a stent is a problem. Is a stent a cure?
"""
GLOSSARY = """<h1>Terms</h1><dl><dt>Atrium</dt><dd>A chamber that receives blood from the veins.</dd>
<dt>Septum</dt><dd>The wall between the two sides of the heart.</dd>
<dt>Kidney</dt><dd>The nurse must check this twice a day.</dd></dl>"""


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clinic")
    (folder / "notes.txt").write_text(CLINIC)
    (folder / "glossary.html").write_text(GLOSSARY)
    (folder / "paper.pdf").write_bytes(pdf(["We studied the pulse."], ["An aneurysm is a bulge in an artery."]))
    return dsmstore.extract(folder / "store", *sorted(folder.glob("*.*")), find_terms=True)


def labels(store, n=None, known=()):
    return [concept.label for concept in best_concepts(store._reader(), n, known)]


def pairs(store, terms, **options):
    return {frozenset(row[:2]): row[2] for row in store.synonyms(terms, **options).rows()}


def test_concepts_are_nouns_and_keep_their_abbreviations(clinic):
    concepts = {concept.label.lower(): concept.synonyms for concept in best_concepts(clinic._reader())}
    assert concepts["heart failure"] == ("HF",) and {"ventricle", "diuretic"} <= concepts.keys()
    assert not {"acute", "renal", "larry", "larry jones", "showed"} & concepts.keys()


def test_a_common_term_that_is_always_plural_stays_plural(tmp_path, write):
    store = dsmstore.extract(tmp_path / "s", write("The horse lowers its haunches.\n" * 20, "a.txt"), find_terms=True)
    assert "haunches" in labels(store, 100)


def test_labels_are_singular_and_lose_the_capitals_of_headings(tmp_path, write):
    text = (
        "Offshore Wind Turbine\nAirfoil design\nAll offshore wind turbines have coned blades. An airfoil is an airfoil."
    )
    store = dsmstore.extract(tmp_path / "s", write(text, "a.txt"), find_terms=True)
    assert {"offshore wind turbine", "airfoil design", "coned blade"} <= set(labels(store, 100))


def test_symbols_and_compound_adjectives_are_no_concepts(tmp_path, write):
    text = "The uw of a rotor is low. A three-bladed is a rotor. The velocity ww is high. The pH of an ox is low. " * 3
    text += "We sell the Wind Farm to a Wind Farm in Turkey. A wind farm is no turkey in Turkey.\n\nROTOR DIAMETER"
    offered = set(labels(dsmstore.extract(tmp_path / "s", write(text, "a.txt"), find_terms=True), 100))
    assert {"rotor", "pH", "ox", "wind farm", "Turkey", "rotor diameter"} <= offered
    assert not {"uw", "velocity ww", "three-bladed"} & offered


def test_known_terms_are_left_out_before_the_best_are_taken(clinic):
    first = labels(clinic, 6)
    assert labels(clinic, 3, [label.upper() for label in first[:3]]) == first[3:]
    assert "heart failure" not in labels(clinic, 50, ["HF"])


def test_a_brand_or_a_slogan_before_a_known_product_is_no_new_kind(tmp_path, write):
    known = ["kettle", "toaster", "blender", "mixer", "grill", "juicer", "fryer", "freezer"]
    lines = [
        f"Buy the {adjective} {product} for your kitchen. The {adjective} {product} is in stock."
        for adjective, product in itertools.product(["Zorvex", "Quillon", "best-selling"], known)
    ]
    lines += [
        "The milk frother is in stock. Buy a milk frother or an immersion blender. An immersion blender is handy."
    ]
    store = dsmstore.extract(tmp_path / "s", write("\n".join(lines), "shop.txt"), find_terms=True)
    offered = labels(store, 100, known)
    assert {"milk frother", "immersion blender"} <= set(offered)
    assert not [
        label for label in offered if label.split()[0] in ("Zorvex", "Quillon", "best-selling") and " " in label
    ]


def test_pieces_of_a_product_name_are_no_concepts(tmp_path, write):
    text = "Barko dog bed\nA washable dog bed for a large dog.\nZeno mouse pad\nA cloth mouse pad.\nAn air fryer."
    store = dsmstore.extract(tmp_path / "s", write(text, "shop.txt"), find_terms=True)
    offered = set(labels(store, 100, ["Dog Beds", "Mouse Pads"]))
    assert "air fryer" in offered
    assert not offered & {"Barko dog", "washable dog", "cloth mouse", "Zeno mouse", "Zeno mouse pad", "Barko dog bed"}


def test_each_label_has_the_language_of_its_text(tmp_path, write):
    store = dsmstore.extract(tmp_path / "s", write("The horse wears a saddle.", "en.txt"), find_terms=True)
    store.extract(write("Le cheval porte une selle.", "fr.txt"), language="fr")
    assert languages_of(store._reader(), ["horse", "cheval"]) == {"horse": "en", "cheval": "fr"}


def test_spellings_and_known_abbreviations_are_sure(clinic):
    terms = ["chronic heart failure", "chronic HF", "tumour", "tumors", "acute HF"]
    found = synonym_pairs(clinic._reader(), list(map(Concept, terms)), clinic._reader().language).filter("is_sure")
    assert found["term", "synonym", "score"].rows() == [(*terms[:2], 1), (*terms[2:4], 1)]


def test_synonyms_are_proposed_and_opposites_and_siblings_are_not(clinic):
    right = ["kidney failure", "renal failure"], ["electric generator", "electrical generator"], ["doctor", "physician"]
    wrong = ["left ventricle", "right ventricle", "hypotension", "hypertension", "type 1 diabetes", "type 2 diabetes"]
    wrong += ["cut-in speed", "cut-out speed", "stable angina", "unstable angina", "input file", "output file"]
    found = pairs(clinic, [*itertools.chain(*right), *wrong])
    assert found.keys() == set(map(frozenset, right)) and all(0.5 <= score < 1 for score in found.values())


def test_the_text_is_evidence_without_the_prior(clinic):
    terms = ["blood sugar", "blood glucose", "blood cell", "doctor", "physician"]
    assert pairs(clinic, terms, prior=False).keys() == {frozenset(terms[:2])}


def test_a_pair_that_a_reviewer_refused_is_not_proposed_again(tmp_path, write):
    store = dsmstore.extract(tmp_path / "s", write(CLINIC, "a.txt"), find_terms=True)
    assert pairs(store, ["doctor", "physician"])
    store.decide([("physicians", "doctor", "different")])
    assert not pairs(store, ["doctor", "physician"])


def test_k_counts_the_terms_that_were_saved_from_the_same_text(tmp_path, write):
    store = dsmstore.extract(tmp_path / "s", write(CLINIC, "a.txt"), find_terms=True)

    def saved(**options):
        return len(store.hierarchy(prior=False, save=True, **options).concepts)

    assert [saved(k=3), saved(k=3), saved(), saved(k=5), saved(k=2)] == [3, 3, 3, 5, 5]
    store.extract(write("A valve is a flap. The valve leaks.", "b.txt"))
    assert [saved(k=2), saved(k=2)] == [7, 7]


def test_sql_has_the_same_synonyms(tmp_path, write):
    text = "A doctor is a physician. The doctor came with a physician, and the physician with a doctor. " * 3
    store = dsmstore.extract(tmp_path / "s", write(text, "a.txt"), find_terms=True)
    assert store.sql("FROM synonyms").rows() == store.synonyms().rows() != []
    assert store.sql("FROM synonyms", prior=False).rows() == store.synonyms(prior=False).rows()
    store.decide([("doctor", "physician", "same")])
    assert store.sql("SELECT score FROM synonyms").rows() == [(1,)]


def test_the_command(cli, clinic, write):
    listed = write("doctor\nphysician\nstent\n", "terms.txt")
    assert cli("synonyms", clinic.path, "--terms", listed).stdout.startswith(
        "term\tsynonym\tscore\ndoctor\tphysician\t0."
    )
    assert clinic.synonyms(["stent"]).is_empty() and clinic.synonyms().columns == ["term", "synonym", "score"]
    with pytest.raises(UsageError, match="-k"):
        clinic.synonyms(["stent"], k=3)


def test_definitions_are_quoted_with_their_place_and_never_invented(clinic):
    asked = ["diuretic", "aneurysm", "atrium", "septum", "kidney", "ventricle", "stent", "unicorn"]
    found = definitions_of(clinic._reader(), list(map(Concept, asked)))
    places = {label: one._replace(document=one.document.rpartition("/")[2]) for label, one in found.items()}
    assert places == {
        "diuretic": Definition("A diuretic is a drug that removes water.", "notes.txt", None),
        "aneurysm": Definition("An aneurysm is a bulge in an artery.", "paper.pdf", 2),
        "atrium": Definition("Atrium: A chamber that receives blood from the veins.", "glossary.html", None),
        "septum": Definition("Septum: The wall between the two sides of the heart.", "glossary.html", None),
    }


@pytest.mark.slow
def test_the_concepts_and_synonyms_of_real_documents(shared, tmp_path):
    """The rankers were fitted on these terms, but not on their synonyms. This guards against drift."""
    store = dsmstore.extract(tmp_path / "s", shared / "documents/en-wind", find_terms=True)
    kinds = dict(line.split("\t") for line in (shared / "gold/terms/en-wind.tsv").read_text().splitlines())
    marked = [kinds.get(label.lower()) for label in labels(store)]
    assert len(marked) == 500 and sum(kind in ("Specific_Term", "Common_Term") for kind in marked) > 300
    assert marked.count("Named_Entity") < 10 and not {"offshore", "yawed", "axis wind turbine"} & set(labels(store))
    found = pairs(store, None)
    assert {
        frozenset({"wind speed", "wind velocity"}),
        frozenset({"electric power", "electrical power"}),
    } <= found.keys()
    assert 15 <= len(found) <= 50 and not [pair for pair in found if {one[:6] for one in pair} == {"horizo", "vertic"}]
