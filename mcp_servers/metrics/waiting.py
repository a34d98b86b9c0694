"""With no call graph, a guess at whom several slow callers are waiting for."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from mcp_servers.evidence import Finding
from mcp_servers.metrics.aspects import counts_requests
from mcp_servers.metrics.findings import Reading, amount, steady

_MUCH_SLOWER = 2.0


def likely_callee(readings: Sequence[Reading], findings: Sequence[Finding]) -> Iterator[Finding]:
    """Callers wait and nobody serves more slowly, so the time goes in the network.

    To move most percentiles of several callers, the slow link must carry many of their calls.
    """
    slow = [
        f for f in findings if f.signal == "latency" and not f.ended and (f.slowdown or 0) >= _MUCH_SLOWER
    ]
    waiting = [finding for finding in slow if finding.kind == "slow_calls"]
    callers = [str(finding.component) for finding in waiting]
    if (
        len(callers) < 2
        or any(f.component not in callers for f in slow)
        or any(f.role == "fault" for f in findings)
    ):
        return
    rates = [r for r in readings if counts_requests(r.series.metric) and r.series.component not in callers]
    if busiest := max(rates, key=lambda reading: float(np.median(reading.series.values)), default=None):
        rate = f"{busiest.series.metric} {amount(float(np.median(busiest.series.values)))}"
        yield replace(
            steady(busiest),
            kind="likely_callee",
            summary=f"Possibly network delay on the way to it: {' and '.join(callers[:3])} wait longer on their "
            f"calls, no service answers more slowly, and it takes the most requests ({rate}).",
            brief="the busiest callee",
            role="symptom",
            signal="latency",
            strength=min(0.45, sum(finding.strength for finding in waiting)),
        )
