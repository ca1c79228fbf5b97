"""The best hypernyms, or hyponyms, of terms."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.arguments import Examples, Pathish, Terms
from dsmstore.discovery.evidence import Evidence, Found, Method
from dsmstore.discovery.hybrid.method import Hybrid
from dsmstore.discovery.inputs import defined_terms, given_examples, given_list
from dsmstore.discovery.methods import DEFAULT, check_background, choose
from dsmstore.discovery.notes import note_terms, note_unknown
from dsmstore.discovery.reader import Reader
from dsmstore.engines.scripts import scripts
from dsmstore.errors import UsageError, check_range
from dsmstore.formats.arrays import Array, to_arrow, to_numpy, to_table
from dsmstore.models.lookup import ANY_POS, Lookup, Vocabulary
from dsmstore.models.ranking.order import Candidates, Ranking, places_in_groups
from dsmstore.reporting import counted, listed, log, task
from dsmstore.storage.sorting.order import distinct, group_starts

MOST_ANSWERS = 1_000_000
BYTES_PER_ANSWER = 60  # besides its words


@dataclass(frozen=True)
class Search:
    """What is asked of each term."""

    method: Method
    k: int = 10
    candidates: pa.Array | None = None  # distinct texts; None for every word
    hyponyms: bool = False
    any_pos: bool = False
    examples: pa.Table | None = None  # hyponym, hypernym and label
    definitions: pa.Table | None = None  # term and definition; only hybrid reads them
    background: Reader | None = None

    def __post_init__(self) -> None:
        check_range("-k", self.k, 1, MOST_ANSWERS)
        if self.examples is not None and self.method.evidence is not Hybrid:
            raise UsageError(f"Only hybrid learns from examples, and {self.method.name} does not. Leave out -m.")
        check_background(self.background, [self.method])


@dataclass(frozen=True)
class Answers:
    """`table` has term, rank, the answer and score. An unknown term keeps a row of NULLs, whose ids are -1."""

    table: pa.Table
    evidence: Evidence
    terms: pa.Array
    term_ids: Array
    other_ids: Array
    is_listed: bool  # whether answers are spelled as a list of candidates spells them


class _Budget:
    """All answers are held until the last is found. Those so far tell how much memory that will take."""

    def __init__(self, evidence: Evidence, terms: int) -> None:
        self._resources, self._terms = evidence.reader.session.resources, terms
        self._bytes_each = BYTES_PER_ANSWER + 3 * evidence.vocabulary.bytes_per_word
        self._answered = self._answers = 0

    def add(self, terms: int, answers: int) -> None:
        self._answered, self._answers = self._answered + terms, self._answers + answers
        expected = self._answers * self._terms // max(1, self._answered)  # too many, if some terms have no answer
        if max(self._answers, expected // 2) * self._bytes_each > self._resources.memory:
            self._resources.require(expected * self._bytes_each * 11 // 10, f"Listing about {expected:,} answers")


def discover(reader: Reader, terms: pa.Array | None, search: Search, quiet: bool = False) -> Answers:
    """For distinct terms or, with None, for every word."""
    evidence = reader.evidence(search.method.evidence)
    if isinstance(evidence, Hybrid):
        evidence = _informed(evidence, search)
    if terms is None:
        terms = evidence.vocabulary.spell(evidence.vocabulary.candidates().ids)
    found = evidence.look_up(terms, search.candidates)
    vocabulary, candidates = found.evidence.vocabulary, None
    if found.candidates is not None:
        candidates = Candidates(distinct(found.candidates.ids[found.candidates.ids >= 0]))
        if not quiet:
            note_unknown(vocabulary, found.candidates, found.candidates.ids < 0, "candidate", "so never an answer")
    if not quiet:
        note_terms(found, "term", "so there is no answer")
    return _answers(found, _rank(found, candidates, search), search.hyponyms, quiet)


def ask(
    reader: Reader,
    terms: Terms | None,
    method: Pathish | None,
    k: int,
    *,
    candidates: Terms | None,
    hyponyms: bool,
    any_pos: bool,
    semeval: bool,
    evidence: bool,
    examples: Examples | None,
    background: Reader | None,
    encoding: str | None,
) -> pa.Table:
    """`discover`, from what a caller gives to the table that they get."""
    if semeval and evidence:
        raise UsageError("A SemEval submission has no place for --evidence. Choose another --format.")
    (chosen, *more), resources = choose(reader, method or DEFAULT), reader.session.resources
    if more:
        raise UsageError("discover ranks by one method. Give only one.")
    known = None if examples is None else given_examples(examples, resources, encoding)
    offered = None if candidates is None else given_list(candidates, resources, encoding)
    lines, definitions = (None, None) if terms is None else defined_terms(terms, resources, encoding)
    search = Search(chosen, k, offered, hyponyms, any_pos, known, definitions, background)
    answers = discover(reader, None if lines is None else lines.unique(), search)
    if evidence:
        from dsmstore.discovery.hybrid.support import with_evidence

        return with_evidence(answers)
    return _as_submission(answers, answers.terms if lines is None else lines) if semeval else answers.table


def _informed(hybrid: Hybrid, search: Search) -> Hybrid:
    if search.examples is not None:
        hybrid = hybrid.with_examples(search.examples)
    if search.definitions is not None:
        hybrid = hybrid.with_definitions(search.definitions)
    if search.background is not None:
        hybrid = hybrid.with_background(search.background, "hyponyms" if search.hyponyms else "hypernyms")
    return hybrid


def _as_submission(answers: Answers, lines: pa.Array) -> pa.Table:
    """term and a list of answers, for each line of the input, whether it is repeated or unknown."""
    rows, vocabulary = answers.table.rename_columns(["term", "rank", "answer", "score"]), answers.evidence.vocabulary
    rows = rows.append_column("is_tagged", to_arrow(np.append(vocabulary.pos, ANY_POS)[answers.other_ids] != ANY_POS))
    numbered = to_table(position=np.arange(len(lines)), term=lines)
    query, parameters = scripts("steps")["submission"].body, {"is_listed": answers.is_listed}
    return answers.evidence.reader.session.query(query, parameters, lines=numbered, answers=rows)


def _rank(found: Found, listed_candidates: Candidates | None, search: Search) -> Ranking:
    """Each known term's best k, in order of id and rank. Without a list, answers have the term's part of speech."""
    evidence, terms = found.evidence, distinct(found.terms.ids[found.terms.ids >= 0])
    is_free = search.any_pos or listed_candidates is not None
    tags, parts = np.full(len(terms), ANY_POS) if is_free else evidence.vocabulary.pos[terms], []
    budget = _Budget(evidence, len(terms))
    with task("Searching", len(terms)) as advance:
        for pos in set(tags.tolist()):
            candidates = listed_candidates or evidence.vocabulary.candidates(pos)
            if not len(candidates.ids):
                continue
            for some in evidence.search(
                terms[tags == pos], candidates, search.k, search.method.measure, search.hyponyms
            ):
                parts.append(some.take((some.terms != some.others) & ~np.isnan(some.scores)).best(search.k))
                advance(answered := len(group_starts(parts[-1].terms)))
                budget.add(answered, len(parts[-1].terms))
    ranking = Ranking.join(parts)
    return ranking if len(parts) < 2 else ranking.take(ranking.terms.argsort(stable=True))


def _answers(found: Found, ranking: Ranking, hyponyms: bool, quiet: bool) -> Answers:
    lookup, vocabulary = found.terms, found.evidence.vocabulary
    starts = ranking.terms.searchsorted(lookup.ids)
    counts = ranking.terms.searchsorted(lookup.ids, "right") - starts
    is_blank = counts == 0 if found.evidence.keeps_unanswered else lookup.ids < 0
    asked = np.repeat(np.arange(len(counts)), counts + is_blank)
    ranks = places_in_groups(asked)
    rows, others = starts[asked] + ranks, ranking.others
    spelled = vocabulary.spell(others) if found.candidates is None else _as_listed(vocabulary, found.candidates, others)
    places, ranks = to_arrow(rows), to_arrow(ranks + 1)
    if is_blank.any():
        if not quiet:
            _note_unanswered(lookup, is_blank & (lookup.ids >= 0))
        nulls, rows = pa.nulls(len(rows), pa.int64()), np.where(is_blank[asked], -1, rows)
        places, ranks = (pc.if_else(to_arrow(rows < 0), nulls, column) for column in (places, ranks))
    columns = {"term": lookup.terms.take(to_arrow(asked)), "rank": ranks}
    columns |= {"hyponym" if hyponyms else "hypernym": spelled.take(places)}
    table = to_table(**columns, score=to_arrow(ranking.scores).take(places))
    return Answers(
        table,
        found.evidence,
        lookup.terms,
        lookup.ids[asked],
        np.append(others, -1)[rows],
        found.candidates is not None,
    )


def _as_listed(vocabulary: Vocabulary, candidates: Lookup, ids: Array) -> pa.Array:
    """Where several candidates mean one word, it appears once: as stored if that is listed, or else as first."""
    known = np.flatnonzero(candidates.ids >= 0)
    differs = to_numpy(pc.not_equal(candidates.terms.take(to_arrow(known)), vocabulary.spell(candidates.ids[known])))
    preferred = known[np.lexsort((differs, candidates.ids[known]))]
    return candidates.terms.take(to_arrow(preferred[candidates.ids[preferred].searchsorted(ids)]))


def _note_unanswered(lookup: Lookup, unanswered: Array) -> None:
    if total := int(unanswered.sum()):
        names = [repr(term) for term in lookup.terms.filter(to_arrow(unanswered)).sort()[:5].to_pylist()]
        log.warning(f"Nothing speaks for any candidate of {counted(total, 'term')}: {listed(names, total)}.")
