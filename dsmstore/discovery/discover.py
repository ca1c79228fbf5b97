"""The best hypernyms, or hyponyms, of terms."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dsmstore.arguments import Examples, Pathish, Terms
from dsmstore.discovery.backgrounds import Background
from dsmstore.discovery.decided import Decided, decided_in
from dsmstore.discovery.evidence import Answers, Evidence, Found, Method
from dsmstore.discovery.hybrid.method import Hybrid, Question
from dsmstore.discovery.inputs import defined_terms, given_examples, given_list
from dsmstore.discovery.methods import DEFAULT, check_background, choose
from dsmstore.discovery.notes import note_terms, note_unknown
from dsmstore.discovery.reader import Reader
from dsmstore.engines.scripts import scripts
from dsmstore.errors import UsageError, check_range
from dsmstore.formats.arrays import Array, to_arrow, to_numpy, to_table
from dsmstore.models.lookup import ANY_POS, Lookup
from dsmstore.models.ranking.order import Candidates, Ranking, places_in_groups
from dsmstore.reporting import counted, listed, log, task
from dsmstore.storage.sorting.order import distinct, group_starts

MOST_ANSWERS = 1_000_000
BYTES_PER_ANSWER = 60  # of memory, besides its words
FROM_BACKGROUND = 15  # how many of a background store's answers are candidates for each term


@dataclass(frozen=True)
class Search:
    """The options of `discover`, which are the same for each term."""

    method: Method
    k: int = 10
    candidates: pa.Array | None = None  # distinct texts; None for every word
    hyponyms: bool = False
    any_pos: bool = False
    examples: pa.Table | None = None  # hyponym, hypernym and label
    definitions: pa.Table | None = None  # term and definition; only hybrid reads them
    background: "Background | None" = None

    def __post_init__(self) -> None:
        check_range("-k", self.k, 1, MOST_ANSWERS)
        if self.examples is not None and self.method.evidence is not Hybrid:
            raise UsageError(f"Only hybrid learns from examples, and {self.method.name} does not. Leave out -m.")
        check_background(self.background, [self.method])


class _Budget:
    """Refuses a search whose answers will not fit in memory, as soon as the first of them show that."""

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
    """Answer some distinct terms or, with None, every word."""
    evidence, decided = reader.evidence(search.method.evidence), None
    terms = every_term(evidence) if terms is None else terms
    if isinstance(evidence, Hybrid):
        question, decided = _question(terms, search), decided_in(reader)
        if decided:
            positions, accepted = decided.accepted(terms, search.candidates, search.hyponyms)
            question = replace(question, wanted=pa.concat_arrays([accepted, terms.take(to_arrow(positions))]))
        evidence = evidence.asked(question)
    found = evidence.look_up(terms, search.candidates)
    vocabulary, candidates = found.evidence.vocabulary, None
    if found.candidates is not None:
        candidates = Candidates(distinct(found.candidates.ids[found.candidates.ids >= 0]))
        if not quiet:
            note_unknown(vocabulary, found.candidates, found.candidates.ids < 0, "candidate", "so never an answer")
    if not quiet:
        note_terms(found, "term", "so there is no answer")
    if not decided:
        return _answers(found, _rank(found, found.terms.ids, candidates, search), search.hyponyms, quiet)
    assert isinstance(found.evidence, Hybrid)
    sure = Ranking(positions, found.evidence.ids(accepted), np.ones(len(positions)))
    sure = sure.take(np.minimum(sure.others, found.terms.ids[positions]) >= 0)
    ranking = Ranking.join([sure, _undecided(found, candidates, search, decided)]).best(search.k)
    return _answers(found, ranking, search.hyponyms, quiet)


def every_term(evidence: Evidence) -> pa.Array:
    """The terms of `discover --all`: the store's words and, for hybrid, the other terms of its accepted edges."""
    words = evidence.vocabulary.spell(evidence.vocabulary.candidates().ids)
    decided = decided_in(evidence.reader) if isinstance(evidence, Hybrid) else None
    return pa.concat_arrays([words, decided.own_terms()]) if decided else words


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
    background: "Background | None",
    encoding: str | None,
) -> pa.Table:
    """Run `discover` as the Python API offers it: read the caller's files and lists, and return the table."""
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
        from dsmstore.discovery.reasons import with_evidence

        return with_evidence(answers)
    return _as_submission(answers, answers.terms if lines is None else lines) if semeval else answers.table


