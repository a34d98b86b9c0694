"""Files as spreadsheets, chats and people leave them."""

import json

import pytest

from mcp_servers.evidence.artifacts import Scope
from mcp_servers.sources.files.source import Files
from tests.evidence import call, write


def read(tmp_path, name, text, kind):
    fetched = Files.under(write(tmp_path, name, text)).fetch(kind, Scope())
    return [item for dataset in fetched.datasets for item in dataset.items], fetched.problems


def test_a_spreadsheets_serial_dates_are_times(tmp_path):
    [series], problems = read(
        tmp_path, "m.csv", "time,web/cpu\n46343.3958333333,1\n46343.3965277778,2\n", "metrics"
    )
    assert (series.times.tolist(), problems) == ([1794907800, 1794907860], ())
    log = write(tmp_path, "l.csv", "DATE,STATUS,CONTENT\n46343.3958333333,error,the disk is gone\n")
    [found] = call("logs", "search_logs", log, text="disk").findings
    assert found.time.timestamp() == 1794907800


def test_labels_that_differ_only_as_typed_are_one_series(tmp_path):
    names = ("Café  east", "cafe\u0301 east", " CAFÉ EAST")
    rows = "".join(f"{1794907800 + 60 * n},{name},cpu,{n}\n" for n, name in enumerate(names))
    [series], _ = read(tmp_path, "m.csv", f"time,service,metric,value\n{rows}", "metrics")
    assert series.values.tolist() == [0, 1, 2]


@pytest.mark.parametrize("around", ["```json\n{}\n```\n", "// exported today\n{}", "$ curl -s localhost\n{}"])
@pytest.mark.parametrize(
    ("kind", "document"),
    [
        (
            "metrics",
            {
                "data": {
                    "resultType": "matrix",
                    "result": [{"metric": {"job": "a"}, "values": [[1794907800, "1"]]}],
                }
            },
        ),
        ("kubernetes", {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "a"}}),
    ],
)
def test_what_is_pasted_around_a_document_is_left_out(tmp_path, around, kind, document):
    items, problems = read(tmp_path, "saved.json", around.format(json.dumps(document, indent=1)), kind)
    assert (len(items), problems) == (1, ())


def test_a_malformed_span_costs_only_itself(tmp_path):
    spans = [
        {
            "traceId": "a",
            "id": f"b{n}",
            "timestamp": time,
            "duration": 5,
            "localEndpoint": {"serviceName": "web"},
        }
        for n, time in enumerate((1794907800000000, "n/a", 1794907801000000))
    ]
    items, [problem] = read(tmp_path, "zipkin.json", json.dumps(spans), "traces")
    assert [span.id for span in items] == ["b0", "b2"]
    assert "no id or times in 1 span" in problem.detail
