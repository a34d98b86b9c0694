"""What an error says about its cause: whom it blames, and whether the failure is the writer's own."""

import re
from collections.abc import Mapping

from mcp_servers.logs.names import workload

_MOST_BLAMED = 5
_NAME = r"([A-Za-z0-9][\w-]*+(?:\.[\w-]++)*+)"
_QUOTED_NAME = rf"""\\?["'`\[]?{_NAME}"""
_PORT = r":\d{2,5}\b(?![:.]\d|\))"
_BEFORE_AN_ADDRESS = r"to|tcp|at|for|from|on|with|host|calling|connect\w*+|E[A-Z]{6,}+"
_BEFORE_A_HOST = (
    r"lookup|resolution failed for|resolve(?: host)?:?|unknownhostexception:|enotfound|eai_again"
    r"|not found in upstream|server (?:on|at)|(?:available|instances?) for(?: service)?:?|translate host name"
)
_NAMED_PEERS = re.compile(
    "|".join(
        (
            rf"[a-z]://(?:[^\s/@]*+@)?{_NAME}",
            rf"(?<![\w./-])(?=\w++[.-]){_NAME}{_PORT}",
            rf"\b(?:{_BEFORE_AN_ADDRESS}):? {_QUOTED_NAME}{_PORT}",
            rf"(?i:{_BEFORE_A_HOST}) {_QUOTED_NAME}",
            rf"(?i:\b(?:host|upstream|peer|target|backend|dependency|endpoint))={_QUOTED_NAME}",
            r"(?<![\w./-])(\d{1,3}(?:\.\d{1,3}){3}|(?:[a-z0-9-]++\.)+(?:com|net|org|io|internal|local))"
            r"(?![\w-]|\.\w)",
        )
    )
)
# Text that holds an address which is not the culprit's.
_BYSTANDERS = re.compile(
    "|".join(
        (
            r"\b(?:client|remote_addr|referr?er|server|host|request): (?:\"[^\"]*+\"|\S+)",
            r"\b(?:client|(?<!error )from client|closed by|rhost=|client_ip=|remote_addr=|ip=) ?\d\S+",
            r"handshake error from .*",
            r"\b(?:request|call|message|connection|event|job)s? from \S+|\b(?:caller|client|source|from)=\S+",
            r"\bon \S{1,60}:53\b",  # the DNS server
            r"(?<![\d.])[\d.]++:\d++->",  # the local end of a connection
            r"(?<![\w.+/:'-])'?[\w.+-]++'?@'?[\w.-]++",  # an account
            r"\b(?:to|from|for|e?mail|recipient|user):[\w.+-]++@[\w.-]++",
            r"\b(?:see|refer to|visit|article)\b[^:]{0,100}:? https?://\S+",
            r"(?<![\w./-])[\w.-]++/(?=[\w./@-]{0,200}\.go\b)\S+",  # a Go package
        )
    ),
    re.IGNORECASE,
)
_NOT_A_PEER = re.compile(
    r"(?i)\d+|::1|localhost|127\..*|0\.0\.0\.0|ipv[46]|tcp|udp|https?|port|line|code|status|error|failed|host"
    r"|the|for|of|an?|.*\.(?:go|java|py|js|ts|rb|cs|cc?|cpp|rs|php|kt|scala|jar)|java\.(?:net|io)|[\d.-]+T\d\d"
)
_CLUSTER_SUFFIX = re.compile(r"\.[\w-]+\.svc(?:\.cluster\.local)?$")
# A word that stands alone or names a gRPC service, and is no part of a package, class or file path.
_WORD = re.compile(r"(?<![\w./\\-])([\w-]++)(?![./\\][A-Za-z])|(?<!\w)/(?:\w++\.)++(\w++)/[A-Z]")
_OWN_FAILURES = {
    "crash": r"\bpanic\b|segfault|segmentation fault|sigsegv|core dumped|stack ?overflow|exec format error"
    r"|failed with result|main process exited, code=(?:killed|dumped)"
    r"|(?:shut(?:ting )?down|exiting|halting|aborting)(?: \w+)? (?:because|due to)(?!.{0,30}sig)",
    "memory": r"out of memory|(?<!on)outofmemory|memoryerror|oom.?kill|cannot allocate memory"
    r"|heap (?:space|limit)|resource limit alarm set|to-space exhausted",
    "port": r"address already in use|eaddrinuse|port \d+ (?:was|is) already in use",
    "disk": r"no space left|disk (?:is )?full|disk quota exceeded|read-only file system|corrupt"
    r"|disk watermark.{0,30}exceeded",
    "limits": r"too many open files|remaining connection slots|deadlock detected|worker_connections are not",
    "credentials": r"access denied for user|authentication failed for user|wrongpass|noauth |expiredtoken"
    r"|invalid (?:credentials|api.?key)|security token included in the request is",
    "pool": r"pool.{0,40}(?:exhausted|is full|limit|timeout|timed out)|connection is not available, request"
    r"|(?:timeout|timed out|unable to|could not).{0,40}from (?:the )?pool",
    "bug": r"nullpointer|nullreference|nil pointer|cannot read propert|indexoutof|index out of range"
    r"|\b(?:type|value|key|attribute|index|name|assertion|zerodivision|syntax|reference)error\b"
    r"|importerror|modulenotfound|classnotfound|noclassdeffound|nosuchmethod",
    "input": r"deserializ|(?:json|message|record)parse|(?:to|cannot|not) (?:parse|decode|unmarshal) "
    r"(?:the )?(?:message|record|event|payload)",
    "settings": r"(?:missing|required).{0,30}(?:environment variable|config)|could not resolve placeholder"
    r"|environment variable.{0,60}not set|invalid config|failed to (?:load|parse) config",
}
_OWN_FAILURE = re.compile("|".join(_OWN_FAILURES.values()))
_REFUSED = re.compile(
    r"access denied for user \S{1,100}@'?([\w.:-]++)"
    r"|(?:authentication fail|failed password|no pg_hba\.conf entry|invalid user).{0,100}?"
    r"(?:rhost=|from |host \")([\w.-]++)"
    r"|\Afatal: password authentication failed for user"
)
_RELAYED = re.compile(r"exception|operationalerror|\b1045\b|er_access|\b(?:pq|sql): |connect")


