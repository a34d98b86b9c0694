"""Times each kind of evidence, small and large, through the TUI, headless, MCP and the runtime.

Usage: python -m benchmarks [--rounds N] [KIND ...]
       python -m benchmarks -- FLAG ...      any live source, such as --local or --postgres URL

Each figure is seconds from starting the command to the whole diagnosis, and then for one question.
The runtime is already listening. The live kinds need `scripts/servers.py install`, and the hosts need root.
"""

import argparse
import asyncio
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from mcp import Client, StdioServerParameters

from benchmarks import inputs
from benchmarks.host import CROWD, PROCESSES
from benchmarks.live import LIVE
from benchmarks.measure import SRE_TUI, once, own_home, serving
from benchmarks.sandbox import Sandbox
from benchmarks.sources import GENERATED
from benchmarks.tui_terminal import Terminal

_COMPLAINT, _QUESTION = "payments are failing", "who is hit?"
_HOSTS = {"local": "--local", "ssh": "--ssh=web1"}
_KINDS = (*inputs.LARGE, *GENERATED, *LIVE, *_HOSTS)

Seconds = tuple[float, float]


def headless(flags: Sequence[str]) -> Seconds:
    first = once([SRE_TUI, "investigate", _COMPLAINT, *flags, "--format", "json"])
    return first.seconds, once([SRE_TUI, "ask", _QUESTION]).seconds


def tui(flags: Sequence[str]) -> Seconds:
    command = [SRE_TUI, "investigate", _COMPLAINT, *flags]
    with tempfile.TemporaryDirectory() as state, Terminal(command, {"XDG_STATE_HOME": state}) as terminal:

        def settled(turns: int) -> float:
            while (
                sum(one.read_bytes().count(b'"type":"settled"') for one in Path(state).rglob("*.jsonl"))
                < turns
            ):
                if terminal.process.poll() is not None or time.perf_counter() - terminal.started > 300:
                    raise SystemExit(terminal.output.decode()[-2000:])
                terminal.read(0.02)
            return time.perf_counter()

        diagnosed = settled(1)
        for keys in ("", "a"):
            terminal.type(keys)
            time.sleep(0.5)
            terminal.read(0.02)
        terminal.type(f"{_QUESTION}\r")
        asked = time.perf_counter()
        return diagnosed - terminal.started, settled(2) - asked


def mcp(flags: Sequence[str]) -> Seconds:
    async def call() -> Seconds:
        times = [time.perf_counter()]
        server = StdioServerParameters(command=SRE_TUI, args=["mcp", *flags], env=dict(os.environ))
        async with Client(server) as client:
            tools = {tool.name for tool in (await client.list_tools()).tools}
            for tool in ("diagnose", "request_impact" if "request_impact" in tools else "diagnose"):
                if (await client.call_tool(tool, {})).is_error:
                    raise SystemExit(f"{tool} failed over MCP")
                times.append(time.perf_counter())
        return times[1] - times[0], times[2] - times[1]

    return asyncio.run(call())


def runtime(flags: Sequence[str]) -> Seconds:
    with serving(*flags) as (url, _):
        return headless(["--runtime", url])


def _time_in_sandbox(kind: str) -> None:
    """It runs this benchmark again there, so that it reads nothing of this machine."""
    for size, crowd in (("idle", ""), (f"{PROCESSES:,} processes", CROWD)):
        with Sandbox() as host:
            host.start_sshd()
            host.sh(crowd)
            command = host.command(
                f"--wd={Path.cwd()}", sys.executable, "-m", "benchmarks", "--", _HOSTS[kind]
            )
            row = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()[
                -1
            ]
            print(f"| {kind} | {size} |{row.split('|', 3)[3]}", flush=True)


def _inputs(kinds: Sequence[str]) -> Iterator[tuple[str, str, list[str]]]:
    for kind in kinds:
        with tempfile.TemporaryDirectory() as scratch:
            if kind in GENERATED:
                write, unit, sizes = GENERATED[kind]
                for size in sizes:
                    (folder := Path(scratch, str(size))).mkdir()
                    yield kind, f"{size:,} {unit}", write(folder, size)
            elif kind in LIVE:
                serve, unit, sizes = LIVE[kind]
                for size in sizes:
                    (folder := Path(scratch, str(size))).mkdir()
                    with serve(folder, size) as flags:
                        yield kind, f"{size:,} {unit}", flags
            elif kind in _HOSTS:
                _time_in_sandbox(kind)
            else:
                (large := Path(scratch, kind)).mkdir()
                yield kind, "a scenario's", ["--from", str(inputs.small(kind))]
                yield kind, inputs.LARGE[kind](large), ["--from", str(large)]


@own_home()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kinds", nargs="*", metavar="KIND", help=", ".join(_KINDS))
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    rows = (
        [(options.kinds[0], "as it is", options.kinds)]
        if "--" in sys.argv
        else _inputs(options.kinds or _KINDS)
    )
    print("| Evidence | Size | TUI | Headless | MCP | Runtime |\n|---|---|---|---|---|---|")
    for kind, size, flags in rows:
        print(f"| {kind} | {size} |", end="")
        for use in (tui, headless, mcp, runtime):
            first, answer = map(
                statistics.median, zip(*(use(flags) for _ in range(options.rounds)), strict=True)
            )
            print(f" {first:.1f}, {answer:.1f} |", end="", flush=True)
        print()


main()
