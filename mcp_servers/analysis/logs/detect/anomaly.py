"""A template that behaves unusually, before it is made a finding."""

from datetime import datetime
from typing import NamedTuple

import numpy as np

from mcp_servers.analysis.logs.index.cells import UNTIMED, Cells
from mcp_servers.analysis.logs.index.store import LogWindow, Store
from mcp_servers.analysis.logs.parse.severity import Severity
from mcp_servers.analysis.logs.recognise.blame import is_own_failure
from mcp_servers.analysis.logs.recognise.meaning import own_words
from mcp_servers.analysis.logs.recognise.messages import Message
from mcp_servers.evidence.times import from_epoch
from mcp_servers.knowledge.catalogue import matching

LEAST_NORMAL = 120.0
"""Seconds of log that must precede an alert to show what is normal."""
REPEATED = 3
STALE = 3600.0
"""Seconds. What has not been seen for this long is no reason for today's trouble."""
LONG_LOG = 600.0
"""Seconds. A log this long shows its own normal, and an error that runs through it is no news."""


class Anomaly(NamedTuple):
    kind: str
    series: int
    strength: float
    position: int
    time: float | None
    events: int
    lead_in: str
    normal_rate: float | None = None


def strongest(scores: np.ndarray) -> list[int]:
    """The indexes of the positive scores, highest first, and no more than are worth a closer look."""
    positive = np.flatnonzero(scores > 0)
    return list(positive[np.argsort(-scores[positive], kind="stable")][:2000].tolist())


def is_grave(store: Store, series: int, count: float) -> bool:
    """By the general rules. One bad password or one bad request is no outage."""
    if store.severity_of[series] < Severity.ERROR:
        return False
    text = own_words(store.template(series).text)
    return is_own_failure(text) and (
        count >= REPEATED or any(one.decisive for one in matching(text, "own_fault"))
    )


def times(count: int, like: bool = False) -> str:
    """`like`: an example follows, and the other lines may differ from it in their values."""
    return "once" if count == 1 else f"{count:,} {'lines like' if like else 'times'}"


def in_window(message: Message, view: LogWindow) -> Cells:
    cells = message.cells
    inside = (cells.time == UNTIMED) | ((cells.last >= view.start) & (cells.time <= view.end))
    return cells.where(inside & (not message.baseline))


def served(store: Store, view: LogWindow) -> Cells:
    """The requests that succeeded."""
    return view.current.where(store.status_of[view.current.key] == 200)


def is_serving(store: Store, view: LogWindow, within: float) -> bool:
    """Whether a request succeeded in the window's last seconds."""
    return bool((served(store, view).last >= view.end - within).any())


def ended(cells: Cells, began: float | None, count: int, view: LogWindow) -> datetime | None:
    """The last occurrence, if the calm since is much longer than the usual gap."""
    if not (began and count):
        return None
    last = float(cells.last.max())
    least = min(60, max(20, (view.end - view.start) / 3))
    return from_epoch(last) if view.busy_until - last > max(least, 8 * (last - began) / count) else None
