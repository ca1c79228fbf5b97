"""The macros over the chosen embedding. They are put together from the same steps as the commands."""

from dsmstore.discovery.dense import PART_STEPS, similarity
from dsmstore.embeddings.stored import OpenEmbedding
from dsmstore.engines.scripts import compose

STEPS = PART_STEPS | {"owned": "SELECT term AS owner, part_id FROM parts"}


def define_vector_macros(embedding: OpenEmbedding) -> None:
    def vector() -> str:
        select = f"SELECT vector::{embedding.array_type} FROM averages"
        return compose(select, vector_terms="SELECT u::VARCHAR AS term", **STEPS)

    define = embedding.session.define
    define("embedding", lambda: f"CREATE MACRO embedding(u) AS ({vector()}), (u, v) AS ({_score('embedding')})")
    define("hyperscore", lambda: f"CREATE MACRO hyperscore(u, v) AS ({_score('hyperscore')})")


def _score(name: str) -> str:
    return compose(
        f"SELECT {similarity(name)} FROM products",
        vector_terms="SELECT unnest([u::VARCHAR, v::VARCHAR]) AS term",
        pair_ids="SELECT u::VARCHAR AS hyponym_id, v::VARCHAR AS hypernym_id",
        **STEPS,
    )
