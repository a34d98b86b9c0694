"""Against a real OpenSearch."""

import json
import shlex
import tarfile
from contextlib import ExitStack
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import httpx
import pytest

from benchmarks.stores import (
    CONTEXT,
    as_filebeat,
    bytes_fetched,
    first_cause,
    indexed,
    investigate,
    period,
    shipped,
)
from mcp_servers.evidence.artifacts import Scope
from mcp_servers.evidence.times import iso
from mcp_servers.sources.combined import Sources
from mcp_servers.sources.kubectl.settings import KubeSettings
from mcp_servers.sources.live.logs import reading
from mcp_servers.sources.opensearch.settings import OpenSearchSettings
from mcp_servers.sources.opensearch.source import connect
from scripts import servers
from tests.mcp_servers.sources.live.incident import (
    HOSTILE,
    SCOPE,
    assert_fields_are_counted_exactly,
    assert_summed_up,
    incident,
    texts,
)

real = pytest.mark.slow
AT = iso(SCOPE.until - timedelta(minutes=1))


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with servers.opensearch(tmp_path_factory.mktemp("opensearch")) as address:
        yield address


def source(url, namespace=None, **keys):
    context = replace(CONTEXT, settings={"kube": KubeSettings(namespace=namespace)})
    return connect(OpenSearchSettings(url=url, **keys), context)


def fetch(url, scope=SCOPE, **keys):
    return Sources([source(url, **keys)]).fetch("logs", scope)


