import os
import subprocess
import sys

import pytest

import dsmstore
from tests.cli.reference import PAGE, commands, help_of, reference


def test_the_reference_is_current():
    assert PAGE.read_text(encoding="utf-8") == reference(), "Run: python -m tests.cli.reference"


@pytest.mark.parametrize("command", list(commands()), ids=" ".join)
def test_help_has_an_example(command):
    assert f"  dsmstore {' '.join(command)}" in help_of(command).partition("Example")[2]


@pytest.mark.parametrize("group", [(), ("vectors",), ("evaluate",)], ids=" ".join)
def test_no_summary_is_cut_at_80_columns(cli, group):
    assert "..." not in cli(*group, "--help").output.partition("Commands:")[2]


def test_version(cli):
    assert cli("--version").output == f"dsmstore {dsmstore.__version__}\n"


def test_the_shell_completes_a_command():
    asking = {"_DSMSTORE_COMPLETE": "complete_bash", "COMP_WORDS": "dsmstore disc", "COMP_CWORD": "1"}
    done = subprocess.run([sys.executable, "-m", "dsmstore"], env=os.environ | asking, capture_output=True, text=True)
    assert done.stdout.split() == ["discover"]


@pytest.mark.parametrize("repeated", [("--space", "a", "--space=b"), ("-k", "1", "-k2"), ("-m", "a", "--method", "b")])
def test_an_option_with_one_value_cannot_be_repeated(cli, zoo, repeated):
    assert "takes one value, but was given 2 times" in cli("discover", zoo.path, "lion", *repeated, code=2).output
