"""What a metric measures, told from the words in its name."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from mcp_servers.evidence import Signal


@dataclass(frozen=True)
class Aspect:
    name: str
    """As a summary says it."""
    signal: Signal
    bad: Literal["up", "down", "either"]
    words: str
    own_limit: bool = False
    """A slow dependency does not use it up, so running out of it is the component's own fault."""


_TIME = (
    r"latency|duration|elapsed|(response|integration|request|query|processing|wait) time|rtt|delay|p\d\d\d?"
)
_OUTBOUND = "client|outbound|outgoing|upstream|downstream|dependency"

CPU_THROTTLING = Aspect("CPU throttling", "saturation", "up", r"cfs|cpu.* throttl\w*", own_limit=True)
AVAILABILITY = Aspect("availability", "errors", "down", r"availab\w*|success\w*|uptime|up|healthy|ready")
RETRANSMITS = Aspect("network retransmits", "other", "up", r"re?tr?ans\w*|packets? (loss|lost|drop\w*)")
THROTTLING = Aspect("throttling", "errors", "up", r"throttl\w*")
BACKLOG = Aspect("backlog", "saturation", "up", r"queue\w*|backlog|lag|depth|age|visible")
CACHE_HITS = Aspect("cache hits", "other", "down", r"hits?")
LATENCY = Aspect("latency", "latency", "up", _TIME)
OUTBOUND_LATENCY = Aspect("latency of its outgoing calls", "latency", "up", rf"({_OUTBOUND}).* ({_TIME})")
HEADROOM = Aspect(
    "headroom", "saturation", "down",
    r"free\w*|idle|balance|remaining|"
    r"(memory|mem|disk|storage|space|filesystem).* avail\w*|avail\w* (memory|bytes)",
    own_limit=True,
)  # fmt: skip
TRAFFIC = Aspect(
    "traffic", "traffic", "either",
    r"requests?|rps|qps|tps|ops|throughput|workload|invocations|count|total|calls|orders|messages|"
    r"queries|network|bytes|packets|syscall|consumed|iops",
)  # fmt: skip
OTHER = Aspect("level", "other", "either", r"$^")

# The first match wins, so the narrower come first.
_ASPECTS = (
    CPU_THROTTLING,
    THROTTLING,
    RETRANSMITS,
    Aspect(
        "errors", "errors", "up",
        r"err|errors?|fail\w*|faults?|[45] ?xx|5\d\d|exceptions?|timeouts?|reject\w*|denied|"
        r"drop\w*|restarts?|un ?healthy|unavailable|oom\w*|evict\w*|deadlocks?",
    ),
    HEADROOM,
    Aspect("capacity", "config", "down", r"provisioned|limit|max conn\w*|desired|replicas|running tasks?"),
    CACHE_HITS,
    OUTBOUND_LATENCY,
    LATENCY,
    AVAILABILITY,
    Aspect("CPU", "saturation", "up", r"cpu\w*", own_limit=True),
    Aspect("memory", "saturation", "up", r"mem|memory|heap|rss|swap|gc", own_limit=True),
    Aspect("waiting", "saturation", "up", r"locks?|pending|wait\w*"),
    BACKLOG,
    Aspect("disk", "saturation", "up", r"(disk|storage|filesystem|fs|volume|inodes?) (us|util)\w*", True),
    Aspect("connections", "saturation", "up", r"conn\w*|pool|threads?|goroutines|fds|concurren\w*|sessions"),
    Aspect("load", "saturation", "up", r"load\d*"),
    TRAFFIC,
)  # fmt: skip
_PATTERNS = [(aspect, re.compile(rf"\b({aspect.words})\b")) for aspect in _ASPECTS]
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=\d)(?=[a-z]{3})|[^A-Za-z0-9%]+")
_UNIT = re.compile(r"\((%|[a-zA-Zµ]{1,3})\)|[_ .](ms|seconds|bytes|percent|pct)\b")
_PERCENT = re.compile(r"%|\b(percent\w*|pct|utili[sz]ation|util)\b")


@lru_cache(maxsize=4096)
def words_of(metric: str) -> str:
    return _WORD_BREAK.sub(" ", metric).lower().strip()


@lru_cache(maxsize=4096)
def aspect_of(metric: str) -> Aspect:
    return next((aspect for aspect, pattern in _PATTERNS if pattern.search(words_of(metric))), OTHER)


def names_a_metric(text: str) -> bool:
    return aspect_of(text) is not OTHER


def unit_of(metric: str) -> str:
    if _PERCENT.search(words_of(metric)):
        return "%"
    match = _UNIT.search(metric)
    return (match[1] or match[2]).replace("seconds", "s") if match else ""


def is_about_host(metric: str) -> bool:
    return words_of(metric).startswith(("node ", "host "))
