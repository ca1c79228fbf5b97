"""Each writing command, broken at many moments, leaves the old store or the new one, and can be run again."""

import os
import random
import re
import shutil
import signal
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from typer.testing import CliRunner

import dsmstore
from dsmstore.cli.app import program
from dsmstore.decisions.log import read_log
from dsmstore.storage.locating import fault
from dsmstore.storage.manifest import read_manifest, table_files
from tests.storage.conftest import INPUTS
from tests.storage.faults import Saboteur

COMMANDS = {
    "first ingest": "ingest STORE zoo.tsv",
    "ingest": "ingest STORE more.tsv --skip-bad-rows",
    "extract": "extract STORE more.txt",
    "upgrade 1": "extract STORE more.txt --contexts none",
    "upgrade 2": "review STORE sheet.csv",
    "table": "extract STORE rows.csv --id-column sku --text-column about",
    "sync": "build STORE --sync",
    "replace": "extract STORE text.txt --window 3 --replace",
    "append": "ingest STORE copy.tsv --append",
    "terms": "extract STORE --terms terms.txt",
    "build": "build STORE more.txt",
    "erase": "remove STORE text.txt",
    "review": "review STORE sheet.csv",
    "save": "taxonomy STORE --extend tree.txt -k 0 --save",
    "space": "space STORE default --weighting ppmi",
    "remove": "remove STORE zoo.tsv",
    "train": "train STORE --dimensions 16 --epochs 1",
    "import": "vectors import STORE second.vec",
    "encode": "vectors encode STORE --model MODEL",
    "svd": "vectors svd STORE --dimensions 2",
    "retrofit": "vectors retrofit STORE",
    "vacuum": "vacuum STORE --keep-hours 0",
    "rebuild": "check STORE --rebuild",
}
# These write in much the same way as `extract`, `ingest`, `sync` or `train`, which are always tried.
VARIANTS = {"table", "replace", "terms", "append", "build", "import", "encode", "svd", "retrofit"}
TRIALS = [pytest.param(name, marks=[pytest.mark.thorough] * (name in VARIANTS)) for name in COMMANDS]
OLD_STORES = {"upgrade 1": Path(__file__).parent / "format1/store", "upgrade 2": Path(__file__).parent / "format2"}
RANDOM_MOMENTS = 20  # besides the steps. Between two steps no file changes, so more would find nothing new


@pytest.fixture(scope="module")
def saboteur():
    yield (saboteur := Saboteur())
    saboteur.close()


@pytest.fixture(scope="module", params=TRIALS)
def trial(request, saboteur, inputs):
    if request.param == "encode":
        pytest.importorskip("onnxruntime")
        pytest.importorskip("tests.models.embeddings.models").write_model(inputs / "model")
    return Trial(request.param, saboteur, inputs)


