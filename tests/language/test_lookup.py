import dsmstore


def test_a_stored_word_is_not_taken_for_a_plural(tmp_path, write):
    store = dsmstore.extract(tmp_path / "s", write("Shingles is a disease. A shingle is a tile.\n" * 3, "a.txt"))
    assert set(store.sql("SELECT hyponym, hypernym FROM isa").rows()) == {("shingles", "disease"), ("shingle", "tile")}
    assert store.discover(["shingle", "shingles"], "hearst")["hypernym"].to_list() == ["tile", "disease"]


def test_a_hyphenated_plural_at_the_start_of_a_sentence_is_its_term(tmp_path, write):
    text = "A rotor blade is an airfoil. The rotor blade turns. We paint the rotor blades.\n" * 4
    store = dsmstore.extract(tmp_path / "s", write(text + "Rotor-blades wear out.\n", "a.txt"), find_terms=True)
    assert "rotor-blades" not in store.sql("FROM words")["word"]
    asked = ["rotor blades", "Rotor-blades", "rotor-blade"]
    assert store.discover(asked, "hearst")["hypernym"].to_list() == ["airfoil"] * 3
