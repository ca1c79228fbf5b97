"""Ctrl-C, at moments when a library cannot bear an exception."""

import subprocess
import sys

PROGRAM = """
import signal, time
from dsmstore.cli.interrupts import listening

signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    with listening():
        import fragile
        for _ in range(3000):
            time.sleep(0.01)
except KeyboardInterrupt:
    print("interrupted")
"""


def test_ctrl_c_waits_for_the_end_of_an_import(write):
    write("import signal\nsignal.raise_signal(signal.SIGINT)\nprint('imported')\n", "fragile.py")
    done = subprocess.run([sys.executable, write(PROGRAM, "program.py")], capture_output=True, text=True, timeout=120)
    assert (done.stdout.split(), done.stderr) == (["imported", "interrupted"], "")
