import pytest

import dsmstore

TEXT = """\
Élan, a hungry lion, sleeps.
The lions were never very hungry.
Lions, hungry as ever, hunt.
Mice are hungry.
A mouse sleeps.
"""


@pytest.fixture
def den(tmp_path, write):
    return dsmstore.extract(tmp_path / "den", write(TEXT, "den.txt"), direction="split")


def test_completions_put_the_word_itself_first_and_then_the_commonest(store_of):
    weights = {"cat": 1, "Catalan": 2, "cattle": 9, "dog": 20, "cat_food": 3, "100%": 1}
    store = store_of([(word, "near", "the", weight) for word, weight in weights.items()])
    assert store.complete("Cat").rows() == [("cat", 1), ("cattle", 9), ("cat_food", 3), ("Catalan", 2)]
    assert store.complete("cat f")["word"].to_list() == ["cat_food"]
    assert store.complete("", 2)["word"].to_list() == ["dog", "cattle"]
    assert store.complete("%").is_empty()


def test_features_are_grouped_by_link_heaviest_first(zoo):
    assert zoo.features("animal", 1).rows() == [
        ("animal-n", "sbj", "eat-v", 8, pytest.approx(9 / 13)),
        ("animal-n", "obj", "feed-v", 4, pytest.approx(4 / 13)),
    ]
    assert zoo.features("unicorn").is_empty()


def marked(lines):
    return [
        (before + word + after)[:offset] + f"[{context}]" + (before + word + after)[offset + len(context) :]
        for _, before, word, after, context, offset in lines.rows()
    ]


def test_a_windows_sentences_have_the_context_in_reach_and_on_its_side(den):
    assert marked(den.feature_sentences("lion", "left", "hungry")) == ["Élan, a [hungry] lion, sleeps."]
    assert marked(den.feature_sentences("lion", "right", "hungry")) == ["Lions, [hungry] as ever, hunt."]
    assert len(den.feature_sentences("lion", "near", "hungry")) == 2
    assert marked(den.feature_sentences("hungry", "near", "mouse")) == ["[Mice] are hungry."]


def test_other_links_look_in_the_whole_sentence(den):
    assert len(den.feature_sentences("lion-n", "nmod-1", "hungry-j")) == 3
    assert len(den.feature_sentences("lion-n", "nmod-1", "hungry-j", 1)) == 1
    assert den.feature_sentences("lion", "near", "mouse").is_empty()


def test_spellings_and_methods_are_those_of_the_store(den, zoo):
    assert den.spellings("mouse") == ["mice", "mouse"]
    assert zoo.methods()[0] == "hybrid"
    assert "invcl" in zoo.methods()
    assert not {"hearst", "embedding"} & set(zoo.methods())


def test_a_store_knows_when_another_has_written(zoo, write):
    assert zoo.is_current()
    dsmstore.ingest(zoo.path, write([("dog-n", "sbj", "eat-v", 1)]))
    assert not zoo.is_current()
    zoo.refresh()
    assert zoo.is_current()
