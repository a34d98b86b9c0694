import random
import shlex
import threading
from dataclasses import replace

import httpx
import pytest

from benchmarks.stores import CONTEXT, first_cause, investigate
from mcp_servers.sources.combined import Sources
from mcp_servers.sources.kubectl.settings import KubeSettings
from mcp_servers.sources.live.logs import reading
from mcp_servers.sources.loki.settings import LokiSettings
from mcp_servers.sources.loki.source import connect
from tests.mcp_servers.sources.live.incident import (
    END,
    HOSTILE,
    SCOPE,
    aggregate,
    assert_fields_are_counted_exactly,
    assert_summed_up,
    incident,
    texts,
)
from tests.mcp_servers.sources.loki.fake import FakeLoki

AT = (END - 60) * 1000


@pytest.fixture
def loki():
    with FakeLoki() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def large(monkeypatch):
    monkeypatch.setattr(reading, "WHOLE_LINES", 1000)


def load(loki, lines):
    loki.streams.clear()
    for line in lines:
        loki.push(
            {"job": "varlogs", "service_name": "varlogs", "filename": line.path}, line.milliseconds, line.text
        )
    return lines


def source(loki, namespace=None, **keys):
    context = replace(CONTEXT, settings={"kube": KubeSettings(namespace=namespace)})
    return connect(LokiSettings(url=loki.url, **keys), context)


def fetch(one, scope=SCOPE):
    return Sources([one]).fetch("logs", scope)


def test_a_small_window_is_fetched_whole_in_pages_that_the_server_allows(loki):
    lines = load(loki, incident(1)[:2000] * 2)
    loki.max_entries = 999  # a page then ends between two lines of one instant
    fetched = fetch(source(loki))
    assert fetched.problems == () and texts(fetched).total() == len(lines)
    assert not any(artifact.counts for artifact in fetched.artifacts)


@pytest.mark.slow
def test_a_large_window_is_counted_in_the_store_and_costs_no_more_when_ten_times_larger(loki, large):
    costs = []
    for rate in (1, 10):
        lines, one = load(loki, incident(rate)), source(loki)
        assert_summed_up(fetch(one), lines)
        costs.append(one.api.bytes_fetched)
    assert costs[1] < 2 * costs[0]


@pytest.mark.slow
def test_the_command_names_the_cause(loki):
    load(loki, incident(4))
    assert first_cause(investigate(SCOPE, "--loki", loki.url)) == "postgresql"


def test_each_stream_is_read_once_under_its_most_telling_label(loki):
    shop = {"namespace": "shop", "container": "app"}
    for number, labels in enumerate(
        [
            shop | {"app": "cart", "pod": "cart-6d9f7c5b84-x7k2p"},
            shop | {"pod": "stock-6d9f7c5b84-x7k2p"},
            shop | {"pod": "stock-6d9f7c5b84-b2b2b"},
            {"namespace": "blog", "app": "comments"},
            {"job": "billing", "filename": "/var/log/app.log"},
            {"origin": "firewall"},
        ]
    ):
        loki.push(labels, AT, f"line {number}")
    everything = {one.name: len(one.read().splitlines()) for one in fetch(source(loki)).artifacts}
    assert everything == {
        "cart.log": 1,
        "stock.log": 2,
        "comments.log": 1,
        "billing.log": 1,
        "firewall.log": 1,
    }
    assert {one.name for one in fetch(source(loki, "shop")).artifacts} == {"cart.log", "stock.log"}


def test_the_baseline_is_the_earliest_of_the_day_before(loki):
    for hours in (30, 5, 0):
        loki.push({"app": "cart"}, AT - hours * 3600_000, f"{hours} hours ago")
    [baseline] = [one for one in fetch(source(loki)).artifacts if one.baseline]
    assert "5 hours ago" in baseline.text() and len(baseline.read().splitlines()) == 1


def test_no_text_changes_a_query(loki, large, monkeypatch):
    monkeypatch.setattr(reading, "WHOLE_LINES", 10)
    monkeypatch.setattr(reading, "SMALL_STREAM", 10)
    label = "".join(HOSTILE)
    for text in (*HOSTILE, "other"):
        loki.push({"app": "cart", "team": label}, AT, f"saw {text} here")
    loki.push({"app": "cart", "team": "other"}, AT, "saw ` here")
    one = source(loki, filter={"team": label})
    for text in HOSTILE:
        fetched = fetch(one, replace(SCOPE, text=f"w {text} h"))
        assert fetched.problems == () and texts(fetched) == {f"saw {text} here": 1}
    _, _, url, *fields = shlex.split(fetch(one).artifacts[0].command("saw other"))
    again = httpx.get(url, params=dict(field.split("=", 1) for field in fields[1::2])).json()
    assert [text for _, text in again["data"]["result"][0]["values"]] == ["saw other here"]


def test_a_query_too_long_for_a_url_is_sent_as_a_form(loki):
    loki.push({"app": "cart", "team": "x" * 9000}, AT, "hello")
    assert texts(fetch(source(loki, filter={"team": "x" * 9000}))) == {"hello": 1}


def test_a_missing_tenant_a_partial_answer_and_a_failed_count_are_gaps(loki, large):
    load(loki, incident(1))
    loki.tenant = "team-a"
    assert [(p.reason, p.fix) for p in fetch(source(loki)).problems] == [
        ("denied", "Set tenant under [loki].")
    ]
    loki.tenant, loki.counts_fail = None, True
    fetched = fetch(source(loki))
    assert {problem.reason for problem in fetched.problems} == {"timeout"} and len(fetched.artifacts) == 3
    loki.counts_fail, loki.warnings = (
        False,
        ["maximum number of series (500) reached; returning partial results"],
    )
    assert [problem.reason for problem in fetch(source(loki)).problems] == ["error"]


def test_lines_of_no_common_shape_end_at_a_limit_with_a_gap(loki, large, monkeypatch):
    monkeypatch.setattr(reading, "MAX_UNSHAPED", 400)
    draw = random.Random(1)
    for number in range(1100):
        loki.push(
            {"app": "chat"}, AT + number, " ".join("".join(draw.choices("ghijklmnop", k=8)) for _ in "abc")
        )
    [problem] = fetch(source(loki)).problems
    assert problem.reason == "truncated" and "chat" in problem.detail


def test_an_aggregation_by_text_is_answered_from_the_store_and_not_from_examples(loki, large):
    wanted = sum("order 12" in line.text for line in load(loki, incident(1)))
    assert aggregate(source(loki), data="logs", text="order 12").count == wanted > 5


def test_a_question_about_fields_gets_the_lines_that_were_only_counted(loki, large, monkeypatch):
    assert_fields_are_counted_exactly(lambda: source(loki), load(loki, incident(1)), monkeypatch)
