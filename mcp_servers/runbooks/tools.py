"""The runbooks server."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mcp_servers.evidence import Finding, Problem, Runbook, ToolResult
from mcp_servers.runbooks.document import Document, read_document
from mcp_servers.runbooks.index import Index
from mcp_servers.runbooks.steps import read_steps
from mcp_servers.sources import Artifact, Scope, Sources
from mcp_servers.work import checkpoint

if TYPE_CHECKING:
    from mcp_servers.serving import Tool

MAX_HITS = 10
STEPS_IN_A_HIT = 12


@dataclass(frozen=True)
class _Shelf:
    index: Index
    problems: tuple[Problem, ...]


def tools(sources: Sources) -> "list[Tool]":
    def search_runbooks(query: str, limit: int = 3) -> ToolResult:
        """Find the runbooks that fit a symptom, best first, with their steps and commands. None may fit."""
        shelf, fetched = sources.load("runbooks", Scope(text=query), _shelve)
        hits = shelf.index.search(query)[: max(1, min(limit, MAX_HITS))]
        findings = tuple(_finding(hit.document, hit.fit) for hit in hits)
        read = f"{len(shelf.index.documents):,} runbooks"
        return fetched.annotate(ToolResult(read=read, findings=findings, problems=shelf.problems))

    return [search_runbooks]


def _shelve(artifacts: Sequence[Artifact]) -> _Shelf:
    documents, problems = [], []
    for artifact in artifacts:
        checkpoint()
        try:
            documents.append(read_document(artifact))
        except Exception as error:
            problems.append(artifact.problem(error))
    return _Shelf(Index(documents), tuple(problems))


def _finding(document: Document, fit: float) -> Finding:
    source = document.artifact.source
    steps = tuple(read_steps(document.body)[:STEPS_IN_A_HIT])
    return Finding(
        kind="runbook",
        summary=document.title,
        source=source,
        excerpt=document.body.strip(),
        rerun=document.artifact.command(""),
        strength=round(fit, 3),
        runbook=Runbook(title=document.title, source=source, steps=steps),
    )
