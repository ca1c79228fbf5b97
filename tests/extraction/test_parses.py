"""Parses as treebanks and parsers really write them."""

import pytest

import dsmstore
from tests.extraction.samples import conllu, forward, stated

KINDS = [
    "A//DET/2/det poodle//NOUN/5/nsubj is/be/AUX/5/cop a//DET/5/det kind//NOUN/0/root of//ADP/7/case dog//NOUN/5/nmod",
    "A//DET/2/det pug//NOUN/3/nsubj is/be/AUX/0/ROOT a//DET/5/det kind//NOUN/3/attr of//ADP/5/prep dog//NOUN/6/pobj",
    "Rex//PROPN/6/nsubj ,//PUNCT/1/punct a//DET/4/det dog//NOUN/1/appos ,//PUNCT/1/punct barks/bark/VERB/0/root",
    "Fido//PROPN/2/nsubj is/be/AUX/0/ROOT one//NUM/2/attr of//ADP/3/prep the//DET/6/det dogs/dog/NOUN/4/pobj",
]


def test_the_patterns_of_plain_text_work_in_a_parse(extract):
    assert stated(extract(conllu(*KINDS))) == {(name, "dog") for name in ("poodle", "pug", "rex", "fido")}


def test_a_list_of_subjects_inside_a_sentence_takes_nothing_from_an_earlier_list(extract):
    earlier = (
        "Oaks/oak/NOUN/9/nsubj ,//PUNCT/3/punct elms/elm/NOUN/1/conj ,//PUNCT/5/punct firs/fir/NOUN/1/conj "
        "and//CCONJ/7/cc pines/pine/NOUN/1/conj are/be/AUX/9/cop trees/tree/NOUN/0/root .//PUNCT/9/punct"
    )
    inside = (
        "They//PRON/2/nsubj hunt//VERB/0/root because//SCONJ/8/mark lions/lion/NOUN/6/conj and//CCONJ/6/cc "
        "tigers/tiger/NOUN/8/nsubj are/be/AUX/8/cop cats/cat/NOUN/2/advcl .//PUNCT/2/punct"
    )
    trees = {(name, "tree") for name in ("oak", "elm", "fir", "pine")}
    assert stated(extract(conllu(earlier, inside))) == trees | {("lion", "cat"), ("tiger", "cat")}


HUNT = "They//PRON/2/nsubj hunt//VERB/0/root "
SUBJECTS = {
    "hung from the first": (
        "because//SCONJ/10/mark lions/lion/NOUN/10/nsubj ,//PUNCT/6/punct pumas/puma/NOUN/4/conj and//CCONJ/8/cc "
        "tigers/tiger/NOUN/4/conj are/be/AUX/10/cop cats/cat/NOUN/2/advcl",
        "lion puma tiger",
    ),
    "chained": (
        "because//SCONJ/9/mark lions/lion/NOUN/9/nsubj ,//PUNCT/4/punct pumas/puma/NOUN/4/conj and//CCONJ/6/cc "
        "tigers/tiger/NOUN/6/conj are/be/AUX/2/advcl cats/cat/NOUN/9/attr",
        "lion puma tiger",
    ),
    "after an object": (
        "rabbits/rabbit/NOUN/2/obj and//CCONJ/9/cc lions/lion/NOUN/9/nsubj and//CCONJ/7/cc tigers/tiger/NOUN/5/conj "
        "are/be/AUX/9/cop cats/cat/NOUN/2/conj",
        "lion tiger",
    ),
    "around a remark": (
        "because//SCONJ/10/mark lions/lion/NOUN/10/nsubj in//ADP/6/case zoos/zoo/NOUN/4/nmod and//CCONJ/8/cc "
        "tigers/tiger/NOUN/4/conj are/be/AUX/10/cop cats/cat/NOUN/2/advcl",
        "lion tiger",
    ),
}


