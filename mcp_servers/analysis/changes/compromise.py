"""Signs that a principal is in the wrong hands. What it also did in the baseline is no sign."""

import ipaddress
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from functools import lru_cache

from mcp_servers.analysis.changes.acts import gains_foothold, suspicious_act
from mcp_servers.analysis.changes.history import History, distinct_writes, within
from mcp_servers.analysis.changes.resources import MAX_AFFECTED, learn_names, resources
from mcp_servers.cancellation import checkpoint
from mcp_servers.evidence import Finding
from mcp_servers.evidence.artifacts import Scope
from mcp_servers.evidence.bounds import listed
from mcp_servers.evidence.times import clock
from mcp_servers.evidence.trail import TrailRecord

BURST = 5
BURST_PERIOD = timedelta(minutes=10)
_PROBING_ACTIONS = 4
"""A program that lost a permission repeats a call or two. A stranger tries many."""
_LONG_BEFORE = timedelta(hours=1)
_ROAMING_NETWORKS = 4
_CONTEXT_CALLS = 20


def find_signs(history: History, scope: Scope, onset: datetime | None) -> list[Finding]:
    """The most damning first."""
    names = learn_names(history.baseline + history.calls)
    earlier = [call for call in history.calls if scope.since and call.time < scope.since]
    usual, before = _by_principal(history.baseline), _by_principal(earlier)
    signs: list[Finding] = []
    for principal, calls in _by_principal(within(history.calls, scope)).items():
        checkpoint()
        normal = usual[principal]
        strangers = list(_new_addresses(calls, normal + before[principal], names))
        own = [*_root_use(calls, normal), *_acts(calls, normal, names), *_denials(calls, normal, onset)]
        # Each further kind of sign makes an innocent reading of the others less likely.
        kinds = {sign.kind for sign in strangers + own if sign.role == "fault" and sign.strength >= 0.5}
        doubt = 0.6 ** max(len(kinds) - 1, 0)
        signs += [
            replace(sign, strength=round(1 - (1 - sign.strength) * doubt, 3)) if sign.kind in kinds else sign
            for sign in strangers + own
        ]
    return sorted(signs, key=lambda sign: (-sign.strength, sign.time))


def _by_principal(calls: list[TrailRecord]) -> defaultdict[str, list[TrailRecord]]:
    grouped: defaultdict[str, list[TrailRecord]] = defaultdict(list)
    for call in calls:
        grouped[call.principal].append(call)
    return grouped


def _root_use(calls: list[TrailRecord], normal: list[TrailRecord]) -> Iterator[Finding]:
    habits = {(call.action, _network(call.address)) for call in normal}
    used = [
        call
        for call in calls
        if call.by_root
        and not (call.by_aws or call.error or call.invoked_by)
        and (call.action, _network(call.address)) not in habits
    ]
    if used:
        no_mfa = any(call.logged_in_without_mfa for call in used)
        changed = any(call.writes and call.action != "ConsoleLogin" for call in used)
        brief = f"Root account used{' without MFA' * no_mfa}"
        summary = f"{brief} {_whence(used[0])}: {_actions(used)}."
        yield _sign("root_used", brief, summary, 0.75 if no_mfa or changed else 0.55, used)


def _acts(calls: list[TrailRecord], normal: list[TrailRecord], names: dict[str, str]) -> Iterator[Finding]:
    habits = {
        (act, resources(call, names)[0]) for call in distinct_writes(normal) if (act := suspicious_act(call))
    }
    for call in distinct_writes(calls):
        if act := suspicious_act(call):
            target = resources(call, names)[0]
            if (act, target) not in habits:
                habits.add((act, target))
                brief = act.did.replace("{}", target or "the account", 1)
                summary = f"{brief} ({call.action} {_whence(call)})."
                yield _sign(act.kind, brief, summary, act.strength, [call], affects=[target])


