"""One repository's latest commits, when each reached the checkout, and what was edited since."""

import re
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from mcp_servers.evidence import Problem
from mcp_servers.evidence.artifacts import Dataset, Origin
from mcp_servers.evidence.changes import Location, recorded_change
from mcp_servers.evidence.times import from_epoch, iso
from mcp_servers.sources.git.command import MAX_OUTPUT_BYTES, PATCH, Git
from mcp_servers.sources.git.settings import GitSettings
from mcp_servers.sources.git_log import MAX_DIFF_CHARS, changed_files, read_log
from mcp_servers.sources.interface import Fetched

_GRAPH_COMMITS = 20_000
_MOVES = 500
_KEY_FILE = re.compile(r"(?m)^(diff --git .*(?:\.(?:pem|key|p8)|/id_\w+)\"?\n)(?:(?!diff --git ).*\n)*")


class _Node(NamedTuple):
    time: int
    parents: list[str]


def read_repository(path: Path, settings: GitSettings, until: datetime | None) -> Fetched:
    git = Git(path, settings.timeout_seconds)
    listing = git.run("rev-list", f"--max-count={_GRAPH_COMMITS}", "--timestamp", "--parents", "HEAD", "--")
    graph = {row[1]: _Node(int(row[0]), row[2:]) for row in map(str.split, listing.splitlines())}
    bare, inside, up = git.run("rev-parse", "--is-bare-repository", "--show-prefix", "--show-cdup").split(
        "\n"
    )[:3]
    arrived = _arrivals(git, graph)
    last = until.timestamp() if until else float("inf")
    chosen = [sha for sha, node in graph.items() if len(node.parents) < 2 and node.time <= last]
    if inside:  # a folder of a larger repository
        touching = set(git.run("rev-list", f"--max-count={_GRAPH_COMMITS // 10}", "HEAD", "--", ".").split())
        chosen = [sha for sha in chosen if sha in touching]
    chosen = sorted(chosen, key=lambda sha: -arrived[sha])[: settings.commits]
    text = ""
    if chosen:
        shape = "--no-walk=unsorted", "--pretty=raw", "--no-notes", "--no-decorate", "--encoding=UTF-8"
        # The first commit adds every line, so it would match every error.
        plain = "log.showRoot=false", "log.follow=false", "diff.relative=false"
        text = git.run("log", *shape, *PATCH, *chosen, "--", *["."] * bool(inside), configured=plain)
    records = [record | {"arrived": iso(from_epoch(arrived[sha]))} for sha, record in _logged(text, chosen)]
    if bare != "true":
        records += _uncommitted(git, path / up)
    problems = []
    if len(text.encode()) >= MAX_OUTPUT_BYTES:
        detail = f"The diffs of {path} pass {MAX_OUTPUT_BYTES >> 20} MB, so its older commits were not read."
        problems.append(
            Problem(reason="truncated", detail=detail, fix="Name one service's folder with --git.")
        )
    name = path.resolve().name.removesuffix(".git") or path.resolve().parent.name
    origin = Origin(
        name=f"{name}.commits.json",
        source=str(path.absolute()),
        rerun=lambda sha: shlex.join(["git", "-C", str(path), *(("show", sha) if sha else ("diff", "HEAD"))]),
    )
    commits = [recorded_change(_tidied(record, name), "", Location(origin, None), UTC) for record in records]
    return Fetched(datasets=(Dataset(origin, commits),), problems=tuple(problems))


def _logged(text: str, chosen: list[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    for _, record in read_log(text):
        if whole := next((sha for sha in chosen if sha.startswith(record["commit"])), None):
            yield whole, record | {"commit": whole, "time": iso(from_epoch(int(record["time"] or 0)))}


def _tidied(record: dict[str, Any], repository: str) -> dict[str, Any]:
    """A key file's lines say nothing of a failure, and are secret however they are cut."""
    return record | {"repository": repository, "diff": _KEY_FILE.sub(r"\1", record["diff"])}


def _arrivals(git: Git, graph: Mapping[str, _Node]) -> dict[str, int]:
    """When each commit was merged into this branch or, later still, pulled into this checkout.

    A clone brings everything at once, so it tells nothing.
    """
    line, sha = [], next(iter(graph), "")
    while sha in graph:
        line.append(sha)
        sha = next(iter(graph[sha].parents), "")
    merged = _first_reached(graph, [(sha, graph[sha].time) for sha in reversed(line)])
    log = git.run("log", "--walk-reflogs", f"-{_MOVES}", "--date=unix", "--format=%H %gd", may_fail=True)
    moves = [(sha, int(time)) for sha, time in re.findall(r"(?m)^(\w+) .*@\{(\d+)\}$", log)][::-1]
    pulled = _first_reached(graph, [(sha, time if place else 0) for place, (sha, time) in enumerate(moves)])
    return {sha: max(node.time, merged.get(sha, 0), pulled.get(sha, 0)) for sha, node in graph.items()}


def _first_reached(graph: Mapping[str, _Node], tips: list[tuple[str, int]]) -> dict[str, int]:
    """For each commit, the time of the first of these tips that contains it."""
    times: dict[str, int] = {}
    for tip, time in tips:
        pending = [tip]
        while pending:
            if (sha := pending.pop()) in graph and sha not in times:
                times[sha] = time
                pending += graph[sha].parents
    return times


def _uncommitted(git: Git, top: Path) -> list[dict[str, Any]]:
    """A hot fix on a server is a change like any other. Its time is when a file was last written."""
    if (unfiltered := git.without_filters()) is None:
        return []
    diff = git.run("diff-index", *PATCH, "--ignore-submodules", "HEAD", "--", ".", configured=unfiltered)
    files, times = list(changed_files(diff)), []
    for file in files:
        with suppress(OSError):
            path = top / file
            times.append((path if path.exists() else path.parent).stat().st_mtime)
    if not times:
        return []
    time = iso(from_epoch(max(times)))
    return [{"time": time, "what": "Uncommitted edits", "files": files, "diff": diff[:MAX_DIFF_CHARS]}]
