"""What each component runs, and where it listens, by its own lines."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import filterfalse

from mcp_servers.analysis.logs.index.store import Store
from mcp_servers.analysis.logs.recognise.calls import (
    listened_at,
)
from mcp_servers.analysis.logs.recognise.messages import Message
from mcp_servers.knowledge import addresses
from mcp_servers.knowledge.names import is_bare, is_change_tool
from mcp_servers.knowledge.software import (
    Software,
    named,
    writer_of,
)

_LINES_TRIED = 4


def software_of(messages: Sequence[Message], components: Sequence[str]) -> dict[str, Software]:
    """By a component's name where that is a program's, else by how it writes, else by a word of its name."""
    lines: defaultdict[str, list[str]] = defaultdict(list)
    for message in messages:
        if len(lines[message.writer]) < _LINES_TRIED or message.meaning.lifecycle:
            lines[message.writer].append(message.examples[0].partition("\n")[0])
    found = {}
    for name in filterfalse(is_change_tool, components):  # its log holds the output of what it runs
        by_name = named(name)
        certain = by_name and (is_bare(name) or by_name.kind == "exporter")
        if program := by_name if certain else writer_of("\n".join(lines[name][:40])) or by_name:
            found[name] = program
    return found


def listeners_in(store: Store, messages: Sequence[Message]) -> dict[str, str]:
    """An address that several components claim, as on different hosts, tells nothing."""
    claims: defaultdict[str, set[str]] = defaultdict(set)
    for message in messages:
        ready = message.meaning.lifecycle
        if (
            store.status_of[message.series]
            or message.meaning.is_trouble
            or store.severity_of[message.series] > 1
        ):
            continue
        found = [address for line in message.examples for address in listened_at(line)]
        if ready and ready.signature.event in ("start", "ready") and "unit" not in ready.values:
            if "port" in ready.values:
                found.append(addresses.address(ready.values.get("host", ""), ready.values["port"]))
            found.append(ready.values.get("socket", ""))
        for address in filter(None, found):
            claims[address].add(message.writer)
    return {address: names.pop() for address, names in claims.items() if len(names) == 1}
