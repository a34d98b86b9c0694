"""Times each kind of evidence, small and large, through the TUI, headless, MCP and the runtime.

Usage: python -m benchmarks [KIND ...]

Each figure is seconds from starting the command to the whole answer. The runtime is already listening.
"""

import asyncio
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from mcp import Client, StdioServerParameters

from benchmarks import inputs
from benchmarks.measure import SRE_TUI, once, own_home, serving
from benchmarks.tui_terminal import Terminal

_ROUNDS = 3
_QUESTION = "payments are failing"
_CALLS = {
    "logs": ("new_patterns", {}),
    "metrics": ("shifts", {}),
    "traces": ("trace_anomalies", {}),
    "changes": ("lookup_changes", {}),
    "kubernetes": ("cluster_faults", {}),
    "runbooks": ("search_runbooks", {"query": _QUESTION}),
}


def headless(_kind: str, folder: Path) -> float:
    return once([SRE_TUI, "investigate", _QUESTION, "--from", folder, "--format", "json"]).seconds


def tui(_kind: str, folder: Path) -> float:
    with tempfile.TemporaryDirectory() as state:
        command = [SRE_TUI, "investigate", _QUESTION, "--from", folder]
        with Terminal(command, {"XDG_STATE_HOME": state}) as terminal:
            while not any(
                b'"type":"settled"' in path.read_bytes()[-200:] for path in Path(state).rglob("*.jsonl")
            ):
                if terminal.process.poll() is not None:
                    raise SystemExit(terminal.output.decode())
                terminal.read(0.02)
            return time.perf_counter() - terminal.started


def mcp(kind: str, folder: Path) -> float:
    async def call() -> float:
        began = time.perf_counter()
        server = StdioServerParameters(
            command=SRE_TUI, args=["mcp", kind, "--from", str(folder)], env=dict(os.environ)
        )
        async with Client(server) as client:
            if (await client.call_tool(*_CALLS[kind])).is_error:
                raise SystemExit(f"{kind} failed over MCP")
            return time.perf_counter() - began

    return asyncio.run(call())


def runtime(_kind: str, folder: Path) -> float:
    with serving("--from", folder) as (url, _):
        return once([SRE_TUI, "investigate", _QUESTION, "--runtime", url, "--format", "json"]).seconds


def main(*kinds: str) -> None:
    interfaces: tuple[Callable[[str, Path], float], ...] = (tui, headless, mcp, runtime)
    print("| Evidence | Size | TUI | Headless | MCP | Runtime |\n|---|---|---|---|---|---|")
    with own_home():
        for kind in kinds or inputs.LARGE:
            with tempfile.TemporaryDirectory() as scratch:
                (large := Path(scratch, kind)).mkdir()
                for size, folder in (
                    ("a scenario's", inputs.small(kind)),
                    (inputs.LARGE[kind](large), large),
                ):
                    medians = [
                        statistics.median(use(kind, folder) for _ in range(_ROUNDS)) for use in interfaces
                    ]
                    print(f"| {kind} | {size} |", *(f"{seconds:.1f} |" for seconds in medians), flush=True)


main(*sys.argv[1:])
