"""One vocabulary for the space, the vectors and the is-a pairs."""

import pyarrow as pa

from dsmstore.engines.duck import Session
from dsmstore.engines.scripts import compose, scripts

SOURCES = ("space", "vector", "isa")


def join_vocabularies(session: Session, vocabularies: dict[str, pa.Table]) -> pa.Table:
    """From each source's word_id, word, pos and key: word, pos, key and an id in each source, or -1. It is sorted."""
    tables = {f"{name}_words": vocabularies[name] for name in SOURCES}
    stored = session.query(scripts("hybrid")["stored_words"].body, **tables)
    # Nearly every key has one spelling, which needs no lookup.
    shared = "SELECT key FROM stored_words GROUP BY key HAVING count(*) > 1"
    contested = session.query(f"SELECT word AS term FROM stored_words WHERE key IN ({shared})", stored_words=stored)
    lookups = {
        f"{name}_lookup": session.query(
            compose("FROM lookup", asked="", vocabulary=""), asked=contested, vocabulary=words
        )
        for name, words in vocabularies.items()
    }
    joined = session.query(scripts("hybrid")["joined_words"].body, stored_words=stored, contested=contested, **lookups)
    return joined.combine_chunks()
