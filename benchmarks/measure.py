"""Times whole processes."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

SRE_TUI = str(Path(sys.executable).with_name("sre-tui"))


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    output: bytes


def once(command: Sequence[object]) -> Run:
    began = time.perf_counter()
    with subprocess.Popen([str(part) for part in command], stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"{command} exited {process.returncode}")
    return Run(time.perf_counter() - began, usage.ru_maxrss / 1024, output)


def side_by_side(*commands: Sequence[object], rounds: int = 7) -> list[Run]:
    """Each command's median run. They take turns, so that a busy moment costs them all alike."""
    runs = [[once(command) for command in commands] for _ in range(rounds + 1)][1:]
    middle = [statistics.median_low(run.seconds for run in column) for column in zip(*runs, strict=True)]
    return [next(row[i] for row in runs if row[i].seconds == seconds) for i, seconds in enumerate(middle)]
