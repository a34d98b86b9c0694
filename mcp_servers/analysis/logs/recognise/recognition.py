"""All that is recognised in a store of logs, whatever the window."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property

from mcp_servers.analysis.logs.index.store import Store
from mcp_servers.analysis.logs.parse.severity import Severity
from mcp_servers.analysis.logs.recognise.calls import Call
from mcp_servers.analysis.logs.recognise.identity import Callee, Identity
from mcp_servers.analysis.logs.recognise.meaning import Meaning, own_words
from mcp_servers.analysis.logs.recognise.messages import Message, read_messages
from mcp_servers.evidence.artifacts import ReadingOptions
from mcp_servers.evidence.findings import Advice
from mcp_servers.knowledge import addresses
from mcp_servers.knowledge.advice import advice
from mcp_servers.knowledge.catalogue import with_user_entries
from mcp_servers.knowledge.data import wording
from mcp_servers.knowledge.names import is_generic, is_witness
from mcp_servers.knowledge.software import DATA_KINDS, SERVER_KINDS, programs

# How a database's own log names the account that a session belongs to.
_ACCOUNT = re.compile(r"\] ([\w-]+)@[\w-]+ [A-Z]+:  |\buser[:=]? ?['\"]([\w-]+)")
_MOST_BEHIND = 12
_FEW_LINES = 60
_DOUBTFUL = re.compile(wording("doubtful"))


class Recognition:
    def __init__(self, store: Store, options: ReadingOptions) -> None:
        self.store = store
        self.signatures = with_user_entries(options.catalogue)
        self.messages = read_messages(store, self.signatures)
        self.message_of = {message.series: message for message in reversed(self.messages)}
        self.identity = Identity(store, self.messages, options.aliases)
        self.routine = self._regrade()
        """The series that are known to be no sign of an outage."""
        self.severities = store.severity_of.copy()
        """As they are whatever the window."""

    def callee(self, message: Message) -> Callee | None:
        return self._callees.get(id(message))

    def blamed_by(self, series: int) -> str:
        """Whom a series' lines blame. Empty for nobody."""
        callee = self.callee(self.message_of[series]) if series in self.message_of else None
        return callee.name if callee else ""

    def resolve(self, meaning: Meaning, writer: str, time: float) -> Callee | None:
        """Whom an event blames: the server whose error it quotes, or the callee of a call that failed."""
        if server := self._quoted_server(meaning, writer):
            call = replace(meaning.call, server=server, failure=None)
            found = self.identity.callee(call, writer, time)
            # The address may be a pooler's, which only passes the error on.
            if found is None or self.identity.kind(found.name) == "proxy":
                host = addresses.split(call.addresses[0])[0] if call.addresses and not found else ""
                return Callee(host) if host else self.identity.callee(Call(server=server), writer, time)
            return found
        if meaning.fault or not meaning.call.failure:
            return None
        return self.identity.callee(meaning.call, writer, time)

    def calls(self) -> Iterator[tuple[str, str]]:
        """Caller and callee, as far as the logs show."""
        yield from self.identity.relays()
        yield from self.identity.clients()
        for message in self.messages:
            callee, writer = self.callee(message), message.writer
            if is_witness(writer):
                continue
            if callee and callee.name in self.identity.components:
                yield writer, callee.name
            elif callee and callee.candidates:
                # A backend that cannot be reached is itself the cause, whatever runs there.
                if message.meaning.call.failure not in ("refused", "unreachable", "unresolved"):
                    yield from ((callee.name, name) for name in callee.candidates[:_MOST_BEHIND])
            elif (server := message.meaning.call.server) and len(found := self.identity.running(server)) == 1:
                yield from ((writer, name) for name in found if self.identity.kind(name) in DATA_KINDS)
            account = self.identity.kind(writer) in DATA_KINDS and _ACCOUNT.search(message.examples[0])
            if account and (name := account[1] or account[2]) in self.identity.applications:
                yield name, writer

    def values(self, component: str, called: str = "", caught: Mapping[str, str] = {}) -> dict[str, str]:
        """What the catalogue's texts about a component are filled with."""
        program = self.identity.program(component)
        known = (called, *self.identity.addresses_of(component), component)
        host, port = next((pair for pair in map(addresses.split, known) if pair[1]), ("", ""))
        is_server = program is not None and program.kind in SERVER_KINDS
        values = {
            "component": component,
            "address": called,
            "host": host.replace(addresses.ANY_HOST, "localhost")
            or (component if "." in component else "localhost"),
            "port": port or (str(program.ports[0]) if program and is_server and program.ports else ""),
            "unit": (program.unit if program and is_server else "")
            or (component if component != called else ""),
        }
        return {name: value for name, value in values.items() if value} | dict(caught)

    def steps(
        self, check: Mapping[str, str], mitigation: Mapping[str, str], values: Mapping[str, str]
    ) -> tuple[Advice, ...]:
        """The catalogue's commands are systemd's. A program under another supervisor gets that one's."""
        control = self.controls.get(values["component"])
        if control is None:
            return tuple(advice(check, mitigation, values))
        steps = advice(check, mitigation, {**values, "unit": control[1]})
        return tuple(replace(step, command=_under(control[0], step.command)) for step in steps)

    @cached_property
    def controls(self) -> dict[str, tuple[str, str]]:
        """By component: its supervisor's command, and its name there."""
        found = {}
        for message in self.messages:
            match = message.meaning.lifecycle
            program = programs().get(match.signature.software) if match else None
            if match and program and program.control and (unit := match.values.get("unit")):
                found[self.identity.component_named(unit) or unit] = program.control, unit
        return found

    @cached_property
    def _callees(self) -> dict[int, Callee | None]:
        return {
            id(message): self.resolve(message.meaning, message.writer, float(message.cells.time[0]))
            for message in self.messages
            if message.meaning.fault or message.meaning.call.failure
        }

    def _quoted_server(self, meaning: Meaning, writer: str) -> str:
        """The software whose own error this is, unless the writer is that software."""
        signature = meaning.fault.signature if meaning.fault else None
        program = programs().get(signature.software) if signature else None
        if not (signature and program) or self.identity.software.get(writer) is program:
            return ""
        if signature.role == "server_fault":
            is_itself = writer in self.identity.running(program.id) or (
                is_generic(writer) and not meaning.call.server
            )
            return "" if is_itself and not meaning.call.addresses else program.id
        return program.id if program.kind in DATA_KINDS and meaning.call.server == program.id else ""

    def _regrade(self) -> set[int]:
        """The catalogue knows better than a line's level how bad it is."""
        severity, routine, other = self.store.severity_of, set[int](), set[int]()
        for message in self.messages:
            meaning = message.meaning
            # An error that reaches a stack trace or a 500 was not handled, however ordinary it is.
            is_handled = (meaning.is_harmless or not message.frames) and self.store.status_of[
                message.series
            ] < 500
            (routine if meaning.routine and is_handled else other).add(message.series)
            if match := meaning.fault or meaning.failed_call:
                least = (
                    Severity.ERROR if match.signature.decisive or meaning.failed_call else Severity.WARNING
                )
                severity[message.series] = max(severity[message.series], least)
        if (lines := self.store.cells.events.sum()) <= _FEW_LINES and not severity.any():
            doubtful = [one for one in self.messages if _is_doubtful(one.examples[0].lower())]
            if sum(one.cells.events.sum() for one in doubtful) >= lines / 3:
                severity[[one.series for one in doubtful]] = Severity.WARNING
        severity[list(routine - other)] = Severity.NORMAL
        return routine - other


def _is_doubtful(line: str) -> bool:
    # One that says "error" and was still found normal was found so for a reason.
    return "error" not in line and bool(_DOUBTFUL.search(own_words(line)))


def _under(control: str, command: str) -> str:
    if found := re.fullmatch(r"(sudo )?systemctl (start|restart|status) (\S+).*", command):
        return f"{found[1] or ''}{control} {found[2]} {found[3]}"
    return "" if re.search(r"\bsystemctl\b|journalctl -u", command) else command
