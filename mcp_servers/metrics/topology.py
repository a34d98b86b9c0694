"""Reads call graphs: tables of caller, callee."""

from collections.abc import Sequence
from itertools import chain

from mcp_servers.evidence import Finding, Problem, SystemMap, ToolResult
from mcp_servers.metrics.layout import find_separator, split_row
from mcp_servers.sources import Artifact


def read_call_graph(artifacts: Sequence[Artifact]) -> ToolResult:
    calls: dict[tuple[str, str], None] = {}
    findings: list[Finding] = []
    problems: list[Problem] = []
    for artifact in artifacts:
        try:
            found = _calls(artifact)
        except Exception as error:
            problems.append(artifact.problem(error))
        else:
            calls |= dict.fromkeys(found)
            findings += [_listing(artifact, found)] if found else []
    read = f"{len(calls):,} calls between components" if calls else ""
    system = SystemMap(calls=tuple(calls))
    return ToolResult(read=read, findings=tuple(findings), problems=tuple(problems), system=system)


def _listing(artifact: Artifact, calls: list[tuple[str, str]]) -> Finding:
    return Finding(
        kind="call_graph",
        summary=f"Call graph: {len(calls):,} calls between {len(set(chain(*calls))):,} components.",
        source=artifact.source,
        excerpt="\n".join(f"{caller} calls {callee}" for caller, callee in calls),
        rerun=artifact.command(""),
    )


def _calls(artifact: Artifact) -> list[tuple[str, str]]:
    lines = [line for line in artifact.text().splitlines() if line.strip()]
    separator = find_separator(lines)
    rows = [split_row(line, separator) for line in lines]
    for place, row in enumerate(rows):
        names = [cell.lower() for cell in row]
        if "caller" in names and "callee" in names:
            caller, callee = names.index("caller"), names.index("callee")
            pairs = [(r[caller], r[callee]) for r in rows[place + 1 :] if len(r) > max(caller, callee)]
            return [pair for pair in pairs if all(pair)]
    raise ValueError("it has no header with caller and callee")
