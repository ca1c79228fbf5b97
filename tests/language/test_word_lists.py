import pytest
import wordfreq

from dsmstore.formats.arrays import to_texts
from dsmstore.formats.documents.frequencies import zipf_frequencies
from dsmstore.language import lemmas


@pytest.mark.parametrize(("tag", "word"), [("no", "og"), ("hr", "žena"), ("el", "της"), ("de-CH", "straße")])
def test_frequencies_are_wordfreqs_own(tag, word):
    (found,) = zipf_frequencies(to_texts([word]), tag)
    assert found == pytest.approx(wordfreq.zipf_frequency(word, tag)) and found > 4


@pytest.mark.parametrize("tag", ["xx", ""])
def test_an_unknown_language_has_no_frequencies(tag):
    assert zipf_frequencies(to_texts(["the"]), tag).tolist() == [0]


def test_a_damaged_copy_of_the_lemmas_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setattr(lemmas, "cache_folder", lambda: tmp_path)
    load = lemmas._load.__wrapped__
    expected = load("en")
    (path,) = tmp_path.rglob("*.parquet")
    sound = path.read_bytes()
    for damaged in (sound, sound[:1000], sound[:5000] + bytes(100) + sound[5100:]):
        path.write_bytes(damaged)
        assert load("en") == expected
        assert path.read_bytes() == sound
