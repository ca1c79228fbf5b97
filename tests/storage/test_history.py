"""A random history of a project's folder, compared with a naive model and with a fresh build.

Each document has a number that stays with it through edits and renames, and says `A kind7 is an animal` once.
So the store has counted a document twice exactly when such a pair has a count of 2.
"""

import os
import random
import shutil
from collections import Counter
from pathlib import Path

import pytest

import dsmstore
from tests.storage.old_formats import as_format_2

VIEWS = ("text", "tuples", "features", "isa", "sentences", "embeddings")


class Project:
    def __init__(self, root, draw):
        self.root, self.draw, self.folder, self.serial = root, draw, "docs", 0
        (root / "project/docs").mkdir(parents=True)
        os.chdir(root / "project")
        self.add()
        self.add()
        dsmstore.build("s", "docs")
        self.held = self.counts()

    def number(self):
        self.serial += 1
        return self.serial

    def files(self):
        return sorted(Path(self.folder).rglob("*.txt"))

    def new_name(self):
        path = Path(self.folder, self.draw.choice(["", "sub"]), f"{self.draw.choice('az')}{self.number()}.txt")
        path.parent.mkdir(exist_ok=True)
        return path

    def counts(self):
        return Counter(dict(dsmstore.open("s").sql("SELECT hyponym, count FROM isa WHERE hypernym = 'animal'").rows()))

    def add(self):
        self.new_name().write_text(f"A kind{self.number()} is an animal. It eats grass.\n")

    def edit(self):
        """A copy that is edited becomes a document of its own, so only a file without a copy is edited."""
        contents = Counter(path.read_text() for path in self.files())
        if single := [path for path in self.files() if contents[path.read_text()] == 1]:
            path = self.draw.choice(single)
            path.write_text(f"{path.read_text()}It was seen on day{self.number()}.\n")

    def rename(self):
        self.draw.choice(self.files()).rename(self.new_name())

    def delete(self):
        if len(self.files()) > 1:
            self.draw.choice(self.files()).unlink()

    def copy_a_file(self):
        shutil.copy(self.draw.choice(self.files()), self.new_name())

    def rename_the_folder(self):
        self.folder = Path(self.folder).rename(f"docs{self.number()}").name

    def copy_the_project(self):
        os.chdir(shutil.copytree(Path.cwd(), self.root / f"copy{self.number()}" / "deeper"))

    def move_the_project(self):
        os.chdir(Path.cwd().rename(self.root / f"moved{self.number()}"))

    def downgrade(self):
        """The next command then upgrades it. The build first records where the project is now."""
        self.sync()
        as_format_2(Path("s"))

    def build(self):
        corpus = self.draw.choice([[], [self.folder], [Path(self.folder).absolute()]])
        replace = self.draw.random() < 0.6
        if corpus and Path(corpus[0]).is_absolute() and self.folder not in self.origins():
            corpus = [self.folder]  # a new folder gives its documents the names that it is given by
        before = Path("s/manifest.json").read_bytes()
        try:
            dsmstore.build("s", *corpus, replace=replace)
        except dsmstore.InputError as error:
            assert "--append" in str(error) and Path("s/manifest.json").read_bytes() == before
            return
        counts = self.counts()
        assert set(counts.values()) == {1}, "a document counts twice"
        assert counts.keys() >= self.held.keys(), "a document was lost"
        assert not corpus or counts.keys() >= {path.read_text().split()[1] for path in self.files()}
        self.held = counts

    def origins(self):
        return [origin.name for origin in dsmstore.open("s")._manifest.origins]

    def sync(self):
        store = dsmstore.build("s", self.folder, sync=True)
        fresh = dsmstore.build(self.root / f"fresh{self.number()}", self.folder)
        for view in VIEWS:
            assert store.sql(f"FROM {view} ORDER BY ALL").equals(fresh.sql(f"FROM {view} ORDER BY ALL")), view
        assert store.terms(100).equals(fresh.terms(100))
        self.held = self.counts()


CHANGES = "add edit edit rename rename delete copy_a_file rename_the_folder copy_the_project move_the_project downgrade"


@pytest.mark.parametrize("seed", range(20))
def test_a_random_history(seed, thorough, tmp_path, monkeypatch):
    if seed > 1 and not thorough:
        pytest.skip("give --thorough for more histories")
    monkeypatch.chdir(tmp_path)
    project = Project(tmp_path, draw := random.Random(seed))
    for _ in range(6):
        for change in draw.choices(CHANGES.split(), k=draw.randint(1, 3)):
            print(change)
            getattr(project, change)()
        project.sync() if draw.random() < 0.2 else project.build()
    project.sync()