@real
def test_a_recorded_incident_gives_the_cause_that_its_files_give_at_any_size(url, tmp_path):
    with tarfile.open(Path(__file__).with_name("postgres-stopped.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    lines, costs = shipped(tmp_path), []
    scope = period(lines)
    from_files = first_cause(investigate(scope, "--from", tmp_path))
    for copies in (1, 10):
        with indexed(url, as_filebeat(lines, copies)) as index:
            report = investigate(scope, "--opensearch", url)
            assert from_files and first_cause(report) == from_files and not report["partial"]
            costs.append(bytes_fetched(url, index, scope))
    assert costs[1] < 2 * costs[0]


@real
@pytest.mark.parametrize("kind", ["text", "keyword"])
def test_a_large_window_is_counted_exactly_and_keeps_its_rare_lines(url, kind):
    lines = incident(4)
    setup = {"settings": {"number_of_shards": 2}, "mappings": {"properties": {"message": {"type": kind}}}}
    with indexed(url, as_filebeat(lines), setup=setup):
        assert_summed_up(fetch(url), lines)
        for part in ("hutdow", "ved fast shut"):
            assert texts(fetch(url, replace(SCOPE, text=part))).keys() == {lines[-2].text}


@real
def test_a_question_about_fields_gets_the_lines_that_were_only_counted(url, monkeypatch):
    with indexed(url, as_filebeat(lines := incident(4))):
        assert_fields_are_counted_exactly(lambda: source(url), lines, monkeypatch)


@real
def test_the_fields_of_each_shipper_are_found(url):
    pod = {"pod_name": "cart-6d9f7c5b84-x7k2p", "container_name": "app", "namespace_name": "shop"}
    otel = {"attributes": {"service.name": "stock"}}
    shippers = {
        "fluent-bit-2027.01.02": [
            {"@timestamp": AT, "log": "a\n", "kubernetes": pod},
            {
                "@timestamp": AT,
                "log": "b",
                "kubernetes": pod | {"pod_name": "blog-0", "namespace_name": "blog"},
            },
        ],
        "ss4o_logs-otel": [{"@timestamp": AT, "body": "c", "resource": otel}],
        "billing-logs-000001": [{"time": AT, "msg": "d", "level": "error", "service": "app"}],
        "products": [{"date": AT, "name": "not a log"}],
        ".kibana": [{"@timestamp": AT, "message": "not a log"}],
    }
    with httpx.Client(base_url=url) as client, ExitStack() as stack:
        for name, documents in shippers.items():
            stack.enter_context(indexed(url, documents, name))
        client.put("_index_template/streams", json={"index_patterns": ["logs-*"], "data_stream": {}})
        client.post(
            "logs-ecs/_doc?refresh", json={"@timestamp": AT, "message": "e", "service": {"name": "pay"}}
        )
        stack.callback(client.delete, "_data_stream/logs-ecs")
        fetched = fetch(url)
        found = {one.name: json.loads(one.read()) for one in fetched.artifacts}
        names = {"cart.log": "a", "blog.log": "b", "stock.log": "c", "billing.log": "d", "pay.log": "e"}
        assert fetched.problems == () and {name: one["@message"] for name, one in found.items()} == names
        assert found["billing.log"]["level"] == "error" and "kubernetes" not in found["cart.log"]
        assert texts(fetch(url, namespace="shop")).keys() == set("acde")
        assert texts(fetch(url, filter={"level": "error"})).keys() == {"d"}


@real
def test_no_text_changes_a_query(url, monkeypatch):
    monkeypatch.setattr(reading, "WHOLE_LINES", 1)
    monkeypatch.setattr(reading, "SMALL_STREAM", 1)
    name = "".join(HOSTILE)
    documents = [
        {"@timestamp": AT, "message": f"saw {text} here", "app": name} for text in (*HOSTILE, "other")
    ]
    with indexed(url, documents, setup={"mappings": {"properties": {"message": {"type": "keyword"}}}}):
        for text in HOSTILE:
            fetched = fetch(url, replace(SCOPE, text=f"w {text} h"), filter={"app": name})
            assert fetched.problems == () and texts(fetched) == {f"saw {text} here": 1}
        _, _, address, *_, body = shlex.split(fetch(url).artifacts[0].command("saw other"))
        assert httpx.post(address, json=json.loads(body)).json()["hits"]["total"]["value"] == 1


@real
def test_a_baseline_an_empty_window_a_row_limit_and_a_lost_shard(url):
    earlier = iso(SCOPE.since - timedelta(hours=5))
    with indexed(url, [{"@timestamp": at, "message": f"at {at}"} for at in (earlier, AT)], "web") as index:
        assert [(one.baseline, len(one.read().splitlines())) for one in fetch(url).artifacts] == [
            (False, 1),
            (True, 1),
        ]
        assert "lines in the last 30 minutes" in source(url).check()
        long_ago = Scope(SCOPE.since - timedelta(days=9), SCOPE.until - timedelta(days=9))
        for fetched in (fetch(url, long_ago), fetch(url, index="absent"), fetch(url, index="absent-*")):
            assert [problem.reason for problem in fetched.problems] == ["no_data"]

        nowhere = {
            "settings": {"index.routing.allocation.require._name": "no-such-node"},
            "mappings": httpx.get(f"{url}/{index}/_mapping").json()[index]["mappings"],
        }
        httpx.put(f"{url}/web-lost?wait_for_active_shards=0", json=nowhere).raise_for_status()
        fetched = fetch(url)
        httpx.delete(f"{url}/web-lost")
        assert fetched.artifacts and [problem.reason for problem in fetched.problems] == ["error"]

        httpx.put(f"{url}/{index}/_settings", json={"max_result_window": 10})
        assert {problem.reason for problem in fetch(url).problems} == {"truncated"}


@pytest.mark.parametrize(
    ("extra", "reason"),
    [
        ({"timed_out": True}, "timeout"),
        (
            {"_shards": {"total": 2, "successful": 1, "failed": 1, "failures": [{"reason": {"type": "x"}}]}},
            "error",
        ),
        ({"_clusters": {"total": 2, "successful": 1, "skipped": 1}}, "error"),
    ],
)
def test_a_search_that_answers_in_part_is_a_gap(proxy, monkeypatch, extra, reason):
    fields = {"@timestamp": {"date": {}}, "message": {"text": {}}}
    proxy.paths = {"/*/_field_caps": (200, json.dumps({"indices": ["web"], "fields": fields}))}
    proxy.body = json.dumps({"_shards": {"total": 1, "successful": 1}} | extra)
    monkeypatch.setenv("ELASTIC_KEY", "a2V5")
    problems = fetch(proxy.url, api_key_variable="ELASTIC_KEY").problems
    assert {problem.reason for problem in problems} == {reason}
    assert proxy.headers[0]["Authorization"] == "ApiKey a2V5"
