"""Finds the resources that a component's errors name: its dependencies, where nothing traces its calls."""

import re
from collections.abc import Set
from datetime import datetime

from mcp_servers.aws.client import Aws
from mcp_servers.aws.log_lines import milliseconds
from mcp_servers.aws.names import words
from mcp_servers.evidence import Window

_LINES = 1000
_TROUBLE = re.compile(
    r"(?i)error|exception|fatal|warn|fail|throttl|timed? ?out|refused|denied|unavailable|exceeded"
)
_NAME = re.compile(r"[\w-]+")
_CALLER = re.compile(r"(?i)\b(?:(?:request|call|message|connection)s? from|caller|client)\W{1,4}[\w-]+")


def blamed_in(aws: Aws, group: str, window: Window, onset: datetime | None, resources: Set[str]) -> set[str]:
    """From one free page of the group: the first after the onset, or else the newest."""
    from_onset = onset is not None and window.start <= onset < window.end
    span = Window(start=onset, end=window.end) if onset and from_onset else window
    asked = {"logGroupName": group, "limit": _LINES, "startFromHead": from_onset, **milliseconds(span)}
    lines = (event["message"] for event in aws.call("logs", "FilterLogEvents", **asked).get("events", ()))
    named = {name for line in lines if _TROUBLE.search(line) for name in _NAME.findall(_CALLER.sub("", line))}
    return {name for name in named & resources if words(name)}  # a table can be called main, or errors