def _denials(
    calls: list[TrailRecord], normal: list[TrailRecord], onset: datetime | None
) -> Iterator[Finding]:
    always_denied = {call.action for call in normal if call.denied}
    denied = [call for call in calls if call.denied and call.action not in always_denied]
    starts = (i for i, call in enumerate(denied[BURST - 1 :]) if call.time - denied[i].time <= BURST_PERIOD)
    if (start := next(starts, None)) is None:
        return
    burst = denied[start:]
    actions = {call.action for call in burst}
    summary = f"A burst of {len(burst):,} calls was denied, starting {_whence(burst[0])}: {_actions(burst)}."
    brief = f"Denied {_actions(burst)}"
    if len(actions) >= _PROBING_ACTIONS and not burst[0].by_aws:
        yield _sign("denial_burst", brief, summary, 0.7, burst)
    elif actions == {"ConsoleLogin"}:
        guessed = {call.address for call in burst} & {
            call.address
            for call in calls
            if call.action == "ConsoleLogin" and not call.error and call.time >= burst[BURST - 1].time
        }
        summary = f"{len(burst):,} console logins failed, starting {_whence(burst[0])}"
        summary += ", and then one succeeded." if guessed else "."
        yield _sign("denial_burst", brief, summary, 0.8 if guessed else 0.45, burst)
    else:
        chronic = onset is not None and onset - burst[0].time > _LONG_BEFORE
        yield replace(_sign("denial_burst", brief, summary, 0.2 if chronic else 0.55, burst), role="symptom")


def _new_addresses(
    calls: list[TrailRecord], known: list[TrailRecord], names: dict[str, str]
) -> Iterator[Finding]:
    """Credentials that turn up at another address and do there what they never did."""
    habits = {call.action for call in known if not call.error}
    # A role is used from anywhere, but each of its sessions has a home, as each user has.
    homes: defaultdict[str, set[str]] = defaultdict(set)
    for call in known:
        homes[call.who].add(call.address)
    visits: defaultdict[tuple[str, str], list[TrailRecord]] = defaultdict(list)
    for call in calls:
        home = homes[call.who]
        if _network(call.address) and home and call.address not in home:
            visits[call.who, call.address].append(call)
        elif not call.by_aws:
            home.add(call.address)
            if not visits:
                habits.add(call.action)
    networks = {who: set(map(_network, home)) for who, home in homes.items()}
    for (who, address), visit in visits.items():
        novel = [call for call in visit if call.action not in habits]
        acts = {(call.action, call.payload) for call in distinct_writes(novel) if suspicious_act(call)}
        hostile = [
            call
            for call in novel
            if gains_foothold(call)
            or (call.writes and not call.error and (call.action, call.payload) in acts)
        ]
        refused = [call for call in novel if call.denied]
        near = _network(address) in networks[who] or len(networks[who]) >= _ROAMING_NETWORKS
        excusable = 1 if near or visit[0].with_mfa else 0
        if _kinds(hostile) <= excusable and _kinds(refused) < _PROBING_ACTIONS:
            continue
        first = visit[0]
        credential = f"Access key {first.key}" if first.key else "Its login"
        brief = f"{credential} used from a new address, {address}"
        summary = (
            f"{credential} was used from a new address, {address}, at {clock(first.time)}, "
            f"then for {_actions(hostile or refused)}"
            f"{f', with {len(refused):,} calls denied' * (len(refused) > 1)}; it may be leaked or stolen."
        )
        gained = [call for call in hostile if not call.error]
        strength = 0.92 if _kinds(gained) > 1 + excusable else 0.7
        touched = (resources(call, names)[0] for call in distinct_writes(visit))
        yield _sign("new_address", brief, summary, strength, visit, affects=touched)


def _kinds(calls: list[TrailRecord]) -> int:
    return len({call.action for call in calls})


@lru_cache(maxsize=4096)
def _network(address: str) -> str | None:
    """The block of neighbours, such as a NAT pool. None inside a VPC or inside AWS."""
    if address.startswith(("10.", "192.168.", *(f"172.{block}." for block in range(16, 32)))):
        return None
    try:
        return str(ipaddress.ip_network((address, 48 if ":" in address else 24), strict=False))
    except ValueError:
        return None


def _whence(call: TrailRecord) -> str:
    return f"{f'from {call.address} ' if call.address else ''}at {clock(call.time)}"


def _actions(calls: list[TrailRecord]) -> str:
    return listed(list(dict.fromkeys(call.action for call in calls)), 4)


def _sign(
    kind: str,
    brief: str,
    summary: str,
    strength: float,
    calls: list[TrailRecord],
    affects: Iterable[str | None] = (),
) -> Finding:
    first = calls[0]
    return replace(
        first.cite(kind, summary, brief),
        component=first.principal,
        role="fault",
        signal="security",
        strength=strength,
        count=len(calls),
        affects=tuple(dict.fromkeys(name for name in affects if name and name != first.principal))[
            :MAX_AFFECTED
        ],
        after=tuple(call.excerpt() for call in calls[1 : _CONTEXT_CALLS + 1]),
    )
