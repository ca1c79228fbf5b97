import pytest

from dsmstore.formats.arrays import to_texts
from dsmstore.formats.documents.word_tables import word_table

WORDS = to_texts(["mice", "Mice", "", "geese", "mice"])
LEMMAS = ["mouse", "?", "?", "goose", "mouse"]


@pytest.fixture
def opened(tmp_path, monkeypatch):
    """Opens the table as a new process would, and says whether its list had to be unpacked."""
    monkeypatch.setattr("dsmstore.formats.documents.word_tables.cache_folder", lambda: tmp_path / "cache")

    def opened():
        codes = []

        def unpack(code):
            codes.append(code)
            return to_texts(["mice", "geese"]), to_texts(["mouse", "goose", "?"])

        assert word_table("numpy", "EN-gb", unpack).look_up(WORDS).to_pylist() == LEMMAS
        return codes == ["en"]

    return opened


@pytest.mark.parametrize("damaged", [lambda _: b"", lambda own: own[:-20], lambda own: own.replace(b"goose", b"moose")])
def test_a_list_is_unpacked_once_and_again_if_its_table_is_damaged(opened, tmp_path, damaged):
    assert [opened(), opened()] == [True, False]
    (path,) = (tmp_path / "cache/words").iterdir()
    content = path.read_bytes()
    path.unlink()
    path.write_bytes(damaged(content))
    assert [opened(), opened()] == [True, False]


def test_a_list_serves_without_a_cache_folder(opened, tmp_path):
    (tmp_path / "cache").write_text("a file in its place")
    assert [opened(), opened()] == [True, True]
