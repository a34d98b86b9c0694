"""The answer about one client: an address that the question names, or the scanner that it speaks of."""

from collections.abc import AsyncIterator

from agents.engine.answers.question import Question
from agents.engine.answers.situation import Situation, counts_by
from mcp_servers.evidence.bounds import listed
from mcp_servers.evidence.impact import records
from mcp_servers.evidence.times import clock

_SCANNER = r"scanners?|scanning|probing|(?:the|this|that|a) scan|bots?|crawlers?|scrapers?"
_PROBES = 10  # requests
_SHOWN = 8


async def one_client(now: Situation, asked: Question) -> AsyncIterator[str]:
    """Nothing, where the question is about no such client."""
    client, lead_in = asked.address, ""
    if not client and asked.has(_SCANNER) and not asked.has("table|seq\\w*|index|quer\\w+"):
        for table in await now.call("aggregate", where=["status = 404"], group_by=["client"]):
            for row in (row for row in records(table.finding)[:1] if row["count"] >= _PROBES):
                client = row["client"]
                lead_in = f"The client with the most 404s is {client}, with {row['count']:,}. [{table.id}]\n"
    where = [f"client = {client}"]
    statuses = await now.call("aggregate", where=where, group_by=["status"]) if client else ()
    if not (statuses and statuses[0].finding.count):
        return
    entry, window = statuses[0], now.state.window
    yield f"{lead_in}{entry.finding.summary.partition('; ')[0]}. [{entry.id}]"
    counts = [f"{row['status']} for {row['count']:,}" for row in records(entry.finding)]
    yield f"By status: {listed(counts, _SHOWN)}."
    for table in await now.call("aggregate", where=where, group_by=["endpoint"]):
        yield f"By endpoint: {counts_by(table, 'endpoint', _SHOWN)}. [{table.id}]"
    end = f", and they end at {clock(window.end)}" if window else ""
    yield f"I cannot tell who or where that client is. The logs hold only its requests{end}."
