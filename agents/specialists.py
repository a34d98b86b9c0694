"""The registry of specialists. The sweep and the panes follow it."""

from dataclasses import dataclass

from mcp_servers.sources import Kind, Sources


@dataclass(frozen=True, kw_only=True)
class Specialist:
    id: str
    title: str
    server: Kind
    sweep: tuple[str, ...]
    """The tools that it calls with no model."""
    always: bool = True
    """With no source, report a gap instead of staying away."""


SPECIALISTS = (
    Specialist(id="log_analyst", title="Logs", server="logs", sweep=("new_patterns",)),
    Specialist(
        id="metrics_analyst", title="Metrics", server="metrics", sweep=("call_graph", "shifts", "series")
    ),
    Specialist(id="runbook_agent", title="Runbooks", server="runbooks", sweep=("search_runbooks",)),
    Specialist(
        id="security_auditor",
        title="Security",
        server="changes",
        sweep=("lookup_changes", "signs_of_compromise"),
    ),
    Specialist(id="trace_analyst", title="Traces", server="traces", sweep=("trace_anomalies",), always=False),
    Specialist(
        id="kubernetes_analyst",
        title="Kubernetes",
        server="kubernetes",
        sweep=("cluster_faults",),
        always=False,
    ),
)


def on_duty(sources: Sources) -> list[Specialist]:
    return [
        specialist for specialist in SPECIALISTS if specialist.always or sources.provides(specialist.server)
    ]
