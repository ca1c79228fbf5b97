import gzip

import pytest

import dsmstore
from benchmarks.peers.conllu_dependencies import count
from tests.extraction.samples import conllu, forward, tuples

# The same sentences with UD labels and with ClearNLP labels, and what both must give.
CASES = [
    (
        "Hungry//ADJ/2/amod lions/lion/NOUN/3/nsubj ate/eat/VERB/0/root meat//NOUN/3/obj "
        "in//ADP/6/case zoos/zoo/NOUN/3/obl",
        "Hungry//ADJ/2/amod lions/lion/NOUN/3/nsubj ate/eat/VERB/0/ROOT meat//NOUN/3/dobj "
        "in//ADP/3/prep zoos/zoo/NOUN/5/pobj",
        "hungry-j nmod lion-n, lion-n sbj_tr eat-v, meat-n obj eat-v, lion-n eat meat-n, zoo-n in eat-v",
    ),
    (
        "Cats/cat/NOUN/5/nsubj dogs/dog/NOUN/1/conj and//CCONJ/4/cc pigs/pig/NOUN/1/conj sleep//VERB/0/root",
        "Cats/cat/NOUN/5/nsubj dogs/dog/NOUN/1/conj and//CCONJ/2/cc pigs/pig/NOUN/2/conj sleep//VERB/0/ROOT",
        "cat-n sbj_intr sleep-v, dog-n sbj_intr sleep-v, pig-n sbj_intr sleep-v, "
        "dog-n coord cat-n, pig-n coord cat-n, pig-n coord dog-n",
    ),
    (
        "Bread//NOUN/3/nsubj:pass was/be/AUX/3/aux:pass baked/bake/VERB/0/root "
        "by//ADP/5/case monks/monk/NOUN/3/obl:agent",
        "Bread//NOUN/3/nsubjpass was/be/AUX/3/auxpass baked/bake/VERB/0/ROOT by//ADP/3/agent monks/monk/NOUN/4/pobj",
        "bread-n obj bake-v, monk-n by bake-v",
    ),
    (
        "Ann//PROPN/3/nmod:poss 's//PART/1/case tea//NOUN/5/nsubj is/be/AUX/5/cop hot//ADJ/0/root",
        "Ann//PROPN/3/poss 's//PART/1/case tea//NOUN/4/nsubj is/be/AUX/0/ROOT hot//ADJ/4/acomp",
        "ann-n poss tea-n, hot-j prd tea-n",
    ),
    (
        "Birds/bird/NOUN/2/nsubj sing//VERB/0/root and//CCONJ/4/cc give//VERB/2/conj "
        "chicks/chick/NOUN/4/iobj food//NOUN/4/obj",
        "Birds/bird/NOUN/2/nsubj sing//VERB/0/ROOT and//CCONJ/2/cc give//VERB/2/conj "
        "chicks/chick/NOUN/4/dative food//NOUN/4/dobj",
        "bird-n sbj_intr sing-v, bird-n sbj_tr give-v, give-v coord sing-v, chick-n iobj give-v, "
        "food-n obj give-v, bird-n give food-n",
    ),
]
BARKS = "Dogs/dog/NOUN/2/nsubj bark//VERB/0/root"
A_DOG = "A//DET/2/det dog//NOUN/3/nsubj barks/bark/VERB/0/root"
THE_DOG = A_DOG.replace("A//", "The//")


@pytest.mark.parametrize("scheme", [0, 1], ids=["UD", "ClearNLP"])
def test_both_schemes_give_the_same_tuples_with_inverses(extract, scheme):
    store = extract(conllu(*(case[scheme] for case in CASES)), "parse.conllu")
    expected = [text.split() for case in CASES for text in case[2].split(", ")]
    inverses = [(context, f"{link}-1", word) for word, link, context in expected]
    assert tuples(store) == dict.fromkeys([*map(tuple, expected), *inverses], 1)


def test_types_count_wordings_and_tokens_count_uses(extract):
    parse = conllu(BARKS, BARKS, A_DOG, A_DOG, THE_DOG)
    assert forward(extract(parse)) == {"dog-n sbj_intr bark-v": 3}
    assert forward(extract(parse, counts="tokens")) == {"dog-n sbj_intr bark-v": 5}


def test_type_counts_do_not_add_across_sources(extract, write):
    store, second = extract(conllu(BARKS, A_DOG)), write(conllu(A_DOG, THE_DOG), "second.conllu")
    store.extract(second)
    assert tuples(store) == {("dog-n", "sbj_intr", "bark-v"): 3, ("bark-v", "sbj_intr-1", "dog-n"): 3}
    store.remove(second)
    assert forward(store) == {"dog-n sbj_intr bark-v": 2}