def _question(terms: pa.Array, search: Search) -> Question:
    answers = None
    if isinstance(search.background, Reader):
        plain = Search(search.method, FROM_BACKGROUND, search.candidates, search.hyponyms)
        found = discover(search.background.with_prior(False), terms, plain, quiet=True).table.drop_null()
        roles = ["hypernym", "hyponym"] if search.hyponyms else ["hyponym", "hypernym"]
        answers = found.select([0, 2]).rename_columns(roles)
    return Question(search.examples, search.definitions, search.background, answers, None, not search.hyponyms)


def _undecided(found: Found, candidates: Candidates | None, search: Search, decided: Decided) -> Ranking:
    """Return the best answers that nobody has reviewed yet. If too few remain, search again with a larger k."""
    ids, k, parts = found.terms.ids, search.k + 5, []
    while (ids >= 0).any():
        ranking = _rank(found, ids, candidates, replace(search, k=k))
        texts = found.terms.terms.take(to_arrow(ranking.terms)), _spelled(found, ranking.others)
        is_kept = (decided.labels(*texts[:: -1 if search.hyponyms else 1]) == 0) & ~decided.are_dropped(texts[1])
        given, kept = (np.bincount(some, minlength=len(ids)) for some in (ranking.terms, ranking.terms[is_kept]))
        is_short = (given == k) & (kept < search.k)
        parts.append(ranking.take(is_kept & ~is_short[ranking.terms]))
        ids, k = np.where(is_short, ids, -1), 4 * k
    return Ranking.join(parts)


def _as_submission(answers: Answers, lines: pa.Array) -> pa.Table:
    """Return each line of the input with a list of its answers, as SemEval wants. Repeated and unknown terms stay."""
    rows, vocabulary = answers.table.rename_columns(["term", "rank", "answer", "score"]), answers.evidence.vocabulary
    rows = rows.append_column("is_tagged", to_arrow(np.append(vocabulary.pos, ANY_POS)[answers.other_ids] != ANY_POS))
    numbered = to_table(position=np.arange(len(lines)), term=lines)
    query, parameters = scripts("steps")["submission"].body, {"is_listed": answers.is_listed}
    return answers.evidence.reader.session.query(query, parameters, lines=numbered, answers=rows)


def _rank(found: Found, ids: Array, listed_candidates: Candidates | None, search: Search) -> Ranking:
    """Return each term's best k answers. Without a list of candidates, answers have the term's part of speech."""
    evidence, terms = found.evidence, distinct(ids[ids >= 0])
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
    ranking = ranking if len(parts) < 2 else ranking.take(ranking.terms.argsort(stable=True))
    starts = ranking.terms.searchsorted(ids)
    positions = np.repeat(np.arange(len(ids)), ranking.terms.searchsorted(ids, "right") - starts)
    return ranking.take(starts[positions] + places_in_groups(positions))._replace(terms=positions)


def _answers(found: Found, ranking: Ranking, hyponyms: bool, quiet: bool) -> Answers:
    lookup, others, spelled = found.terms, ranking.others, _spelled(found, ranking.others)
    counts = np.bincount(ranking.terms, minlength=len(lookup.ids))
    is_blank = counts == 0 if found.evidence.keeps_unanswered else lookup.ids < 0
    asked = np.repeat(np.arange(len(counts)), counts + is_blank)
    ranks = places_in_groups(asked)
    rows = (counts.cumsum() - counts)[asked] + ranks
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


def _spelled(found: Found, ids: Array) -> pa.Array:
    """Spell answers as the list of candidates does. Of several spellings there, take the stored one, or the first."""
    vocabulary, candidates = found.evidence.vocabulary, found.candidates
    if candidates is None:
        return vocabulary.spell(ids)
    known = np.flatnonzero(candidates.ids >= 0)
    differs = to_numpy(pc.not_equal(candidates.terms.take(to_arrow(known)), vocabulary.spell(candidates.ids[known])))
    preferred = known[np.lexsort((differs, candidates.ids[known]))]
    return candidates.terms.take(to_arrow(preferred[candidates.ids[preferred].searchsorted(ids)]))


def _note_unanswered(lookup: Lookup, unanswered: Array) -> None:
    if total := int(unanswered.sum()):
        names = [repr(term) for term in lookup.terms.filter(to_arrow(unanswered)).sort()[:5].to_pylist()]
        log.warning(f"Nothing speaks for any candidate of {counted(total, 'term')}: {listed(names, total)}.")
