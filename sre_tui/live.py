"""Connects the live sources that were named, and settles the alert and the window that they share."""

from dataclasses import replace
from datetime import datetime

from agents.request import Request
from mcp_servers.evidence import Alert, InputError, SourceError
from mcp_servers.live.periods import choose_window
from mcp_servers.sources import Source, Sources
from sre_tui.settings import Settings


def add_live_sources(request: Request, sources: list[Source], settings: Settings, now: datetime) -> Request:
    """Each adapter is imported only when named, so that nothing else can be contacted."""
    if "aws" in settings.live:
        request = _add_aws(request, sources, settings)
    elif settings.aws.runbook_table or settings.aws.knowledge_bases:
        from mcp_servers.aws.runbooks import runbook_source

        sources.append(runbook_source(settings.aws))
    if "prometheus" in settings.live:
        request = _add_prometheus(request, sources, settings)
    if "kube" in settings.live:
        from mcp_servers.kubectl.source import KubectlSource

        sources.append(cluster := KubectlSource(settings.kube))
        request = _named(request, cluster.place, f"kubectl, {cluster.place}")
    if not settings.live:
        return request
    alerted = request.alert.started_at if request.alert else None
    window = choose_window(alerted, request.since, request.until or now, now)
    return replace(request, since=window.start, until=window.end)


def with_choices(request: Request, sources: Sources) -> Request:
    """Adds what the sources went on to choose. They list while the engine loads, so ask as late as can be."""
    choices = [line for source in sources.sources for line in getattr(source, "choices", tuple)()]
    return replace(request, sources=(*request.sources, *choices))


def firing(settings: Settings) -> list[tuple[str, Alert]]:
    """What is firing now, each with the name that --alarm takes."""
    if "aws" in settings.live:
        from mcp_servers.aws.discovery import firing_alarms

        return firing_alarms(settings.aws)
    if "prometheus" in settings.live:
        from mcp_servers.prometheus.source import PrometheusSource

        return [(alert.title, alert) for alert in PrometheusSource(settings.prometheus).alerts()]
    return []


def _add_aws(request: Request, sources: list[Source], settings: Settings) -> Request:
    from mcp_servers.aws.discovery import discover

    found = discover(
        settings.aws, question=request.question, alert=request.alert, since=request.since, until=request.until
    )
    sources.append(found.source)
    request = replace(request, alert=found.alert, since=found.window.start, until=found.window.end)
    return _named(request, found.place, *found.chosen)


def _add_prometheus(request: Request, sources: list[Source], settings: Settings) -> Request:
    from mcp_servers.prometheus.source import PrometheusSource

    sources.append(prometheus := PrometheusSource(settings.prometheus, settings.kube.namespace))
    # What fires now says nothing about a window in the past.
    if request.alert is None and request.follows_clock:
        wanted = "" if "aws" in settings.live else settings.aws.alarm or ""
        try:
            alerts = [alert for alert in prometheus.alerts() if _is_named(alert, wanted)]
        except SourceError as error:
            # Prometheus's own failure is reported once, by the queries for metrics.
            if settings.prometheus.alertmanager or wanted:
                request = replace(request, problems=(*request.problems, error.problem))
        else:
            if wanted and not alerts:
                raise InputError(f"No alert named {wanted!r} is firing in {prometheus.place}.")
            request = replace(request, alert=alerts[0] if alerts else None)
    prometheus.onset = request.alert.started_at if request.alert else None
    return _named(request, prometheus.place, prometheus.place)


def _is_named(alert: Alert, name: str) -> bool:
    """A title is the alert's name, and then any summary."""
    return not name or f"{alert.title}: ".startswith(f"{name}: ")


def _named(request: Request, place: str, *sources: str) -> Request:
    return replace(request, place=f"{request.place} {place}".strip(), sources=request.sources + sources)
