"""What speaks for each pair, in a form that a person can check."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from dsmstore.discovery.hybrid.joining import step
from dsmstore.discovery.hybrid.matrices import at, ranks, rows_of
from dsmstore.discovery.hybrid.method import Hybrid
from dsmstore.discovery.hybrid.ranker import Ranker
from dsmstore.discovery.hybrid.votes import Block
from dsmstore.engines.scripts import compose
from dsmstore.formats.arrays import Array, to_arrow, to_numpy, to_table

COLUMNS = "pair BIGINT, kind TEXT, rank BIGINT, detail TEXT, weight DOUBLE"
LISTED = 3
LEAST_VOTE = 0.004  # anything less moves no score


def with_evidence(hybrid: Hybrid, answers: str, hyponym: str, hypernym: str) -> str:
    """SQL for the query `answers` with two more columns, evidence and sentence. It names the pair's columns."""
    session = hybrid.session
    session.keep("explained", f"SELECT row_number() OVER () - 1 AS pair, * FROM ({answers})")
    gather_support(hybrid, f"SELECT pair, {hyponym} AS hyponym, {hypernym} AS hypernym FROM explained", LISTED)
    summary = step("support_summary")
    return f"SELECT * EXCLUDE (pair) FROM explained LEFT JOIN ({summary}) USING (pair) ORDER BY pair"


def gather_support(hybrid: Hybrid, pairs: str, top: int) -> None:
    """From a query of (pair, hyponym, hypernym), make the table `support`: pair, kind, rank, detail, weight."""
    session = hybrid.session
    hybrid.look_up("lookup", f"SELECT unnest([hyponym, hypernym]) AS term FROM ({pairs}) WHERE hypernym IS NOT NULL")
    numbered = f"SELECT pair AS position, hyponym, hypernym FROM ({pairs})"
    select = "SELECT position, hyponym_id, hypernym_id FROM resolved WHERE missing IS NULL"
    numbers, narrow, broad = map(to_numpy, session.arrow(compose(select, pairs=numbered, lookup="")).columns)
    session.run(f"CREATE OR REPLACE TEMP TABLE support ({COLUMNS})")
    words, graph = hybrid.knowledge.words, hybrid.knowledge.graph
    session.attach("plain_ids", to_table(word_id=words.isa_id[graph.has_pairs], plain=graph.plain[graph.has_pairs]))
    session.keep("plain_words", "SELECT DISTINCT word, plain FROM plain_ids JOIN dsm.isa_words USING (word_id)")
    for chosen, block, rows in hybrid.ranker.pairs(narrow, "Gathering evidence"):
        for kind, places, details, weights in _witnesses(hybrid.ranker, block, rows, graph.plain[broad[chosen]]):
            order = ranks(places, np.arange(len(places)), weights) + 1
            table = to_table(pair=numbers[chosen][places], rank=order, detail=details, weight=weights)
            session.attach("witnesses", table.filter(to_arrow(order <= top)))
            session.run(f"INSERT INTO support BY NAME SELECT *, '{kind}' AS kind FROM witnesses")
        _add_stored(hybrid, numbers[chosen], block.terms[rows], broad[chosen], top)


def _add_stored(hybrid: Hybrid, numbers: Array, narrow: Array, broad: Array, top: int) -> None:
    """Counts, sentences and shared features."""
    session, words, graph = hybrid.session, hybrid.knowledge.words, hybrid.knowledge.graph
    u, v = graph.plain[narrow], graph.plain[broad]
    stated = graph.counts[u]
    rows, direct = rows_of(stated), stated.indices == v[rows_of(stated)]
    kept = direct | (at(graph.heads, stated.indices, v[rows]) > 0)
    columns = {"narrow_id": u[rows], "broad_id": stated.indices, "is_lifted": ~direct, "count": stated.data}
    session.attach("statements", to_table(pair=numbers[rows], **columns).filter(to_arrow(kept)))
    ids = {"hyponym_id": words.space_id[narrow], "hypernym_id": words.space_id[words.singular[broad]]}
    session.attach("feature_pairs", to_table(pair=numbers, **ids))
    times = "CASE WHEN sum(count) = 1 THEN 'once' ELSE format('{:g} times', sum(count)) END"
    session.run(f"INSERT INTO support SELECT pair, 'stated', 1, {times}, NULL FROM statements GROUP BY pair")
    for name in ("support_sentences", "support_features"):
        session.run(f"INSERT INTO support SELECT *, NULL FROM ({step(name)}) WHERE rank <= $top", top=top)


def _witnesses(ranker: Ranker, block: Block, rows: Array, broad: Array) -> Iterator[tuple[str, Array, pa.Array, Array]]:
    """For each kind of vote: which pair it is for, who cast it, and its weight."""
    words = block.knowledge.words
    for kind, votes in (("head", block.heads), ("ending", block.votes["tail"])):
        places = np.flatnonzero(at(votes, rows, broad))
        yield kind, places, words.texts.take(to_arrow(broad[places])), np.ones(len(places))
    for kind, (voters, votes, names) in ranker.routes(block).items():
        cells = voters[rows]
        places = rows_of(cells)
        weights = cells.data * at(votes, cells.indices, broad[places])
        kept = weights >= LEAST_VOTE
        yield kind, places[kept], names.take(to_arrow(cells.indices[kept])), weights[kept]
