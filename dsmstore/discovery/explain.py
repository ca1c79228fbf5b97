"""Why a pair scores as it does."""

from dsmstore.discovery.evidence import Reader
from dsmstore.discovery.inputs import load_pairs
from dsmstore.discovery.methods import Names, choose
from dsmstore.discovery.score import score_given
from dsmstore.engines.duck import Rows
from dsmstore.engines.scripts import compose
from dsmstore.errors import UsageError
from dsmstore.spaces.measures import built_in

# For each section, its title and its columns.
SECTIONS = {
    "score": ("Scores: forward is {0} → {1}", "measure, forward, backward"),
    "shared": ("Shared features, by the weight in common", "link, context, hyponym_weight, hypernym_weight, share"),
    "hyponym_only": ("What {0} has and {1} lacks", "link, context, hyponym_weight, share"),
    "hypernym_only": ("What {1} has and {0} lacks", "link, context, hypernym_weight, share"),
}


def explain(reader: Reader, hyponym: str, hypernym: str, measures: Names = None, top: int = 10) -> Rows:
    """Rows in the sections above. Each fills the columns of its section, and leaves the others NULL."""
    if top < 1:
        raise UsageError("--top must be 1 or more.")
    chosen, session = choose(reader, measures, built_in()), reader.session.fork()
    load_pairs(session, [(hyponym, hypernym), (hypernym, hyponym)])
    forward, backward = session.fetch(score_given(reader, session, chosen).query)
    if missing := forward[-1]:
        raise UsageError(f"There is nothing to explain: the space {reader.space.name} has no features for {missing}.")
    session.keep(
        "both_ways",
        "SELECT unnest($names) AS measure, unnest($forward::DOUBLE[]) AS forward, "
        "unnest($backward::DOUBLE[]) AS backward",
        names=[measure.name for measure in chosen],
        forward=list(forward[2:-1]),
        backward=list(backward[2:-1]),
    )
    session.keep("pair_ids", compose("SELECT hyponym_id, hypernym_id FROM resolved WHERE position = 1"))
    session.keep("explanation", compose("FROM explained_features WHERE rank <= $top", pair_ids=""), top=min(top, 2**31))
    return session.rows("""
        SELECT * EXCLUDE (rank) FROM (
            SELECT 'score' AS section, rowid AS rank, * FROM both_ways UNION ALL BY NAME FROM explanation
        )
        ORDER BY list_position(['score', 'shared', 'hyponym_only', 'hypernym_only'], section), rank
    """)
