"""Probes that fail because of how they are written, told apart from those that report a sick program."""

import re
from dataclasses import dataclass
from datetime import timedelta

from mcp_servers.evidence import Finding
from mcp_servers.kubernetes.findings import CERTAIN, LIKELY, POSSIBLE, brief, fault, listed, symptom
from mcp_servers.kubernetes.objects import Field
from mcp_servers.kubernetes.snapshot import Snapshot
from mcp_servers.kubernetes.workloads import Container, Event, Workload

_KINDS = ("startup", "liveness", "readiness")
_HANDLERS = {"httpGet": "HTTP", "grpc": "gRPC", "tcpSocket": "TCP", "exec": "exec"}
_KILLED = ("137", "143", "0", "2")
"""Exit codes after the kubelet's SIGTERM or SIGKILL, depending on how the program takes it."""
_WRONG_PROTOCOL = (
    (
        "malformed http|http/1.x transport connection broken",
        "does not speak HTTP/1 there (gRPC or plain TCP)",
    ),
    ("http response to https|not look like a tls handshake", "speaks plain HTTP, not HTTPS"),
    ("http request to an https", "speaks HTTPS"),
    ("does not implement the grpc health|unimplemented", "has no gRPC health service"),
    ("server preface|frame too large", "does not speak gRPC"),
)
_NOT_LISTENING = re.compile(r"connection refused|failed to connect")
_SLOW = re.compile(r"(?i)deadline exceeded|timeout|timed out")
_HASTY_SECONDS = 15
"""Few servers are listening this soon after they start."""
_STARVED_CORES = 0.05


@dataclass(frozen=True)
class _Probe:
    kind: str
    spec: Field
    container: Container
    failures: list[Event]

    @property
    def handler(self) -> str:
        return next((handler for handler in _HANDLERS if self.spec[handler].present), "exec")

    @property
    def port(self) -> str:
        port = self.spec[self.handler]["port"].text
        return self.container.spec["ports"].where("name", port)["containerPort"].text or port if port else ""

    @property
    def said(self) -> str:
        return self.failures[-1].message.text if self.failures else ""

    @property
    def patience(self) -> int:
        """Seconds from the container's start until the probe gives up."""
        tries = self.spec["failureThreshold"].number(3)
        return self.spec["initialDelaySeconds"].number() + self.spec["periodSeconds"].number(10) * tries


def probe_finding(snapshot: Snapshot, workload: Workload, container: Container) -> Finding | None:
    probes = [probe for kind in _KINDS if (probe := _probe(snapshot, workload, container, kind)).spec]
    failing = [probe for probe in probes if _is_biting(snapshot, probe)]
    for explain in (_wrong_port, _wrong_protocol, _wrong_request, _starved, _too_hasty):
        for probe in failing:
            if verdict := explain(snapshot, workload, probe, probes):
                why, strength = verdict
                return fault(
                    f"{probe.kind}_probe",
                    f"The {probe.kind} probe {why}, so {_effect(probe)}",
                    probe.failures[-1].message if probe.failures else probe.spec,
                    strength,
                    time=probe.failures[0].first if probe.failures else None,
                )
    for probe in failing:
        if probe.failures:
            last = probe.failures[-1]
            return symptom(
                "probe_failing",
                f"The {probe.kind} probe fails, so {_effect(probe)}: {brief(probe.said.partition(': ')[2])}",
                last.message,
                0.7,
                signal="latency" if _SLOW.search(probe.said) else "errors",
                time=probe.failures[0].first,
                count=last.count,
            )
    return None


def grace(container: Container) -> timedelta:
    """How long a container may take to become ready before that means anything."""
    startup, readiness = container.spec["startupProbe"], container.spec["readinessProbe"]
    allowed = _Probe("startup", startup, container, []).patience if startup else 0
    return timedelta(seconds=min(3600, allowed + _Probe("readiness", readiness, container, []).patience))


def _probe(snapshot: Snapshot, workload: Workload, container: Container, kind: str) -> _Probe:
    spec = container.spec[f"{kind}Probe"]
    if spec["httpGet.path"].text.startswith("/app-health/"):  # a mesh redirects probes through its sidecar
        spec = workload.spec["containers"].where("name", container.name)[f"{kind}Probe"]
    failures = [
        event
        for event in snapshot.cluster.events_of(container.pod, "Unhealthy")
        if event.message.text.lower().startswith(kind)
        and (not event.target["fieldPath"] or f"{{{container.name}}}" in event.target["fieldPath"].text)
    ]
    return _Probe(kind, spec, container, failures)


def _is_biting(snapshot: Snapshot, probe: _Probe) -> bool:
    container, period = probe.container, snapshot.period
    tries = sum(event.count for event in probe.failures)
    persistent = tries >= probe.spec["failureThreshold"].number(3)
    if probe.kind == "readiness":
        waited = period.age(container.status["state.running.startedAt"].time) > grace(container)
        started = container.status["started"].value is not False
        return container.running and started and not container.ready and (persistent or waited)
    if not container.restarts or not period.covers(container.death["finishedAt"].time):
        return False
    kills = snapshot.cluster.events_of(container.pod, "Killing")
    if any(f"{container.name} failed {probe.kind} probe" in kill.message.text for kill in kills):
        return True
    killed = container.death["exitCode"].text in _KILLED
    return killed and (persistent or not snapshot.cluster.events_of(container.pod))


