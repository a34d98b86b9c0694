"""Each live source on loopback, small and large. Loki is the tests' fake, and the others are real."""

import json
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from random import Random

import httpx
import psycopg
import pymysql

from benchmarks.logs_data import lines
from benchmarks.stores import ShippedLine, as_filebeat, indexed
from scripts import servers
from tests.mcp_servers.sources.databases import real
from tests.mcp_servers.sources.jaeger.test_source import request
from tests.mcp_servers.sources.loki.fake import FakeLoki

Flags = Iterator[list[str]]
_SECONDS = 1200


@contextmanager
def _holding(connect: Callable[[], AbstractContextManager], count: int) -> Iterator[None]:
    with ExitStack() as stack:
        for _ in range(count):
            stack.enter_context(connect())
        yield


@contextmanager
def _postgres(folder: Path, size: int) -> Flags:
    with real.postgres(folder, f"max_connections={2 * size + 20}") as (_, port):
        url = f"postgresql://admin@127.0.0.1:{port}/postgres"
        with _holding(lambda: psycopg.connect(url), size):
            yield ["--postgres", url]


@contextmanager
def _mysql(folder: Path, size: int) -> Flags:
    with (
        real.mysql(folder, "mariadb", f"max-connections={2 * size + 20}") as (_, port),
        _holding(lambda: pymysql.connect(host="127.0.0.1", port=port, user="root"), size),
    ):
        yield ["--mysql", f"mysql://root@127.0.0.1:{port}"]


@contextmanager
def _redis(folder: Path, size: int) -> Flags:
    with (
        real.redis_server(folder) as (_, port),
        _holding(lambda: socket.create_connection(("127.0.0.1", port)), size),
    ):
        yield ["--redis", f"redis://127.0.0.1:{port}"]


def _recent(size: int) -> list[ShippedLine]:
    began, records = time.time() - _SECONDS, map(json.loads, lines(size, as_json=True))
    return [
        ShippedLine(
            round((began + n * _SECONDS / size) * 1000),
            f"/var/log/{one['service']}.log",
            f"{one['level']} {one['msg']}",
        )
        for n, one in enumerate(records)
    ]


@contextmanager
def _loki(_: Path, size: int) -> Flags:
    with FakeLoki() as server:
        for line in _recent(size):
            server.push({"job": "varlogs", "filename": line.path}, line.milliseconds, line.text)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield ["--loki", server.url]
        server.shutdown()


@contextmanager
def _opensearch(folder: Path, size: int) -> Flags:
    with servers.opensearch(folder) as url, indexed(url, as_filebeat(_recent(size)), "filebeat-1"):
        yield ["--opensearch", url]


@contextmanager
def _jaeger(folder: Path, size: int) -> Flags:
    draw, began, count = Random(1), time.time() - _SECONDS, size // 3
    spans = [
        span
        for n in range(count)
        for span in request(draw, began + n * _SECONDS / count, "pay", "payments", 0.02)
    ]
    with servers.jaeger(folder) as jaeger, httpx.Client() as client:
        for first in range(0, len(spans), 1500):  # its queue holds 2,000
            client.post(jaeger.zipkin, json=(some := spans[first : first + 1500])).raise_for_status()
            last = f"{jaeger.query}/api/traces/{some[-1]['traceId']}"
            servers.wait_until(lambda last=last: client.get(last).is_success)
        yield ["--jaeger", jaeger.query]


LIVE = {
    "postgres": (_postgres, "sessions", (5, 400)),
    "mysql": (_mysql, "sessions", (5, 400)),
    "redis": (_redis, "clients", (5, 800)),
    "loki": (_loki, "lines", (2000, 200_000)),
    "opensearch": (_opensearch, "lines", (2000, 200_000)),
    "jaeger": (_jaeger, "spans", (900, 90_000)),
}
"""Each serves while it is open and gives the flags that name it. Then come its unit and its two sizes."""
