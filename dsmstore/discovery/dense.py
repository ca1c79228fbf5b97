"""Dense vectors as evidence."""

from dsmstore.discovery.evidence import Evidence, Method, Reader
from dsmstore.embeddings.stored import VOCABULARY
from dsmstore.engines.duck import Session
from dsmstore.engines.quoting import literal
from dsmstore.engines.scripts import Script, compose, formula, scripts
from dsmstore.reporting import task
from dsmstore.spaces.queries import roles

# The steps from `vector_terms` to `parts`.
PART_STEPS = {"usable_pieces": "FROM pieces", "asked": "SELECT piece AS term FROM pieces", "vocabulary": VOCABULARY}
# Each formula is the dot product over these powers of the hyponym's and the hypernym's length.
POWERS = {"embedding": (1, 1), "adapt": (1, 1), "hyperscore": (2, 0)}


def similarity(name: str) -> str:
    return formula("similarities", name, "products")


class Dense(Evidence):
    """The chosen embedding. A multiword term that it lacks becomes a *phrase*: the average of its known words.

    Phrases join the vocabulary as they are looked up, with ids after those of the stored words.
    """

    vocabulary = f"{VOCABULARY} UNION ALL SELECT word_id, word, NULL, word FROM phrases"
    steps = PART_STEPS
    unfit = "SELECT word_id FROM phrases WHERE len(parts) < size"  # as answers; part of a term cannot stand for it

    def __init__(self, reader: Reader, session: Session) -> None:
        super().__init__(reader, session)
        self._stored = reader.embedding.size
        session.run("CREATE OR REPLACE TEMP TABLE phrases (word_id INTEGER, word TEXT, size INTEGER, parts INTEGER[])")

    @staticmethod
    def methods() -> dict[str, Script]:
        return {name: scripts("similarities")[name] for name in ("embedding", "hyperscore")}

    @staticmethod
    def is_in(reader: Reader) -> bool:
        return reader.embedding.exists

    def look_up(self, table: str, asked: str) -> None:
        session = self.session
        session.keep("pieces", compose("FROM pieces", vector_terms=asked))
        steps = self.steps | {"pieces": ""}
        session.keep("piece_lookup", compose("FROM lookup", **steps))
        session.keep("parts", compose("FROM parts", **steps, lookup="FROM piece_lookup"))
        session.keep("phrase_terms", compose("FROM phrase_terms", parts=""))
        session.run(f"""
            INSERT INTO phrases
            SELECT {self._stored - 1} + (SELECT count(*) FROM phrases) + row_number() OVER (ORDER BY word), *
            FROM (
                SELECT DISTINCT ON (word) word, size, parts FROM phrase_terms ANTI JOIN phrases USING (word)
                ORDER BY ALL
            )
        """)
        session.keep(table, compose("FROM vector_lookup", parts="", phrase_terms=""))

    def score(self, methods: list[Method]) -> None:
        used = "SELECT DISTINCT unnest([hyponym_id, hypernym_id]) AS word_id FROM pair_ids"
        owned = f"SELECT word_id AS owner, unnest(coalesce(parts, [word_id])) AS part_id FROM ({used})"
        scores = ", ".join(f"{similarity(method.name)} AS {method.column}" for method in methods)
        select = f"SELECT hyponym_id, hypernym_id, {scores} FROM products"
        self.session.keep("scores", compose(select, pair_ids="", owned=f"{owned} LEFT JOIN phrases USING (word_id)"))

    def search(self, method: Method, k: int, hyponyms: bool) -> None:
        from dsmstore.embeddings.search import Averages, nearest
        from dsmstore.embeddings.table import VectorReader

        session, (term, other) = self.session, roles(hyponyms)
        session.run("CREATE OR REPLACE TEMP TABLE found (term_id INTEGER, rank BIGINT, other_id INTEGER, score DOUBLE)")
        session.run(f"DELETE FROM candidates WHERE word_id IN ({self.unfit})")
        parts = session.arrow("SELECT parts FROM phrases ORDER BY word_id").column(0)
        vectors = Averages(VectorReader(self.reader.embedding), self._stored, parts)
        ranking = compose(
            f"FROM ranking WHERE rank <= {min(k, 2**31):d}",
            products=f"SELECT * RENAME (term_norm AS {term}_norm, other_norm AS {other}_norm) FROM neighbours",
            scored=f"SELECT term_id, other_id, {similarity(method.name)} AS score FROM products",
            sought="FROM wanted",
        )
        first, second = POWERS[method.name][:: -1 if hyponyms else 1]
        with task("Searching", session.fetch("SELECT count(*) FROM wanted")[0][0]) as advance:
            for (pos,) in session.fetch("SELECT DISTINCT pos FROM wanted"):
                terms = self.ids(f"wanted WHERE pos IS NOT DISTINCT FROM {literal(pos) if pos else 'NULL'}")
                candidates = self.ids(f"candidates WHERE pos = {literal(pos)}" if pos else "candidates")
                # One more than k, since a term finds itself.
                for table, done in nearest(vectors, terms, candidates, k + 1, (first, second), session.resources):
                    session.attach("neighbours", table)
                    session.run(f"INSERT INTO found {ranking}")
                    advance(done)


class Adapt(Dense):
    """The same vectors as the ADAPT system used them: it knew only single words."""

    steps = PART_STEPS | {"usable_pieces": "FROM pieces WHERE size <= 1 OR NOT whole"}
    unfit = "SELECT word_id FROM phrases UNION ALL SELECT word_id FROM dsm.vectors WHERE contains(key, ' ')"

    @staticmethod
    def methods() -> dict[str, Script]:
        return {"adapt": scripts("similarities")["adapt"]}
