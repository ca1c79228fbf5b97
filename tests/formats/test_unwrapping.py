import itertools
import textwrap

import pytest
import wordfreq
from hypothesis import given
from hypothesis import strategies as st

from dsmstore.formats.arrays import to_texts
from dsmstore.formats.documents import unwrapping
from dsmstore.formats.documents.frequencies import zipf_frequencies
from dsmstore.formats.documents.unwrapping import unwrap, unwrap_each, unwrapped

PARAGRAPH = (
    "The harbour master kept a list of vessels such as ketches, yawls and sloops, and he sent it every spring to "
    "Admiral Rowe in Falmouth. It is wrong to say that a buoy is a boat. In the winter of 1871 the list grew to "
    "340 names, e.g. those of the Breton crabbers, and nobody could read it through at one sitting."
)


def lines(text, language="en"):
    return unwrap(text.encode(), language).decode().splitlines()


@pytest.mark.parametrize("end", ["\n", "\r\n", "  \n  "])
@pytest.mark.parametrize("width", range(30, 130, 7))
def test_a_wrapped_paragraph_is_one_line(width, end):
    assert lines(end.join(textwrap.wrap(PARAGRAPH, width))) == [PARAGRAPH]


def test_headings_and_list_items_stay_apart_from_wrapped_text():
    items = ["- ropes that have been tarred and then dried in the open air", "- sails", "2. Anchors", "b) chains"]
    page = ["Harbour notes", *textwrap.wrap(PARAGRAPH, 60), "Stores", *items]
    assert lines("\n".join(page)) == ["Harbour notes", PARAGRAPH, "Stores", *items]


@pytest.mark.parametrize(
    "text",
    [
        "A ketch is a kind of boat.\nA yawl is another boat.\nBoats such as sloops are fast.\n",
        "A ketch is a kind of boat\nA yawl is another boat\nBoats such as sloops are fast\n",
        "a ketch is a kind of boat\na yawl is another boat\nboats such as sloops are fast\n",
        "a ketch is a kind of boat .\na yawl is another boat\nboats such as sloops are fast .\n",
        "The chandler sells these things:\nrope\ntar\nsailcloth.\n",
    ],
)
def test_a_sentence_on_each_line_stays_so(text):
    assert unwrap(text.encode()).decode() == text


@pytest.mark.parametrize(
    ("broken", "whole"),
    [
        ("an instru-\nment", "an instrument"),
        ("some-\nthing", "something"),
        ("a well-\nknown oboe", "a well-known oboe"),
        ("the tip-\nspeed ratio", "the tip-speed ratio"),
        ("up-\nto-date", "up-to-date"),
        ("state-of-\nthe-art", "state-of-the-art"),
        ("a wind-tur-\nbine", "a wind-turbine"),
        ("hori-\nzontal-axis", "horizontal-axis"),
        ("an x-\nray", "an x-ray"),
        ("Anglo-\nSaxon", "Anglo-Saxon"),
        ("COVID-\n19", "COVID-19"),
        ("pre-\nand post-war", "pre- and post-war"),
        ("a comm-\nand", "a command"),
        ("glimmer-\nzork", "glimmerzork"),
        ("gear-\nbox or gear-box", "gear-box or gear-box"),
        ("tip-\nspeed or tipspeed", "tipspeed or tipspeed"),
        ("instru\xad\nments and in\xadstru\xadments", "instruments and instruments"),
        ("\u200bin\u200b\u200bstru\u2060ment\ufeffs \u200bplay", "instruments play"),
        ("แมว\u200bกิน", "แมว\u200bกิน"),
        ("ﬁne ﬂutes are diﬃcult", "fine flutes are difficult"),
    ],
)
def test_broken_words_are_joined_and_real_hyphens_stay(broken, whole):
    assert lines(broken) == [whole]


def test_the_language_says_which_hyphens_are_real():
    assert lines("une éo-\nlienne au sous-\nsol", "fr") == ["une éolienne au sous-sol"]


@given(st.lists(st.integers(0, 4000), max_size=6))
def test_where_blocks_are_cut_does_not_matter(cuts):
    text = "\n\n".join("\n".join(textwrap.wrap(PARAGRAPH, 40 + n)) for n in range(12)).encode()
    edges = [0, *sorted(cuts), len(text)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(unwrapping, "PIECE_BYTES", 500)
        found = b"".join(unwrapped(text[start:stop] for start, stop in itertools.pairwise(edges)))
    assert found.decode().split("\n\n") == [PARAGRAPH] * 11 + [PARAGRAPH + "\n"]


@given(st.text("ab AB.-\n\r:é", max_size=200))
def test_no_letter_is_lost(text):
    assert list(filter(str.isalpha, "".join(lines(text)))) == list(filter(str.isalpha, text))


def test_documents_are_unwrapped_together_as_they_are_alone():
    prose = "Some fruits, such as apples and pears, grow on trees. Others lie on the ground for a long time. " * 3
    wrapped = [textwrap.fill(prose, width).encode() + b"\n" for width in (45, 70)]
    documents = [wrapped[0], b"", b"A short line\nand another", wrapped[1][:-1], b"A hy-\nphen-\n", b"ated\n", *wrapped]
    together = [text.strip() for text in unwrap_each(documents)]
    assert together == [unwrap(text).strip() for text in documents]
    assert together[0] == prose.strip().encode()


@pytest.mark.parametrize(("language", "words"), [("en", "the oboe xqzzy"), ("de-CH", "straße und"), ("xx", "the")])
def test_frequencies_equal_wordfreqs_own(language, words):
    known = language[:2] in wordfreq.available_languages()
    expected = [wordfreq.zipf_frequency(word, language[:2]) if known else 0 for word in words.split()]
    assert zipf_frequencies(to_texts(words.split()), language).tolist() == pytest.approx(expected, abs=0.01)
