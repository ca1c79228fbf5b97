import numpy as np
import pytest

import dsmstore
from dsmstore.models.prior import encoder
from dsmstore.models.prior.encoder import encode

TEXT = "A wind turbine is a machine. The wind turbine has a gearbox and a rotor blade. Each gearbox needs oil.\n" * 12


def test_a_vector_does_not_depend_on_the_other_terms():
    alone = encode(["rotor blade"]).vectors[0]
    encoder._recent.clear()
    assert np.array_equal(encode(["sea lion", "Rotor_Blade", "", "x " * 500]).vectors[1], alone)


def test_no_terms():
    assert encode([]).as_child.shape[0] == 0


def test_made_up_terms_are_sorted_into_kinds():
    kinds = encode(["disease", "drug", "bird", "tool"])
    terms = encode(["glorvian nephritis", "zanofloxacin", "speckled marsh warbler", "ratcheting flange wrench"])
    assert (terms.as_descendant @ kinds.as_parent.T).argmax(axis=1).tolist() == [0, 1, 2, 3]


def test_being_a_kind_of_has_a_direction():
    narrow, broad = encode(["poodle", "oboe", "sedan", "aspirin"]), encode(["dog", "instrument", "vehicle", "drug"])
    assert ((narrow.as_descendant * broad.as_parent).sum(1) > (broad.as_descendant * narrow.as_parent).sum(1)).all()


def test_fragments_are_less_like_terms_than_nouns_are():
    assert encode(["builds muscle", "quickly", "were shown"]).termhood.max() < encode(["heart rate"]).termhood[0] - 2


def test_build_keeps_the_vectors_of_english_terms_in_an_array_column(write, tmp_path):
    dsmstore.build(tmp_path / "store", write(TEXT, "text.txt"))
    rows = dsmstore.open(tmp_path / "store", embedding="prior").sql("SELECT word, vector FROM embeddings")
    assert "wind turbine" in rows["word"]
    assert rows["vector"].to_numpy() == pytest.approx(encode(rows["word"].to_list()).vectors)


def test_the_priors_vectors_never_stand_in_for_the_stores_own(write, tmp_path):
    store = dsmstore.build(tmp_path / "store", write(TEXT, "text.txt"))
    store.drop_vectors("default")
    assert store.sql("FROM embeddings").is_empty()
    assert not store.sql("FROM embeddings", embedding="prior").is_empty()
    answers = store.discover("wind turbine", prior=False).rows()
    store.drop_vectors("prior")
    assert store.discover("wind turbine", prior=False).rows() == answers


def test_the_prior_encodes_any_store_with_no_download(zoo, cli):
    cli("vectors", "encode", zoo.path, "--model", "prior")
    scores = dsmstore.open(zoo.path, embedding="encoded").sql(
        "SELECT embedding('tiger', 'lion'), embedding('tiger', 'stone')"
    )
    assert scores[0, 0] > scores[0, 1]
