"""Timing whole processes side by side."""

import os
import statistics
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
# A forced BLAS kernel would slow the peers, and without bytecode every import is compiled again.
UNSET = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "PYTHONDONTWRITEBYTECODE")
# A process starts with its parent's peak memory, so a bare interpreter is the parent.
LAUNCHER = """
import os, sys, time
start = time.perf_counter()
silence = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=silence), 0)
print(time.perf_counter() - start, usage.ru_maxrss, status, usage.ru_utime + usage.ru_stime)
"""

Command = list[str | Path]


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # peak resident
    cpu_seconds: float = 0  # user and system time, over all threads

    def __str__(self) -> str:
        return f"{self.seconds:.{1 if self.seconds >= 10 else 2}f} s, {self.megabytes:,.0f} MB"


def dsmstore(*arguments: str | Path) -> Command:
    return [Path(sys.executable).with_name("dsmstore"), *arguments]


def peer(script: str, *arguments: str | Path) -> Command:
    return [sys.executable, HERE / "peers" / script, *arguments]


def run(command: Command) -> Cost:
    environment = {name: value for name, value in os.environ.items() if name not in UNSET}
    done = subprocess.run([sys.executable, "-S", "-c", LAUNCHER, *command], env=environment, capture_output=True)
    seconds, memory, status, cpu_seconds = map(float, done.stdout.split() or (0, 0, 1, 0))
    if status:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr.decode()}")
    return Cost(seconds, memory / (1e6 if sys.platform == "darwin" else 1e6 / 1024), cpu_seconds)


def race(commands: dict[str, Command], rounds: int, before: Callable[[str], None] | None = None) -> dict[str, Cost]:
    """Run the commands in turn, `rounds` times, and give each one's median time and highest memory."""
    costs: dict[str, list[Cost]] = {name: [] for name in commands}
    for _ in range(rounds):
        for name, command in commands.items():
            if before:
                before(name)
            costs[name].append(run(command))
    return {
        name: Cost(
            statistics.median(cost.seconds for cost in runs),
            max(cost.megabytes for cost in runs),
            statistics.median(cost.cpu_seconds for cost in runs),
        )
        for name, runs in costs.items()
    }


def report(job: str, ours: Cost, peer_name: str, theirs: Cost) -> None:
    """One row of a Markdown table."""
    print(f"| {job} | {ours} | {peer_name} | {theirs} | {theirs.seconds / ours.seconds:.1f}× |", flush=True)
