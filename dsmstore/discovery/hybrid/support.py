"""What speaks for each pair, in a form that a person can check."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from dsmstore.discovery.discover import Answers
from dsmstore.discovery.hybrid.background import Background
from dsmstore.discovery.hybrid.method import Hybrid
from dsmstore.discovery.hybrid.ranker import Ranker
from dsmstore.discovery.hybrid.sparse import at, row_ids, with_values
from dsmstore.discovery.hybrid.votes import Votes
from dsmstore.discovery.inputs import as_texts
from dsmstore.discovery.isa import IsA
from dsmstore.engines.scripts import scripts
from dsmstore.formats.arrays import Array, to_arrow, to_numpy, to_table, to_texts
from dsmstore.language.definition import FUNCTION_WORDS
from dsmstore.models.ranking.order import Ranking

LISTED = 3
FEATURES_TRIED = 50
LEAST_VOTE = 0.004  # anything less moves no score
LEAST_GENUS = 0.1
NONE = np.zeros(0, np.int64)
# Of votes, in the order shown.
KINDS = [
    "given",
    "defined",
    "head",
    "ending",
    "definition",
    "chain",
    "neighbour",
    "form",
    "answer",
    "example",
    "background",
]


def with_evidence(answers: Answers) -> pa.Table:
    """The answers of any method, with three more columns: evidence, sentence and document."""
    hybrid, ids, table = answers.evidence, np.stack([answers.term_ids, answers.other_ids]), answers.table
    if not isinstance(hybrid, Hybrid):
        known = answers.other_ids >= 0
        encoded = as_texts(*table.filter(to_arrow(known)).select([0, 2]).columns).dictionary_encode()
        hybrid, lookup = hybrid.reader.evidence(Hybrid).find(encoded.dictionary)
        ids[:, known] = lookup.ids[to_numpy(encoded.indices)].reshape(2, -1)
    summary = summarise(hybrid.ranker, *(ids[::-1] if "hyponym" in table.schema.names else ids))
    return pa.Table.from_arrays([*table.columns, *summary.columns], [*table.schema.names, *summary.schema.names])


def summarise(ranker: Ranker, hyponyms: Array, hypernyms: Array) -> pa.Table:
    """evidence, sentence and document, for each pair of ids. They are NULL where an id is -1."""
    known = np.flatnonzero((hyponyms >= 0) & (hypernyms >= 0))
    support, places = Support(ranker, hyponyms[known], hypernyms[known], LISTED), np.full(len(hyponyms), -1)
    places[known] = np.arange(len(known))
    return support.session.query(
        scripts("hybrid")["support_summary"].body,
        pairs=to_table(position=np.arange(len(places)), pair=places),
        statements=support.statements(),
        votes=support.votes(),
        sentences=support.sentences(),
        features=support.features(),
    )


class Support:
    """The top few of each kind, for pairs of ids. Every table has `pair`, a place among them."""

    def __init__(self, ranker: Ranker, hyponyms: Array, hypernyms: Array, top: int) -> None:
        self._ranker, self._index, self._top = ranker, ranker.index, top
        self._hyponyms, self._hypernyms, self.session = hyponyms, hypernyms, ranker.similarity.reader.session

    def votes(self) -> pa.Table:
        """pair, kind, rank, detail and weight: who casts each vote."""

        def of_block(places: Array, votes: Votes, rows: Array) -> list[pa.Table]:
            tables = []
            for kind, some, details, weights in self._voters(votes, rows, self._hypernyms[places]):
                ranks = Ranking(some, np.arange(len(some)), weights).ranks() + 1
                columns = {"kind_id": np.full(len(some), KINDS.index(kind)), "rank": ranks, "detail": details}
                table = to_table(pair=places[some], **columns, weight=weights.astype(float))
                tables.append(table.filter(to_arrow(ranks <= self._top)))
            return tables

        empty = to_table(pair=NONE, kind_id=NONE, rank=NONE, detail=to_texts([]), weight=np.zeros(0))
        blocks = self._ranker.by_hyponym(self._hyponyms, of_block)
        found = pa.concat_tables([empty, *(table for block in blocks for table in block)])
        found = found.sort_by([("kind_id", "ascending"), ("rank", "ascending")])
        return found.set_column(1, "kind", to_texts(KINDS).take(found["kind_id"]))

    def statements(self) -> pa.Table:
        """The stated pairs that are each pair, or whose hypernym it heads (`is_lifted`), with their counts."""
        graph, canonical = self._index.graph, self._index.words.canonical
        u, v = canonical[self._hyponyms], canonical[self._hypernyms]
        stated = graph.counts[u]
        rows = row_ids(stated)
        is_direct = stated.indices == v[rows]
        table = to_table(pair=rows, narrow_id=u[rows], broad_id=stated.indices, is_lifted=~is_direct, count=stated.data)
        return table.filter(to_arrow(is_direct | (at(graph.heads, stated.indices, v[rows]) > 0)))

    def sentences(self) -> pa.Table:
        """pair, rank, detail and document: the sentences of those statements, in any form of their words."""
        statements, words = self.statements(), self._index.words
        if not len(statements):
            return to_table(pair=NONE, rank=NONE, detail=to_texts([]), document=to_texts([]))
        wanted = np.zeros(self._index.size, bool)
        wanted[to_numpy(statements["narrow_id"])] = wanted[to_numpy(statements["broad_id"])] = True
        forms = np.flatnonzero(words.has_pairs & wanted[words.canonical])
        spelled = self._ranker.similarity.reader.evidence(IsA).vocabulary.spell(words.isa_id[forms])
        query, forms = (
            scripts("hybrid")["support_sentences"].body,
            to_table(word=spelled, canonical=words.canonical[forms]),
        )
        return self.session.query(query, {"top": self._top}, statements=statements, forms=forms)

    def features(self) -> pa.Table:
        """pair, rank and detail: the hyponym's strongest features that the hypernym has too."""
        words, reader = self._index.words, self._ranker.similarity.reader
        narrow, broad = words.space_id[self._hyponyms], words.space_id[words.singular[self._hypernyms]]
        known = np.flatnonzero((narrow >= 0) & (broad >= 0))
        places, features = reader.space.rows.shared(narrow[known], broad[known], FEATURES_TRIED)
        shared = to_table(position=np.arange(len(places)), pair=known[places], **reader.space.names(features))
        idle = to_table(word=to_texts(" ".join(reader.language.words[name] for name in FUNCTION_WORDS).split()))
        query = scripts("hybrid")["support_features"].body
        return self.session.query(query, {"top": self._top}, shared=shared, function_words=idle)

    def _voters(self, votes: Votes, rows: Array, hypernyms: Array) -> Iterator[tuple[str, Array, pa.Array, Array]]:
        """For each kind of vote: which pair it is for, who cast it, and its weight."""
        broad = self._index.words.canonical[hypernyms]
        direct = {"given": self._ranker.given(votes), "head": votes.heads, "ending": votes.by_kind["tail"]}
        direct["defined"] = with_values(genus := votes.by_kind["genus"], genus.data >= LEAST_GENUS)
        for kind, cells in direct.items():
            if cells is not None:
                places = np.flatnonzero(at(cells, rows, broad))
                yield kind, places, self._index.texts.take(to_arrow(broad[places])), np.ones(len(places))
        for kind, route in self._ranker.routes(votes).items():
            cells = route.voters[rows].sorted_indices()
            places = row_ids(cells)
            weights = cells.data * at(route.votes, cells.indices, broad[places])
            kept = weights >= LEAST_VOTE
            yield kind, places[kept], route.names.take(to_arrow(cells.indices[kept])), weights[kept]
        for background in self._ranker.adjustments:
            if isinstance(background, Background):
                hybrid, *pair = background.translate(self._index, votes.terms[rows], hypernyms)
                lines = summarise(hybrid.ranker, *pair)["evidence"].combine_chunks().cast(pa.large_string())
                places = np.flatnonzero(to_numpy(lines.is_valid()))
                yield "background", places, lines.drop_null(), hybrid.ranker.score(pair[0][places], pair[1][places])
