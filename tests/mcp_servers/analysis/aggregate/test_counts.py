"""Every count equals one made from the records that the log was written from."""

import json
import random
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from mcp_servers.analysis.aggregate.edge import edge_of
from mcp_servers.analysis.logs.index import event_columns
from mcp_servers.evidence.impact import Totals, records
from mcp_servers.servers.serving import load_tools, run_tool
from mcp_servers.sources.combined import Sources
from mcp_servers.sources.files.source import Files

START = datetime(2027, 1, 2, 2, 0, tzinfo=UTC)
ONSET = START + timedelta(seconds=300)
ROUTES = ("/v1/cart/{id}", "/v2/cart/{id}", "/oauth2/token", "/p/{id}/reviews")
FORMS = {
    "access": '{client} - {user} [{at:%d/%b/%Y:%H:%M:%S} +0000] "{method} {path} HTTP/1.1" {status} 5 "-" '
    '"{note}" rt={seconds:.3f}',
    "logfmt": 'ts={at:%FT%TZ} msg="{note}" method={method} path={path} status={status} user_id={user} '
    "ip={client} version={version} duration_ms={millis} password=hunter{millis}x",
    "json": '{{"time":"{at:%FT%TZ}","msg":"{note}","method":"{method}","path":"{path}","status":{status},'
    '"user":{{"id":"{user}"}},"remote_addr":"{client}","version":"{version}","duration_ms":{millis}}}',
}


def requests(until=600, fails_until=600):
    rng = random.Random(1)
    for tick in range(until * 3):
        at, version = START + timedelta(seconds=tick // 3), rng.choice(("1.9.0", "1.10.0"))
        route, millis = rng.choice(ROUTES), rng.randrange(1, 900)
        number = rng.choice((str(rng.randrange(10**6)), f"7{rng.getrandbits(60):x}"))
        failing = 300 <= tick // 3 < fails_until and version == "1.10.0"
        yield {
            "at": at,
            "method": rng.choice(("GET", "POST")),
            "route": route,
            "path": route.replace("{id}", number) + rng.choice(("", "?a=1&user_id=2")),
            "status": 503 if failing else rng.choice((200, 200, 201, 404)),
            "user": rng.choice(("ann", "bo", f"customer{rng.randrange(40):012}")),
            "client": f"10.0.{rng.randrange(3)}.{rng.randrange(30)}",
            "version": version,
            "millis": millis,
            "seconds": millis / 1000,
            "note": rng.choice(("served", "served it", "served, at last")),
        }


def serve(folder, form="json", rows=None):
    rows = list(rows or requests())
    lines = [FORMS[form.removeprefix("docker ")].format(**row) for row in rows]
    if form.startswith("docker"):
        lines = [json.dumps({"log": f"{line}\n", "stream": "stdout"}) for line in lines]
    (folder / "gateway.log").write_text("\n".join(lines) + "\n")
    (folder / "cart.log").write_text("\n".join(lines[::2]) + "\n")
    return rows, caller(folder)


def caller(folder):
    tools = {tool.__name__: tool for tool in load_tools("questions", Sources([Files.under(folder)]))}
    return lambda tool, **arguments: run_tool(tools[tool], arguments)


@pytest.mark.parametrize("form", [*FORMS, "docker access", "docker json"])
def test_counts_by_field_are_exact(tmp_path, form):
    rows, call = serve(tmp_path, form)
    [found] = call("aggregate", group_by=["endpoint"], distinct="user", percentiles="duration_ms").findings
    assert len(records(found)) == 2 * len(ROUTES)
    for row in records(found):
        own = [r for r in rows if f"{r['method']} {r['route']}" == row["endpoint"]]
        assert (row["count"], row["failed"]) == (len(own), sum(r["status"] >= 500 for r in own))
        assert row["distinct user"] == len({r["user"] for r in own})
        assert row["p50 duration_ms"] == sorted(r["millis"] for r in own)[(len(own) - 1) // 2]
    [found] = call("aggregate", where=["client ~ 10.0.1.", "status < 500"], group_by=["status"]).findings
    wanted = Counter(str(r["status"]) for r in rows if "10.0.1." in r["client"] and r["status"] < 500)
    assert {row["status"]: row["count"] for row in records(found)} == wanted


def test_blocks_that_were_not_kept_are_read_again(tmp_path, monkeypatch):
    kept = serve(tmp_path)[1]("aggregate", data="logs", group_by=["component", "version"]).findings
    monkeypatch.setattr(event_columns, "MOST_KEPT", 1)
    assert caller(tmp_path)("aggregate", data="logs", group_by=["component", "version"]).findings == kept


def test_pages_hold_each_row_once(tmp_path):
    rows, call = serve(tmp_path)
    seen, more = [], True
    while more:
        [page] = call("aggregate", group_by=["client"], offset=len(seen)).findings
        seen += [(row["client"], row["count"]) for row in records(page)]
        more = page.table.more
    assert sorted(seen) == sorted(Counter(row["client"] for row in rows).items())


@pytest.mark.parametrize(("fails_until", "course"), [(600, "ongoing"), (400, "stopped")])
def test_impact_counts_once_at_the_edge_from_the_first_failure(tmp_path, fails_until, course):
    rows, call = serve(tmp_path, rows=requests(fails_until=fails_until))
    totals = Totals.of(call("request_impact", onset=ONSET + timedelta(seconds=40)).findings[0])
    failed = [row for row in rows if row["status"] >= 500]
    assert (totals.edge, totals.failed, totals.course) == ("gateway", len(failed), course)
    assert totals.total == sum(row["at"] >= failed[0]["at"] for row in rows)
    assert totals.clients == len({row["user"] for row in failed})


def test_failures_share_a_version(tmp_path):
    [found] = serve(tmp_path)[1]("common_to_failures", onset=ONSET).findings
    assert "(100%) have version 1.10.0, against 0% of the others" in found.summary


def test_a_secret_cannot_be_grouped_by_or_guessed(tmp_path):
    rows, call = serve(tmp_path, "logfmt")
    assert "hunter" not in repr(call("aggregate", group_by=["password"]))
    secret = f"hunter{rows[0]['millis']}x"
    for asked in ({"where": [f"password = {secret}"]}, {"where": ["password ~ hunt"]}, {"text": "hunter"}):
        assert call("aggregate", **asked).findings[0].count == 0


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ({"group_by": ["tenant"]}, "There are: endpoint, component"),
        ({"where": ["status"]}, "no condition"),
        ({"where": ["status > high"]}, "needs a number"),
        ({"where": ["component = nobody"]}, "gateway"),
    ],
)
def test_a_mistaken_question_is_no_count_of_none(tmp_path, asked, words):
    result = serve(tmp_path)[1]("aggregate", **asked)
    assert not result.findings and words in f"{result.problems[0].detail} {result.problems[0].fix}"


