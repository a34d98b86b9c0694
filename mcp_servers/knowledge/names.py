"""Which component a file or a record speaks for."""

import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatch
from pathlib import Path, PurePath

from mcp_servers.evidence.artifacts import Artifact
from mcp_servers.knowledge.data import wording
from mcp_servers.knowledge.software import SERVER_KINDS, named

_ENDINGS = re.compile(
    r"(?i)(?:\.(?:gz|log|txt|out|err|json|jsonl|ndjson|csv|tsv|old|bak)|[._-]\d{4}-?\d\d-?\d\d(?:[T_-]?\d\d){0,5})$"
)
_ROTATION = re.compile(r"(?:(?<=[A-Za-z])|(?<=-\d\d)|(?<=\d{4}))\.\d{1,5}$")
_HOST = re.compile(
    r"\d{1,3}(?:\.\d{1,3}){3}|.+\.(?:com|net|org|io|cloud|internal|local|lan|corp|example|co|uk|de)(?=\.|$)"
)
# Kubernetes builds its suffixes without vowels, 0, 1 and 3.
_POD_SUFFIX = re.compile(r"-(?:[b-df-hj-np-tv-xz24-9]{6,10}-|(?=[a-z]*\d))[b-df-hj-np-tv-xz24-9]{5}$")
_CONTAINER_FILE = re.compile(r"([^_]+)_[^_]+_.+-[0-9a-f]{64}")
_POD_FOLDER = re.compile(r"[^_]+_([^_]+)_[0-9a-f-]{32,36}")
_STREAM = re.compile(r"(?i)@[\da-f]{24}|access|errors?|current|std(?:out|err)")
_STREAM_SUFFIX = re.compile(
    r"(?i)(?<=\w)[-_](?:access(?:_log)?|error(?:_log)?|err|out|std(?:out|err)(?:---.+)?)$"
)
# What packages add to a program's name: postgresql@15-main, redis-server, php8.2-fpm.
_DECORATION = re.compile(
    r"(?i)[-@]\d+(?:\.\d+)?-main$|[-_](?:server|daemon)$|(?<=[a-z])\d+(?:\.\d+)?(?=-fpm$)"
)
_GENERIC = re.compile(
    r"(?i)\d+|@[\da-f]{24}|access|errors?|current|std(?:in|out|err)|out(?:put)?|app(?:lication)?|server|main|all|combined|logs?"
    r"|syslog|messages|journal(?:ctl)?|daemon|debug|events|export|mixed|services?|tmp|downloads|desktop"
    r"|production|development|staging"
)
_ROLE = re.compile(r"(?i)worker|agent|consumer|scheduler|web|api|http")
_FRAMEWORK = re.compile(
    r"(?i)django|flask|fastapi|rails|laravel|symfony|spring|express|catalina|localhost|console"
)
_REPLICA = re.compile(r"(?i)replica|standby|secondary")
_COLLECTION = re.compile(r"(?i)apps|jobs|workers|containers|pods|.*\d")
_HOST_LOG = re.compile(
    r"(?i)r?syslogd?|messages|journal(?:ctl)?|daemon|debug|kern|dmesg|auth|secure|user|mail|cron|boot|dpkg|alternatives"
)
_WITNESS = re.compile(
    r"(?i)synthetic|canary|black-?box|load[-_]?(?:gen|test)|locust"
    r"|(?:^|[-_.])(?:k6|pingdom)(?:$|[-_.])|(?:^|[-_.])(?:probes?|prober|uptime|smoke)(?:$|[-_.](?:checks?|tests?|\d))"
)
_CHECK_FIELD = re.compile(rb'(?i)[ "](?:probe|(?:probe|canary|monitor|check)_?(?:name|success))(?:":|=)')


def workload(name: str) -> str:
    """A name without what marks one pod, unit or path of it."""
    return _POD_SUFFIX.sub("", name.strip().rstrip("/").rpartition("/")[2].removesuffix(".service"))


def unnumbered(name: str) -> str:
    """What replicas have in common."""
    return re.sub(r"[-_.@]?\d{1,3}$", "", name.lower())


def file_component(artifact: Artifact) -> str:
    folder = artifact.content.parent if isinstance(artifact.content, Path) else PurePath()
    return path_component(folder / artifact.name.replace("/", "_"), artifact.nested, artifact.alone)


