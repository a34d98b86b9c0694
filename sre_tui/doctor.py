"""Tries each source that was named, and the model. It contacts nothing else."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import get_args

from agents.settings import NO_MODEL
from mcp_servers.evidence import Problem, SourceError, is_failure
from mcp_servers.files import Files
from mcp_servers.masking import mask
from mcp_servers.sources import Kind, Scope, Source
from mcp_servers.work import start
from sre_tui.launch import open_evidence
from sre_tui.plan import Plan
from sre_tui.settings import Settings

_FLAGS = {"aws": "--aws", "prometheus": "--prometheus URL", "kube": "--kube"}


@dataclass(frozen=True)
class Check:
    name: str
    seen: str = ""
    problem: Problem | None = None
    tried: bool = True


def examine(plan: Plan, settings: Settings) -> list[Check]:
    request, sources = open_evidence(plan)
    pending = [start(partial(_try, *probe)) for source in sources.sources for probe in _probes(source)]
    models = list(_models(settings))
    checks = [Check("Alert", problem=problem) for problem in request.problems]
    checks += [future.result() for future in pending]
    if unnamed := [flag for name, flag in _FLAGS.items() if name not in settings.live]:
        checks.append(Check("Not named", f"add {', '.join(unnamed)} or --env NAME to test them", tried=False))
    return checks + models


def describe(checks: list[Check]) -> str:
    width = max(len(check.name) for check in checks)
    lines, told = [], set()
    for check in checks:
        verdict = "FAIL" if check.problem else "ok" if check.tried else "-"
        detail = check.seen
        if check.problem:
            detail = "as above" if check.problem in told else check.problem.detail
        lines.append(f"{verdict:4}  {check.name:{width}}  {detail}")
        if check.problem and check.problem not in told:
            lines.append(f"{'':4}  {'':{width}}  {check.problem.fix}")
            told.add(check.problem)
    return mask("\n".join(lines))


def _probes(source: Source) -> list[tuple[str, Callable[[], str]]]:
    if isinstance(source, Files):
        return [("Files", partial(_count, source))]
    if probes := getattr(source, "probes", None):
        return list(probes().items())
    return [(type(source).__name__.removesuffix("Source"), source.check)]  # type: ignore[attr-defined]


def _try(name: str, probe: Callable[[], str]) -> Check:
    try:
        return Check(name, probe())
    except SourceError as error:
        return Check(name, problem=error.problem)


def _count(files: Files) -> str:
    for kind in get_args(Kind):
        for problem in files.fetch(kind, Scope()).problems:
            if is_failure(problem.reason):
                raise SourceError(problem.reason, problem.detail, problem.fix)
    counts = Counter(artifact.kind for artifact in files.artifacts)
    return ", ".join(f"{count:,} of {kind}" for kind, count in counts.items())


def _models(settings: Settings) -> Iterator[Check]:
    if settings.model.name == NO_MODEL:
        yield Check("Model", "none is set, and none is needed; add --model to test one", tried=False)
        return
    from agents.models.check import check_model

    for name, problem in asyncio.run(check_model(settings.model)):
        yield Check("Model", name, problem)
