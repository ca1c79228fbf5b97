"""Scores and rankings for word ids. SQL starts at once, so it takes small jobs; kernels take large ones."""

from dsmstore.engines.duck import Session
from dsmstore.engines.quoting import literal
from dsmstore.engines.scripts import compose
from dsmstore.formats.files.s3 import S3Path
from dsmstore.reporting import Advance, task
from dsmstore.spaces.measures import Measure, sums_read_by
from dsmstore.spaces.queries import pair_steps, search_steps
from dsmstore.spaces.space import OpenSpace

# Up to these sizes the join ends sooner than a kernel would start.
MOST_JOINED_FOR_PAIRS = 1_500_000
MOST_JOINED_FOR_SEARCH = 20_000_000
BYTES_PER_GROUP = 200


def score_ids(space: OpenSpace, session: Session, measures: list[Measure]) -> None:
    """From the table `pair_ids`, make the table `scores`: the ids, and a column for each measure."""
    steps, sums = pair_steps(measures) | {"pair_ids": ""}, sums_read_by(measures)
    size = "SELECT sum(features) FROM pair_ids JOIN dsm.words ON word_id = hypernym_id"
    size += " UNION ALL " + size.replace("hypernym_id", "hyponym_id")
    # The join reads every row group from the first word's to the last's, which is dear in a large or remote space.
    is_dear = isinstance(space.folder, S3Path) or space.files["weights"].rows > MOST_JOINED_FOR_SEARCH
    scattered = is_dear and session.fetch("SELECT count(*) FROM pair_ids")[0][0] > 1
    if not sums or (not scattered and sum(rows or 0 for (rows,) in session.fetch(size)) <= MOST_JOINED_FOR_PAIRS):
        session.keep("scores", compose("FROM scores", **steps))
        return
    from dsmstore.formats.arrays import to_numpy, to_table

    hyponyms, hypernyms = map(to_numpy, session.arrow("SELECT hyponym_id, hypernym_id FROM pair_ids").columns)
    session.attach("overlap", to_table(**space.pair_sums.once(hyponyms, hypernyms)))
    session.keep("scores", compose("FROM scores", **steps | {"overlap": ""}))


def search_ids(space: OpenSpace, session: Session, measure: Measure, k: int, hyponyms: bool) -> None:
    """From the tables `wanted` and `candidates`, both of (word_id, pos), make the table `found`.

    It has each wanted word's top k: term_id, rank, other_id, score. A wanted word with a `pos` takes
    only candidates that have the same.
    """
    session.run("CREATE OR REPLACE TEMP TABLE found (term_id INTEGER, rank BIGINT, other_id INTEGER, score DOUBLE)")
    ((terms,),) = session.fetch("SELECT count(*) FROM wanted")
    steps = search_steps(measure, hyponyms)
    top = f"FROM ranking WHERE rank <= {min(k, 2**31):d}"
    small = terms <= 1 or terms * space.files["weights"].rows <= MOST_JOINED_FOR_SEARCH
    with task("Searching", terms) as advance:
        if not small and _search_by_kernel(
            space, session, measure, k, hyponyms, compose(top, **steps | {"sums": "", "sought": "FROM wanted"}), advance
        ):
            return
        # Each term of a batch can form a group with every word.
        batch = session.resources.batch(BYTES_PER_GROUP * space.files["words"].rows + 1, 256) if terms > 1 else 1
        for start in range(0, terms, batch):
            session.keep("sought", f"FROM wanted ORDER BY word_id LIMIT {batch} OFFSET {start}")
            session.run(f"INSERT INTO found {compose(top, **steps)}")
            advance(min(batch, terms - start))


def _search_by_kernel(
    space: OpenSpace, session: Session, measure: Measure, k: int, hyponyms: bool, ranking: str, advance: Advance
) -> bool:
    """The kernel gives the sums of the best candidates, and `ranking` scores and ranks them in SQL."""
    from dsmstore.formats.arrays import to_numpy
    from dsmstore.spaces.topk import TopK

    search = TopK(space, measure, hyponyms)
    if not search.is_possible:
        return False
    for (pos,) in session.fetch("SELECT DISTINCT pos FROM wanted"):
        same = f"pos = {literal(pos)}" if pos else None
        terms, candidates = (
            to_numpy(session.arrow(f"SELECT word_id FROM {table} ORDER BY word_id").column(0))
            for table in (f"wanted WHERE {same or 'pos IS NULL'}", f"candidates WHERE {same or 'true'}")
        )
        for sums in search.sums(terms, candidates, k, advance) if len(candidates) else ():
            session.attach("sums", sums)
            session.run(f"INSERT INTO found {ranking}")
    return True