def _effect(probe: _Probe) -> str:
    if probe.kind == "readiness":
        return "the pod is not ready and gets no traffic"
    return f"the kubelet keeps killing {probe.container.title} (restart count {probe.container.restarts})"


_Verdict = tuple[str, float] | None


def _wrong_port(snapshot: Snapshot, workload: Workload, probe: _Probe, probes: list[_Probe]) -> _Verdict:
    spec = probe.container.spec
    own = [port["containerPort"].text for port in spec["ports"]]
    own = own or [variable["value"].text for variable in spec["env"] if variable["name"].text == "PORT"]
    services = snapshot.cluster.services_of(workload)
    own = own or [
        p["targetPort"].text for service in services for p in service["spec.ports"] if p["targetPort"]
    ]
    answered = "statuscode" in probe.said and probe.spec.origin is probe.container.pod
    if (
        not probe.port
        or not own
        or answered
        or probe.port in {*own, *(p["containerPort"].text for p in workload.ports())}
    ):
        return None
    # Programs often have an undeclared management port, which all of their probes then share.
    shared = sum(other.port == probe.port for other in probes) > 1
    configured = re.search(rf"\b{re.escape(probe.port)}\b", spec["env"].quote() + spec["args"].quote())
    if configured or (probe.kind != "readiness" and shared and probe.container.ready):
        return None
    why = f"asks port {probe.port}, but the container listens on {listed(own)}"
    return why, LIKELY if shared or not probe.failures else CERTAIN


def _wrong_protocol(snapshot: Snapshot, workload: Workload, probe: _Probe, probes: list[_Probe]) -> _Verdict:
    speaks = probe.spec["httpGet.scheme"].text or _HANDLERS[probe.handler]
    opening = f"uses the wrong protocol: it sends {speaks} to port {probe.port}, but the container"
    for sign, truth in _WRONG_PROTOCOL:
        if re.search(sign, probe.said, re.IGNORECASE):
            return f"{opening} {truth}", CERTAIN
    if probe.handler not in ("httpGet", "grpc") or "connection refused" in probe.said:
        return None
    if (
        "statuscode" in probe.said
        and "statuscode: 415" not in probe.said
        and probe.spec.origin is probe.container.pod
    ):
        return None
    # Without a telling error, what the other probes and the Service say of this port decides.
    ports = [port for service in snapshot.cluster.services_of(workload) for port in service["spec.ports"]]
    labels = [
        (port["appProtocol"] or port["name"]).text.lower()
        for port in (*ports, *probe.container.spec["ports"])
        if probe.port in (port["targetPort"].text, port["containerPort"].text)
    ]
    witnesses = [other.handler.lower() for other in probes if other.port == probe.port and other is not probe]
    other = "http" if probe.handler == "grpc" else "grpc"
    if any(witness.startswith(other) for witness in witnesses):
        return f"{opening} answers its other probe in {'HTTP' if other == 'http' else 'gRPC'}", CERTAIN
    if probe.handler.lower() not in witnesses and (label := next((x for x in labels if other in x), "")):
        return f"{opening}'s port is declared as {label}", LIKELY
    return None


def _wrong_request(snapshot: Snapshot, workload: Workload, probe: _Probe, probes: list[_Probe]) -> _Verdict:
    if status := re.search(r"statuscode: (40[0-5])", probe.said):
        return (
            f"asks for the path {probe.spec['httpGet.path'].text or '/'}, which returns {status[1]}",
            CERTAIN,
        )
    if probe.handler == "exec" and re.search("(?i)(?:file|command|:) not found|no such file", probe.said):
        return f"runs a command that fails: {brief(probe.said, 120)}", LIKELY
    if probe.handler == "grpc" and re.search("NotFound|unknown service", probe.said):
        return f"asks for the gRPC service {probe.spec['grpc.service']}, which is unknown", CERTAIN
    return None


def _starved(snapshot: Snapshot, workload: Workload, probe: _Probe, probes: list[_Probe]) -> _Verdict:
    limit = probe.container.spec["resources.limits.cpu"]
    if 0 < limit.amount <= _STARVED_CORES and (_SLOW.search(probe.said) or _NOT_LISTENING.search(probe.said)):
        return f"gets no answer in time, as a CPU limit of {limit} throttles the container", LIKELY
    return None


def _too_hasty(snapshot: Snapshot, workload: Workload, probe: _Probe, probes: list[_Probe]) -> _Verdict:
    after_startup = probe.kind == "liveness" and any(other.kind == "startup" for other in probes)
    if probe.kind == "readiness" or after_startup or not probe.failures:
        return None
    timing = ", ".join(
        f"{name} {probe.spec[name].number(default)}"
        for name, default in (("initialDelaySeconds", 0), ("periodSeconds", 10), ("failureThreshold", 3))
    )
    needs = probe.container.spec["readinessProbe.initialDelaySeconds"].number()
    if probe.patience <= max(_HASTY_SECONDS, needs):
        return f"gives up too early, {probe.patience} s after the start ({timing})", CERTAIN
    born, died = probe.container.death["startedAt"].time, probe.container.death["finishedAt"].time
    shutdown = probe.container.pod["spec.terminationGracePeriodSeconds"].number(30)
    never_passed = born and died and (died - born).total_seconds() <= probe.patience + shutdown + 10
    if never_passed and probe.container.restarts > 1 and _NOT_LISTENING.search(probe.said):
        return f"gives up after {probe.patience} s ({timing}), before the container is listening", POSSIBLE
    return None
