"""A change is suspect when trouble that nothing else explains follows it."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta

from agents.ranking.clues import HALF, Clue
from agents.ranking.supports import Support, Suspect
from agents.ranking.system import System
from mcp_servers.evidence import NOTABLE

CLOCK_SLACK = timedelta(seconds=90)
"""A sample is stamped with the start of its period, and clocks differ."""

_HALF_LIFE = timedelta(minutes=15)

# What a change to shared infrastructure is called, and the errors that it gives when it goes wrong.
_CONSEQUENCES = [
    (re.compile(change, re.IGNORECASE), re.compile(error, re.IGNORECASE))
    for change, error in (
        (r"security.?group|network.?(acl|policy)|route|gateway|firewall|vpc|subnet",
         r"(connect|dial).{0,120}time[d ]*out|time[d ]*out.{0,40}connect|unreachable|no route|ETIMEDOUT"),
        (r"policy|role|permission|grant", r"access.?denied|not authori[sz]ed|forbidden|unauthori[sz]ed"),
        (r"secret|password|credential|access.?key|kms|DisableKey",
         r"authenticat|password|credential|access.?denied|invalid.{0,20}(key|token)|decrypt|kms"),
        (r"record.?set|hosted.?zone|dns", r"no such host|unknown.?host|nxdomain|resolv|ENOTFOUND"),
        (r"certificate|listener", r"certificate|tls|ssl|x509"),
    )
]  # fmt: skip
_CALLED_WRONGLY = re.compile(
    r"(?i)no such host|unknown.?host|nxdomain|not resolve|ENOTFOUND|refused|unauthori[sz]ed|forbidden|invalid"
    r"|bad request|denied|authenticat|does not exist|not found|unimplemented"
    r"|(status|returned|http|code)\W{0,3}4(?!08|29)\d\d\b"
)


def add_changes(
    changes: Sequence[Clue], found: dict[str, Suspect], system: System, onset: datetime | None
) -> None:
    troubled = {name: Suspect(name, [*suspect.supports]) for name, suspect in found.items()}
    worst = max((s.clue.weight for suspect in troubled.values() for s in suspect.supports), default=0)
    for change in changes:
        has_own_evidence = change.component in system.observed or system.is_linked(change.component)
        struck = [troubled[name] for name in (change.component, *change.affects) if name in troubled]
        if not (struck or has_own_evidence):
            struck = [suspect for suspect in troubled.values() if _fits(change, suspect)]
        for suspect in struck:
            fit = _closeness(change, suspect.began or onset) * min(1, suspect.strongest / NOTABLE)
            found[suspect.component].supports.append(Support(change, "changed", change.weight * fit))
        if worst and not struck:
            # Only its timing speaks against it, and less so if its target was watched and showed nothing.
            weight = (
                change.weight * _closeness(change, onset) * worst * (HALF**2 if has_own_evidence else HALF)
            )
            found.setdefault(change.component, Suspect(change.component)).supports.append(
                Support(change, "changed", weight)
            )


def excuses(accused: str, error: Clue, clues: Sequence[Clue]) -> float:
    """How far a change to the only caller that complains accounts for an error that a wrong call gets."""
    if not _CALLED_WRONGLY.search(error.finding.summary):
        return 0
    if any(accused in other.blames and other.component != error.component for other in clues):
        return 0
    changes = [clue for clue in clues if clue.finding.role == "change" and clue.component == error.component]
    return max((change.weight * _closeness(change, error.finding.time) ** 2 for change in changes), default=0)


def _fits(change: Clue, suspect: Suspect) -> bool:
    """For infrastructure with no telemetry: the errors name it, or are what such a change gives."""
    main = [
        s.finding
        for s in suspect.supports
        if s.finding.signal == "errors" and s.weight >= suspect.strongest * HALF
    ]
    errors = " ".join(finding.summary for finding in main)
    ports = re.findall(r"\bports? (\d{2,5})\b", change.finding.summary)
    if ports and (named := re.findall(r"(?:[a-z]:|\.\d+:|port[ =])(\d{2,5})\b", errors)):
        return not set(ports).isdisjoint(named)
    return bool(re.search(rf"(?<![\w-]){re.escape(change.component)}(?![\w-])", errors)) or any(
        kind.search(change.finding.summary) and error.search(errors) for kind, error in _CONSEQUENCES
    )


def _closeness(change: Clue, began: datetime | None) -> float:
    if began is None or change.finding.time is None:
        return HALF
    lead = began - change.finding.time
    return 0 if lead < -CLOCK_SLACK else float(HALF ** (max(lead, timedelta()) / _HALF_LIFE))
