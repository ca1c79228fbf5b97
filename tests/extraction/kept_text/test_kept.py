"""The store keeps its text, and all else about it derives from that."""

import gzip
import itertools
import random

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import dsmstore
from dsmstore.extraction.kept_text import sentences
from dsmstore.formats.documents import blocks
from tests.extraction.samples import conllu

PARTS = ["A dog is an animal. Dr. Lee has a guinea pig.\n", "Dogs are animals.\n\nPets such as guinea pigs  run.\n"]


def text_of(store):
    return store.sql("FROM text").rows()


def derived(store):
    return [store.sql(f"FROM {view} ORDER BY ALL").rows() for view in ("tuples", "features", "isa", "sentences")]


@pytest.fixture
def parts(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return [write(text, f"{number}.txt").name for number, text in enumerate(PARTS)]


def test_sentences_are_kept_as_written(parts):
    store = dsmstore.extract("s", *parts)
    assert text_of(store) == [
        ("0.txt", 1, "A dog is an animal."),
        ("0.txt", 2, "Dr. Lee has a guinea pig."),
        ("1.txt", 1, "Dogs are animals."),
        ("1.txt", 2, "Pets such as guinea pigs  run."),
    ]
    assert store.sql("SELECT sentence, document FROM sentences WHERE hyponym = 'dog' ORDER BY ALL").rows() == [
        ("A dog is an animal.", "0.txt"),
        ("Dogs are animals.", "1.txt"),
    ]
    assert "holds the text of 2 documents" in store.info().filter(kind="text")["details"].item()


@pytest.mark.parametrize("options", [{}, {"min_count": 2}, {"terms": [["guinea pig"]]}, {"keep_case": True}])
def test_a_corpus_in_parts_equals_the_whole(parts, options):
    whole = derived(dsmstore.extract("whole", *parts, **options))
    for name, (first, second) in zip("ab", itertools.permutations(parts), strict=True):
        store = dsmstore.extract(name, first, **options)
        store.extract(second, min_count=options.get("min_count"))  # terms and case hold for the whole store
        assert derived(store) == whole


def test_long_documents_come_back_the_same_in_any_blocks(write, tmp_path, monkeypatch):
    draw = random.Random(0)
    ends = [" Dr. Lee. ", '." ', "。", ".\n", ".\n\n", "; ", " such as cats. ", "\u00a0U.S. "]
    texts = [
        "".join(f"Animals eat w{draw.randrange(50)}{draw.choice(ends)}" for _ in range(size)) for size in (9000, 3)
    ]
    monkeypatch.setattr(sentences, "GROUP_BYTES", 5000)
    monkeypatch.setattr(blocks, "MOST_BYTES", 0)
    store = dsmstore.extract(tmp_path / "s", pl.DataFrame({"id": ["a", "b"], "text": texts}))
    before, kept = derived(store), store.sql("FROM text").partition_by("document")
    for text, rows in zip(texts, kept, strict=True):
        assert rows["position"].to_list() == list(range(1, len(rows) + 1))
        assert "".join("".join(rows["sentence"]).split()) == "".join(text.split())
    store.check(rebuild=True)
    assert derived(store) == before


def test_new_terms_and_training_need_no_corpus(parts, write, tmp_path, cli):
    parse = write(conllu("Guinea/guinea/NOUN/2/compound pigs/pig/NOUN/3/nsubj run//VERB/0/root"), "a.conllu")
    terms = write("guinea pig\n", "terms.txt")
    without = derived(store := dsmstore.extract("s", *parts, parse))
    expected = derived(dsmstore.extract("whole", *parts, parse, terms=terms))
    for name in [*parts, parse]:
        (tmp_path / name).unlink()
    cli("extract", "s", "--terms", terms)
    cli("train", "s", "--dimensions", "4", "--min-count", "1")
    store.refresh()
    assert derived(store) == expected != without
    assert store.sql("SELECT frequency FROM embeddings WHERE word = 'guinea pig'").item() == 3
    store.remove("terms.txt")
    assert derived(store) == without


def test_a_list_of_terms_shrinks_only_with_replace(parts, write):
    store = dsmstore.extract("s", *parts, terms=write("guinea pig\n", "terms.txt"))
    for replace, found in ((False, 1), (True, 0)):
        store.extract(terms=write("dr lee\n", "terms.txt"), replace=replace)
        assert len(store.sql("FROM words WHERE word = 'guinea pig' AND features > 0")) == found


def test_each_source_has_its_own_language(write, tmp_path):
    rules = write('extends = "en"\npatterns = ["SUBJECT counts as a|an HYPERNYM"]\n', "mine.toml")
    store = dsmstore.extract(tmp_path / "s", write("Chess counts as a sport.\n", "a.txt"), language=rules)
    rules.unlink()
    store.extract(write("Il leone è un felino.\n", "it.txt"), language="it")
    store.extract(write("A lion is a cat. Golf counts as a sport.\n", "en.txt"))
    assert dict(store.sql("SELECT hyponym, hypernym FROM isa").rows()) == {
        "chess": "sport",
        "leone": "felino",
        "lion": "cat",
    }
    store.train(dimensions=4, min_count=1)
    assert {"leone", "golf"} <= set(store.sql("FROM embeddings")["word"])


def test_the_text_can_be_left_out(parts, cli):
    assert "--no-keep-text" in cli("extract", "kept", *parts).stderr
    cli("extract", "s", *parts, "--no-keep-text")
    store = dsmstore.open("s")
    assert derived(store)[:3] == derived(dsmstore.open("kept"))[:3]
    assert not text_of(store) and not anywhere_in(store.path, "Dr. Lee")
    assert "no text" in cli("train", "s", code=2).stderr
    assert "no text" in cli("extract", "s", "--window", "3", code=1).stderr
    assert "--keep-case --replace" in cli("extract", "s", "-", "--keep-case", input="A Cat.", code=1).stderr
    with pytest.raises(dsmstore.InputError, match="--replace"):
        store.extract(*parts, terms=[["guinea pig"]], keep_text=False)
    for replace in (True, False):
        store.extract(*parts, terms=[["guinea pig"]], keep_text=False, replace=replace)
    assert "guinea pig" in store.sql("FROM isa")["hyponym"]


def anywhere_in(folder, word):
    tables = [pq.read_table(path) for path in folder.glob("tables/*")]
    texts = [repr(table.to_pydict()) for table in tables] + [(folder / "manifest.json").read_text()]
    return any(word.lower() in text.lower() for text in texts)


@pytest.mark.parametrize("name", ["docs/secret.txt", "rows.jsonl#secret"])
def test_remove_and_vacuum_erase_a_document(parts, write, name):
    secret = "A zorblat is a weapon. Zorblats hum."
    write(PARTS[0], "docs/open.txt")
    write(
        secret if name.startswith("docs") else "Cats purr.",
        "docs/secret.txt" if name.startswith("docs") else "docs/b.txt",
    )
    rows = {"id": ["open", name.partition("#")[2] or "other"], "text": ["Cats nap.", secret if "#" in name else "Hm."]}
    pl.DataFrame(rows).write_ndjson("rows.jsonl")
    store = dsmstore.extract("s", "docs", "rows.jsonl")
    store.extract(parts[1])  # leaves earlier tables behind
    store.extract(find_terms=True)
    store.train(dimensions=4, min_count=1)
    store.svd(dimensions=2)
    store.train("docs", "rows.jsonl", name="shown", dimensions=4, min_count=1)
    store.train(name="walked", method="walks", dimensions=4, epochs=1)
    assert anywhere_in(store.path, "zorblat")
    store.remove(name)
    store.vacuum()
    store.check()
    assert not anywhere_in(store.path, "zorblat") and not anywhere_in(store.path, "secret")
    assert len(store.concordance("dog")) == 2 and store.concordance("nap")["document"].item() == "rows.jsonl#open"


def test_a_document_whose_text_was_not_kept_is_erased_too(parts, write):
    store = dsmstore.extract("s", *parts, write("A zorblat is a weapon.", "secret.txt"), keep_text=False)
    store.svd(dimensions=2)
    store.remove("secret.txt")
    store.vacuum()
    assert not anywhere_in(store.path, "zorblat")


def test_erasing_spares_the_words_of_a_corpus_that_was_only_shown(parts, write):
    store = dsmstore.extract("s", *parts, write("A zorblat is a weapon.", "secret.txt"))
    store.train(dimensions=4, min_count=1)
    store.train(write("A dog saw an okapi.", "other.txt"), init="default", name="more", min_count=1)
    store.remove("secret.txt")
    words = store.sql("SELECT word FROM embeddings", embedding="more")["word"]
    assert "okapi" in words and "zorblat" not in words


def test_a_folder_of_parses_and_prose_is_read_as_its_files_are(parts, write):
    parse = conllu("Mice/mouse/NOUN/2/nsubj ran/run/VERB/0/root")
    files = [write("Cats are pets.", "docs/README.txt"), write(parse, "docs/a.conllu"), write("Hm.", "docs/z.txt")]
    assert derived(dsmstore.extract("whole", "docs")) == derived(
        dsmstore.extract("apart", *(f"docs/{file.name}" for file in files))
    )


def test_no_export_has_the_text(parts, tmp_path):
    dsmstore.extract("s", *parts).export("out", "parquet")
    assert not any("Dr. Lee" in repr(pq.read_table(path).to_pydict()) for path in tmp_path.glob("out/**/*.parquet"))


def test_the_text_takes_less_room_than_under_gzip(shared, write, tmp_path):
    content = pa.input_stream(shared / "corpus" / "simplewiki.txt.zst").read(2 << 20).rpartition(b"\n")[0]
    store = dsmstore.extract(tmp_path / "s", write(content, "a.txt"), contexts="none")
    assert next(store.path.glob("tables/text-*")).stat().st_size < len(gzip.compress(content))