def test_comments_ranges_and_empty_nodes_shift_no_head(extract):
    rows = conllu("Dogs/dog/NOUN/4/nsubj do//AUX/4/aux n't/not/PART/4/advmod eat//VERB/0/root hay//NOUN/4/obj")
    first, *middle, last, _ = rows.splitlines()
    rest = "\t_" * 8
    lines = ["# text = Dogs don't eat hay", first, f"2-3\tdon't{rest}", *middle, f"4.1\teat{rest}", last]
    expected = {"dog-n sbj_tr eat-v": 1, "hay-n obj eat-v": 1, "dog-n eat hay-n": 1}
    assert forward(extract("\r\n".join(lines))) == expected


def test_ids_may_count_from_zero_and_tags_may_be_penn(extract):
    rows = [("Dogs", "dog", "NNS", 1, "nsubj"), ("eat", "eat", "VBP", 1, "ROOT"), ("hay", "hay", "NN", 1, "dobj")]
    text = "".join(f"{n}\t{f}\t{lemma}\t{t}\t{t}\t\t{h}\t{r}\t_\tO\n" for n, (f, lemma, t, h, r) in enumerate(rows))
    expected = {"dog-n sbj_tr eat-v": 1, "hay-n obj eat-v": 1, "dog-n eat hay-n": 1}
    assert forward(extract(gzip.compress(text.encode()), "parse.conll.gz")) == expected


def test_a_term_is_one_unit_on_both_sides(extract):
    parse = conllu("Heart//NOUN/2/compound attacks/attack/NOUN/3/nsubj kill//VERB/0/root")
    assert set(tuples(extract(parse, terms=[["heart attack"]]))) == {
        *((word, "sbj_intr", "kill-v") for word in ("heart attack-n", "heart-n", "attack-n")),
        *(("kill-v", "sbj_intr-1", word) for word in ("heart attack-n", "heart-n", "attack-n")),
    }


def test_a_parse_can_give_windows(extract):
    store = extract(conllu(BARKS, A_DOG), contexts="window", window=1, direction="right")
    assert tuples(store) == {("dog", "right", "bark"): 2, ("a", "right", "dog"): 1}


def test_heads_that_form_a_loop_end(extract):
    assert forward(extract(conllu("cats/cat/NOUN/2/conj dogs/dog/NOUN/1/conj", BARKS)))["dog-n sbj_intr bark-v"] == 1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("\tnsubj\t_\t_", "\tnsubj", "line 5: CoNLL-U has 10 fields.*the line has 8"),
        ("\t3\tnsubj", "\tx\tnsubj", "line 5: the HEAD is not a number"),
        ("\t3\tnsubj", "\t4\tnsubj", "line 5: the HEAD is beyond"),
        ("2\tdog", "two\tdog", "line 5: the ID is not a number"),
        ("2\tdog", "7\tdog", "line 5: the ID is out of sequence"),
    ],
)
def test_a_broken_line_is_named_and_the_store_is_unchanged(extract, write, old, new, message):
    store = extract(conllu(BARKS))
    before = sorted(store.path.rglob("*")), (store.path / "manifest.json").read_bytes()
    with pytest.raises(dsmstore.InputError, match=f"broken.conllu, {message}"):
        store.extract(write(conllu(BARKS) + conllu(A_DOG).replace(old, new), "broken.conllu"))
    assert (sorted(store.path.rglob("*")), (store.path / "manifest.json").read_bytes()) == before


def test_depcc_has_the_heads_that_its_lines_name(extract, shared):
    path, objects = shared / "formats/depcc.conll.gz", set()
    for sentence in gzip.decompress(path.read_bytes()).decode().split("\n\n"):
        rows = {row[0]: row for line in sentence.splitlines() if len(row := line.split("\t")) == 10}
        for row in rows.values():
            head = rows[row[6]]
            if row[7] == "dobj" and row[3].startswith("NN") and head[3].startswith("VB") and head[2] != "be":
                objects.add(f"{row[2].lower()}-n obj {head[2].lower()}-v")
    assert len(objects) > 10
    assert objects <= set(forward(extract(path)))


def test_a_real_treebank_equals_a_token_by_token_script(extract, shared):
    path = shared / "conllu/it_pud.conllu.zst"
    assert tuples(extract(path, language="it", weighting="lmi")) == count(path)
