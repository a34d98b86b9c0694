"""The table of text formats. The first row that matches a line names its fields."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from mcp_servers.analysis.logs.parse.stamps import (
    ANY_STAMP,
    LOCALISED_STAMP,
    TIME_OF_DAY,
    YEAR_FIRST_STAMP,
    compile_spelling,
)
from mcp_servers.evidence import InputError

FIELDS = frozenset(
    {"time", "level", "service", "program", "host", "message", "status", "seconds", "millis", "upstream"}
)
"""The groups that a pattern may name."""

_LEVELS = (
    "TRACE|DEBUG?|DBG|FINE(?:R|ST)?|INFO(?:RMATION)?|INF|NOTICE|NOTE|WARN(?:ING)?|WRN|ERR?OR|ERRO?|SEVERE"
    "|CRIT(?:ICAL)?|ALERT|EMERG|FATAL?|FTL|PANIC?"
)
_PARTS = {
    "{time}": rf"(?P<time>{ANY_STAMP})",
    "{iso}": r"(?P<time>\d{4}-\d\d-\d\dT[\d:.]{8,18}(?:Z|[+-]\d\d:?\d\d))",
    "{level}": rf"(?P<level>(?i:{_LEVELS}))\b",
    "{LEVEL}": rf"(?P<level>{_LEVELS})\b",
    "{request}": r'"(?P<message>[^" ]*+(?: [^" ?]*+)?)[^"]*+"',
    "{method}": r"(?P<message>(?:GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS) /[^\s?]*+)",
    "{thread}": r"(?:\[[^\]]{1,200}+\] (?=[\w$]++(?:\.[\w$]++)+ ?[:-]))?",
    "{tag}": r"(?![A-Za-z][a-z]*+:? )[^\s\[]\S{0,60}+",
    "{program}": r"(?P<host>[^\s\[:]++) (?P<program>[\w./@-]++)(?:\(\w+\))?(?:\[\d+\])?: ?",
    "{name}": r"[a-z\d][a-z\d-]{0,62}",
    "{suffix}": r"[b-df-hj-np-tv-xz24-9]",
    "{after}": r"\]?(?:[\t,;:|]| [|-](?= )| ?)(?: (?! ))?(?P<message>.*)",
    "{rest}": r"(?P<message>.*)",
}
_MAY_BE_STAMP = r"\[?(?:\d|[A-Za-z]{3,9},? +(?:\d|[A-Za-z]{3,9} +\d))"
_HAS_CLOCK = r"[^:]{5,32}\d:\d\d:\d\d"


@dataclass(frozen=True)
class Format:
    name: str
    pattern: str
    needs: str = ""
    """Text that every such line holds, which spares trying the pattern."""
    wraps: bool = False
    """Whether the message is another program's whole line."""
    time_format: str = ""
    outermost: bool = False
    """Whether it can only open a line, being too loose to look for inside one."""
    opens: str = ""
    """A short pattern for how such a line starts, which spares compiling a long one."""
    doubtful: bool = False
    """Whether a date that a message only mentions can pass for this format's time."""

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return _compiled(self.pattern)

    @cached_property
    def opening(self) -> re.Pattern[str]:
        return _compiled(self.opens)

    @cached_property
    def spelling(self) -> re.Pattern[str] | None:
        return compile_spelling(self.time_format) if self.time_format else None


def _compiled(pattern: str) -> re.Pattern[str]:
    for name, part in _PARTS.items():
        pattern = pattern.replace(name, part)
    return re.compile(pattern, re.ASCII | re.DOTALL)


