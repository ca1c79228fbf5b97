"""Why a pair scores as it does."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from dsmstore.arguments import Methods
from dsmstore.discovery.backgrounds import Background
from dsmstore.discovery.evidence import Features
from dsmstore.discovery.hybrid.method import Hybrid, Question
from dsmstore.discovery.inputs import as_texts, given_pairs
from dsmstore.discovery.isa import IsA
from dsmstore.discovery.methods import choose
from dsmstore.discovery.reader import Reader
from dsmstore.discovery.score import score
from dsmstore.discovery.sketch import look_up
from dsmstore.engines.scripts import scripts
from dsmstore.errors import UsageError
from dsmstore.formats.arrays import to_arrow, to_table, to_texts
from dsmstore.models.spaces.measures import built_in
from dsmstore.reporting import log

# For each section, its title and its columns.
SECTIONS = {
    "score": ("Scores: forward is {0} → {1}", "measure, forward, backward"),
    "signal": ("What each kind of evidence adds to hybrid's log-odds", "kind, weight"),
    "sentence": ("Sentences that say so", "sentence, document"),
    "vote": ("What else makes {0} a kind of {1}", "kind, detail, weight"),
    "shared": ("Shared features, by the weight in common", "link, context, hyponym_weight, hypernym_weight, share"),
    "hyponym_only": ("What {0} has and {1} lacks", "link, context, hyponym_weight, share"),
    "hypernym_only": ("What {1} has and {0} lacks", "link, context, hypernym_weight, share"),
}
TEXT, DOUBLE, FLOAT = pa.large_string(), pa.float64(), pa.float32()
COLUMNS = {"measure": TEXT, "forward": DOUBLE, "backward": DOUBLE, "link": TEXT, "context": TEXT}
COLUMNS |= {"hyponym_weight": FLOAT, "hypernym_weight": FLOAT, "share": DOUBLE, "pattern": TEXT, "sentence": TEXT}
COLUMNS |= {"kind": TEXT, "detail": TEXT, "weight": DOUBLE, "document": TEXT}


def explain(
    reader: Reader,
    hyponym: str,
    hypernym: str,
    measures: Methods | None = None,
    top: int = 10,
    background: "Background | None" = None,
) -> pa.Table:
    """Return rows for each of the SECTIONS. A row fills the columns of its section, and the others are NULL."""
    if top < 1:
        raise UsageError("--top must be 1 or more.")
    held = [name for kind in (Hybrid, Features, IsA) if kind.is_in(reader) for name in kind.methods()]
    methods = choose(reader, measures, held or built_in())
    pairs = given_pairs([(hyponym, hypernym), (hypernym, hyponym)], reader.session.resources)
    scores = score(reader, pairs, methods, background=background, quiet=True)
    forward, backward = (_as_column(scores.slice(row, 1).columns[2:-1]) for row in (0, 1))
    if (missing := scores["missing"][0].as_py()) and forward.null_count == len(forward):
        raise UsageError(f"There is nothing to explain: the store has no evidence for {missing}.")
    for word in (hyponym, hypernym) if background is None else ():
        if not (found := look_up(reader, word)).word and not found.is_in_text:
            log.warning(
                f"1 word not found, so the store has no evidence: {word!r}"
                + "".join(f" (try {other!r})" for other in found.others)
                + "."
            )
    words, top = as_texts(pairs["hyponym"]), min(top, 2**31 - 1)
    sections = {"score": to_table(measure=to_texts([one.name for one in methods]), forward=forward, backward=backward)}
    has_hybrid = any(method.evidence is Hybrid for method in methods)
    with_signals = has_hybrid and 0 < (scores["hybrid"][0].as_py() or 0) < 1  # nothing is weighed for a decided pair
    reader = reader.with_prior(reader.uses_prior and has_hybrid)
    sections |= _support(reader, words, top, background, with_signals) | dict(_features(reader, words, top))
    return pa.concat_tables(_section(name, sections[name]) for name in SECTIONS if name in sections)


def _as_column(cells: list[pa.ChunkedArray]) -> pa.Array:
    return pa.concat_arrays([chunk for cell in cells for chunk in cell.chunks])


def _section(name: str, rows: pa.Table) -> pa.Table:
    filled = {column: rows[column].cast(kind) for column, kind in COLUMNS.items() if column in rows.schema.names}
    blank = {column: pa.nulls(len(rows), kind) for column, kind in COLUMNS.items()}
    return to_table(section=to_texts([name] * len(rows)), **blank | filled)


def _support(
    reader: Reader, words: pa.Array, top: int, background: "Background | None", with_signals: bool
) -> dict[str, pa.Table]:
    """Return what `explain` shows beside the measures: hybrid's score in parts, sentences, and the voting words."""
    from dsmstore.discovery.hybrid.signals import signals
    from dsmstore.discovery.reasons import Support

    sections, isa = {}, reader.evidence(IsA).vocabulary
    if (ids := isa.find(words).ids).min() >= 0:
        pair = dict(zip(("hyponym", "hypernym"), isa.spell(ids).to_pylist(), strict=True))
        sections["sentence"] = reader.session.query(scripts("steps")["explained_sentences"].body, pair | {"top": top})
    hybrid, lookup, *_ = reader.evidence(Hybrid).asked(Question(background=background)).look_up(words)
    assert isinstance(hybrid, Hybrid)
    if lookup.ids.min() >= 0:
        if with_signals and (parts := signals(hybrid.ranker, lookup.ids[:1], lookup.ids[1:])):
            sections["signal"] = to_table(kind=to_texts(list(parts)), weight=np.array(list(parts.values())))
        support = Support(hybrid, lookup.ids[:1], lookup.ids[1:], top)
        sections["vote"] = support.votes()
        if not sections.get("sentence"):
            sections["sentence"] = support.sentences().rename_columns({"detail": "sentence"})
    return sections


def _features(reader: Reader, words: pa.Array, top: int) -> Iterator[tuple[str, pa.Table]]:
    """Each section is ranked by weight. `share` is the part of a word's total that a feature makes up.

    Over all the shared features, where it is that of the lesser weight in the hyponym's total, it adds up to ClarkeDE.
    """
    if (ids := reader.evidence(Features).vocabulary.find(words).ids).min() < 0:
        return
    narrow, broad = (reader.space.rows.read(ids[place : place + 1]) for place in (0, 1))
    _, of_narrow, of_broad = np.intersect1d(narrow.features, broad.features, assume_unique=True, return_indices=True)
    common = np.minimum(narrow.weights[of_narrow], broad.weights[of_broad])
    best = np.argsort(-common, stable=True)[:top]
    weights = {"hyponym_weight": narrow.weights[of_narrow[best]], "hypernym_weight": broad.weights[of_broad[best]]}
    share = common[best] / narrow.weights.sum(dtype=float)
    yield "shared", to_table(**reader.space.names(narrow.features[of_narrow[best]]), **weights, share=share)
    for role, rows, shared in (("hyponym", narrow, of_narrow), ("hypernym", broad, of_broad)):
        own = np.delete(np.arange(len(rows.features)), shared)[:top]  # they are in order of rank
        columns = {
            f"{role}_weight": to_arrow(rows.weights[own]),
            "share": rows.weights[own] / rows.weights.sum(dtype=float),
        }
        yield f"{role}_only", to_table(**reader.space.names(rows.features[own]), **columns)
