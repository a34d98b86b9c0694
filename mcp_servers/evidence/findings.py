"""What every tool returns. Plain dataclasses, so that drawing them imports nothing heavy."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from mcp_servers.evidence.kinds import KINDS, Trait
from mcp_servers.evidence.problems import Problem

NOTABLE = 0.5
"""The strength above which an engineer would not call a finding noise."""

Outcome = Literal["data", "no_data", "failed"]

# fault: a mechanism in the component itself. symptom: something is off there, maybe as a victim.
# change: somebody did something to it. context: worth showing, never ranked.
Role = Literal["fault", "symptom", "change", "context"]
CallFailure = Literal[
    "refused", "timeout", "reset", "unresolved", "unreachable", "tls", "denied", "unavailable", "error"
]
Signal = Literal["errors", "latency", "saturation", "traffic", "silence", "config", "security", "other"]


@dataclass(frozen=True, kw_only=True)
class Window:
    start: datetime
    end: datetime


@dataclass(frozen=True, kw_only=True)
class Alert:
    title: str
    started_at: datetime | None = None
    collected_at: datetime | None = None
    component: str | None = None
    metric: str | None = None
    region: str | None = None
    """The AWS region that a CloudWatch alarm is in."""
    breaching: bool = False
    """Its source says that it is past its threshold now."""
    threshold: float | None = None
    fires_below: bool = False
    """The metric breaches when it is under the threshold, not over it."""


@dataclass(frozen=True, kw_only=True)
class Trend:
    """Points to chart, at epoch seconds, with the level that is normal for them."""

    times: tuple[float, ...]
    values: tuple[float, ...]
    unit: str = ""
    baseline: float | None = None


Cell = str | int | float | None


@dataclass(frozen=True, kw_only=True)
class Table:
    """One page of an answer that has rows."""

    columns: tuple[str, ...]
    rows: tuple[tuple[Cell, ...], ...]
    more: int = 0
    """Rows after these."""


@dataclass(frozen=True, kw_only=True)
class Step:
    text: str
    commands: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Runbook:
    title: str
    source: str
    steps: tuple[Step, ...]
    warnings: tuple[str, ...] = ()
    """What it forbids or cautions against as a whole. A command in one is never offered."""


@dataclass(frozen=True, kw_only=True)
class Advice:
    """What to do about a finding, with its values filled in and quoted."""

    kind: Literal["check", "mitigate"]
    text: str
    command: str = ""


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One fact, with all that is needed to show it where the source is out of reach."""

    kind: str
    """What found it, such as new_pattern, shift or deploy. kinds.py lists them all."""
    summary: str
    """One sentence about the component, made from the data, without the component's name in front."""
    source: str
    excerpt: str
    """The source's own text."""
    rerun: str
    """A safely quoted command that shows the same evidence."""
    brief: str = ""
    """The most telling words first, with no component, time or count, for where the summary does not fit."""
    component: str | None = None
    role: Role = "context"
    signal: Signal = "other"
    strength: float = 0.0
    """How far from normal, from 0 to 1."""
    time: datetime | None = None
    """When it began."""
    ended: datetime | None = None
    """When it was last seen, if it has clearly stopped."""
    count: int | None = None
    slowdown: float | None = None
    """For latency: how many times the normal, across its percentiles."""
    deviation: float | None = None
    """For a series: how many standard deviations its furthest point lies from the mean before it."""
    blames: tuple[str, ...] = ()
    """Hosts or components that the evidence names as what failed it."""
    affects: tuple[str, ...] = ()
    """Components whose trouble this fault or change would account for."""
    explanation: str = ""
    """What broke and why, in plain words, where the mechanism is known. It is about whoever is at fault."""
    advice: tuple[Advice, ...] = ()
    failure: CallFailure | None = None
    """For an error that blames another: how the call failed."""
    status: int | None = None
    """The HTTP status, where the line is a request's."""
    signatures: tuple[str, ...] = ()
    """The ids of the catalogue's entries that its message matches."""
    targets: tuple[str, ...] = ()
    """What its message says was being used, such as a table or a queue."""
    mentions: tuple[str, ...] = ()
    """The other words in its message that look like names."""
    ports: tuple[int, ...] = ()
    commit: str = ""
    """The commit that it is, or that it deployed."""
    line: int | None = None
    """The excerpt's line number in the source, from 1."""
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    trace_end: tuple[str, ...] = ()
    """The rest of a stack trace that is longer than `after`, or its last lines."""
    trend: Trend | None = None
    table: Table | None = None
    runbook: Runbook | None = None

    def has(self, trait: Trait) -> bool:
        return trait in KINDS.get(self.kind, Trait.NONE)


@dataclass(frozen=True, kw_only=True)
class SystemMap:
    """What a source knows of the system's shape."""

    components: tuple[str, ...] = ()
    calls: tuple[tuple[str, str], ...] = ()
    """Caller, callee."""
    aliases: dict[str, str] = field(default_factory=dict)
    """A pod, address or other name, and the component it stands for."""
    runs_on: tuple[tuple[str, str], ...] = ()
    """Component, node."""
    software: dict[str, str] = field(default_factory=dict)
    """What a component runs, such as its images."""
    witnesses: tuple[str, ...] = ()
    """Probes and load generators: they see failures and never cause them."""
    silent: tuple[str, ...] = ()
    """Components whose logs were read, and are empty."""
    addresses: dict[str, str] = field(default_factory=dict)
    """HOST:PORT or a socket's path, and the component that listens there. A host of * is any local one."""
    last_seen: dict[str, datetime] = field(default_factory=dict)
    """When each component last gave a sign of ordinary work. Empty where the data is a snapshot of now."""


@dataclass(frozen=True, kw_only=True)
class ToolResult:
    read: str = ""
    """What was read, such as "12,400 lines in 6 files". Empty when nothing could be."""
    findings: tuple[Finding, ...] = ()
    problems: tuple[Problem, ...] = ()
    omitted: int = 0
    """Weaker findings left out to bound the result."""
    span: Window | None = None
    """The time that the data covers, baseline aside."""
    compared: bool = False
    """Whether there was a normal period to compare with."""
    system: SystemMap | None = None
    bytes_scanned: int = 0
    outcome: Outcome = field(init=False, default="no_data")

    def __post_init__(self) -> None:
        # Derived, so that no tool can pass off a failed query as "nothing found".
        reasons = {problem.reason for problem in self.problems} - {"no_data"}
        failed = reasons - {"not_configured"} if self.read else reasons
        object.__setattr__(self, "outcome", "data" if self.findings else "failed" if failed else "no_data")
