"""Runs the examples of a Markdown page, in order, in one folder.

A `console` block holds commands after `$ `, each followed by what a terminal shows, where `...` stands for anything.
A `python` block runs in the page's namespace. A block with `title="name"` is saved as that file. Others are skipped.
"""

import contextlib
import os
import pty
import re
import subprocess
import sys
import tempfile
import tty
from pathlib import Path

ROOT = Path(__file__).parent.parent
COLUMNS = 120
BLOCK = re.compile(r'^```(\w*)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)


def run_page(page, folder, any_score=False):
    """With `any_score`, a fraction may have other digits, as vectors that another processor trains will give."""
    names = {}
    for language, title, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if title:
            (folder / title).parent.mkdir(exist_ok=True)
            (folder / title).write_text(text, encoding="utf-8")
        elif language == "python":
            with contextlib.chdir(folder):
                exec(compile(text, str(page), "exec"), names)
        elif language == "console":
            for command, shown in COMMAND.findall(text):
                code, messages, data = on_a_terminal(command, folder)
                assert bool(code) == shown.startswith("Error: "), f"{command}\n{messages}"
                if any_score:
                    shown, data = (re.sub(r"\b[01]\.\d+", "SCORE", text) for text in (shown, data))
                assert _matches(shown, data) or _matches(shown, messages + data), f"{command}\n{messages}{data}"


def on_a_terminal(command, folder):
    """The exit code, standard error and standard output of a shell command."""
    ours, theirs = pty.openpty()
    tty.setraw(theirs)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"COLUMNS": str(COLUMNS), "PATH": path}
    with tempfile.TemporaryFile() as messages:
        streams = {"stdin": subprocess.DEVNULL, "stdout": theirs, "stderr": messages}
        process = subprocess.Popen(["bash", "-eo", "pipefail", "-c", command], cwd=folder, env=environment, **streams)
        os.close(theirs)
        data = b""
        with (
            contextlib.suppress(OSError),
            os.fdopen(ours, "rb", buffering=0) as terminal,
        ):  # Linux ends it with an error
            while more := terminal.read(1 << 16):
                data += more
        code = process.wait()
        messages.seek(0)
        return code, messages.read().decode(), data.decode()


def _matches(shown, printed):
    pattern = ".*".join(re.escape(piece.strip()) for piece in (shown.strip() or "...").split("..."))
    return re.fullmatch(pattern, printed.strip(), re.DOTALL)