def path_component(path: PurePath, nested: bool = False, alone: bool = False) -> str:
    """`nested`: its folder is one of several in a folder of logs, and so may be named for a service."""
    name, folder = path.name, path.parent
    while (shorter := _ROTATION.sub("", _ENDINGS.sub("", name))) not in (name, ""):
        name = shorter
    if found := _CONTAINER_FILE.fullmatch(name):
        return workload(found[1])
    name = host[0] if (host := _HOST.match(name)) else re.split(r"\.(?!\d+-fpm)", name)[0] or name
    name = _STREAM_SUFFIX.sub("", name)
    if is_generic(name) and (pod := _POD_FOLDER.fullmatch(folder.parent.name)):
        return workload(pod[1])
    # An app.log can as well lie in a folder named for the incident.
    nested = nested or folder.parent.name.lower() in ("log", "logs") or bool(_STREAM.fullmatch(name))
    is_its_part = alone and _ROLE.fullmatch(name) and not _COLLECTION.fullmatch(folder.name)
    is_owned = is_its_part or _owns(folder.name, name)
    if nested and folder.name.strip(".") and not is_generic(folder.name) and is_owned:
        return workload(folder.name)
    return workload(name) or name


def _owns(folder: str, name: str) -> bool:
    """As in nginx/shop.access.log, orders/error.log and orders/gunicorn.log, but not apps/orders.log."""
    if is_generic(name) or (_FRAMEWORK.fullmatch(name) and not _COLLECTION.fullmatch(folder)):
        return True
    if _REPLICA.search(name):
        return False
    server, writer = named(folder), named(name)
    if server and is_bare(folder) and server.kind in (*SERVER_KINDS, "runtime"):
        return writer is None or writer is server or writer.kind == "runtime"
    is_abridged = name.lower() in re.split("[-_]", folder.lower())[1:] and writer is None
    return is_abridged or bool(writer and writer.kind == "runtime" and is_bare(name))


def is_bare(name: str) -> bool:
    """Whether it is a program's name and no more: redis-server is, and redis-cart and redis-2 are not."""
    program = named(name)
    plain = _DECORATION.sub("", name).lower()
    return bool(program and re.fullmatch(rf"(?:{'|'.join(program.names)})\d{{0,2}}", plain))


def is_generic(name: str) -> bool:
    """Whether a file's name tells what kind of log it is, and not whose."""
    return bool(_GENERIC.fullmatch(name))


def is_host_log(name: str) -> bool:
    """Whether it is one of the files that a host keeps about itself."""
    return bool(_HOST_LOG.fullmatch(name))


def one_name_each(names: Sequence[str]) -> list[str]:
    """A daemon is its service, where both are named: mysqld is mysql, and postgresql@15-main is postgres."""
    known = set(names)
    names = [name[:-1] if name.endswith("d") and name[:-1] in known else name for name in names]
    spellings: dict[str, list[str]] = {}
    for name in dict.fromkeys(names):
        # Two clusters of one program are told apart by their numbers alone.
        if (program := named(name)) and is_bare(name):
            spellings.setdefault(program.id, []).append(name)
    same = {
        name: min(group, key=lambda name: (name != program, len(name)))
        for program, group in spellings.items()
        if len({digits for name in group if (digits := re.sub(r"\D", "", name))}) < 2
        for name in group
    }
    return [same.get(name, name) for name in names]


def holds_checks(head: bytes) -> bool:
    """Whether every record at the start of a log is the result of a probe."""
    lines = head.split(b"\n")[:-1]
    return bool(lines) and all(map(_CHECK_FIELD.search, lines))


def is_witness(name: str, declared: Mapping[str, bool] = {}) -> bool:
    """Whether it only observes failures. `declared` is the user's word, by name, with * for any text."""
    for pattern, verdict in declared.items():
        if fnmatch(name, pattern):
            return verdict
    if (program := named(name)) and program.kind == "exporter":
        return True
    # "checkout-canary" is a release of checkout, and can be the cause.
    return bool(_WITNESS.search(name.removesuffix("-canary")))


def is_change_tool(name: str) -> bool:
    return bool(re.search(wording("change_tools"), name))
