"""The masker: its speed, and what it hides in real logs, listed so that each can be judged.

Usage: python benchmarks/masking.py FOLDER..., each searched for *.log files.
"""

import re
import sys
import time
from collections import Counter
from itertools import islice
from pathlib import Path

from mcp_servers.masking import mask

LINES_A_FILE = 2000
FILES_A_FOLDER = 400
HOSTILE = ("password=${", "token=/etc/", "://a:", "eyJ", '{"password": "', "--token ", "PRIVATE KEY-----a")


def main() -> None:
    lines: set[str] = set()
    for folder in sys.argv[1:]:
        paths = sorted(Path(folder).rglob("*.log"))
        for path in paths[:: len(paths) // FILES_A_FOLDER + 1]:
            with path.open(errors="replace") as stream:
                lines.update(line.rstrip("\n") for line in islice(stream, LINES_A_FILE))
    started = time.process_time()
    masked = {line: mask(line) for line in lines}
    print(f"{len(lines):,} distinct lines, {(time.process_time() - started) / len(lines) * 1e6:.0f} µs each")
    hidden = Counter(
        re.sub(r"\d+", "0", after.partition("***")[0])[-24:]
        for before, after in masked.items()
        if "***" in after and "***" not in before
    )
    for context, count in hidden.most_common():
        print(f"  {count:,} hidden after {context!r}")
    growth = max(_seconds(piece * 20_000) / _seconds(piece * 2_000) for piece in HOSTILE)
    print(f"ten times the hostile text takes {growth:.0f} times as long (target about 10)")


def _seconds(text: str) -> float:
    started = time.process_time()
    mask(text)
    return time.process_time() - started


if __name__ == "__main__":
    main()
