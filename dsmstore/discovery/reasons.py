"""Collects the reasons why a pair is a hypernym pair. sql/hybrid/support_summary.sql turns them into sentences."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from dsmstore.discovery.decided import decided_in
from dsmstore.discovery.evidence import Answers
from dsmstore.discovery.hybrid.background import BackgroundStore
from dsmstore.discovery.hybrid.examples import Examples
from dsmstore.discovery.hybrid.method import Hybrid
from dsmstore.discovery.hybrid.prior import Prior
from dsmstore.discovery.hybrid.votes import Votes
from dsmstore.discovery.inputs import as_texts
from dsmstore.discovery.isa import IsA
from dsmstore.engines.scripts import scripts
from dsmstore.formats.arrays import Array, to_arrow, to_numpy, to_table, to_texts
from dsmstore.language.definition import FUNCTION_WORDS
from dsmstore.models.ranking.order import Ranking
from dsmstore.models.sparse import Matrix, at, row_ids, row_sizes

LISTED = 3  # the most reasons of one kind that are shown
FEATURES_TRIED = 50
LEAST_VOTE, LEAST_PROBABILITY = 0.01, 0.1  # weaker reasons are not shown
NONE = np.zeros(0, np.int64)

Reasons = tuple[str, Array, pa.Array, Array]  # a kind, and for each reason its pair, its detail and its weight


def with_evidence(answers: Answers) -> pa.Table:
    """Add three columns to the answers of any method: evidence, sentence and document."""
    hybrid, ids, table = answers.evidence, np.stack([answers.term_ids, answers.other_ids]), answers.table
    order, is_answered = -1 if "hyponym" in table.schema.names else 1, answers.other_ids >= 0
    texts = [as_texts(column) for column in table.filter(to_arrow(is_answered)).select([0, 2]).columns]
    if not isinstance(hybrid, Hybrid):
        encoded = pa.concat_arrays(texts).dictionary_encode()
        found = hybrid.reader.with_prior(False).evidence(Hybrid).look_up(encoded.dictionary)
        hybrid, ids[:, is_answered] = found.evidence, found.terms.ids[to_numpy(encoded.indices)].reshape(2, -1)
    assert isinstance(hybrid, Hybrid)
    is_accepted = np.zeros(len(table), bool)
    if decided := decided_in(hybrid.reader):
        is_accepted[is_answered] = decided.labels(*texts[::order]) > 0
    summary = summarise(hybrid, ids[::order][0], ids[::order][1], is_accepted)
    return pa.Table.from_arrays([*table.columns, *summary.columns], [*table.schema.names, *summary.schema.names])


def summarise(hybrid: Hybrid, hyponyms: Array, hypernyms: Array, is_accepted: Array | None = None) -> pa.Table:
    """Return evidence, sentence and document for each pair of ids. They are NULL where an id is -1."""
    known = np.flatnonzero((hyponyms >= 0) & (hypernyms >= 0))
    support, places = Support(hybrid, hyponyms[known], hypernyms[known], LISTED), np.full(len(hyponyms), -1)
    places[known] = np.arange(len(known))
    is_accepted = np.zeros(len(places), bool) if is_accepted is None else is_accepted
    return hybrid.reader.session.query(
        scripts("hybrid")["support_summary"].body,
        pairs=to_table(position=np.arange(len(places)), pair=places, is_accepted=is_accepted),
        statements=support.statements(),
        votes=support.votes(),
        sentences=support.sentences(),
        features=support.features(),
    )


class Support:
    """The `top` reasons of each kind for some pairs of word ids. The column `pair` is a position among those pairs."""

    def __init__(self, hybrid: Hybrid, hyponyms: Array, hypernyms: Array, top: int) -> None:
        self._hybrid, self._reader, self._index, self._top = hybrid, hybrid.reader, hybrid.ranker.index, top
        self._hyponyms, self._hypernyms = hyponyms, hypernyms

    def votes(self) -> pa.Table:
        """Return the ranker's reasons for each pair, in the columns pair, kind, rank, detail and weight.

        `detail` is usually the word that the reason rests on, such as a similar term that has this hypernym.
        """

        def of_block(votes: Votes, rows: Array, places: Array) -> list[pa.Table]:
            tables = []
            for kind, some, details, weights in self._reasons(votes, rows, self._hypernyms[places]):
                ranks = Ranking(some, np.arange(len(some)), weights).ranks() + 1
                columns = {"kind": to_texts([kind]).take(to_arrow(0 * some)), "rank": ranks, "detail": details}
                table = to_table(pair=places[some], **columns, weight=weights.astype(float))
                tables.append(table.filter(to_arrow(ranks <= self._top)).sort_by("rank"))
            return tables

        empty = to_table(pair=NONE, kind=to_texts([]), rank=NONE, detail=to_texts([]), weight=np.zeros(0))
        blocks = self._hybrid.ranker.by_hyponym(self._hyponyms, of_block)
        return pa.concat_tables([empty, *(table for block in blocks for table in block)])

    def statements(self) -> pa.Table:
        """Count each pair's is-a statements. `is_lifted` marks a longer hypernym: `large cat` counts for `cat`."""
        graph, canonical = self._index.graph, self._index.words.canonical
        hyponyms, hypernyms = canonical[self._hyponyms], canonical[self._hypernyms]
        stated = graph.counts[hyponyms]
        rows = row_ids(stated)
        is_lifted = stated.indices != hypernyms[rows]
        table = to_table(
            pair=rows, narrow_id=hyponyms[rows], broad_id=stated.indices, is_lifted=is_lifted, count=stated.data
        )
        return table.filter(to_arrow(~is_lifted | (at(graph.heads, stated.indices, hypernyms[rows]) > 0)))

    def sentences(self) -> pa.Table:
        """Return the sentences that state each pair, in the columns pair, rank, detail (the sentence) and document."""
        statements, words = self.statements(), self._index.words
        if not len(statements):
            return to_table(pair=NONE, rank=NONE, detail=to_texts([]), document=to_texts([]))
        wanted = np.append(to_numpy(statements["narrow_id"]), to_numpy(statements["broad_id"]))
        ids = np.flatnonzero((words.isa_id >= 0) & np.isin(words.canonical, wanted))
        forms = to_table(
            word=self._reader.evidence(IsA).vocabulary.spell(words.isa_id[ids]), canonical=words.canonical[ids]
        )
        query = scripts("hybrid")["support_sentences"].body
        return self._reader.session.query(query, {"top": self._top}, statements=statements, forms=forms)

    def features(self) -> pa.Table:
        """Return the hyponym's strongest contexts that the hypernym shares, in the columns pair, rank and detail."""
        reader, (hyponyms, hypernyms) = self._reader, self._index.words.space_id[[self._hyponyms, self._hypernyms]]
        known = np.flatnonzero((hyponyms >= 0) & (hypernyms >= 0))
        places, features = reader.space.rows.shared(hyponyms[known], hypernyms[known], FEATURES_TRIED)
        shared = to_table(position=np.arange(len(places)), pair=known[places], **reader.space.names(features))
        ignored = to_table(word=to_texts(" ".join(reader.language.words[name] for name in FUNCTION_WORDS).split()))
        query = scripts("hybrid")["support_features"].body
        return reader.session.query(query, {"top": self._top}, shared=shared, function_words=ignored)

    def _reasons(self, votes: Votes, rows: Array, hypernyms: Array) -> Iterator[Reasons]:
        ranker, parents, words = self._hybrid.ranker, self._index.graph.parents, self._index.words.canonical[hypernyms]
        spell, genus = self._hybrid.vocabulary.spell, votes.by_kind["genus"]

        def by_way_of(
            kind: str, voters: Matrix, their_votes: Matrix, ids: Array | None = None, least: int = 1
        ) -> Reasons:
            """List the words that vote for each pair, if there are `least` or more. `ids` maps columns to word ids."""
            cells = voters[rows].sorted_indices()
            places = row_ids(cells)
            weights = cells.data * at(their_votes, cells.indices, words[places])
            kept = weights >= LEAST_VOTE
            kept &= np.bincount(places, kept, len(rows))[places] >= least
            return (
                kind,
                places[kept],
                spell(cells.indices[kept] if ids is None else ids[cells.indices[kept]]),
                weights[kept],
            )

        direct = {"given": ranker.known[votes.canonical], "defined": genus, "head": votes.heads, "ending": votes.tails}
        for kind, cells in direct.items():
            places = np.flatnonzero(at(cells, rows, words) >= LEAST_PROBABILITY)
            yield kind, places, spell(words[places]), np.ones(len(places))
        yield by_way_of("definition", genus, parents)
        yield by_way_of("chain", votes.links - genus, parents)
        yield by_way_of("neighbour", votes.neighbours, parents)
        yield by_way_of("encoded_neighbour", votes.encoded_neighbours, parents)
        has_no_head = row_sizes(self._index.only_stored(votes.heads)) == 0
        yield by_way_of("form", votes.same_ending.multiply(has_no_head[:, None]).tocsr(), parents, least=2)
        yield by_way_of("answer", votes.leading, self._index.graph.compounds)
        for stage in ranker.stages:
            if isinstance(stage, Examples):
                yield by_way_of("example", stage.nearest(votes), stage.true, stage.terms)
            elif isinstance(stage, Prior):
                yield from stage.reasons(votes, rows, words, LEAST_PROBABILITY)
            elif isinstance(stage, BackgroundStore):
                other, places, narrow, broad = stage.translate(votes, rows, hypernyms)
                assert isinstance(other, Hybrid)
                lines = as_texts(summarise(other, narrow, broad)["evidence"])
                kept = to_numpy(lines.is_valid())
                yield "background", places[kept], lines.drop_null(), other.score(narrow, broad)[0][kept]