BUILT_IN = (
    Format("CRI", r"{iso} std(?:out|err) [FP] ?{rest}", " std", wraps=True),
    Format(
        "AWS load balancer",
        r"(?:[a-z2]{2,5} )?{iso} \S+ \S+:\d+ (?P<upstream>\S+) [-\d.]+ (?P<seconds>[-\d.]+) [-\d.]+ "
        r"(?P<status>\d{3}|-) \S+ \d+ \d+ {request}"
        r"(?: \"[^\"]*+\" \S+ \S+ arn:\S+?:targetgroup/(?P<service>[\w-]++)/)?",
        ' "',
    ),
    Format(
        "ingress-nginx",
        r"\S*+ (?:\S+ ){2,4}\[(?P<time>[^\]]{20,32})\] {request} (?P<status>\d{3}) \S+"
        r"(?: \"[^\"]*+\"){2} \d+ (?P<seconds>[\d.]+) \[(?P<service>[\w.-]+?)-(?:\d+|https?|web|grpc|api)\] ",
        "] [",
    ),
    Format(
        "uWSGI",
        r"(?:\{[^}]*+\} )*+\[pid: \d+\|app: [^\]]*+\] \S+ \([^)]*+\) \{[^}]*+\} "
        r"\[(?P<time>[^\]]{20,32})\] (?P<message>\S+ [^ ?]*+)\S* "
        r"=> generated \d+ bytes in (?:(?P<millis>\d+) msecs|(?P<micros>\d+) micros)"
        r".{0,30}?\(\S+ (?P<status>\d{3})\)",
        "[pid: ",
    ),
    Format("W3C directive", r"#(?:Software|Version|(?:Start-|End-)?Date|Fields|Remark):.*(?P<message>)", "#"),
    Format(
        "access log",
        r"\S*+ (?:\S+ ){2,3}\[(?P<time>[^\]]{20,32})\] {request} (?P<status>\d{3}) \S+(?: \"[^\"]*+\"){0,3}"
        r"(?:(?: \d+)? (?P<seconds>\d+\.\d+)\b|.{0,200}?\b(?:rt|request_time)[=:]\"?(?P<seconds_>[\d.]+)"
        r"| (?P<micros>\d+)$| \d+ \"[^\"]*+\" \"[^\"]*+\" (?P<millis>\d+)ms$)?",
        '] "',
    ),
    Format(
        "Envoy",
        r"\[{iso}\] {request} (?P<status>\d{1,3}) (?:- \S+|(?P<error>[A-Z,]++(?: [a-z_]\S*+)?)|-)"
        r"(?: \S+){0,2}?(?: \"[^\"]*+\")? \d+ \d+ (?P<millis>\d+) "
        r"\S+(?: \"[^\"]*+\"){4} (?:\S+ outbound\|\d*\|[^|]*\||\")(?P<upstream>[^\" ]*+)",
        '] "',
    ),
    Format(
        "HAProxy",
        r"\S+:\d+ \[(?P<time>[^\]]{20,32})\] \S+ (?:[^/ ]+/(?!<))?(?P<upstream>[^/ ]+)\S* "
        r"(?:-?\d+/){4}\+?(?P<millis>\d+) "
        r"(?P<status>\d{3}) [^\"]*+{request}",
        ' "',
    ),
    Format(
        "syslog, RFC 5424",
        r"<(?P<priority>\d{1,3})>1 (?P<time>\S+) (?P<host>\S+) (?P<program>\S+) \S+ \S+ "
        r"(?:-|(?:\[[^\]]*+\])++) ?{rest}",
        ">1 ",
        wraps=True,
    ),
    Format(
        "syslog and journalctl",
        r"(?:<(?P<priority>\d{1,3})>)?(?P<time>[A-Z][a-z]{2} [ \d]?\d [\d:.]{8,15}|(?P<iso>\d{4}-\S{14,30})"
        r"|[A-Z][a-z]{2} \d{4}-\d\d-\d\d [\d:]{8} \S{3,5}) (?!(?i:" + _LEVELS + r")\b)(?P<host>[^\s\[:]++) "
        # After an ISO time, "word word:" is as often prose, so it takes a process id to tell.
        r"(?P<program>[\w./@-]++)(?:\(\w+\))?(?:\[\d+\]|(?<=kernel)|(?<=sudo)|(?(iso)(?!))): ?{rest}",
        ":",
        wraps=True,
    ),
    Format(
        "rsyslog",
        # With no process id, it takes rsyslog's own stamp and a name that is no word to tell it from prose.
        r"(?P<time>\d{4}-\d\d-\d\dT[\d:]{8}\.\d{6}[+-]\d\d:\d\d) (?=[a-z]++(?:[\d.-]| [a-z]++[_.-]))"
        r"(?P<host>[a-z][a-z\d.-]*+) (?P<program>[a-z][\w.-]*+): {rest}",
        ": ",
        wraps=True,
    ),
    Format(
        "syslog, localised",
        rf"(?P<time>{LOCALISED_STAMP}) (?!(?i:{_LEVELS})\b){{program}}{{rest}}",
        wraps=True,
        opens=r"(?:[^\s\d]{3,10}| ?\d\d?[月월]) +\d\d? \d\d:",
        doubtful=True,
    ),
    Format(
        "aws logs tail",
        r"(?P<time>\d{4}-\d\d-\d\dT[\d:]{8}(?:\.\d{3}000)?\+00:00) "
        r"(?:(?=\S*?[/\d])[\w/\[\]$.#-]{6,}+|[\w.-]++(?= \{)) {rest}",
        "+00:00 ",
        wraps=True,
    ),
    Format("kubectl logs --prefix", r"\[pod/(?P<service>[^/ ]+)/[^\] ]+\] {rest}", "[pod/", wraps=True),
    Format("docker compose", r"(?P<service>[a-z][\w.-]*?)[-_]\d{1,3} +\| ?{rest}", " |", wraps=True),
    Format(
        "docker compose",
        r"(?!(?i:" + _LEVELS + r") )(?P<service>[A-Za-z][\w.-]*?)(?:\.\w+\.\w+@\S+)? +\|(?: |$){rest}",
        " |",
        wraps=True,
        outermost=True,
    ),
    Format("stern", r"[+-] (?:{name} )?\S+ › {name} *$(?P<message>)", " › "),
    Format(
        "stern",
        r"(?:{name} )?(?P<service>{name}-{suffix}{6,10}-{suffix}{5}) {name}(?: |$){rest}",
        "-",
        wraps=True,
        outermost=True,
    ),
    # The pods of other workloads have plainer names, so more must show that this is no sentence.
    Format(
        "stern",
        r"(?:{name} )??(?P<service>(?P<stem>{name})-(?:\d{1,3}|{suffix}{5})) (?:(?P=stem)|{name}"
        r"(?= (?:[{\t]|\[?\d{4}[-/]\d|\d+[:.][\dMSC]|\[?(?:" + _LEVELS + r")\b|(?:level|time|ts)=|\s+at )))"
        r"(?: |$){rest}",
        "-",
        wraps=True,
        outermost=True,
    ),
    Format(
        "logcli",
        r"{iso} \{(?P<labels>(?:\w+=\"(?:[^\"\\]|\\.)*+\"(?:, )?)*+)\} ++{rest}",
        " {",
        wraps=True,
    ),
    Format("Celery", r"\[(?P<time>\d{4}-[\d :,-]{14,18}): {LEVEL}/[\w-]++\] {rest}", "/"),
    Format(
        "klog",
        r"(?P<level>[IWEF])(?P<time>\d{4,8} [\d:.]{8,15}) +(?:\d+ )?\S+:\d+\]? {rest}",
        opens=r"[IWEF]\d",
    ),
    Format(
        "Tornado",
        r"\[(?P<level>[DIWEC]) (?P<time>[\d-]{6,10} [\d:.]{8,12}|[\d:.]{8,12}) [^\]]{1,60}+\] {rest}",
        opens=r"\[[DIWEC] \d",
        wraps=True,
    ),
    Format(
        "status first",
        r"(?:\S+:\d+ \[)?(?P<status>[1-5]\d\d)(?:\]:)? {method}\S*(?:.{0,50}? (?P<millis>[\d.]+) ?ms\b)?",
        " /",
    ),
    Format(
        "Gin and Fiber",
        r"(?:\[GIN\] (?P<time>[\d/]{10} - [\d:]{8}) \| *)?(?P<status>\d{3}) *\| *(?P<seconds>[\d.]+)\S+ *\|"
        r"[^|]*+\| *(?P<method>[A-Z]{3,7})[ |]++\"?(?P<path>/[^\s\"?]*+)",
        "|",
    ),
    Format(
        "chi",
        r"(?:\[\S+\] )?{request} from \S+ - (?P<status>\d{3}) \d+B in (?P<seconds>[\d.]+)",
        '" from ',
    ),
    Format(
        "Squid",
        r"(?P<time>\d{10}\.\d{3}) +(?P<millis>\d+) \S+ [A-Z_]+/(?P<status>\d{3}) \d+ "
        r"(?P<message>\S+ [^\s?]*+)",
        "_",
    ),
    Format(
        "Monit",
        r"\[[A-Z]{3,5} (?P<time>[A-Z][a-z]{2} [ \d]\d [\d:]{8})\] {level} *: {rest}",
        opens=r"\[[A-Z]{3,5} [A-Z]",
    ),
    Format(
        "MySQL slow log",
        r"# Query_time: (?P<seconds>[\d.]+) |(?:# Time: |SET timestamp=){time}(?P<message>)",
        opens=r"# (?:Time|Query_time): |SET timestamp=",
    ),
    Format("systemd priority", r"<(?P<priority>[0-7])>{rest}", "<", wraps=True, outermost=True),
    Format("nginx error", r"(?P<time>\d{4}/[\d/]{5} [\d:]{8}) \[{level}\] \d+#\d+: (?:\*\d+ )?{rest}", "#"),
    Format(
        "Apache error",
        r"\[(?P<time>[A-Z][^\]]{20,34})\] \[(?:\w*:)?{level}\] (?:\[(?:pid|client) [^\]]*+\] )*+{rest}",
        "] [",
    ),
    Format(
        "PostgreSQL",
        r"(?P<time>\d{4}-\d\d-\d\d [\d:.]{8,15} [-+\w]{3,5}).{0,120}?"
        r"(?:(?P<level>LOG|ERROR|FATAL|PANIC|WARNING|NOTICE):  "
        r"|(?:DETAIL|HINT|STATEMENT|CONTEXT):(?=  )){rest}",
        ":  ",
    ),
    Format(
        "Redis",
        r"(?:\d+:[CMSX]|\[\d+\]) (?P<time>\d\d \w{3} (?:\d{4} )?[\d:.]{8,12}|\d{4}-\S{15,28}|\d{13}) "
        r"(?P<level>[-.*#]) {rest}",
        ":",
    ),
    Format(
        "SQL Server",
        r"(?P<time>\d{4}-\d\d-\d\d [\d:]{8}\.\d\d) (?:spid\d+s?|Server|Logon|Backup) ++{rest}",
        "  ",
    ),
    Format(
        "Spring Boot",
        r"(?P<time>\d[\d:.,TZ+ -]{18,34}?) +{LEVEL} (?:\[[^\]]*+\] )?\d+ --- (?:\[[^\]]*+\] )++\S+ *: {rest}",
        " --- ",
    ),
    Format(".NET console", r"(?P<level>trce|dbug|info|warn|fail|crit): (?P<message>[\w.]+\[\d+\].*)", "]"),
    Format("Python default", r"{LEVEL}:(?=[\w.]+:){rest}", ":"),
    Format("logcat", r"(?P<time>\d\d-\d\d [\d:.]{12}) +\d+ +\d+ (?P<level>[VDIWEF]) {rest}"),
    Format("kubectl logs --timestamps", r"{iso}(?: |$){rest}", "T", wraps=True),
    Format(
        "level, then time",
        r"[\[=]?{level}(?: REPORT=+)? *\]?[\s:|-]{0,6}(?:\[[A-Za-z][^\]]{0,80}+\] )??\[?{time}\]?"
        r"[\s:|=-]*+{thread}{rest}",
        opens=r"[\[=]?{level}(?: REPORT=+)? *\]?[\s:|-]{0,6}(?:\[[A-Za-z][^\]]{0,80}+\] )??\[?"
        r"(?:\d|[A-Za-z]{3,9},? +(?:\d|[A-Z]))",
    ),
    Format(
        "letter, then time",
        r"\[?(?P<level>[DIWEF])\]? \[?{time}\]?[\s:|-]*+{rest}",
        opens=r"\[?[DIWEF]\]? \[?\d\d",
    ),
    Format("logrus", r"{LEVEL}\[\d{4,}\] {rest}", "["),
    Format("time first", rf"\[?(?P<time>{YEAR_FIRST_STAMP}){{after}}", wraps=True, opens=r"\[?\d{4}"),
    Format("time first", r"\[?{time}{after}", wraps=True, opens=_MAY_BE_STAMP),
    Format(
        "time first, localised",
        rf"\[?(?P<time>{LOCALISED_STAMP}){{after}}",
        wraps=True,
        opens=_HAS_CLOCK,
        doubtful=True,
    ),
    Format("Serilog", rf"\[(?P<time>{TIME_OF_DAY}) {{LEVEL}}\] {{rest}}", opens=r"\[\d\d?:", doubtful=True),
    Format(
        "time of day first",
        rf"\[?(?P<time>{TIME_OF_DAY}){{after}}",
        wraps=True,
        opens=r"\[?\d\d?:",
        doubtful=True,
    ),
    Format("level first", r"\s*+[\[<(]?{level}(?: *[\]>):|]+|\t| -|(?<=[A-Z]{3}) )\s*+{thread}{rest}"),
    Format("level first", r"(?:\S++ )?\[(?P<level>[DIWEF])\] {rest}", "] "),
    Format("level first", r"(?P<level>[DIWEF])(?:!| (?= ?[A-Z]{3,8} +\[)) {rest}", opens=r"[DIWEF][! ] "),
    Format("Monolog", r"\w+\.{LEVEL}: {rest}", ": "),
    Format("Django and uvicorn", r"(?:\S+:\d+ - )?{request} (?P<status>\d{3})\b", '" '),
    Format("MySQL", r"\d+ \[(?P<level>Note|System|Warning|ERROR)\] {rest}", " ["),
    Format(
        "tags, then time",
        r"(?![|\"'{])(?:(?!\[?(?:" + _LEVELS + r")|\S*(?:_at|At|_on|[Dd]ate|[Ee]xpir\w*):? )"
        r"(?:{tag}|\[[\w.-]{1,60}+\]) ++){1,5}?"
        r"(?=\[?(?!\d{10})(?:" + ANY_STAMP + r")){rest}",
        wraps=True,
        opens=r"(?:\S++ ++){1,5}?(?=\S{0,30}?\d[-/.:T ]\d|[A-Za-z]{3,9} +\d|\[?\d\d?[-/ ][A-Za-z]{3})",
        doubtful=True,
    ),
    Format(
        "log4j and Python logging",
        r"\t?(?:\[[^\]]{0,80}+\] *|[^\s\[]{1,60}+\s++)(?:\[[^\]]{0,80}+\] *|{tag}\s++){0,3}?"
        r"[\[<]?{LEVEL} *[\]>:]?[\s|:-]++{thread}{rest}",
    ),
    Format(
        "tags, then level",
        r"(?:\[[^\]]{0,80}+\] ?|\{[^}]{0,80}+\} |[\w.-]++(?:\[[\d:]++\]:?|=\S++) ){1,4}?"
        r"(?:[\[<]{level}[\]>]|(?<=\d\] )(?P<level_>error|warning|notice|info):) ?{rest}",
        opens=r"[\[{]|[\w.-]++(?:\[\d|=\S++ [\[<])",
    ),
)