def is_own_failure(text: str) -> bool:
    lowered = text.lower()
    return bool(_OWN_FAILURE.search(lowered)) and refused_clients(lowered) is None


def refused_clients(text: str) -> tuple[str, ...] | None:
    """Whom a server turned away. None if it did not, or if this is the client's own report of it."""
    if not (found := _REFUSED.search(text.lower())) or _RELAYED.search(text.lower()):
        return None
    return (client,) if (client := found[1] or found[2]) and not _NOT_A_PEER.fullmatch(client) else ()


def blamed(text: str, upstream: str, writer: str, components: Mapping[str, str]) -> tuple[str, ...]:
    """Hosts and components that an error names as having failed it. `components` is keyed in lower case."""
    if clients := refused_clients(text):
        return clients
    text = _BYSTANDERS.sub(" ", text)
    upstream = "" if "::" in upstream else upstream  # Rust calls the module that logs a "target"
    hosts = [upstream.rpartition("://")[2].rpartition("|")[2].partition("/")[0].partition(":")[0]]
    hosts += [found[found.lastindex or 0] for found in _NAMED_PEERS.finditer(text)]
    peers = [_service_of(host) for host in hosts if host and not _NOT_A_PEER.fullmatch(host)]
    words = (workload((alone or service).lower()) for alone, service in _WORD.findall(text))
    peers += [components[word] for word in words if word in components]
    return tuple(dict.fromkeys(peer for peer in peers if peer.lower() != writer.lower()))[:_MOST_BLAMED]


def _service_of(host: str) -> str:
    return workload(host.partition(".")[0]) if _CLUSTER_SUFFIX.search(host) or "." not in host else host
