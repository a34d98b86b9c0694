import json
from datetime import UTC

import pytest

from mcp_servers.evidence.artifacts import Artifact
from mcp_servers.sources import json_arrays
from mcp_servers.sources.change_records import read_change_file

CALL = {"eventVersion": "1.09", "eventTime": "2026-03-12T02:11:40Z", "userIdentity": {"type": "Root"}}


@pytest.mark.parametrize("inside", [None, [CALL, CALL]], ids=["plain", "with records inside a record"])
@pytest.mark.parametrize("indent", [None, 1])
def test_a_long_trail_reads_the_same_in_parts(monkeypatch, inside, indent):
    records = [CALL | {"eventName": f"Put{n}", "requestParameters": {"list": inside}} for n in range(9)]
    monkeypatch.setattr(json_arrays, "LONG", 0)
    monkeypatch.setattr(json_arrays, "_PART", 10)
    text = json.dumps({"Records": records}, indent=indent)
    calls, fault = read_change_file(
        Artifact(kind="changes", name="t.json", source="t.json", content=text.encode()), UTC
    )
    assert ([call.record for call in calls], fault) == (records, "")
