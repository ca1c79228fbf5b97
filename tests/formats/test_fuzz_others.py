"""Vector files, SemEval files, CoNLL-U and documents give the right result, or one of our errors."""

import contextlib
import csv
import io
import json
import struct

import numpy as np
import pytest

import dsmstore
from dsmstore import InputError
from dsmstore.extraction.parses.conllu import read_parse
from dsmstore.formats.documents.corpora import CorpusInput
from dsmstore.formats.inputs.semeval import read_lists
from dsmstore.formats.inputs.vectors import open_vectors
from dsmstore.resources import Resources
from tests.formats.fuzzing import WORDS, as_typed, damaged, words

RESOURCES = Resources(1, 1 << 30)


def vector_file(draw):
    width, is_binary = draw.randint(2, 5), draw.random() < 0.25
    names = [draw.choice(WORDS) if is_binary else words(draw) for _ in range(draw.randint(1, 6))]
    rows = [(name, [draw.choice([0, 1, -2.5, 0.125, 2**-20, 3e8]) for _ in range(width)]) for name in names]
    header = [f"{len(rows)} {width}"]
    if is_binary:
        end = draw.choice([b"", b"\n"])
        records = (name.encode() + b" " + struct.pack(f"<{width}f", *vector) + end for name, vector in rows)
        return rows, f"{header[0]}\n".encode() + b"".join(records)
    gap, end = draw.choice([" ", "\t", "  "]), draw.choice(["", " "])
    lines = draw.choice([[], header]) + [gap.join(map(str, [name, *vector])) + end for name, vector in rows]
    lines.insert(draw.randint(0, len(lines)), "")
    return rows, as_typed(draw, lines)


def vectors(path, skipped=None):
    batches = open_vectors(path, RESOURCES).batches(skipped)
    return [row for one in batches for row in zip(one.words.tolist(), one.matrix.tolist(), strict=True)]


def test_vector_files(write, draws):
    for draw in draws:
        rows, content = vector_file(draw)
        assert vectors(write(content, "vectors")) == rows, content
        with contextlib.suppress(InputError):
            found = vectors(write(damaged(draw, content), "vectors"), draw.choice([None, [].append]))
            assert all(word and np.isfinite(vector).all() and len(vector) == len(found[0][1]) for word, vector in found)


def test_a_vector_for_white_space_is_left_out(write, caplog):
    assert vectors(write("3 2\na 1 2 \n\u00a0 3 4 \n\u0085 5 6 \n")) == [("a", [1, 2])]
    assert "Left out 2 vectors" in caplog.text


def test_semeval_files(write, draws):
    for draw in draws:
        lists = [[words(draw) for _ in range(draw.randint(0, 4))] for _ in range(3)] + [["a", "b", "c"]]
        delimiter, text = draw.choice("\t\t,;"), io.StringIO()
        if draw.random() < 0.5:  # as a spreadsheet pads and quotes them
            csv.writer(text, delimiter=delimiter).writerows(row + [""] * (4 - len(row)) for row in lists)
        lines = text.getvalue().splitlines() or [draw.choice(["\t", " \t "]).join(row) for row in lists]
        name, content = "lists.txt" if "\t" in lines[-1] else "lists.csv", as_typed(draw, lines)
        assert read_lists(write(content, name))[1] == lists, content
        with contextlib.suppress(InputError):
            scores = dsmstore.evaluate_semeval(write(damaged(draw, content), name), lists)["value"]
            assert scores.is_between(0, 100).all()


@pytest.mark.parametrize("predictions", ["a\n\n", "a\n\n\n\n"])
def test_blank_lines_after_the_last_gold_line(write, predictions):
    assert dsmstore.evaluate_semeval(write("a\nb\n\n \n"), write(predictions))["value"][0] == 50


def conllu_file(draw):
    """Each token's form and its head's place in the file, and the lines."""
    tokens, lines = [], []
    for _ in range(draw.randint(1, 4)):
        size, start = draw.randint(1, 5), len(tokens)
        lines += ["# text = 1\t2"] * draw.randint(0, 2)
        for number in range(1, size + 1):
            form, head = draw.choice(WORDS[:4] + WORDS[5:11]), draw.randrange(number)
            tokens.append((form, start + (head or number) - 1))
            if draw.random() < 0.2:
                lines.append(f"{number}-{number + 1}\tboth" + "\t_" * 8)
            lines.append(f"{number}\t{form}\t{form}\tNOUN\tNN\t_\t{head}\tnmod\t_\t_")
            if draw.random() < 0.2:
                lines.append(f"{number}.1\tempty" + "\t_" * 8)
        lines += draw.choice([[""], ["", ""], [" "], ["\t" * 9]])
    return tokens, as_typed(draw, lines)


def parsed(path):
    tokens = []
    for parse in (read_parse(block) for block in CorpusInput(path, RESOURCES).blocks() if block.parsed):
        tokens += zip(parse.forms.take(parse.entry).tolist(), (parse.heads + len(tokens)).tolist(), strict=True)
    return tokens


def test_conllu_files(write, draws):
    for draw in draws:
        tokens, content = conllu_file(draw)
        assert parsed(write(content, draw.choice(["a.conllu", "a.txt"]))) == tokens, content
        with contextlib.suppress(InputError):
            found = parsed(write(damaged(draw, content), "a.conllu"))
            assert all(0 <= head < len(found) for _, head in found)


def test_a_damaged_corpus_raises_only_our_errors(write, tmp_path, draws):
    prose = b"Animals such as lions, e.g. Dr. Leo (a cat), eat.\nA lion is an animal; cats and other pets run.\n"
    for number, draw in enumerate(list(draws)[::10]):
        name, content = draw.choice([("a.txt", prose), ("a.conllu", conllu_file(draw)[1])])
        with contextlib.suppress(InputError):
            store = dsmstore.extract(tmp_path / str(number), write(damaged(draw, content), name), threads=1)
            assert store.sql("SELECT bool_and(word <> '' AND context <> '' AND weight > 0) FROM tuples").item()


def test_a_parse_with_a_broken_first_line_is_not_read_as_prose(write):
    with pytest.raises(InputError, match="line 1: CoNLL-U has 10 fields"):
        parsed(write("1 Cats cat\n2\trun\trun\tVERB\tVBP\t_\t0\troot\t_\t_\n", "a.txt"))


def documents(path):
    return b"".join(block.content for block in CorpusInput(path, RESOURCES).blocks()).decode()


@pytest.mark.parametrize("delimiter", ",;")
def test_documents_may_hold_line_breaks_and_whole_books(write, delimiter):
    texts = ['One, "two";\n\nthree.', "A book. " * 200_000, "Four."]
    csv.writer(table := io.StringIO(), delimiter=delimiter).writerows([("id", "Text"), *enumerate(texts)])
    lines = "".join(json.dumps({"id": 1, "text": text}) + "\n" for text in texts)
    assert documents(write(table.getvalue(), "a.csv")) == documents(write(lines, "a.jsonl")) == "\n".join([*texts, ""])


@pytest.mark.parametrize("row", ['3,"never closed\n4,more\n', "3,a comma, with no quotes\n"])
def test_a_broken_document_is_named(write, row):
    with pytest.raises(InputError, match=r"line 4: (a quote is not closed|the row has 3 fields)"):
        documents(write(f'id,text\n1,"two\nlines"\n{row}', "a.csv"))
