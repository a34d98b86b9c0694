"""Each sample is an error at 02:11:40 UTC, unless it is marked as fine."""

import gzip
import json
from datetime import UTC, datetime

import pytest

from mcp_servers.analysis.logs.parse.formats import with_user_rows
from mcp_servers.evidence import InputError

WHEN = datetime(2026, 3, 12, 2, 11, 40, tzinfo=UTC)
ISO = "2026-03-12T02:11:40"
SAID = "ledger is off"
REQUEST = "GET /pay returned 502"


def record(**fields):
    return json.dumps({name.replace("__", "."): value for name, value in fields.items()})


SAMPLES = {
    "syslog": (f"Mar 12 02:11:40 web-1 billing[812]: ERROR {SAID}", "billing", SAID),
    "syslog, priority": (f"<27>Mar 12 02:11:40 web-1 billing: {SAID}", "billing", SAID),
    "syslog, kernel": ("Mar 12 02:11:40 web-1 kernel: Out of memory", "web-1", "Out of memory"),
    "syslog, RFC 5424": (f'<27>1 {ISO}Z web-1 billing 812 ID4 [meta a="1"] {SAID}', "billing", SAID),
    "rsyslog": (f"{ISO}.000123+00:00 web-1 billing[812]: error: {SAID}", "billing", SAID),
    "journalctl short-iso": (f"2026-03-12T03:11:40+0100 web-1 billing[812]: ERROR {SAID}", "billing", SAID),
    "journalctl short-full": (f"Thu 2026-03-12 03:11:40 CET web-1 pay[8]: ERROR {SAID}", "pay", SAID),
    "journalctl JSON": (
        '{"__REALTIME_TIMESTAMP":"1773281500000000","PRIORITY":"3","_HOSTNAME":"web-1",'
        f'"SYSLOG_IDENTIFIER":"billing","MESSAGE":"{SAID}"}}',
        "billing",
        SAID,
    ),
    "nginx access": (
        '10.0.0.1 - - [12/Mar/2026:04:11:40 +0200] "GET /pay?id=1 HTTP/1.1" 502 15 "-" "curl/8"',
        "shop",
        REQUEST,
    ),
    "Apache access": (
        'a.example:80 ::1 - ann [11/Mar/2026:21:11:40 -0500] "GET /pay" 502 -',
        "shop",
        REQUEST,
    ),
    "nginx error": (f"2026/03/12 02:11:40 [error] 7#7: *1 {SAID}", "shop", SAID),
    "Apache error": (f"[Thu Mar 12 02:11:40.000123 2026] [core:error] [pid 7:tid 9] {SAID}", "shop", SAID),
    "ALB": (
        f"https {ISO}.000123Z app/lb/50dc 10.0.0.1:2817 10.0.0.2:80 0.001 0.048 0.000 502 - 34 366 "
        '"GET /pay HTTP/1.1" "curl/8" - -',
        "shop",
        REQUEST,
    ),
    "classic ELB": (
        f'{ISO}.000123Z lb 10.0.0.1:2817 - -1 -1 -1 502 0 0 0 "GET /pay HTTP/1.1" "curl/8" - -',
        "shop",
        REQUEST,
    ),
    "HAProxy": (
        "10.0.0.1:3331 [12/Mar/2026:02:11:40.000] www pay/srv1 10/0/30/69/109 502 275 - - ---- 1/1/1/1/0 0/0 "
        '"GET /pay HTTP/1.1"',
        "shop",
        REQUEST,
    ),
    "Envoy": (
        f'[{ISO}.000Z] "GET /pay HTTP/1.1" 502 - via_upstream - "-" 0 91 3 2 '
        '"-" "curl" "id" "pay:80" "10.0.0.2:80"',
        "shop",
        REQUEST,
    ),
    "logfmt": (f'ts={ISO}Z level=error service=billing msg="{SAID}" n=3', "billing", SAID),
    "klog": (f"E0312 02:11:40.000123    812 sync.go:41] {SAID}", "shop", SAID),
    "glog with no thread": (f"E0312 02:11:40.000123 sync.go:41 {SAID}", "shop", SAID),
    "glog with a year": (f"E20260312 02:11:40.000123 812 sync.cc:41] {SAID}", "shop", SAID),
    "Tornado": (f"[E 260312 02:11:40 web:2108] {SAID}", "shop", SAID),
    "Tornado request": ("[E 260312 02:11:40 web:2595] 502 GET /pay?id=1 (10.0.0.1) 16.64ms", "shop", REQUEST),
    "Gin": ('[GIN] 2026/03/12 - 02:11:40 | 502 |  1.2345ms |  10.0.0.1 | GET      "/pay"', "shop", REQUEST),
    "chi": ('2026/03/12 02:11:40 "GET /pay HTTP/1.1" from 10.0.0.1:5 - 502 12B in 1.2ms', "shop", REQUEST),
    "PHP's server": ("[Thu Mar 12 02:11:40 2026] 10.0.0.1:5123 [502]: GET /pay", "shop", REQUEST),
    "Squid": (
        "1773281500.000 45 10.0.0.1 TCP_MISS/502 4123 GET /pay - HIER_NONE/- text/html",
        "shop",
        REQUEST,
    ),
    "logrus": (f"ERRO[{ISO}Z] {SAID}", "shop", SAID),
    "Cassandra": (f"ERROR [ReadStage-1] 2026-03-12 02:11:40,000 {SAID}", "shop", SAID),
    "spdlog": (f"[2026-03-12 02:11:40.000] [ledger] [error] {SAID}", "shop", SAID),
    "ClickHouse": (f"2026.03.12 02:11:40.000000 [ 12 ] {{}} <Error> {SAID}", "shop", SAID),
    "NLog": (f"2026-03-12 02:11:40.0000|ERROR|{SAID}", "shop", SAID),
    "Monit": (f"[UTC Mar 12 02:11:40] error    : {SAID}", "shop", SAID),
    "Telegraf": (f"{ISO}Z E! {SAID}", "shop", SAID),
    "CUPS": (f"E [12/Mar/2026:02:11:40 +0000] {SAID}", "shop", SAID),
    "systemd priority": (f"<3>2026-03-12 02:11:40 {SAID}", "shop", SAID),
    "log4j": (f"2026-03-12 02:11:40,000 [pool-1] ERROR com.shop.Ledger - {SAID}", "shop", SAID),
    "logback": (f"2026-03-12 02:11:40.000 ERROR [pool-1] c.shop.Ledger - {SAID}", "shop", SAID),
    "Spring": (f"{ISO}.000Z ERROR 1 --- [shop] [  exec-1] c.shop.Ledger    : {SAID}", "shop", SAID),
    "Python": (f"2026-03-12 02:11:40,000 - ledger - ERROR - {SAID}", "shop", SAID),
    "gunicorn": (f"[2026-03-12 02:11:40 +0000] [7] [ERROR] {SAID}", "shop", SAID),
    "level first": (f"[ERROR] 2026-03-12 02:11:40 {SAID}", "shop", SAID),
    "PostgreSQL": (f"2026-03-12 03:11:40.000 CET [812] app@shop ERROR:  {SAID}", "shop", SAID),
    "Ruby": (f"E, [{ISO}.000123 #41] ERROR -- : {SAID}", "shop", SAID),
    "Monolog": (f"[2026-03-12 02:11:40] production.ERROR: {SAID}", "shop", SAID),
    "Elasticsearch": (f"[{ISO},000][ERROR][o.e.c.Monitor ] [node-1] {SAID}", "shop", SAID),
    "Kafka": (f"[2026-03-12 02:11:40,000] ERROR {SAID}", "shop", SAID),
    "Serilog": (f"2026-03-12 03:11:40.000 +01:00 [ERR] {SAID}", "shop", SAID),
    "Serilog console": (f"[2026-03-12 02:11:40 ERR] {SAID}", "shop", SAID),
    "env_logger": (f"[{ISO}Z ERROR] {SAID}", "shop", SAID),
    "structlog": (f"2026-03-12 02:11:40 [error    ] {SAID}", "shop", SAID),
    "RabbitMQ": (f"2026-03-12 02:11:40.000000+00:00 [error] <0.873.0> {SAID}", "shop", SAID),
    "Redis": (f"1:M 12 Mar 2026 02:11:40.000 # {SAID}", "shop", SAID),
    "Django": ('[12/Mar/2026 02:11:40] "GET /pay HTTP/1.1" 502 15', "shop", REQUEST),
    "MongoDB": (json.dumps({"t": {"$date": f"{ISO}.000+00:00"}, "s": "E", "msg": SAID}), "shop", SAID),
    "MySQL": (f"{ISO}.000123Z 12 [ERROR] {SAID}", "shop", SAID),
    "Docker": (record(log=f"09:11:40 ERROR {SAID}\n", stream="stdout", time=f"{ISO}.0001Z"), "shop", SAID),
    "Docker around JSON": (
        record(log=record(level=50, service="billing", msg=SAID), stream="stdout", time=f"{ISO}Z"),
        "billing",
        SAID,
    ),
    "CRI": (f"{ISO}.000000001Z stderr F ERROR {SAID}", "shop", SAID),
    "kubectl": (f"[pod/billing-5cd6467fc4-n2x84/app] {ISO}Z ERROR {SAID}", "billing", SAID),
    "compose": (f"billing-1  | 2026-03-12 02:11:40 ERROR {SAID}", "billing", SAID),
    "aws logs tail": (f"{ISO}.000000+00:00 ecs/app/0a1b2c ERROR {SAID}", "shop", SAID),
    "aws logs tail, short": (f"{ISO} ERROR {SAID}", "shop", SAID),
    "Lambda": (f"{ISO}.000Z\t0a1b2c3d-1111-2222-3333-444455556666\tERROR\t{SAID}", "shop", SAID),
    "Lambda, Python": (f"[ERROR]\t{ISO}.000Z\t{SAID}", "shop", SAID),
    "NestJS": (f"[Nest] 12  - 2026/03/12, 2:11:40 AM   ERROR {SAID}", "shop", SAID),
    "journalctl JSON, in colour": (
        '{"__REALTIME_TIMESTAMP":"1773281500000000","PRIORITY":"3","MESSAGE":'
        + json.dumps([27, *b"[31m", *SAID.encode()])
        + "}",
        "shop",
        SAID,
    ),
    "any name for the error": (
        record(time=f"{ISO}Z", msg="no", dbError=SAID, level=50),
        "shop",
        f"no: {SAID}",
    ),
    "CloudWatch": (json.dumps({"@timestamp": f"{ISO}Z", "@message": f"ERROR {SAID}"}), "shop", SAID),
    "pino": (record(level=50, time=1773281500000, name="logger", msg=SAID), "shop", SAID),
    "zap": (record(level="error", ts=1773281500.0001, msg="no", error=SAID), "shop", f"no: {SAID}"),
    "ECS": (
        json.dumps(
            {"@timestamp": f"{ISO}Z", "log": {"level": "ERROR"}, "message": SAID, "service": {"name": "s3"}}
        ),
        "s3",
        SAID,
    ),
    "NaN": (record(time=f"{ISO}Z", level="error", msg=SAID, ratio=float("nan")), "shop", SAID),
    "JSON access": (record(time=f"{ISO}Z", method="GET", path="/pay", status=502), "shop", REQUEST),
    "colours": (f"\x1b[2m2026-03-12 02:11:40\x1b[0m \x1b[31mERROR\x1b[0m {SAID}", "shop", SAID),
    "BOM and CRLF": (f"\ufeff2026-03-12 02:11:40 ERROR {SAID}\r", "shop", SAID),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_a_line_gives_its_time_writer_level_and_message(logs, name):
    line, component, message = SAMPLES[name]
    logs.write("shop.log", line + "\n")
    (found,) = logs.patterns(until=logs.at(3600))
    assert (found.time.replace(microsecond=0), found.component, found.signal) == (WHEN, component, "errors")
    assert found.summary == f"1 like: {message}"


def test_all_formats_can_share_a_file(logs):
    logs.write("shop.log", "".join(f"{line}\n" for line, _, _ in SAMPLES.values()) * 3)
    found = logs.patterns(since=logs.at(700), until=logs.at(701))
    assert sum(finding.count for finding in found) == 3 * len(SAMPLES)


@pytest.mark.parametrize(
    "message",
    [
        "sync finished with 0 errors",
        "stats: failures=0 timeout=30s",
        "done err=<nil> error=null",
        "INFO GET /api/errors status=200",
        "java -XX:+HeapDumpOnOutOfMemoryError -jar app.jar",
        "query returned 500 rows",
    ],
)
def test_harmless_mentions_are_not_errors(logs, message):
    logs.write("shop.log", logs.lines([0], message))
    assert logs.patterns()[0].signal == "other"


@pytest.mark.parametrize(
    "message",
    ["error: 5 replicas lost", "connection refused", "exit failed: 137", "INFO slow query took 9 s"],
)
def test_wording_marks_trouble_that_no_level_does(logs, message):
    logs.write("shop.log", logs.lines([0], message))
    assert logs.patterns()[0].signal == "errors"


def test_lines_of_one_shape_differ_by_the_digits_that_matter(logs):
    rows = [(30, 200, "db1"), (50, 200, "db1"), (30, 503, "db1"), (30, 200, "db2"), (30, 201, "db2")]
    lines = [record(time=f"{ISO}Z", level=a, status=b, service=c, msg="done") for a, b, c in rows]
    logs.write("all.log", lines)
    found = sorted((f.component, f.signal, f.count) for f in logs.patterns())
    assert found == [("db1", "errors", 1), ("db1", "errors", 1), ("db1", "other", 1), ("db2", "other", 2)]


def test_a_sampled_record_counts_for_many(logs):
    lines = [
        json.dumps({"@timestamp": f"{ISO}Z", "@message": "ERROR no", "@sampleCount": n}) for n in (7, 1200)
    ]
    logs.write("shop.log", lines)
    (found,) = logs.patterns()
    assert (found.count, found.excerpt) == (1207, "ERROR no")


ROWS = [("2026-03-12 02:11:40.000", f'ERROR {SAID}, "badly"'), ("2026-03-12 02:11:41.000", "INFO fine")]


def table(separator):
    quoted = [f'{time}{separator}"{message.replace(chr(34), 2 * chr(34))}"' for time, message in ROWS]
    return "\r\n".join([f"@timestamp{separator}@message", *quoted])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("logs/shop.csv", table(",")),
        ("logs/shop.csv", "Query results\n\n" + table(";")),
        ("logs/shop.csv", table(", ")),
        ("logs/shop.csv.gz", gzip.compress(table(",").encode())),
        ("shop.json", json.dumps([{"@timestamp": t, "@message": m} for t, m in ROWS], indent=2)),
        ("shop.json", json.dumps({"events": [{"timestamp": t, "message": m} for t, m in ROWS]}, indent=4)),
        (
            "shop.json",
            json.dumps(
                {
                    "results": [
                        [{"field": "@timestamp", "value": t}, {"field": "@message", "value": m}]
                        for t, m in ROWS
                    ]
                }
            ),
        ),
        ("shop.json", "\n".join(json.dumps({"time": t, "message": m}, indent="\t") for t, m in ROWS)),
    ],
    ids=["csv", "titled csv", "spaced csv", "gzipped csv", "array", "events", "query results", "json-pretty"],
)
def test_exports(logs, name, content):
    logs.write(name, content)
    error, fine = logs.patterns()
    assert (error.time, error.excerpt, error.signal, fine.signal) == (WHEN, ROWS[0][1], "errors", "other")


