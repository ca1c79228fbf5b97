"""`./run`, with a Python that only records what pip is asked to install."""

import os
import shutil
import subprocess

import pytest

from tests.manual import ROOT

PYTHON = """#!/bin/sh
if [ "$2" = venv ]; then
  mkdir -p "$3/bin"
  for name in python dsmstore pytest ruff; do [ -e "$3/bin/$name" ] || cp "$0" "$3/bin/$name"; done
elif [ "$2" = pip ]; then
  for last; do :; done
  echo "install ${last##*/}" >&2
fi
"""


@pytest.fixture
def run(tmp_path):
    (checkout := tmp_path / "a checkout").mkdir()
    for name in ("run", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, checkout)
    (python := tmp_path / "python").write_text(PYTHON)
    python.chmod(0o755)

    def run(command):
        settings = {"env": os.environ | {"PYTHON": str(python)}, "capture_output": True, "text": True, "check": True}
        lines = subprocess.run([checkout / "run", *command.split()], **settings).stderr.splitlines()
        return [line.removeprefix("install a checkout") for line in lines if line.startswith("install ")]

    run.checkout = checkout
    return run


@pytest.mark.parametrize(
    ("command", "extras"),
    [
        ("dsmstore demo", ""),
        ("dsmstore discover wiki encode --embedding encoded", ""),
        ("dsmstore build wind reports --encode", "[documents,encoder]"),
        ("dsmstore vectors encode wiki", "[encoder]"),
        ("dsmstore ui wiki", "[ui]"),
        ("dsmstore evaluate bless wiki BLESS.txt --plot=b.png", "[plots]"),
        ("dsmstore export wiki postgresql:// --to postgres", "[postgres]"),
        ("pytest", "[test]"),
        ("ruff check", "[test,lint,benchmark]"),
    ],
)
def test_a_command_gets_what_it_needs_once(run, command, extras):
    assert run(command) == [extras]
    assert run(command) == run("dsmstore demo") == []


def test_changed_requirements_are_installed_for_each_extra(run):
    assert run("pytest") == ["[test]"]
    (run.checkout / "constraints.txt").write_text("")
    assert run("dsmstore demo") == [""]
    assert run("pytest") == ["[test]"]
