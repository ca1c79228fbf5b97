import functools
import inspect
import os
import subprocess
import sys

import pytest
import typer

import dsmstore
from dsmstore.cli.app import program
from dsmstore.warehouses.cluster import Cluster

PROGRAM = [sys.executable, "-m", "dsmstore"]


def commands(group=None, path=()):
    for name, command in (group or typer.main.get_command(program())).commands.items():
        yield from commands(command, (*path, name)) if hasattr(command, "commands") else [(*path, name)]


@pytest.mark.parametrize("command", list(commands()), ids=" ".join)
def test_help_has_an_example(cli, command):
    assert f"  dsmstore {' '.join(command)}" in cli(*command, "--help").stdout


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], {"duckdb", "numpy", "rich"}),
        (["score", "STORE", "lion", "cat"], {"pandas", "polars", "scipy"}),
        (["discover", "STORE", "lion", "-m", "invcl"], {"pandas", "polars", "scipy"}),
        (["sql", "STORE", "FROM features"], {"numpy", "pyarrow", "polars"}),
    ],
)
def test_quick_commands_import_nothing_heavy(zoo, arguments, unwanted):
    arguments = [zoo.path if argument == "STORE" else argument for argument in arguments]
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *PROGRAM[1:], *arguments], capture_output=True, text=True
    )
    assert done.returncode == 0
    assert not unwanted & {line.split("|")[-1].strip() for line in done.stderr.splitlines()}


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["score", "nowhere", "a", "b"], 1, "is not a store"),
        (["sql", "STORE", "FROM nothing"], 1, "nothing"),
        (["score", "STORE", "lion"], 2, "two words or --pairs"),
        (["discover", "STORE"], 2, "--terms FILE, or --all"),
        (["discover", "STORE", "lion", "-k", "0"], 2, "must be from 1 to"),
        (["score", "STORE", "a", "b", "--memory-limit", "lots"], 2, "such as 4GB"),
        (["score", "STORE", "a", "b", "--format", "xml"], 2, "no format named"),
        (["space", "STORE", "--weighting", "lmi"], 2, "NAME"),
        (["ingest", "STORE", "absent.tsv"], 3, "absent.tsv: there is no such file"),
        (["score", "STORE", "--pairs", "absent.tsv"], 3, "absent.tsv: cannot be opened"),
    ],
)
def test_errors_are_messages_with_exit_codes(zoo, cli, arguments, code, message):
    result = cli(*(zoo.path if argument == "STORE" else argument for argument in arguments), code=code)
    assert message in result.stderr
    assert not result.stdout


def test_a_session_of_commands(zoo, cli, write):
    cli("space", zoo.path, "objects", "--links", "obj")
    assert cli("space", zoo.path).stdout.splitlines()[2] == "objects\tnone\tobj\t\t\t3"
    found = cli("discover", zoo.path, "--terms", "-", "--space", "objects", "-m", "cosine", input="cat\n")
    assert found.stdout == "term\trank\thypernym\tscore\ncat\t1\tanimal-n\t1.0\n"
    assert "What lion has and cat lacks" in cli("explain", zoo.path, "lion", "cat", "--format", "table").stdout
    script = "CREATE TABLE t AS FROM words; -- a note\nSELECT count(*) AS n FROM t;\n"
    assert cli("sql", zoo.path, "-f", write(script)).stdout == cli("sql", zoo.path, input=script).stdout == "n\n5\n"
    cli("space", zoo.path, "objects", "--drop")
    assert [line.split("\t")[0] for line in cli("info", zoo.path).stdout.splitlines()[1:]] == [
        "store",
        "source",
        "space",
    ]
    assert "is sound" in cli("check", zoo.path).stderr


def test_a_closed_pipe_ends_quietly(zoo):
    command = [*PROGRAM, "sql", zoo.path, "FROM range(10000000)"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"range\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait(60)) == (b"", 0)


def test_the_prompt_survives_errors_and_keeps_history(zoo, tmp_path):
    master, terminal = pytest.importorskip("pty").openpty()
    environment = os.environ | {"XDG_STATE_HOME": str(tmp_path)}
    with subprocess.Popen(
        [*PROGRAM, "sql", zoo.path], stdin=terminal, stdout=terminal, stderr=terminal, env=environment
    ):
        os.close(terminal)
        screen = b""
        for line in (b"FROM nothing;\n", b"SELECT ';' AS mark,\n", b"clarkede('lion', 'animal');\n", b".quit\n"):
            screen += os.read(master, 4096)
            while not screen.endswith(b"> "):
                screen += os.read(master, 4096)
            os.write(master, line)
    os.close(master)
    assert b"does not exist" in screen
    assert b"0.2105" in screen
    assert "nothing" in (tmp_path / "dsmstore/history").read_text()


@pytest.mark.parametrize(
    ("words", "method", "expected"),
    [
        (["discover", "lion", "-k", "3", "--any-pos"], "discover", {"terms": ["lion"], "k": 3, "any_pos": True}),
        (["discover", "--all", "-m", "invcl"], "discover", {"terms": None, "method": "invcl"}),
        (["score", "lion", "cat", "-m", "lin"], "score", {"pairs": [["lion", "cat"]], "measures": ["lin"]}),
        (["space", "--weighting", "lmi", "--links", "s*"], "weigh", {"weighting": "lmi", "links": ["s*"]}),
    ],
)
def test_options_reach_the_spark_engine(cli, zoo, tmp_path, monkeypatch, words, method, expected):
    real, received = getattr(Cluster, method), {}

    @functools.wraps(real)
    def record(*arguments, **options):
        bound = inspect.signature(real).bind(*arguments, **options)
        bound.apply_defaults()
        received.update(bound.arguments)
        raise dsmstore.ServiceError("Spark is not started in this test.")

    monkeypatch.setattr(Cluster, method, record)
    cli(words[0], zoo.path, *words[1:], "--engine", "spark", "-o", tmp_path / "out.parquet", code=1)
    assert {name: received[name] for name in expected} == expected
