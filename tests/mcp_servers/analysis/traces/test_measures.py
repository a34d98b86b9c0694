"""The columns give what a walk over each trace would."""

from random import Random

import pytest

from mcp_servers.analysis.traces.measures import Measure, Measured
from mcp_servers.evidence.artifacts import Origin
from mcp_servers.evidence.spans import Span

ORIGIN = Origin(name="spans", source="spans")


@pytest.mark.parametrize("seed", range(20))
def test_own_time_leaves_out_overlapping_calls_once(seed):
    random, spans, wanted = Random(seed), [], []
    for number in range(10):
        trace, start, busy = f"t{number}", 1000 + 7 * number, set()
        spans.append(Span(trace, "root", "", "web", "GET /", start, start + 100, ORIGIN))
        for call in range(random.randrange(5)):
            began, took = start + random.randrange(1, 60), random.randrange(1, 40)
            spans.append(
                Span(trace, f"c{call}", "root", "web", "query", began, began + took, ORIGIN, peer="db")
            )
            busy.update(range(began, began + took))
        wanted.append(100 - len(busy))
    spans += random.sample(spans, 5)  # sent twice
    random.shuffle(spans)
    assert Measured(spans).samples[Measure("own", "web", "GET /")].values.tolist() == wanted


def test_spans_that_are_each_others_parents_are_no_request():
    spans = [Span("t", own, parent, "web", "x", 1, 2, ORIGIN) for own, parent in ("ab", "ba", "cc")]
    assert not Measured(spans).samples
    assert not Measured([]).samples
