"""Twenty minutes of three busy programs. One line among the database's thousands says that it stopped."""

import random
import time
from collections import Counter
from datetime import timedelta
from itertools import repeat

import orjson

from benchmarks.stores import ShippedLine
from mcp_servers.evidence.artifacts import Scope
from mcp_servers.evidence.times import from_epoch
from mcp_servers.servers.serving import load_tools, run_tool
from mcp_servers.sources.combined import Sources
from mcp_servers.sources.live.logs import sums

END = int(time.time()) // 600 * 600 - 3600
"""On the edge of a store's steps, where a count can lose a line."""
SCOPE = Scope(from_epoch(END) - timedelta(minutes=20), from_epoch(END))
RARE = "LOG:  received fast shutdown request"
DISGUISED = "INFO order 7 placed by ann but the receipt failed"
"""It has a routine line's every word."""
HOSTILE = [
    '"} |= "x',
    "`",
    "\\",
    '\\"',
    "a\nb",
    "*?",
    '"}}, {"match_all": {',
    ".* (",
    "{{.x}}",
    "\U0001f600",
    "\0",
]


def incident(per_second=2):
    draw, lines = random.Random(7), []
    for tick in range(1200 * per_second):
        at = (END - 1200) * 1000 + tick * 1000 // per_second
        broken, number = at >= (END - 300) * 1000, draw.randrange(1000, 9999)
        user = "".join(draw.choices("ghijklmnopqrstuvwxyz", k=6))
        request = (
            f'10.0.0.{number % 200} "GET /orders/{number} HTTP/1.1" {502 if broken else 200} {200 + tick % 3}'
        )
        order = f"INFO order {number} placed by {user}"
        refused = f"ERROR order {number}: could not connect to postgresql:5432: Connection refused"
        lines.append(ShippedLine(at, "/var/log/nginx/access.log", request))
        lines.append(ShippedLine(at, "/var/log/orders.log", refused if broken else order))
        if not broken:
            lines.append(ShippedLine(at, "/var/log/postgresql.log", f"LOG:  duration: {number / 1000} ms"))
    lines.append(ShippedLine((END - 301) * 1000 + 700, "/var/log/postgresql.log", RARE))
    lines.append(ShippedLine((END - 500) * 1000 + 700, "/var/log/orders.log", DISGUISED))
    return lines


def texts(fetched):
    """Each line of the window, with the number that it stands for."""
    found = Counter()
    for artifact in (artifact for artifact in fetched.artifacts if not artifact.baseline):
        for line, count in zip(artifact.read().splitlines(), artifact.counts or repeat(1), strict=False):
            found[orjson.loads(line)["@message"]] += count
    return found


def assert_summed_up(fetched, lines):
    found = texts(fetched)
    assert fetched.problems == () and len(found) < len(lines) / 10
    assert {artifact.name for artifact in fetched.artifacts} == {"nginx.log", "orders.log", "postgresql.log"}
    assert found[RARE] == found[DISGUISED] == 1
    assert max(lines, key=lambda line: (line.milliseconds, "refused" in line.text)).text in found
    for part in ('" 200 ', '" 502 ', "placed by", "refused", "duration"):
        counted = sum(count for text, count in found.items() if part in text)
        assert counted == sum(part in line.text for line in lines), part


def aggregate(source, **arguments):
    [tool] = [one for one in load_tools("questions", Sources([source])) if one.__name__ == "aggregate"]
    return run_tool(tool, {"since": SCOPE.since, "until": SCOPE.until, **arguments}).findings[0]


def assert_fields_are_counted_exactly(open_source, lines, monkeypatch):
    requests = [line.text for line in lines if "HTTP/" in line.text]
    failed = [text for text in requests if '" 502 ' in text]
    monkeypatch.setattr(sums, "_PART", 200)
    found = aggregate(open_source(), where=["failed = true"], distinct="path")
    assert f"{len({text.split()[2] for text in failed}):,} distinct path" in found.summary
    assert found.count == len(failed) and "estimates" not in found.summary
    found = aggregate(open_source(), where=["path ~ /orders/1"])
    assert found.count == sum("/orders/1" in text for text in requests) and "estimates" not in found.summary
    monkeypatch.setattr(sums, "MOST_LINES", len(failed))
    found = aggregate(open_source(), where=["path ~ /orders/1"])
    assert f"; {sum('/orders/1' in text for text in failed)} failed" in found.summary
    assert "Failures are exact" in found.summary
