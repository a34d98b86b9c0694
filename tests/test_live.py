from datetime import UTC, datetime

import pytest

from agents.request import Request
from mcp_servers.evidence import Alert, InputError
from mcp_servers.prometheus.source import PrometheusSource
from sre_tui.live import add_live_sources
from sre_tui.options import IncidentFlags, SourceFlags
from sre_tui.plan import Plan
from sre_tui.settings import load_settings

FIRING = [Alert(title="HighErrorRate: over 5%"), Alert(title="HighError")]


def alert_named(name):
    plan = Plan(sources=SourceFlags(prometheus="http://127.0.0.1:9"), incident=IncidentFlags(alarm=name))
    return add_live_sources(Request(follows_clock=True), [], load_settings(plan), datetime.now(UTC)).alert


def test_a_prometheus_alert_is_chosen_by_its_whole_name(monkeypatch):
    monkeypatch.setattr(PrometheusSource, "alerts", lambda _: FIRING)

    assert [alert_named("HighErrorRate"), alert_named("HighError")] == FIRING
    assert alert_named(FIRING[0].title) == FIRING[0]
    with pytest.raises(InputError, match="No alert named 'High'"):
        alert_named("High")
