"""Makes docs/reference/commands.md from the commands' own help. Run: python -m tests.cli.reference"""

from typer.main import get_command
from typer.testing import CliRunner

from dsmstore.cli.app import program
from tests.manual import ROOT

PAGE = ROOT / "docs" / "reference" / "commands.md"
INTRODUCTION = """# Commands

This page is each command's `--help`, made by `python -m tests.cli.reference`. `dsmstore --install-completion` sets up
tab completion for your shell.
"""


def commands(group=None, path=()):
    for name, command in (group or get_command(program())).commands.items():
        yield from commands(command, (*path, name)) if hasattr(command, "commands") else [(*path, name)]


def help_of(command):
    return CliRunner().invoke(program(), [*command, "--help"], prog_name="dsmstore", terminal_width=100).output


def reference():
    names = [" ".join(command) for command in commands()]
    contents = " ·\n".join(f"[{name}](#{name.replace(' ', '-')})" for name in names)
    sections = [f"## {name}\n\n```text\n{help_of(name.split())}```\n" for name in names]
    return "\n".join([INTRODUCTION, f"{contents}\n", *sections])


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
