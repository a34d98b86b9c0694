"""Calls that fail because the caller's configuration points where nothing is."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from mcp_servers.analysis.logs.detect.anomaly import REPEATED, in_window
from mcp_servers.analysis.logs.detect.known_faults import counted_finding, in_order
from mcp_servers.analysis.logs.detect.lifecycle import DIED, DOWN, Event, Histories
from mcp_servers.analysis.logs.index.cells import UNTIMED
from mcp_servers.analysis.logs.index.store import LogWindow
from mcp_servers.analysis.logs.recognise.identity import Callee
from mcp_servers.analysis.logs.recognise.messages import Message
from mcp_servers.analysis.logs.recognise.recognition import Recognition
from mcp_servers.evidence import Finding
from mcp_servers.evidence.times import clock, from_epoch

_AT_ONCE = 10.0
"""Seconds between a reload and the first failure, within which the two are no coincidence."""
_NEAR = 120.0
_CHECK = {"text": "See which ports are open, and compare {component}'s configuration", "command": "ss -ltnp"}
_MITIGATION = {
    "text": "Correct the address in {component}'s configuration, or roll back its last change, and reload it",
    "risk": "a reload also applies any other edit",
}


def wrong_addresses(
    known: Recognition, view: LogWindow, histories: Histories
) -> Iterator[tuple[Finding, list[int]]]:
    """Each, with the series that it stands for."""
    groups: defaultdict[tuple[str, str], list[Message]] = defaultdict(list)
    for message in known.messages:
        if (callee := known.callee(message)) and len(in_window(message, view).key):
            groups[message.writer, callee.meant or callee.name].append(message)
    for (writer, name), messages in groups.items():
        refused = [
            message
            for message in messages
            if message.meaning.call.failure == "refused" or _is_stray(known, message)
        ]
        if not refused:
            continue
        cells = in_order([in_window(message, view) for message in refused])
        # A program's stderr can repeat its log, with no times.
        cells = cells.where(cells.time != UNTIMED) if cells.time.any() else cells
        began = min(
            filter(None, (float(in_window(message, view).time[0]) for message in messages)), default=0
        )
        changed = histories.changed_before(writer, float(cells.time[0]))
        stray = next((one for one in map(known.callee, refused) if one and one.meant), None)
        others = [
            one
            for one in groups
            if one[1] == name and one[0] != writer and not _relays_for(known, *one, writer)
        ]
        if stray:
            is_wrong = bool(changed or known.identity.kind(writer) == "proxy")
        else:
            is_wrong = (
                changed is not None and not others and _began_with(changed, began, writer, name, histories)
            )
        if is_wrong and cells.events.sum() >= REPEATED:
            finding = replace(
                counted_finding(known, view, cells, "known_fault"),
                explanation=_explanation(known, name, stray, changed),
                advice=known.steps(_CHECK, _MITIGATION, {"component": writer}),
                blames=(),
                failure=None,
                strength=0.9 if stray else 0.75,
            )
            yield finding, [message.series for message in messages]


def _is_stray(known: Recognition, message: Message) -> bool:
    callee = known.callee(message)
    return bool(callee and callee.meant)


def _relays_for(known: Recognition, caller: str, callee: str, proxy: str) -> bool:
    """A caller that goes through the proxy only repeats what the proxy says."""
    calls = (one.meaning.call for one in known.messages if one.writer == caller and known.callee(one))
    return known.identity.kind(proxy) == "proxy" and all(
        call.failure in ("unavailable", "error") for call in calls
    )


def _began_with(changed: Event, began: float, writer: str, callee: str, histories: Histories) -> bool:
    """Calls worked until the caller was changed on purpose, and nothing happened to the callee."""
    if not -2 <= began - changed.time <= _AT_ONCE:
        return False
    mishaps = [event for event in histories.of.get(writer, ()) if event.what in DIED]
    mishaps += [event for event in histories.of.get(callee, ()) if event.what in DOWN]
    return all(abs(event.time - began) > _NEAR for event in mishaps)


def _explanation(known: Recognition, name: str, stray: Callee | None, changed: Event | None) -> str:
    since = f"Since its {changed.noun} at {clock(from_epoch(changed.time))}, its" if changed else "Its"
    if not stray:
        return f"{since} connections to {name} are refused: its configuration likely has a wrong port"
    is_socket = stray.address.startswith("/")
    right = max(known.identity.addresses_of(name), key=lambda address: address.startswith("/") == is_socket)
    return (
        f"{since} configuration points at the wrong {'socket' if is_socket else 'port'}: "
        f"nothing listens at {stray.address}, and {name} listens at {right}"
    )
