"""What stands between an answer and certainty, in words that say which evidence would settle it."""

from collections.abc import Sequence

from agents.ranking.inputs import RankingInput
from agents.ranking.system import System
from agents.ranking.weighting import FAINT, WeightedFinding
from agents.report import Reply
from mcp_servers.evidence import NOTABLE, Finding, Trait
from mcp_servers.evidence.bounds import clip

_LATEST_POINTS = 2
_MANY = 20  # lines
_HEAVY = 0.025  # the strength of a standing error on one line in twenty


def alert_is_quiet(case: RankingInput) -> bool:
    """The alerting signal was read, has a baseline, and shows no lasting shift."""
    signal = _alerting_signal(case)
    if signal is None or not signal.result.compared or _is_breaching(case, signal):
        return False
    findings = [entry.finding for entry in signal.evidence]
    return all(f.role == "context" or (f.strength < NOTABLE and f.ended is not None) for f in findings)


def why_not_healthy(case: RankingInput, weighted_findings: Sequence[WeightedFinding]) -> str:
    """With no cause to name: the reason not to say healthy, or nothing."""
    signal = _alerting_signal(case)
    if case.unfinished:
        return f"No cause so far, but these did not finish: {', '.join(case.unfinished)}."
    if case.failures:
        return "No cause in what could be read. The evidence that is missing may decide it."
    if case.focus or case.ruled_out:
        return "No cause is left within your focus and what you ruled out. Widen either to see more."
    if not (read := [reply for reply in case.replies if reply.result.read and reply.result.span]):
        return "Nothing that shows the system's state was read. Add logs or metrics for the window."
    if case.alert and signal is None:
        name = (
            "/".join(filter(None, (case.alert.component, case.alert.metric)))
            if case.alert.metric
            else "the alert"
        )
        return f"Nothing stands out, but the signal behind {name} was not read. Add that metric to decide it."
    if signal and _is_breaching(case, signal):
        return "The alerting signal is still breaching, and nothing read explains it. Try an earlier --since."
    if not (signal.result.compared if signal else any(reply.result.compared for reply in read)):
        return (
            "No normal period to compare with. Add --baseline, or an earlier "
            f"--since.{_steady_errors_note(case)}"
        )
    if signal and not alert_is_quiet(case):
        return (
            "The alerting signal shifted, and nothing read explains it. Add its dependencies' logs or traces."
        )
    heavy = any(e.finding.has(Trait.STEADY) and e.finding.strength >= _HEAVY for e in case.evidence)
    if heavy and not signal:
        return f"Nothing changed, but the trouble may be older than the baseline.{_steady_errors_note(case)}"
    if witnessed := [
        c for c in weighted_findings if c.finding.role != "change" and not signal and _is_worrying(c.finding)
    ]:
        first = witnessed[0]
        said = f"{clip(first.finding.summary.rstrip('.') + '.', 160)} [{first.evidence.id}]"
        return f"Nothing read explains the change in {first.component}: {said} Add evidence from around it."
    return ""


def what_would_decide(case: RankingInput, leads: Sequence[str], system: System) -> str:
    first = leads[0]
    if case.failures:
        return f"The evidence against {first} is weak, and some is missing. {case.failures[0].fix}"
    if not system.is_linked(first) and len(system.observed) > 1:
        return f"{first} may be a victim. Traces or a call graph (topology.csv) would show what it waits on."
    rivals = " and ".join(leads[:2])
    if not any(reply.result.compared for reply in case.replies):
        return f"There is no normal period to compare with. A --baseline would show what is new in {rivals}."
    return f"The evidence is weak. Logs, traces and changes of {rivals} around the onset would decide it."


def what_was_read(case: RankingInput) -> str:
    read = [
        r.result.read
        for r in case.replies
        if r.result.read and r.tool not in ("series", "call_graph", "search_runbooks")
    ]
    signal = _alerting_signal(case)
    calm = f" {signal.evidence[0].finding.summary} [{signal.evidence[0].id}]" if signal else ""
    return f"Read {'; '.join(dict.fromkeys(read))}.{calm}{_steady_errors_note(case)}"


def _is_worrying(finding: Finding) -> bool:
    if finding.has(Trait.SAMPLED) and finding.signal in ("errors", "latency"):
        return finding.strength >= (0.8 * NOTABLE if finding.ended else FAINT)
    is_many = finding.has(Trait.LOGGED) and finding.signal == "errors" and (finding.count or 0) >= _MANY
    return finding.strength >= (0.9 * NOTABLE if is_many and not finding.ended else NOTABLE)


def _steady_errors_note(case: RankingInput) -> str:
    errors = [
        entry
        for entry in case.evidence
        if entry.finding.has(Trait.STEADY) or entry.finding.has(Trait.UNCOMPARED)
    ]
    loudest = max(errors, key=lambda entry: entry.finding.count or 0, default=None)
    return (
        f" Some errors are not known to be new, most of them in {loudest.finding.component}. [{loudest.id}]"
        if loudest
        else ""
    )


def _alerting_signal(case: RankingInput) -> Reply | None:
    return next((reply for reply in case.replies if reply.tool == "series" and reply.evidence), None)


def _is_breaching(case: RankingInput, signal: Reply) -> bool:
    alert, trend = case.alert, signal.evidence[0].finding.trend
    if alert is None or alert.breaching or alert.threshold is None or trend is None:
        return bool(alert and alert.breaching)
    latest = trend.values[-_LATEST_POINTS:]
    return min(latest) < alert.threshold if alert.fires_below else max(latest) > alert.threshold
