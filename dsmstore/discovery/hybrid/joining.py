"""One vocabulary for the space, the vectors and the is-a pairs."""

from collections.abc import Collection

from dsmstore.discovery.dense import Dense
from dsmstore.discovery.evidence import Evidence, Features, Reader
from dsmstore.discovery.isa import IsA
from dsmstore.embeddings.stored import VOCABULARY
from dsmstore.engines.duck import Session
from dsmstore.engines.scripts import compose, scripts

SOURCES: dict[str, tuple[type[Evidence], str]] = {
    "space": (Features, Features.vocabulary),
    "vector": (Dense, VOCABULARY),
    "isa": (IsA, IsA.vocabulary),
}
NO_WORDS = "SELECT 0 AS word_id, '' AS word, '' AS pos, '' AS key LIMIT 0"


def step(name: str) -> str:
    return scripts("hybrid")[name].body


def join_vocabularies(reader: Reader, session: Session, sources: Collection[str] = SOURCES) -> int:
    """Make the table `joined_words`, and count them: word_id, word, pos, key, and an id in each source."""
    vocabularies = {
        name: words if name in sources and kind.is_in(reader) else NO_WORDS for name, (kind, words) in SOURCES.items()
    }
    session.keep("stored_words", compose(step("stored_words"), **{f"{n}_words": v for n, v in vocabularies.items()}))
    # Nearly every key has one spelling, which needs no lookup.
    shared = "SELECT key FROM stored_words GROUP BY key HAVING count(*) > 1"
    session.keep("contested", f"SELECT word AS term FROM stored_words WHERE key IN ({shared})")
    session.keep("contested_spellings", compose("FROM spellings", asked="FROM contested"))
    lookups = {
        f"{name}_lookup": compose("FROM lookup", spellings="FROM contested_spellings", vocabulary=words)
        for name, words in vocabularies.items()
    }
    session.keep("joined_words", compose(step("joined_words"), **lookups))
    return int(session.fetch("SELECT count(*) FROM joined_words")[0][0])
