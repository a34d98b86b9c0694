"""Times whole processes."""

import os
import re
import secrets
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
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


@contextmanager
def own_home() -> Iterator[None]:
    """Keep a benchmark away from the user's settings and history, and from any real AWS account."""
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(XDG_STATE_HOME=home, XDG_CONFIG_HOME=home, SRE_TUI_TOKEN=secrets.token_hex())
        os.environ.update(
            AWS_ACCESS_KEY_ID="none", AWS_SECRET_ACCESS_KEY="none", AWS_EC2_METADATA_DISABLED="true"
        )
        yield


@contextmanager
def serving(*arguments: object) -> Iterator[tuple[str, int]]:
    """A listening `sre-tui serve`: its URL and process id."""
    command = [SRE_TUI, "serve", "--port", "0", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            (url,) = re.findall(r"http://\S+", server.stderr.readline())
            yield url, server.pid
        finally:
            server.terminate()


def incident_sets(folder: Path | None) -> list[Path]:
    """The folders that hold cases, without the licences beside them."""
    return sorted({alert.parents[1] for alert in folder.glob("*/*/alert.json")}) if folder else []