@pytest.mark.parametrize("shape", SUBJECTS)
def test_a_list_of_subjects_inside_a_sentence_is_as_the_parse_has_it(extract, shape):
    rest, cats = SUBJECTS[shape]
    assert stated(extract(conllu(HUNT + rest))) == {(name, "cat") for name in cats.split()}


def test_patterns_and_quotes_see_contractions_as_written(extract):
    lines = conllu(
        "Il//DET/2/det lupo//NOUN/4/nsubj è/essere/AUX/4/cop uno//PRON/0/root di//ADP/7/case i/il/DET/7/det "
        "canidi/canide/NOUN/4/nmod di//ADP/10/case la/il/DET/10/det zona//NOUN/7/nmod .//PUNCT/4/punct"
    ).splitlines()
    lines.insert(7, "8-9\tdella" + "\t_" * 8)
    lines.insert(4, "5-6\tdei" + "\t_" * 8)
    store = extract("\n".join(lines), language="it")
    assert store.sql("SELECT hyponym, hypernym, sentence FROM sentences").rows() == [
        ("lupo", "canide", "Il lupo è uno dei canidi della zona.")
    ]
    assert "zona-n di canide-n" in forward(store)


def test_a_quote_has_the_spaces_that_the_parse_records(extract):
    parse = conllu(
        "Tin//NOUN/4/nsubj is/be/AUX/4/cop a//DET/4/det metal//NOUN/0/root ~//SYM/6/dep 5//NUM/4/dep !//X/4/dep"
    )
    store = extract(parse.replace("6\tdep\t_\t_", "6\tdep\t_\tSpaceAfter=No"))
    assert store.sql("SELECT sentence FROM sentences").item() == "Tin is a metal ~5 !"


def test_names_and_fixed_phrases_are_whole(extract):
    parse = conllu(
        "Ada//PROPN/4/nsubj King//PROPN/1/flat:name Byron//PROPN/1/flat wrote/write/VERB/0/root "
        "because//ADP/7/case of//ADP/5/fixed engines/engine/NOUN/4/obl"
    )
    assert forward(extract(parse)) == {"ada king byron-n sbj_intr write-v": 1, "engine-n because of write-v": 1}


def test_a_name_does_not_take_in_what_is_listed_after_it(extract):
    parse = conllu("Room//PROPN/5/nsubj 1//NUM/1/flat or//CCONJ/4/cc 2//NUM/2/conj leaks/leak/VERB/0/root")
    assert forward(extract(parse)) == {"room 1-n sbj_intr leak-v": 1}


def test_a_parse_without_lemmas_gets_them_from_the_dictionary(extract):
    store = extract(conllu("Pets/_/NOUN/4/nsubj like/_/ADP/3/case mice/_/NOUN/1/nmod slept/_/VERB/0/root"))
    assert stated(store) == {("mouse", "pet")}
    assert set(forward(store)) == {"pet-n sbj_intr sleep-v", "mouse-n like pet-n"}


def test_tiger_labels_are_read(extract):
    parse = conllu(
        "Die/der/DET/2/nk Kühe/Kuh/NOUN/3/sb haben//AUX/0/ROOT im/in/ADP/10/mo Stall//NOUN/4/nk "
        "frisches/frisch/ADJ/7/nk Heu//NOUN/10/oa und//CCONJ/7/cd Gras//NOUN/8/cj gefressen/fressen/VERB/3/oc"
    )
    assert set(forward(extract(parse, language="de"))) == {
        *("kuh-n sbj_tr fressen-v", "stall-n in fressen-v", "frisch-j nmod heu-n", "gras-n coord heu-n"),
        *("heu-n obj fressen-v", "gras-n obj fressen-v", "kuh-n fressen heu-n", "kuh-n fressen gras-n"),
    }


def test_other_labels_are_named(extract):
    with pytest.raises(dsmstore.InputError, match=r"labels \(SUJ, PRED\) are not those of UD"):
        extract(conllu("Chats/chat/NOUN/2/SUJ dorment/dormir/VERB/0/PRED"))