def test_the_edge_is_the_outermost_with_its_replicas():
    assert edge_of({"lb-1": 5, "lb-2": 6, "nginx": 11, "api": 40, "loadgen": 99}, [], lambda _: 1) == [
        "lb-1",
        "lb-2",
    ]
    assert edge_of({"shop": 5, "nginx": 40}, [("shop", "nginx")], lambda _: 1) == ["shop"]


def test_spans_give_calls_a_tree_and_attributes(tmp_path):
    def export(service, name, parent, n, start, end, **more):
        at = int((START + timedelta(seconds=n * 60)).timestamp()) * 10**9
        span = {"traceId": f"t{n}", "spanId": name, "parentSpanId": parent, "name": name, **more}
        span |= {"startTimeUnixNano": at + start * 10**6, "endTimeUnixNano": at + end * 10**6}
        named = {"service.name": service, "service.version": f"v{n // 5}", "api_key": "hunter2"}
        resource = {"attributes": [{"key": k, "value": {"stringValue": v}} for k, v in named.items()]}
        return json.dumps({"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": [span]}]}]})

    lines = []
    for n in range(10):
        took, status = (900, {"status": {"code": 2}}) if n >= 5 else (50, {})
        lines.append(export("shop", "buy", "", n, 0, took + 10, **status))
        lines += [export("shop", "call", "buy", n, 5, took + 5), export("bank", "pay", "call", n, 6, 26)]
    (tmp_path / "traces").mkdir()
    (tmp_path / "traces" / "all.jsonl").write_text("\n".join(lines))
    call = caller(tmp_path)
    [row] = records(call("call_latency", onset=ONSET).findings[0])
    assert (row["call"], row["count after"]) == ("shop -> bank", 5)
    assert (row["p90 duration_ms before"], row["p90 duration_ms after"]) == (50, 900)
    tree = call("span_tree", trace_id="t7").findings[0].table.rows
    assert [(row[0], row[3]) for row in tree] == [("shop buy", 10), (".shop call", 880), ("..bank pay", 20)]
    assert "version v1" in call("common_to_failures").findings[0].summary
    assert Totals.of(call("request_impact", onset=ONSET).findings[0])[1:3] == (5, 5)
    assert not call("aggregate", data="spans", group_by=["api_key"]).findings


def test_last_lines_and_one_metric_across_components(tmp_path):
    (tmp_path / "db.log").write_text("2027-01-02T02:00:00Z INFO ready\n2027-01-02T02:01:00Z INFO shut down\n")
    (tmp_path / "web.log").write_text("2027-01-02T02:09:00Z INFO served\n")
    points = (f"2027-01-02T02:0{n}:00Z,5,{90 if n >= 5 else 5}" for n in range(10))
    (tmp_path / "metrics.csv").write_text("\n".join(("time,web/cpu,db/cpu", *points)))
    call = caller(tmp_path)
    [last] = call("last_lines", component="db").findings
    assert last.summary == "Last logged at 02:01:00: shut down. Other logs go on to 02:09:00."
    assert last.before == ("2027-01-02T02:00:00Z INFO ready",)
    assert call("compare_metric", metric="cpu", onset=ONSET).findings[0].table.rows[0][:4] == (
        "db",
        "cpu",
        5,
        90,
    )
