"""`hybrid` in the table of methods."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from dsmstore.discovery.evidence import Evidence, Method, Reader
from dsmstore.discovery.hybrid.joining import SOURCES, join_vocabularies
from dsmstore.discovery.inputs import load_pairs, note_unknown
from dsmstore.engines.duck import Session
from dsmstore.engines.quoting import literal
from dsmstore.engines.scripts import Script, compose
from dsmstore.errors import UsageError
from dsmstore.reporting import counted, listed, log

if TYPE_CHECKING:
    from dsmstore.discovery.hybrid.knowledge import Knowledge
    from dsmstore.discovery.hybrid.ranker import Ranker
    from dsmstore.formats.arrays import Array

HEADER = """
-- Hybrid: patterns and their chains, heads, neighbours' hypernyms, inclusion and generality, weighed together.
-- formula: the logistic function of a weighted sum of signals
-- range: 0 to 1
-- source: dsmstore; see docs/discovery.md
"""


class Hybrid(Evidence):
    """All the other kinds at once. A term that none of them has joins the vocabulary as it is looked up."""

    vocabulary = "SELECT word_id, word, pos, key FROM joined_words"

    def __init__(self, reader: Reader, session: Session, sources: tuple[str, ...] = tuple(SOURCES)) -> None:
        super().__init__(reader, session)
        self.has_examples = False
        self.stored = join_vocabularies(reader, session, sources)

    @staticmethod
    def methods() -> dict[str, Script]:
        return {"hybrid": Script.parse("hybrid", HEADER.strip())}

    @staticmethod
    def is_in(reader: Reader) -> bool:
        return any(kind.is_in(reader) for kind, _ in SOURCES.values())

    @property
    def stored_words(self) -> str:
        return f"{self.vocabulary} WHERE word_id < {self.stored}"

    @property
    def every_word(self) -> str:
        """A hypernym that only the examples have is spelled as they spell it."""
        stored = f"SELECT word_id, pos, word AS spelling FROM ({self.stored_words})"
        new = f"SELECT hypernym_id, NULL, arg_min(hypernym, position) FROM examples WHERE hypernym_id >= {self.stored}"
        return f"{stored} UNION ALL {new} GROUP BY hypernym_id" if self.has_examples else stored

    @cached_property
    def knowledge(self) -> "Knowledge":
        """It is of the words that have been looked up so far."""
        from dsmstore.discovery.hybrid.knowledge import Knowledge

        return Knowledge(self.reader, self.session, self.stored)

    @cached_property
    def ranker(self) -> "Ranker":
        from dsmstore.discovery.hybrid.ranker import Ranker

        if self.has_examples:
            return self.taught(*self.example_pairs(), self.ids("candidates"))
        return Ranker(self.knowledge)

    def read_examples(self, source: Any, encoding: str | None) -> None:
        """Make the table `examples`. The ranker then learns from it, for the tables `terms` and `candidates`."""
        from dsmstore.formats.inputs.examples import read_examples

        examples = read_examples(source, self.session.resources, encoding)
        load_pairs(self.session, [(term, word) for term, words in examples.items() for word in words])
        self.look_up("lookup", "SELECT unnest([hyponym, hypernym]) AS term FROM given_pairs")
        numbered = "SELECT row_number() OVER () AS position, * FROM given_pairs"
        self.session.keep("examples", compose("FROM resolved WHERE missing IS NULL", pairs=numbered, lookup=""))
        note_unknown(self, "FROM lookup WHERE word_id IS NULL", "example word", "so left out")
        if not self.session.fetch("FROM examples LIMIT 1"):
            raise UsageError("Every example has a word that is ambiguous, or is an unknown verb or adjective.")
        self.has_examples = True

    def example_pairs(self) -> tuple["Array", "Array"]:
        from dsmstore.formats.arrays import to_numpy

        narrow, broad = self.session.arrow("SELECT DISTINCT hyponym_id, hypernym_id FROM examples ORDER BY ALL").columns
        return to_numpy(narrow), to_numpy(broad)

    def taught(self, hyponyms: "Array", hypernyms: "Array", candidates: "Array") -> "Ranker":
        import numpy as np

        from dsmstore.discovery.hybrid.taught import TaughtRanker

        typed = "SELECT word_id, term FROM terms UNION SELECT hyponym_id, hyponym FROM examples"
        named = self.ids(rf"({typed}) WHERE word_id IS NOT NULL AND regexp_matches(term, '^\p{{Lu}}')")
        capitals = np.bincount(named, minlength=self.knowledge.words.size) > 0
        return TaughtRanker(self.knowledge, hyponyms, hypernyms, capitals, candidates)

    def look_up(self, table: str, asked: str) -> None:
        session = self.session
        session.keep("asked_spellings", compose("FROM spellings", asked=asked))
        session.keep(table, compose("FROM lookup", spellings="FROM asked_spellings", vocabulary=self.stored_words))
        nouns = "folded <> '' AND coalesce(suffix, 'n') = 'n'"
        session.keep("strangers", f"FROM asked_spellings ANTI JOIN {table} USING (term) WHERE {nouns}")
        session.run(f"""
            INSERT INTO joined_words (word_id, word, key)
            SELECT (SELECT count(*) - 1 FROM joined_words) + row_number() OVER (ORDER BY stem), stem, stem
            FROM (SELECT stem FROM strangers EXCEPT SELECT key FROM joined_words WHERE word_id >= {self.stored})
        """)
        new = f"strangers JOIN joined_words ON key = stem AND word_id >= {self.stored}"
        session.run(f"INSERT INTO {table} SELECT term, word_id, NULL FROM {new}")

    def settle(self, *tables: str) -> None:
        """A word that the store lacks is unknown after all, unless its spelling says something."""
        from dsmstore.formats.arrays import to_table

        self.session.attach("blanks", to_table(word_id=self.knowledge.blanks()))
        taught = "SELECT unnest([hyponym_id, hypernym_id]) FROM examples"
        blanks = f"FROM blanks EXCEPT {taught}" if self.has_examples else "FROM blanks"
        for table in tables:
            self.session.run(f"UPDATE {table} SET word_id = NULL WHERE word_id IN ({blanks})")

    def note_guesses(self, table: str) -> None:
        from dsmstore.formats.arrays import to_table

        self.session.attach("guesses", to_table(word_id=(self.knowledge.words.singular >= self.stored).nonzero()[0]))
        guessed = f"SELECT term, choices FROM {table} SEMI JOIN guesses USING (word_id)"
        guessed += " ANTI JOIN examples ON hyponym_id = word_id" * self.has_examples
        note_unknown(self, guessed, "term", "so only the spelling is evidence")

    def score(self, methods: list[Method]) -> None:
        from dsmstore.formats.arrays import to_numpy, to_table

        narrow, broad = map(to_numpy, self.session.arrow("SELECT hyponym_id, hypernym_id FROM pair_ids").columns)
        scores = to_table(hyponym_id=narrow, hypernym_id=broad, hybrid=self.ranker.score(narrow, broad))
        self.session.attach("hybrid_scores", scores)
        self.session.keep("scores", "FROM hybrid_scores")

    def search(self, method: Method, k: int, hyponyms: bool) -> None:
        from dsmstore.discovery.hybrid.matrices import ranks
        from dsmstore.formats.arrays import to_table

        session, search = self.session, self.ranker.hyponyms if hyponyms else self.ranker.hypernyms
        session.run("CREATE OR REPLACE TEMP TABLE found (term_id INTEGER, rank BIGINT, other_id INTEGER, score DOUBLE)")
        for (pos,) in session.fetch("SELECT DISTINCT pos FROM wanted"):
            terms = self.ids(f"wanted WHERE pos IS NOT DISTINCT FROM {literal(pos) if pos else 'NULL'}")
            # Patterns and most vectors have no suffixes, and their words count as nouns.
            candidates = self.ids(f"candidates WHERE coalesce(pos, 'n') = {literal(pos)}" if pos else "candidates")
            for answers in search(terms, candidates, min(k, max(1, len(candidates)))):
                columns = {"rank": ranks(*answers) + 1, "other_id": answers.others, "score": answers.scores}
                session.attach("answers", to_table(term_id=answers.terms, **columns))
                session.run("INSERT INTO found FROM answers")
        self._note_silence()

    def _note_silence(self) -> None:
        """A term that got no answer keeps a row, as an unknown one does."""
        session, silent = self.session, "word_id NOT IN (SELECT term_id FROM found) AND word_id IS NOT NULL"
        if rows := session.fetch(f"SELECT term, count(*) OVER () FROM terms WHERE {silent} ORDER BY term LIMIT 5"):
            total, names = rows[0][1], [repr(term) for term, _ in rows]
            log.warning(f"Nothing speaks for any candidate of {counted(total, 'term')}: {listed(names, total)}.")
            session.run(f"UPDATE terms SET word_id = NULL WHERE {silent}")
