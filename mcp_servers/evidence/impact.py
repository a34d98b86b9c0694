"""The rows of the tables that code reads again, and not only shows."""

from typing import Any, NamedTuple

from mcp_servers.evidence import Finding

PERCENTILES = (50, 90, 95, 99)
ENDPOINT_COLUMNS = ("endpoint", "failed", "total")
TRAIT_COLUMNS = ("field", "value", "failed", "total")


class Totals(NamedTuple):
    """The one row of a finding of the kind `impact`."""

    edge: str
    failed: int
    total: int
    failed_before: int
    total_before: int
    clients: int | None
    client_field: str | None
    """user or client."""
    course: str | None
    """ongoing or stopped."""
    last_failure: str | None
    last_request: str
    p90_ms: float | None
    p90_ms_before: float | None
    most_hit: str | None = None
    """The few clients with the most failures, in words."""
    middle: str | None = None
    """Halfway through, as a clock time."""
    failed_later: int = 0
    total_later: int = 0

    @classmethod
    def of(cls, finding: Finding) -> "Totals":
        return cls(**records(finding)[0])


def records(finding: Finding) -> list[dict[str, Any]]:
    """A table's rows, by column."""
    table = finding.table
    return [dict(zip(table.columns, row, strict=True)) for row in table.rows] if table else []
