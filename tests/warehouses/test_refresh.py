"""`--replace` in PostgreSQL, while others use the earlier export."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from dsmstore.engines.postgres import Postgres
from tests.conftest import ZOO

WHOLE = (
    "SELECT dsmstore.invcl('lion', 'animal'), (SELECT count(*) FROM dsmstore.tuples), count(*) FROM dsmstore.features"
)
PUBLISHED = {"query": "SELECT invcl('lion', 'animal') AS score FROM range(3)", "table": "scores"}
CASES = pytest.mark.parametrize(
    ("options", "question"), [({}, WHOLE), (PUBLISHED, "SELECT min(score), count(*) FROM dsmstore.scores")]
)


@pytest.fixture
def later(store_of):
    return store_of([*ZOO, ("lion-n", "obj", "tame-v", 9)])


@CASES
def test_a_transaction_keeps_its_answer_and_never_waits(zoo, later, database, monkeypatch, options, question):
    zoo.export(database.url, "postgres", **options)
    old, commit, meanwhile = database.rows(question), Postgres.commit, []
    with database.connect() as connection, connection.cursor() as cursor:
        cursor.executescript("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
        database.run(f"ALTER DATABASE {database.name} SET lock_timeout = 1000")
        monkeypatch.setattr(Postgres, "commit", lambda self: meanwhile.append(database.rows(question)) or commit(self))
        later.export(database.url, "postgres", replace=True, **options)
        assert cursor.execute(question).fetchall() == old
        later.export(database.url, "postgres", replace=True, **options)  # nor does the export wait for a reader
    assert meanwhile[0] == old != database.rows(question)


@CASES
def test_readers_see_the_old_answer_or_the_new(zoo, later, database, options, question):
    answers, done = set(), Event()
    for store in (zoo, later):
        store.export(database.url, "postgres", replace=True, **options)
        answers.update(database.rows(question))

    def read():
        seen = set()
        with database.connect() as connection, connection.cursor() as cursor:
            while not done.wait(0.002):
                seen.update(cursor.execute(question).fetchall())
            return seen | set(cursor.execute(question).fetchall())

    with ThreadPoolExecutor(4) as pool:
        readers = [pool.submit(read) for _ in range(2)]
        try:  # two refreshes at once, too
            list(pool.map(lambda store: store.export(database.url, "postgres", replace=True, **options), [later, zoo]))
        finally:
            done.set()
    assert len(answers) == 2 and all(reader.result() <= answers for reader in readers)


def test_an_export_with_fewer_columns_is_brought_up_to_date(zoo, database):
    zoo.export(database.url, "postgres")
    database.run(
        "ALTER TABLE dsmstore.dsm_sentences DROP COLUMN document CASCADE",
        "DROP TABLE dsmstore.dsm_variants",
        "CREATE VIEW dsmstore.sentences AS SELECT hyponym, hypernym, pattern, sentence FROM dsmstore.dsm_sentences",
        "COMMENT ON VIEW dsmstore.sentences IS 'Exported by dsmstore.'",
        "CREATE VIEW mine AS SELECT * FROM dsmstore.sentences",
    )
    zoo.export(database.url, "postgres", replace=True)
    assert database.rows("SELECT count(document) FROM dsmstore.sentences, mine") == [(0,)]
