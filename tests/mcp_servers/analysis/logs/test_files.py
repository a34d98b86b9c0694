import gzip
import random
import string
from pathlib import Path

import pytest

from mcp_servers.analysis.logs.index import content, pattern_table
from mcp_servers.evidence.artifacts import Artifact
from mcp_servers.knowledge.names import file_component


@pytest.mark.parametrize(
    ("path", "component"),
    [
        ("logs/checkout.previous.log", "checkout"),
        ("checkout.log.2.gz", "checkout"),
        ("checkout.log-20260312.gz", "checkout"),
        ("checkout-2026-03-12.1.log", "checkout"),
        ("checkout-5cd6467fc4-n2x84.log", "checkout"),
        ("worker-01.log", "worker-01"),
        ("redis-cache.log", "redis-cache"),
        ("api.pay.example.com.access.log", "api.pay.example.com"),
        ("checkout.dev.log", "checkout"),
        ("10.0.0.7.log.1", "10.0.0.7"),
        ("/var/log/nginx/error.log.1", "nginx"),
        ("copied/nginx/access.log", "nginx"),
        ("incident-7/app.log", "app"),
        ("/var/log/postgresql/postgresql-15-main.log", "postgresql"),
        ("/var/log/apps/orders-error.log", "orders"),
        ("/var/log/supervisor/orders-stderr---supervisor-x1.log", "orders"),
        ("logs/error.log", "error"),
        ("/var/log/syslog.1", "syslog"),
        (f"/var/log/containers/cart-5cd6467fc4-n2x84_shop_app-{'a1' * 32}.log", "cart"),
        ("/var/log/pods/shop_cart-5cd6467fc4-n2x84_5911bf6f-68e9-4260-b8a0-7687856b97ea/app/0.log", "cart"),
    ],
)
def test_a_files_component(path, component):
    assert (
        file_component(Artifact(kind="logs", name=Path(path).name, source=path, content=Path(path)))
        == component
    )


def test_a_rotated_set_is_one_log(logs):
    logs.write("shop.log.2.gz", gzip.compress("\n".join(logs.routine(range(600))).encode()))
    logs.write("shop.log.1", logs.routine(range(600, 1200)))
    logs.write(
        "shop.log", logs.routine(range(1200, 1800)), logs.lines(range(1200, 1800, 9), "ERROR no ledger")
    )
    assert [(f.kind, f.component) for f in logs("new_patterns").findings] == [("new_pattern", "shop")]


def test_any_line_of_a_gzip_file_can_be_read_again(logs, monkeypatch):
    monkeypatch.setattr(content, "BLOCK_BYTES", 2000)
    lines = logs.routine(range(3000))
    halves = ("".join(f"{line}\n" for line in half).encode() for half in (lines[:1700], lines[1700:]))
    source = str(logs.write("shop.log.gz", b"".join(map(gzip.compress, halves)) + bytes(9)))
    assert logs("new_patterns").problems == ()
    for number in random.Random(1).sample(range(11, 2990), 25):
        (found,) = logs("lines_around", source=source, line=number).findings
        assert [*found.before, found.excerpt, *found.after] == lines[number - 11 : number + 10]


def test_a_cut_gzip_file_is_a_gap_and_its_start_is_used(logs):
    logs.write("cut.log.gz", gzip.compress("\n".join(logs.routine(range(20000))).encode())[:-3000])
    logs.write("whole.log", logs.routine())
    result = logs("list_patterns")
    assert [(p.reason, "cut.log.gz" in p.detail) for p in result.problems] == [("unreadable", True)]
    assert [found.count > 15000 for found in result.findings] == [True, False]


def test_stray_bytes_lose_nothing(logs):
    line = b"2026-03-12 02:00:00 ERROR caf\xe9 \xff closed\n"
    logs.write("shop.log", line + bytes(500) + line * 2)
    (found,) = logs.patterns()
    assert (found.count, found.time) == (3, logs.start)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\n\n"])
def test_line_ends(logs, line_end):
    logs.write("shop.log", line_end.join(logs.routine()))
    assert [found.count for found in logs.patterns()] == [600]


def limit_named(logs, words):
    result = logs("list_patterns", limit=50)
    assert [(p.reason, words in p.detail and "shop.log" in p.detail) for p in result.problems] == [
        ("truncated", True)
    ]
    return result.findings


def test_the_line_limit(logs):
    first, last = logs.lines([0], "INFO dump "), logs.lines([1], "ERROR ledger is off")
    logs.write("shop.log", f"{first[0]}{'x' * 7_000_000}\n{last[0]}\n")
    error, _ = limit_named(logs, "4 MB")
    assert (error.excerpt, error.line) == (last[0], 2)


def test_the_nesting_limit(logs):
    logs.write("shop.log", logs.routine(), ['{"a":' * 2000 + "1" + "}" * 2000])
    limit_named(logs, "1,024 levels")


def test_the_unpacking_limit(logs, monkeypatch):
    monkeypatch.setattr("mcp_servers.evidence.packed.RATIO_APPLIES_FROM", 2**20)
    logs.write("shop.log.gz", gzip.compress(b"2026-03-12 02:00:00 " + b"a" * 2**25))
    limit_named(logs, "500 times")


def test_past_the_template_limit_errors_are_still_told_apart(logs, monkeypatch):
    monkeypatch.setattr(pattern_table, "MAX_PATTERNS", 100)
    rng = random.Random(1)
    babble = ["".join(rng.choices(string.ascii_lowercase + " ,;()", k=50)) for _ in range(500)]
    lines = [logs.lines([n], f"INFO {text}")[0] for n, text in enumerate(babble)]
    logs.write("shop.log", lines, logs.lines([600], "ERROR ledger is off"))
    assert "ledger is off" in limit_named(logs, "distinct templates")[0].summary


def test_logs_that_are_all_empty_are_a_gap(logs):
    logs.write("shop.log", "")
    assert [(p.reason, "shop.log" in p.detail) for p in logs("new_patterns").problems] == [("no_data", True)]


def test_a_folder_names_the_logs_that_only_say_which_part_wrote_them(logs):
    owners = {
        "billing/production.log": "billing",
        "settler/worker.log": "settler",
        "punch-ingest/ingest.log": "punch-ingest",
        "portal/django.log": "portal",
        "shop/worker.log": "worker",
        "shop/web.log": "web",
        "postgresql/standby.log": "standby",
        "fares/catalina.out": "fares",
        "fares/localhost_access_log.2026-03-12.txt": "fares",
    }
    for path in owners:
        logs.write(path, logs.routine(range(3)))
    assert {one.component for one in logs.patterns()} == set(owners.values())