class Trial:
    """A command, with the store as it is before and after an unbroken run."""

    def __init__(self, name, saboteur, inputs):
        self.name, self.saboteur, self.inputs, self.store = name, saboteur, inputs, inputs / name
        paths = {"STORE": self.store, "MODEL": inputs / "model"} | {name: inputs / name for name in INPUTS}
        self.arguments = [str(paths.get(word, word)) for word in COMMANDS[name].split()]
        self.arguments += ["--threads", "1"] * (self.arguments[0] not in ("vacuum", "review"))
        self.finished = set()
        self.reset()
        saboteur.run(self.arguments, self.store, warms_up=True)  # this compiles kernels and imports modules
        self.reset()
        self.old = self.state()
        self.unbroken = self.run()
        assert self.unbroken.code == 0, self.unbroken.messages
        self.new = self.state()
        # Of the steps that the same lines of code take, as for each of 20 tables, the first and the last are tried.
        paths = list(enumerate(self.unbroken.steps))
        self.steps = sorted({step for order in (paths, paths[::-1]) for step in {b: a for a, b in order}.values()})
        assert self.new != self.old or name == "vacuum"

    def reset(self):
        shutil.rmtree(self.store, ignore_errors=True)
        if self.name != "first ingest":
            shutil.copytree(OLD_STORES.get(self.name, self.inputs / "store"), self.store)
        if self.name == "rebuild":
            (self.store / read_manifest(self.store).spaces["default"].files["weights"].path).write_text("damaged")

    def run(self, *fault, **when):
        return self.saboteur.run(self.arguments, self.store, *fault, **when)

    def state(self):
        """What the manifest says, and which of its files differ from that. Equal states are equal byte for byte."""
        try:
            manifest = read_manifest(self.store)
        except dsmstore.StoreError as error:
            return str(error)
        faults = [one for one in manifest.files() if fault(self.store, one)]
        log = faults or [entry._replace(time=None) for entry in read_log(self.store, manifest)]  # times differ by run
        return replace(manifest, generation=0, retired={}, decisions=None), faults, log

    def survives(self, *fault, **when):
        """The outcome of a broken run, and whether it left the new store."""
        self.reset()
        outcome = self.run(*fault, **when)
        state, case = self.state(), f"{fault} {when}: {outcome}"
        assert state in ([self.new] if outcome.code == 0 else [self.old, self.new]), case
        assert "Traceback" not in outcome.messages, case
        self.finish(state, case)
        return outcome, state != self.old

    def finish(self, state, case):
        """Run the command again, unless that has been done from the same files. Scratch files have random names."""
        left = state == self.new, frozenset(re.sub("[0-9a-f]{32}", "", str(path)) for path in self.store.rglob("*"))
        if left in self.finished:
            return
        self.finished.add(left)
        again = CliRunner().invoke(program(), self.arguments, catch_exceptions=False)
        assert again.exit_code == (2 if self.arguments[0] == "remove" and state == self.new else 0), (
            f"{case} {again.output}"
        )
        assert self.state() == self.new, case
        assert {path.name for path in self.store.iterdir()} == {".dsmstore-lock", "manifest.json", "tables"}, case
        if self.name == "vacuum":
            assert set(table_files(self.store)) == {file.path for file in self.new[0].files()}, case

    def moments(self, count):
        """Every step, if there are few enough, and then times at random until the consumer has enough."""
        draw, steps = random.Random(f"{self.name}{count}"), self.steps
        # A sample leans to the last steps, which are the commit.
        last = steps[len(steps) * 2 // 3 :]
        chosen = steps if count >= len(steps) else {draw.choice(steps), *draw.sample(last, count // 2)}
        yield from ({"step": step} for step in chosen)
        for _ in range(20 * count):
            yield {"delay": draw.uniform(1e-4, self.unbroken.seconds)}


def strike(trial, fault, count, codes, record):
    """Outcomes of `count` runs that the fault stopped. One that ended before its signal came does not count."""
    left = Counter()
    for when in trial.moments(count):
        outcome, is_new = trial.survives(fault, **when)
        assert outcome.code in (0, *codes), (when, outcome)
        if outcome.code:
            left["new" if is_new else "old"] += 1
            yield outcome
        if left.total() == count:
            break
    assert left.total() == count
    record("left", f"{len(trial.steps)} steps; {dict(left)}")


def test_a_kill(trial, thorough, record_property):
    assert list(
        strike(trial, "kill", len(trial.steps) + RANDOM_MOMENTS if thorough else 2, [-signal.SIGKILL], record_property)
    )


def test_ctrl_c(trial, thorough, record_property):
    for outcome in strike(
        trial,
        "interrupt",
        len(trial.steps) + RANDOM_MOMENTS if thorough else 2,
        [130, -signal.SIGINT],
        record_property,
    ):
        is_over = outcome.messages == trial.unbroken.messages
        assert outcome.messages.endswith("Interrupted.\n") or is_over, outcome


def test_a_full_disk(trial, thorough):
    steps, draw = trial.steps, random.Random(trial.name)
    for step in steps if thorough else [draw.choice(steps)]:
        for room in (0, 300):
            outcome, is_new = trial.survives("full", step=step, room=room)
            if outcome.code:
                assert outcome.code == 1, outcome
                assert "free space" in outcome.messages, outcome
                assert not (is_new and "as it was" in outcome.messages) or trial.name == "rebuild", outcome


def test_a_write_goes_on_when_nobody_reads_its_messages(tmp_path, inputs):
    reading, writing = os.pipe()
    os.close(reading)
    subprocess.run(
        [sys.executable, "-m", "dsmstore", "ingest", tmp_path, inputs / "zoo.tsv"], stderr=writing, check=True
    )
    os.close(writing)
    assert read_manifest(tmp_path).tuples == 10


def test_a_read_only_folder(trial):
    trial.reset()
    trial.store.mkdir(exist_ok=True)
    paths = [trial.store, *trial.store.rglob("*")]
    for path in paths:
        path.chmod(0o555)
    try:
        outcome = trial.run("unprivileged")
        assert (outcome.code, trial.state()) == (1, trial.old)
        assert "Permission denied. The store is as it was" in outcome.messages
        if trial.name == "vacuum":
            for reader in (["check", trial.store], ["score", trial.store, "lion", "cat"]):
                assert trial.saboteur.run(reader, trial.store, "unprivileged").code == 0
    finally:
        for path in paths:
            path.chmod(0o755)
