"""What an error says about its cause: whom it blames, and whether the failure is the writer's own."""

import re
from collections.abc import Mapping

from mcp_servers.logs.names import workload

_NAME = r"[A-Za-z0-9][\w-]*+(?:\.[\w-]++)*+"
_QUOTE = r"""\\?["'`\[]?"""
_NAMED_PEERS = re.compile(
    rf"[a-z]://(?:[^\s/@]*+@)?({_NAME})"
    rf"|(?<![\w./-])({_NAME}):\d{{2,5}}\b(?![:.]\d|\))"
    rf"|(?i:lookup|resolution failed for|resolve(?: host)?:?|unknownhostexception:|enotfound|eai_again"
    rf"|not found in upstream|server (?:on|at)|(?:available|instances?) for(?: service)?:?|translate host name)"
    rf" {_QUOTE}({_NAME})"
    rf"|(?i:\b(?:host|upstream|peer|target|backend|dependency|endpoint))={_QUOTE}({_NAME})"
    rf"|(?<![\w./-])(\d{{1,3}}(?:\.\d{{1,3}}){{3}}|(?:[a-z0-9-]++\.)+(?:com|net|org|io|internal|local))(?![\w-]|\.\w)"
)
_CALLERS = re.compile(
    r"(?i)\b(?:client|from|remote_addr|rhost|referr?er|server|host|request)(?:: | (?=\d))\"?\S+"
    r"|\b(?:client|remote_addr|rhost|client_ip|ip)=\S+|\bon \S+:53\b|(?<![\d.])[\d.]++:\d++->|error from \S+ .*"
    r"|(?<![\w.+/:'-])'?[\w.+-]++'?@'?[\w.-]++|\b(?:see|refer to|visit|article)\b[^:]{0,100}:? https?://\S+"
)
_NOT_A_PEER = re.compile(
    r"(?i)\d+|localhost|127\..*|0\.0\.0\.0|ipv[46]|tcp|udp|https?|port|line|code|status|error|failed|host|the|for|of|an?"
    r"|.*\.(?:go|java|py|js|ts|rb|cs|cc?|cpp|rs|php|kt|scala|jar)|java\.(?:net|io)|[\d.T-]+T\d\d"
)
_CLUSTER_SUFFIX = re.compile(r"\.[\w-]+\.svc(?:\.cluster\.local)?$")
_WORD = re.compile(r"[a-z0-9][a-z0-9_-]*+")
_OWN_FAILURE = re.compile(
    r"(?i)\bpanic\b|out of memory|(?<!on)outofmemory|memoryerror|oom.?kill|cannot allocate memory|heap (?:space|limit)"
    r"|segfault|segmentation fault|sigsegv|core dumped|stack ?overflow|address already in use|eaddrinuse"
    r"|port \d+ (?:was|is) already in use|no space left|disk (?:is )?full|disk quota exceeded|read-only file system"
    r"|too many open files|access denied for user|authentication failed for user|invalid (?:credentials|password|api.?key)"
    r"|wrongpass|noauth |expiredtoken|security token included in the request is"
    r"|pool.{0,40}(?:exhausted|is full|limit|timeout|timed out)|connection is not available, request timed out"
    r"|(?:timeout|timed out|unable to|could not).{0,40}from (?:the )?pool|queuepool limit"
    r"|nullpointer|nullreference|nil pointer|cannot read propert|(?:type|key|attribute|index|name|zerodivision|syntax"
    r"|import|modulenotfound|reference)error\b|indexoutof|index out of range|classnotfound|noclassdeffound|nosuchmethod"
    r"|(?:missing|required).{0,30}(?:environment variable|config)|environment variable.{0,60}not set"
    r"|invalid config|failed to (?:load|parse) config|could not resolve placeholder|exec format error|corrupt"
    r"|deadlock detected|remaining connection slots"
)
_MOST_BLAMED = 5


def is_own_failure(text: str) -> bool:
    return bool(_OWN_FAILURE.search(text))


def blamed(text: str, upstream: str, writer: str, components: Mapping[str, str]) -> tuple[str, ...]:
    """Hosts and components that an error names as having failed it. `components` is keyed in lower case."""
    text = _CALLERS.sub(" ", text)
    peers = [upstream.rpartition("://")[2].rpartition("|")[2].partition("/")[0].partition(":")[0]]
    peers += [found[found.lastindex or 0] for found in _NAMED_PEERS.finditer(text)]
    peers = [_service_of(peer, components) for peer in peers if peer and not _NOT_A_PEER.fullmatch(peer)]
    peers += [
        components[name] for word in _WORD.findall(text.lower()) if (name := workload(word)) in components
    ]
    return tuple(dict.fromkeys(peer for peer in peers if peer.lower() != writer.lower()))[:_MOST_BLAMED]


def _service_of(host: str, components: Mapping[str, str]) -> str:
    first = workload(host.partition(".")[0])
    if host.lower() in components:
        return host
    return first if _CLUSTER_SUFFIX.search(host) or "." not in host else host
