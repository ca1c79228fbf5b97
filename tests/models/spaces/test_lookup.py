import pytest

SUFFIXED = [
    "dog-n",
    "dog-v",
    "run-v",
    "run-j",
    "big-j",
    "Apple-n",
    "apple-n",
    "Paris-n",
    "sea_lion-n",
    "café-n",
    "delta-v-n",
]
PLAIN = ["dog", "delta-v", "sea lion", "US", "Us", "x-ray"]


@pytest.mark.parametrize(
    ("vocabulary", "cases"),
    [
        (
            SUFFIXED,
            {
                "dog-v": "dog-v",
                "dog": "dog-n",
                "DOG-V": "dog-v",
                "big": "big-j",
                "big-n": None,
                "run": None,
                "Apple": "Apple-n",
                "apple": "apple-n",
                "APPLE": None,
                "paris-n": "Paris-n",
                "Sea Lion": "sea_lion-n",
                " cafe\u0301\u00a0": "café-n",
                "delta-v": "delta-v-n",
                "": None,
            },
        ),
        (
            PLAIN,
            {"dog-n": "dog", "delta": None, "delta-v": "delta-v", "sea_lion": "sea lion", "US": "US", "us": None},
        ),
        (
            [*(f"w{n}-n" for n in range(8)), "dog-n", "dog"],
            {"dog": "dog", "Dog": "dog", "Dog-n": "dog-n", "w1": "w1-n"},
        ),
        ([*(f"w{n}-n" for n in range(8)), "dog"], {"w1": None}),
        (
            ["sea lion", "sea_lion", "adam's apple", "x-ray", "o'clock", "o’clock"],
            {"Sea Lion": "sea lion", "Sea_Lion": "sea_lion", "sea\u00a0lion": "sea lion", "sea  lion": "sea lion"}
            | {"Adam’s apple": "adam's apple", "x\u2011r\u00ada\u200by": "x-ray", "O’Clock": "o’clock"},
        ),
    ],
)
def test_commands_and_macros_find_the_same_word(store_of, vocabulary, cases):
    store = store_of([(word, "l", "c", number) for number, word in enumerate(vocabulary, 1)])
    expected = [word and vocabulary.index(word) + 1 for word in cases.values()]
    assert store.score([(vocabulary[0], term) for term in cases], "frequency")["frequency"].to_list() == expected
    query = "SELECT frequency($first, term) FROM unnest($terms) WITH ORDINALITY AS t(term, n) ORDER BY n"
    assert store.sql(query, {"first": vocabulary[0], "terms": list(cases)}).to_series().to_list() == expected


def test_missing_says_which_word_and_why(store_of):
    store = store_of([(word, "l", "c", 1) for word in SUFFIXED])
    scores = store.score([("dog", "run"), ("emu", "dog"), ("emu", "yak"), ("dog", "dog")])
    assert scores["missing"].to_list() == ["run (ambiguous: run-j, run-v)", "emu", "emu, yak", None]