def test_the_users_own_format(logs):
    pattern = r"(?P<service>\w+)~(?P<time>[^~]+)~(?P<level>\w)~(?P<message>.*)"
    logs.options = {
        "log_formats": ({"name": "till", "pattern": pattern, "time_format": "%d/%m/%y %Hh%M.%S"},)
    }
    logs.write("shop.log", f"till2~12/03/26 02h11.40~E~{SAID}\ntill2~1/4/26 02h11.41~E~{SAID}\n")
    (found,) = logs.patterns(since=logs.start, until=logs.at(3600))
    assert (found.component, found.time, found.signal, found.count) == ("till2", WHEN, "errors", 1)


@pytest.mark.parametrize(
    ("row", "complaint"),
    [
        ({"pattern": "(?P<time>"}, "unterminated"),
        ({"pattern": "(?P<when>.*)"}, "named groups"),
        ({"pattern": "(?P<time>.*)", "time_format": "%j"}, "cannot use %j"),
        ({"pattern": "(?P<time>.*)", "time_format": "%H:%M"}, "a month and a day"),
        ({"regex": "(?P<time>.*)"}, "regex is not one of"),
    ],
)
def test_a_bad_row_is_refused_by_name(row, complaint):
    with pytest.raises(InputError, match=f"Log format till: .*{complaint}"):
        with_user_rows([{"name": "till", **row}])


def test_an_indented_request_is_an_event_of_its_own(logs):
    logs.write(
        "shop.log", "".join(f"2026-03-12T02:00:{n:02}:   --> GET /cart 200 3ms 2b\n" for n in range(20))
    )
    assert [one.count for one in logs.patterns()] == [20]
