"""Random reviews, in mixed spellings, against a model that knows each spelling's term from a table."""

import itertools
import shutil
import tempfile
from pathlib import Path

import polars as pl
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

import dsmstore
from dsmstore import InputError

# Each word has two spellings. The second is the one that becomes its own term when a person tells them apart.
WORDS = {"turkey": "Turkey", "wine glass": "glass of wine", "rotor blade": "Rotor-blades", "car": "cars", "bus": "BUS"}
WORD_OF = {word: word for word in WORDS} | {variant: word for word, variant in WORDS.items()}
labels = st.sampled_from(sorted(WORD_OF))
pairs = st.tuples(labels, labels).filter(lambda pair: WORD_OF[pair[0]] != WORD_OF[pair[1]])


class Model:
    """All that follows from a list of (term, other, decision), each worked out by brute force."""

    def __init__(self, said):
        self.said = said
        self.split, earlier = set(), {}
        for term, other, decision in said:
            for answered, is_yes in self.answers(term, other, decision):
                for before, was_yes in earlier.items():
                    if was_yes != is_yes and [WORD_OF[one] for one in before] == [WORD_OF[one] for one in answered]:
                        changed = [WORD_OF[a] for a, b in zip(before, answered, strict=True) if a != b]
                        self.split |= set(changed) if len(changed) == 1 else set()
                earlier[answered] = is_yes
        self.live = [
            one for at, one in enumerate(said) if not any(self.reverses(later, one) for later in said[at + 1 :])
        ]
        self.groups = {self.term(label): {self.term(label)} for label in WORD_OF}
        for term, other, decision in self.live:
            if decision == "same":
                joined = self.groups[self.term(term)] | self.groups[self.term(other)]
                self.groups |= dict.fromkeys(joined, joined)
        self.edges, self.dropped = {}, set()
        for term, other, decision in self.live:
            if decision in ("accept", "reject"):
                self.edges[self.concept(term), self.concept(other)] = decision
            if decision in ("accept", "same"):
                self.dropped -= {self.concept(term), self.concept(other)}
            if decision == "drop":
                self.dropped.add(self.concept(term))
        self.rejected = {pair for pair, decision in self.edges.items() if decision == "reject"}
        self.accepted = {(u, v) for u, v in self.edges.keys() - self.rejected if u != v and not self.dropped & {u, v}}

    @staticmethod
    def answers(term, other, decision):
        edge = [((term, other), decision == "accept")] * (decision in ("accept", "reject"))
        return edge + {"accept": [((term,), True), ((other,), True)], "drop": [((term,), False)]}.get(decision, [])

    def term(self, label):
        return label if WORD_OF[label] in self.split else WORD_OF[label]

    def concept(self, label):
        return frozenset(self.groups[self.term(label)])

    def reverses(self, later, earlier):
        kinds = {later[2], earlier[2]}
        if "same" not in kinds or "drop" in kinds:
            return False
        one, other = ([self.term(label) for label in pair[:2]] for pair in (later, earlier))
        return one == other or (one == other[::-1] and "reject" not in kinds)

    def has_cycle(self):
        reach = set(self.accepted)
        for _ in WORD_OF:
            reach |= {(a, d) for a, b in reach for c, d in reach if b == c}
        return any(a == b for a, b in reach)


def assert_agree(decisions, model):
    keys = decisions.keys(WORD_OF)
    for one, other in itertools.combinations(WORD_OF, 2):
        assert (keys[one] == keys[other]) == (model.concept(one) == model.concept(other)), (one, other)
    for got, expected in ((decisions.accepted, model.accepted), (decisions.rejected, model.rejected)):
        assert len(got) == len(expected)
        assert {(model.concept(u), model.concept(v)) for u, v in got} == expected
    assert set(map(model.concept, decisions.dropped)) == model.dropped


def test_random_reviews(stated, thorough, monkeypatch):
    monkeypatch.setattr(dsmstore.Store, "_likely", lambda *_: set())  # no model says that one of these is under another

    class Reviews(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.folder = tempfile.TemporaryDirectory()
            self.store = self.new_store("store")
            self.said, self.log, self.last = [], [], None

        def new_store(self, name):
            return dsmstore.open(shutil.copytree(stated.path, Path(self.folder.name, name)))

        def review(self, sheet, said, accepted=None):
            """The store must end as the model does after `said`, or refuse if that has a cycle."""
            model, version = Model(said), self.store.decisions().version
            is_loop = accepted and len({model.concept(label) for label in accepted}) == 1
            try:
                self.store.review(sheet)
            except InputError:
                assert model.has_cycle() or is_loop
                return
            assert not model.has_cycle()
            if self.store.decisions().version > version:
                self.last, self.said = self.said, said

        @rule(pair=pairs, decision=st.sampled_from(["accept", "accept", "reject", "same"]))
        def decide(self, pair, decision):
            self.review([(*pair, decision)], [*self.said, (*pair, decision)], pair if decision == "accept" else None)

        @precondition(lambda self: any(one[1] for one in self.said))
        @rule(data=st.data(), decision=st.sampled_from(["accept", "reject"]))
        def decide_again_in_another_spelling(self, data, decision):
            pair = data.draw(st.sampled_from([one[:2] for one in self.said if one[1]]))
            self.decide(
                tuple(data.draw(st.sampled_from([WORD_OF[one], WORDS[WORD_OF[one]]])) for one in pair), decision
            )

        @rule(term=labels)
        def drop(self, term):
            self.review([(term, "", "drop")], [*self.said, (term, "", "drop")])

        @rule(term=labels, old=labels, new=labels)
        def correct(self, term, old, new):
            """The old parent is rejected. A new parent that lies under the old one has tests of its own."""
            words = [WORD_OF[label] for label in (term, old, new)]
            if len(set(words)) == 3 and not {WORD_OF.get(label) for one in self.said for label in one[:2]} & {words[2]}:
                sheet = pl.DataFrame({"hyponym": term, "hypernym": new, "decision": "", "proposed": old})
                earlier = {entry[:3] for entry in self.log if entry.proposed == old}
                if not earlier:
                    self.review(sheet, [*self.said, (term, old, "reject"), (term, new, "accept")])

        @rule(pair=pairs)
        def undo(self, pair):
            model = Model(self.said)
            wanted = tuple(map(model.concept, pair))

            def is_undone(term, other, decision):
                if wanted[0] in model.dropped:
                    return decision == "drop" and model.concept(term) == wanted[0]
                if decision == "drop" or (model.concept(term), model.concept(other)) != wanted:
                    return False
                return wanted[0] != wanted[1] or {*map(model.term, (term, other))} == {*map(model.term, pair)}

            self.review([(*pair, "undo")], [one for one in self.said if not is_undone(*one)])

        @precondition(lambda self: self.last is not None)
        @rule()
        def undo_the_last_action(self):
            self.store.undo(self.log[-1].action)
            self.last, self.said = self.said, self.last

        @invariant()
        def the_store_agrees_and_its_log_only_grows(self):
            decisions = dsmstore.open(self.store.path).decisions()
            assert_agree(decisions, Model(self.said))
            assert [entry[:5] for entry in decisions.log[: len(self.log)]] == [entry[:5] for entry in self.log]
            self.log = decisions.log

        def teardown(self):
            copy = self.new_store("copy")
            if len(table := self.store.review()):
                copy.review(table)
            assert_agree(copy.decisions(), Model(self.said))
            self.folder.cleanup()

    run_state_machine_as_test(Reviews, settings=settings(max_examples=200 if thorough else 6, stateful_step_count=25))