def with_user_rows(rows: Sequence[Mapping[str, str]]) -> tuple[Format, ...]:
    """The user's rows, then the built-in ones. Raises InputError for a row that cannot work."""
    return (*(_user_format(number, row) for number, row in enumerate(rows, 1)), *BUILT_IN)


def _user_format(number: int, row: Mapping[str, str]) -> Format:
    made = Format(
        row.get("name", str(number)), row.get("pattern", ""), time_format=row.get("time_format", "")
    )
    try:
        groups = set(made.regex.groupindex)
        parts = set(made.spelling.groupindex) if made.spelling else {"epoch"}
    except re.error as error:
        raise InputError(f"Log format {made.name}: {error}.") from None
    except KeyError as error:
        raise InputError(f"Log format {made.name}: time_format cannot use %{error.args[0]}.") from None
    if unknown := sorted(row.keys() - {"name", "pattern", "time_format"}):
        problem = f"{unknown[0]} is not one of name, pattern and time_format"
    elif not groups or groups - FIELDS:
        problem = f"pattern needs named groups, all from {', '.join(sorted(FIELDS))}"
    elif "epoch" not in parts and not ("day" in parts and parts & {"month", "month_name"}):
        problem = "time_format needs a month and a day"
    else:
        return made
    raise InputError(f"Log format {made.name}: {problem}.")
