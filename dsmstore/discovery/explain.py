"""Why a pair scores as it does."""

from dsmstore.discovery.evidence import Features, Reader
from dsmstore.discovery.hybrid.joining import step
from dsmstore.discovery.hybrid.method import Hybrid
from dsmstore.discovery.inputs import load_pairs
from dsmstore.discovery.isa import IsA
from dsmstore.discovery.methods import Names, choose
from dsmstore.discovery.score import score_given
from dsmstore.engines.duck import Rows
from dsmstore.engines.scripts import compose
from dsmstore.errors import UsageError
from dsmstore.spaces.measures import built_in

# For each section, its title and its columns.
SECTIONS = {
    "score": ("Scores: forward is {0} → {1}", "measure, forward, backward"),
    "sentence": ("Sentences that say so", "sentence"),
    "vote": ("What else makes {0} a kind of {1}", "kind, detail, weight"),
    "shared": ("Shared features, by the weight in common", "link, context, hyponym_weight, hypernym_weight, share"),
    "hyponym_only": ("What {0} has and {1} lacks", "link, context, hyponym_weight, share"),
    "hypernym_only": ("What {1} has and {0} lacks", "link, context, hypernym_weight, share"),
}


def explain(reader: Reader, hyponym: str, hypernym: str, measures: Names = None, top: int = 10) -> Rows:
    """Rows in the sections above. Each fills the columns of its section, and leaves the others NULL."""
    if top < 1:
        raise UsageError("--top must be 1 or more.")
    held = [name for kind in (Hybrid, Features, IsA) if kind.is_in(reader) for name in kind.methods()]
    chosen, session = choose(reader, measures, held or built_in()), reader.session.fork()
    load_pairs(session, [(hyponym, hypernym), (hypernym, hyponym)])
    forward, backward = session.fetch(score_given(reader, session, chosen, quiet=True).query)
    if (missing := forward[-1]) and all(value is None for value in forward[2:-1]):
        raise UsageError(f"There is nothing to explain: the store has no evidence for {missing}.")
    session.keep(
        "both_ways",
        "SELECT unnest($names) AS measure, unnest($forward::DOUBLE[]) AS forward, "
        "unnest($backward::DOUBLE[]) AS backward",
        names=[measure.name for measure in chosen],
        forward=list(forward[2:-1]),
        backward=list(backward[2:-1]),
    )
    for kind, name in ((Features, "explained_features"), (IsA, "explained_sentences")):
        pair = "SELECT hyponym_id, hypernym_id FROM resolved WHERE position = 1 AND missing IS NULL"
        query = compose(f"FROM {name} WHERE rank <= $top", pair_ids=pair, vocabulary=kind.vocabulary)
        session.keep(name, query, top=min(top, 2**31))
    _keep_votes(Hybrid(reader, session), top)
    return session.rows(f"""
        SELECT * EXCLUDE (rank) FROM (
            SELECT 'score' AS section, rowid AS rank, * FROM both_ways
            UNION ALL BY NAME FROM explained_features
            UNION ALL BY NAME FROM explained_sentences
            UNION ALL BY NAME FROM votes
        )
        ORDER BY list_position({list(SECTIONS)}, section), rank
    """)


def _keep_votes(hybrid: Hybrid, top: int) -> None:
    from dsmstore.discovery.hybrid.support import gather_support

    gather_support(hybrid, "SELECT position AS pair, hyponym, hypernym FROM pairs WHERE position = 1", min(top, 2**31))
    hybrid.session.keep("votes", step("support_votes"))
