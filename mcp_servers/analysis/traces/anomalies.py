"""Compares each measure with its normal period, using the same detector as metrics."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mcp_servers.analysis.logs.parse.shapes import Ints
from mcp_servers.analysis.metrics.detector import MIN_REFERENCE, find_shift, reference_for
from mcp_servers.analysis.metrics.findings import amount
from mcp_servers.analysis.metrics.reading import NOISE
from mcp_servers.analysis.recognition import with_error
from mcp_servers.analysis.traces.linking import Linked
from mcp_servers.analysis.traces.measures import Measure, Requests, Samples
from mcp_servers.evidence import Finding, Trend
from mcp_servers.evidence.series import Floats
from mcp_servers.evidence.spans import Span
from mcp_servers.evidence.times import clock, from_epoch, iso
from mcp_servers.knowledge.metrics import AVAILABILITY, LATENCY

_POINTS = 40
_NOTICEABLE = 0.1  # seconds: this much added delay has half the weight of an endless one
_BLIP = 60  # seconds
_FEW = 6  # requests
_CHANCE = 1e-3


def compare(
    measure: Measure, linked: Linked, samples: Samples, normal: Floats, onset: float | None
) -> Finding | None:
    # Means of small batches, so that a fault in one replica of three still moves every point.
    count, usual = len(samples.values), len(normal) or len(samples.values)
    size = max(1, min(count // _POINTS, usual // (2 * MIN_REFERENCE)))
    failures = measure.what == "failed"
    if failures:
        size = max(size, min(10, count // (2 * MIN_REFERENCE), usual // MIN_REFERENCE))
    values, baseline = _means(samples.values, size, failures), _means(normal, size, failures)
    times = linked.start[samples.spans[::size][: len(values)]]
    reference = reference_for(times, values, baseline, onset)
    if reference is None:
        return None
    shift = find_shift(values, reference, AVAILABILITY if failures else LATENCY, reference is not baseline)
    if shift is None:
        return None
    added = shift.level - shift.normal
    strength = shift.strength * (1 if failures else added / (added + _NOTICEABLE))
    levels, stretch = samples.where(slice(shift.first * size, (shift.last + 1) * size))
    over = shift.last < len(values) - MIN_REFERENCE
    # One pause for garbage collection slows a whole burst of requests.
    lasted = float(linked.end[stretch[-1]] - linked.start[stretch[0]])
    strength *= min(1.0, lasted / (_BLIP if over else _BLIP / 4)) * min(1.0, len(stretch) / _FEW)
    if strength < NOISE:
        return None
    example = linked.spans[stretch[levels.argsort(kind="stable")[-1 if failures else len(stretch) // 2]]]
    began = from_epoch(linked.start[stretch[0]])
    if failures:
        now, usually = (amount(100 - share, "%") for share in (shift.level, shift.normal))
        why = "" if example.error == "error" else f": {example.error}"
        summary = f"Errors start here: {now} of {measure.detail} fail since {clock(began)}{why}."
        summary += f" Normally {usually} do."
    else:
        change = f"from {amount(shift.normal, 's')} to {amount(shift.level, 's')} since {clock(began)}"
        summary = {
            "lost": f"Network delay: time lost from {measure.detail} to {measure.component} rose {change}.",
            "own": f"Slow in itself: its own time in {measure.detail} rose {change}.",
            "outside": f"Slow to answer: calls from {measure.detail} went {change}.",
        }[measure.what]
    return replace(
        with_error(cite(example, measure.component, summary), example.error or ""),
        kind=f"{measure.what}_calls" if failures else f"{measure.what}_time",
        brief="errors start here" if failures else f"{measure.what} time {amount(shift.level, 's')}",
        role="symptom" if measure.what == "outside" else "fault",
        signal="errors" if failures else "latency",
        strength=round(strength, 4),
        time=began,
        ended=from_epoch(times[shift.last + 1]) if over else None,
        count=len(stretch),
        trend=Trend(
            times=tuple(times.tolist()),
            values=tuple((100 - values if failures else values).tolist()),
            unit="%" if failures else "s",
            baseline=100 - shift.normal if failures else shift.normal,
        ),
    )


def place_lost_time(findings: dict[Measure, Finding]) -> Iterator[Finding]:
    """Time lost on a link belongs to the end that has more slow links, and otherwise to the callee."""
    links: defaultdict[str, float] = defaultdict(float)
    for measure, finding in findings.items():
        if measure.what == "lost":
            links[measure.component] += finding.strength
            links[measure.detail] += finding.strength
    for measure, finding in findings.items():
        on_caller = measure.what == "lost" and links[measure.detail] > links[measure.component]
        yield replace(finding, component=measure.detail) if on_caller else finding


def stopped_calls(
    linked: Linked, asked: Ints, callees: dict[str, Ints], normal: Requests
) -> Iterator[Finding]:
    """Callees that an operation nearly always used, and that its latest requests all skip."""
    total = len(normal.spans)
    for callee, callers in sorted(normal.callees.items()):
        used = int(np.isin(normal.spans, callers).sum())
        calling = np.flatnonzero(np.isin(asked, callees.get(callee, ())))
        skipping = len(asked) - 1 - int(calling.max(initial=-1))
        if (
            used >= max(0.9 * total, 1)
            and skipping >= MIN_REFERENCE
            and _chance(total, used, skipping) < _CHANCE
        ):
            first = linked.spans[asked[-skipping]]
            summary = (
                f"Stopped calling {callee}: none of the last {skipping:,} {first.name} requests did, "
                f"against {used:,} of {total:,} normally."
            )
            yield replace(
                cite(first, first.service, summary),
                kind="stopped_calls",
                role="symptom",
                signal="silence",
                strength=0.8,
                time=from_epoch(first.start),
                count=skipping,
            )


def cite(span: Span, component: str, summary: str) -> Finding:
    outcome = f" failed: {span.error}" if span.error else ""
    when, took = iso(from_epoch(span.start)), amount(span.seconds, "s")
    return Finding(
        kind="span",
        component=component,
        summary=summary,
        source=span.origin.source,
        excerpt=f"{when} trace {span.trace} span {span.id} {span.service} {span.name} {took}{outcome}",
        rerun=span.origin.command(span.id),
    )


def _means(values: Floats, size: int, as_success: bool) -> Floats:
    means: Floats = values[: len(values) // size * size].reshape(-1, size).mean(axis=1)
    return 100 * (1 - means) if as_success else means


def _chance(total: int, used: int, skipping: int) -> float:
    """Of that many skips in a row, knowing the rate of skipping only from the normal period."""
    return float(np.prod([(total - used + 1 + i) / (total + 2 + i) for i in range(min(skipping, 50))]))
