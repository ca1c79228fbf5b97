import zipfile

import pytest
from xlsxwriter import Workbook

from dsmstore.errors import InputError
from dsmstore.formats.inputs.pairs import read_gold
from dsmstore.formats.inputs.terms import read_terms
from dsmstore.formats.outputs import workbook
from dsmstore.resources import Resources

RESOURCES = Resources(1, 1 << 30)


@pytest.fixture
def book(tmp_path):
    def book(*sheets, corner=(0, 0)):
        with Workbook(path := tmp_path / "book.xlsx") as made:
            for rows in sheets:
                sheet = made.add_worksheet()
                for number, row in enumerate(rows):
                    sheet.write_row(corner[0] + number, corner[1], row)
        return path

    return book


def test_a_term_list_may_be_a_sheet_with_a_title_and_margins(book):
    rows = [["Our glossary"], [], ["id", "Term"], [1, " sea lion "], [], [2, "007"], [3, 747], [4, "null"], [5, "NA"]]
    assert read_terms(book([], rows, corner=(2, 1)), RESOURCES).to_pylist() == ["sea lion", "007", "747", "null", "NA"]
    assert read_terms(book([["term"], ["lion"]]), RESOURCES).to_pylist() == ["lion"]
    assert read_terms(book([["lion"], ["cat"]]), RESOURCES).to_pylist() == ["lion", "cat"]


def test_other_sheets_are_not_passed_over_in_silence(book, caplog):
    assert read_terms(book([["lion"]], [["cat"]]), RESOURCES).to_pylist() == ["lion"]
    assert "only the sheet 'Sheet1'" in caplog.text
    assert read_terms(book([["About this export"]], [["term"], ["cat"]]), RESOURCES).to_pylist() == ["cat"]
    assert "only the sheet 'Sheet2'" in caplog.text


def test_labels_may_be_truth_values_and_a_fault_has_the_row_that_excel_shows(book):
    rows = [["hyponym", "hypernym", "label"], ["lion", "cat", True], ["cat", "lion", False]]
    assert read_gold(book(rows), RESOURCES)[1]["label"].to_pylist() == [True, False]
    with pytest.raises(InputError, match="line 6: the hypernym is empty"):
        read_gold(book([*rows, ["dog", None, True]], corner=(2, 0)), RESOURCES)


def test_weights_may_be_numbers(book, store_of):
    store = store_of(book([["word", "context", "count"], ["lion", "roar", 1.125], ["cat", "purr", 2**-40]]))
    assert store.sql("SELECT weight FROM tuples ORDER BY word")["weight"].to_list() == [2**-40, 1.125]


def test_what_is_no_workbook_is_refused(book, write):
    for path in (write("lion\n", "text.xlsx"), write(book([["lion"]]).read_bytes()[:-40], "cut.xlsx")):
        with pytest.raises(InputError, match="no workbook"):
            read_terms(path, RESOURCES)
    with pytest.raises(InputError, match="empty"):
        read_terms(book([]), RESOURCES)


def test_text_stays_text_in_a_written_workbook(cli, zoo, tmp_path):
    words = ["=1+1", "007", "1e5", "SEPT2", "true", "@home", "http://a.b", "猫", "<r>a&b</r>", "_x0041_"]
    path = tmp_path / "out.xlsx"
    cli("sql", zoo.path, f"SELECT 0.1::FLOAT AS score, unnest({words}) AS term, NULL AS decision", "-o", path)
    assert read_terms(path, RESOURCES).to_pylist() == words
    xml = zipfile.ZipFile(path).read("xl/worksheets/sheet1.xml").decode()
    assert "<f>" not in xml and xml.count("<v>") == xml.count("<v>0.1</v>") == len(words)


def test_a_result_too_large_for_excel_is_refused(cli, zoo, tmp_path, monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 5)
    for query in ("FROM range(6)", "SELECT repeat('a', 40000)"):
        assert "too large" in cli("sql", zoo.path, query, "-o", tmp_path / "out.xlsx", code=2).output
    assert not (tmp_path / "out.xlsx").exists()
