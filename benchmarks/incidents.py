"""Runs every real incident as a whole process: time, crashes, citations and excerpts.

Usage: python -m benchmarks.incidents FOLDER
"""

import json
import statistics
import sys
from functools import lru_cache
from pathlib import Path

from benchmarks.measure import SRE_TUI, once, own_home
from mcp_servers.masking import mask


@lru_cache(maxsize=64)
def lines_of(source: str) -> list[str]:
    return Path(source).read_bytes().decode(errors="replace").split("\n")


def is_in_its_file(entry: dict) -> bool:
    """The excerpt is on the line that it names, JSON decoding and masking aside."""
    line = lines_of(entry["source"])[entry["line"] - 1]
    try:
        texts = [line, *(value for value in json.loads(line).values() if isinstance(value, str))]
    except (ValueError, AttributeError):
        texts = [line]
    return any(entry["excerpt"].strip() in mask(text) for text in texts)


@own_home()
def main(folder: str) -> None:
    seconds, megabytes, excerpts, faults = [], [], 0, []
    for case in sorted(path.parent for path in Path(folder).glob("*/*/alert.json")):
        run = once([SRE_TUI, "investigate", "--from", case, "--format", "json"])
        report = json.loads(run.output)
        seconds.append(run.seconds)
        megabytes.append(run.megabytes)
        known = {entry["id"] for entry in report["evidence"]}
        logged = [entry for entry in report["evidence"] if entry["agent"] == "log_analyst"]
        excerpts += len(logged)
        faults += [f"{case}: {gap['detail']}" for gap in report["gaps"] if gap["reason"] == "error"]
        faults += [
            f"{case}: {entry['id']} is not in its file" for entry in logged if not is_in_its_file(entry)
        ]
        faults += [
            f"{case}: bad citations" for c in report["causes"] if not set() < set(c["citations"]) <= known
        ]
    print(*faults, sep="\n")
    print(f"{len(seconds)} cases, {excerpts:,} log excerpts, {len(faults)} faults (target 0)")
    print(f"median {statistics.median(seconds):.2f} s (target 3), slowest {max(seconds):.2f} s (target 8)")
    print(f"at most {max(megabytes):.0f} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
