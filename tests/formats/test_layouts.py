"""Numbers, titles and columns as spreadsheets and other tools leave them."""

import re

import pytest

import dsmstore
from dsmstore.formats.inputs.pairs import read_gold
from dsmstore.resources import Resources

GOLD = [("lion", "animal", True), ("cat", "dog", False), ("child", "parent", False)]


def gold_rows(path):
    table = read_gold(path, Resources(1, 1 << 30))[1]
    return list(
        zip(
            *table.select(["hyponym", "hypernym", "grade" if "grade" in table.column_names else "label"])
            .to_pydict()
            .values(),
            strict=True,
        )
    )


def with_weights(cells):
    return [(f"w{at}", "link", "context", cell) for at, cell in enumerate(cells)]


@pytest.mark.parametrize(
    ("cells", "weights"),
    [
        (["1\u00a0234,5", "45\u202f000", "\u22122,25"], [1234.5, 45000, -2.25]),
        (["1'234.5", "7"], [1234.5, 7]),
        (["1.234,5", "45.000"], [1234.5, 45000]),
        (["1.234.567", "45.000", "3"], [1234567, 45000, 3]),
        (["1.250", "45.000"], [1.25, 45]),
        (["3", "12", "1.125"], [3, 12, 1.125]),
        (["3", "45.000", "0.5"], [3, 45, 0.5]),
        (["3000", "45.000"], [3000, 45]),
    ],
)
def test_numbers(store_of, cells, weights):
    assert store_of(with_weights(cells)).sql("FROM tuples ORDER BY word")["weight"].to_list() == weights


@pytest.mark.parametrize(
    "cells", [["3", "45.000"], ["3", "1.234", "4", "2.345", "5", "3.456"], ["7"] * 300 + ["1.200"]]
)
def test_counts_with_points_between_thousands_are_not_taken_for_decimals(store_of, cells):
    line = next(at for at, cell in enumerate(cells, 1) if "." in cell)
    with pytest.raises(dsmstore.InputError, match=f"line {line}: .* reads two ways"):
        store_of(with_weights(cells))


def test_rows_above_a_row_of_column_names_are_not_dropped_as_a_title(zoo, write, store_of):
    assert zoo.score(write("lion animal\ncat pet\nchild parent\nemu bird\n"))["hyponym"].len() == 4
    assert len(store_of("cat on mat\nword in context\n").sql("FROM tuples")) == 2
    assert zoo.score(write("Pairs for today\nchild parent\nlion animal\n"))["hyponym"].to_list() == ["lion"]


@pytest.mark.parametrize(
    "text",
    [
        "lion\tanimal\t1\ncat\tdog\t0\nchild\tparent\t0\n",
        "sep=;\nlion;animal;TRUE\ncat;dog;FALSE\nchild;parent;FALSE\n",
        "True\tlion\tanimal\nFalse\tcat\tdog\nFalse\tchild\tparent\n",
        "0,lion,animal,True\n1,cat,dog,False\n2,child,parent,False\n",
        "lion\thyper\tanimal\ncat\tcoord\tdog\nchild\trandom\tparent\n",
        "lion\tanimal\thyper\ttest\ncat\tdog\tcoord\ttest\nchild\tparent\tmero\ttrain\n",
        "lion\tbeast\thyper\tanimal\tx\ncat\tbeast\tcoord\tdog\ty\nchild\tkin\trandom-n\tparent\tz\n",
        "word1,word2,label\nlion,animal,hyper\ncat,dog,coord\nchild,parent,random\n",
    ],
)
def test_gold_is_read_by_meaning(write, text):
    assert gold_rows(write(text)) == GOLD


@pytest.mark.parametrize(
    "text",
    [
        "word1,word2,label\nlion,animal,5.5\ncat,dog,1\n",
        "WORD1 WORD2 POS TYPE AVG_SCORE STD SCORES..\nlion animal N hyp-2 5.5 0.5 5 6\ncat dog N cohyp 1.0 1 0 1 2\n",
    ],
)
def test_graded_gold(write, text):
    assert gold_rows(write(text)) == [("lion", "animal", 5.5), ("cat", "dog", 1)]


def test_a_word_that_also_names_a_relation_stays_a_word(zoo, write):
    assert zoo.score(write("party\tevent\ta note\n"))["hypernym"].item() == "event"


def test_a_no_break_space_finds_a_space(store_of):
    assert store_of([("sea lion", "l", "c", 1)]).score(("sea\u00a0lion", "sea_lion"))["cosine"].item() == 1


def test_bless_gives_the_same_rows_with_a_header_and_without_suffixes(shared, wiki, write, cli):
    text = (shared / "gold/BLESS.txt").read_text()
    plain = re.sub(r"(?m)^(\S+)-n\t|-[nvj]$", lambda found: f"{found[1]}\t" if found[1] else "", text)
    for content in (text, "concept\tclass\trelation\trelatum\n" + text, plain):
        assert "of 14,547" in cli("evaluate", "bless", wiki.path, write(content), "-m", "frequency").stderr


def test_a_taxonomy_is_read_as_any_pairs_are(store_of, write):
    store = store_of([("a", "l", "c", 1)])
    store.import_vectors(write("lion 1 0\nanimal 0 1\ncat 1 1\ndog 2 0\n"))
    layouts = [
        "lion\tanimal\n",
        "\ufeffParent;Child\r\nanimal;lion\r\n",
        "lion,animal,1\ncat,dog,0\n",
        "lion isa animal",
    ]
    results = []
    for text in layouts:
        store.retrofit(write(text))
        results.append(store.sql("FROM embeddings ORDER BY word", embedding="retrofit")["vector"].to_list())
    assert results == [results[0]] * len(layouts)
    assert results[0][1:3] == [pytest.approx([0.5**0.5] * 2), [1, 0]]
    assert results[0][3] == pytest.approx([2 / 3, 1 / 3], abs=1e-3)
