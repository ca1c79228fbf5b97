import random
import re
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import dsmstore
from dsmstore.language.tokens import split_tokens
from tests.extraction.samples import tuples

LINKS = {"both": ("near", "near"), "split": ("left", "right"), "left": ("left", None), "right": (None, "right")}


def naive_windows(sentences, size, direction, terms=()):
    """The leftmost longest term is a unit. Whatever is inside it has its contexts, and is no context."""
    counts = Counter()
    for words in sentences:
        units, at = [], 0
        while at < len(words):
            length = max(
                n for n in range(1, 5) if n == 1 or (" ".join(words[at : at + n]) in terms and at + n <= len(words))
            )
            units.append(words[at : at + length])
            at += length
        for here, unit in enumerate(units):
            spans = [unit[i:j] for i in range(len(unit)) for j in range(i + 1, len(unit) + 1)]
            names = [" ".join(span) for span in spans if len(span) == 1 or " ".join(span) in terms]
            for there, other in enumerate(units):
                if 0 < abs(here - there) <= size and (link := LINKS[direction][there > here]):
                    counts.update((name, link, " ".join(other)) for name in names)
    return counts


def neighbours(store, word):
    return {context: weight for (one, _, context), weight in tuples(store).items() if one == word}


def test_a_window_worked_out_by_hand(extract):
    store = extract("Big dogs chase, big cats. A dog sleeps!", window=1, direction="right")
    assert tuples(store) == {
        (word, "right", context): 1
        for word, context in map(str.split, ["big dog", "dog chase", "chase big", "big cat", "a dog", "dog sleep"])
    }
    assert store.spaces()["weighting"].to_list() == ["plmi"]


@pytest.mark.parametrize(("size", "direction"), [(1, "left"), (2, "both"), (3, "split"), (50, "right")])
def test_windows_and_terms_equal_a_naive_count(extract, size, direction):
    draw, words = random.Random(size), ["ant", "bee", "cow", "doe", "elk"]
    sentences = [draw.choices(words, k=draw.randint(1, 12)) for _ in range(300)]
    terms = {" ".join(draw.choices(words, k=draw.randint(2, 4))) for _ in range(20)}
    text = "".join(" ".join(sentence) + draw.choice([". ", "\n", "?\r\n"]) for sentence in sentences)
    store = extract(text, window=size, direction=direction, terms=[terms])
    assert tuples(store) == naive_windows(sentences, size, direction, terms)


def test_a_vocabulary_that_cannot_fit_is_refused_with_the_limit_that_it_needs(extract, tmp_path):
    text = "".join(f"w{number}x lion.\n" for number in range(170_000))
    with pytest.raises(dsmstore.errors.UsageError, match=r"170,002 distinct words .* --memory-limit 150MB"):
        extract(text, memory_limit="100MB")
    assert not (tmp_path / "store0").exists()


def test_little_memory_and_many_blocks_change_nothing(extract):
    draw = random.Random(0)
    sentences = [[f"w{int(draw.paretovariate(0.7))}" for _ in range(10)] for _ in range(50_000)]
    store = extract("\n".join(map(" ".join, sentences)), window=1, memory_limit="100MB", threads=2)
    assert tuples(store) == naive_windows(sentences, 1, "both")


@pytest.mark.parametrize("separator", [".\n", ". "])
def test_every_token_of_a_book_on_one_line_is_used(extract, separator):
    store = extract(f"lions chase antelopes{separator}" * 70_000, window=1, direction="right", memory_limit="100MB")
    assert tuples(store) == {("lion", "right", "chase"): 70_000, ("chase", "right", "antelope"): 70_000}


def test_a_sentence_is_not_cut_at_a_fixed_length(extract):
    assert tuples(extract("tick tock " * 50_000, window=1)) == {
        ("tick", "near", "tock"): 99_999,
        ("tock", "near", "tick"): 99_999,
    }


def test_spaces_of_any_kind_are_never_tokens(extract):
    store = extract("\ufeff  red\tfox\u00a0ran \u2009  far \t\n", window=1)
    assert tuples(store) == naive_windows([["red", "fox", "ran", "far"]], 1, "both")


def test_abbreviations_and_numbers_end_no_sentence(extract):
    store = extract('Dr. Lee paid 3.5 euro. "Go home." He left the U.S. The end', window=9)
    assert set(neighbours(store, "dr")) == {"lee", "paid", "3.5", "euro"}
    assert set(neighbours(store, "home")) == {"go"}
    assert set(neighbours(store, "u.s")) == {"he", "left", "the"}


def test_a_term_is_one_unit_in_any_case_and_number(extract):
    text = "mild heart attack today\nmild Heart Attacks today\nmild HEART  ATTACK today\nheart. attack\nheart\nattack"
    store = extract(text, window=1, terms=[["Heart_Attack"]])
    assert neighbours(store, "heart attack") == neighbours(store, "heart") == {"mild": 3, "today": 3}
    assert neighbours(store, "mild") == {"heart attack": 3}


def test_term_files_add_up(extract, write):
    lists = [write("sea lion\tConcept\n", "a.txt"), write("polar bear\n", "b.txt")]
    assert neighbours(extract("sea lions, polar bears", terms=lists), "sea lion") == {"polar bear": 1}


def test_plurals_fold_only_onto_singulars_that_the_corpus_has(extract):
    text = "Mice mouse cities city wolves wolf news new Pears caf\u00e9 cafe\u0301"

    def words(**options):
        return set(extract(text, **options).sql("FROM words")["word"])

    assert words() == {"mouse", "city", "wolf", "news", "new", "pears", "café"}
    assert words(keep_plurals=True) - words() == {"mice", "cities", "wolves"}
    assert "Pears" in words(keep_case=True)
    assert "cities" in words(terms=[["cities"]])


def test_words_that_are_left_out_make_room_in_the_window(extract):
    text = "cat of the house\ncat near rare house\n"
    store = extract(text, window=1, direction="right", min_count=2, skip_function_words=True)
    assert tuples(store) == {("cat", "right", "house"): 2}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"window": 0}, "must be from 1 to"),
        ({"sentences": 0}, "must be from 1 to"),
        ({"direction": "up"}, "split"),
        ({"contexts": "dependency"}, "--spacy"),
        ({"contexts": "none", "window": 3}, "need --contexts window"),
        ({"contexts": "none", "patterns": False}, "nothing to extract"),
        ({"counts": "types"}, "needs dependencies"),
        ({"language": "klingon"}, ".toml"),
    ],
)
def test_options_that_make_no_sense_are_refused(extract, options, message):
    with pytest.raises(dsmstore.DsmError, match=message):
        extract("some words", **options)


@given(st.lists(st.text("aZé猫19_-.,'’!( \t\n\u00a0\u0301🙂", max_size=30), min_size=20))
def test_tokens_equal_their_regular_expression(texts):
    elision = r"(?:['’](?=W)(?!(?i:[stdm]|ll|re|ve)(?!W)))?"
    token = rf"(?:(?<=W)['’](?=W))?W+(?:[-.]W+|(?<=\d),(?=\d)W+)*{elision}|\S".replace("W", "[\\w\u0301]")
    text = "".join(texts)
    assert split_tokens(text.encode()).forms.to_pylist() == re.findall(token, text)
