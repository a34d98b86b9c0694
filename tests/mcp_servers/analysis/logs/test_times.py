import os
import random
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from mcp_servers.analysis.logs.index.events import split_events
from mcp_servers.evidence.artifacts import Artifact

SPELLINGS = [
    "%Y-%m-%dT%H:%M:%SZ",
    "%Y-%m-%d %H:%M:%S,000",
    "%Y/%m/%d %H:%M:%S",
    "%Y-%m-%d %I:%M:%S %p",
    "%Y%m%dT%H%M%SZ",
    "%Y%m%d %H:%M:%S",
    "%y%m%d %H%M%S",
    "%d.%m.%Y %H:%M:%S",
    "%d/%m/%Y %H:%M:%S",
    "%-m/%-d/%Y %-I:%M:%S %p",
    "%d-%b-%Y %H:%M:%S.000",
    "[%d/%b/%Y:%H:%M:%S +0000]",
    "%a, %d %b %Y %H:%M:%S GMT",
    "%a %b %e %H:%M:%S UTC %Y",
    "%B %-d, %Y %-I:%M:%S %p",
    "%b %-d, %Y %-I:%M:%S\u202f%p",
]


def times_in(lines, near=None):
    artifact = Artifact(kind="logs", name="a.log", source="a.log", content="\n".join(lines).encode())
    return [time for time, _ in split_events(artifact, near)]


def random_times():
    rng = random.Random(1)
    return [datetime.fromtimestamp(rng.randrange(1_500_000_000, 1_900_000_000), UTC) for _ in range(300)]


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_line_is_read_right_though_few_are_parsed(spelling):
    times = random_times()
    assert times_in([f"{time.strftime(spelling)} INFO tick 7" for time in times]) == times


@pytest.mark.parametrize("zeros", ["", "000", "000000", "000000000", ".000"])
def test_epoch_seconds_to_nanoseconds(zeros):
    times = random_times()
    found = times_in([f'{{"msg":"tick","ts":{time.timestamp():.0f}{zeros}}}' for time in times])
    assert max(abs(a - b) for a, b in zip(found, times, strict=True)) < timedelta(milliseconds=1)


@pytest.mark.parametrize("zone", ["America/St_Johns", "Asia/Kolkata", "Europe/Berlin"])
def test_offsets(zone):
    times = random_times()
    assert times_in([f"{time.astimezone(ZoneInfo(zone)).isoformat()} tick" for time in times]) == times


def test_the_stated_zone_applies_only_to_times_without_one(logs):
    logs.options = {"zone": "Europe/Berlin"}
    logs.write("a.log", "2026-01-10T12:00:00 tick\n2026-07-10T12:00:00 tick\n2026-07-10T12:00:00Z tick\n")
    assert [found.time.hour for found in logs("search_logs", text="tick").findings] == [11, 10, 12]


def test_a_missing_year_runs_across_new_year(logs):
    path = logs.write("syslog", "Dec 31 23:59:58 web cron[1]: tick\nJan  1 00:00:02 web cron[1]: tick\n")
    os.utime(path, (0, datetime(2024, 1, 1, 9, tzinfo=UTC).timestamp()))
    span = logs("new_patterns").span
    assert (span.start.year, span.end - span.start) == (2023, timedelta(seconds=4))


def test_a_copied_file_takes_its_year_from_the_other_logs(logs):
    logs.write("syslog", "Mar 12 02:05:00 web cron[1]: tick\n")
    logs.write("shop.log", "2019-03-12 02:00:00 INFO tick\n")
    assert logs.patterns(component="cron")[0].time.year == 2019


def test_day_and_month_in_doubt_is_said_and_the_lines_still_count(logs):
    logs.write("shop.log", "03/04/2019 10:00:00 ERROR ledger is off\n" * 5)
    result = logs("new_patterns")
    assert result.findings[0].count == 5
    assert [(p.reason, "day and month" in p.detail) for p in result.problems] == [("unreadable", True)]


def test_the_incident_settles_day_and_month():
    near = datetime(2019, 4, 3, tzinfo=UTC)
    assert times_in(["03/04/2019 00:00:00 a"], near) == times_in(["04/03/2019 00:00:00 a"], near) == [near]


@pytest.mark.parametrize(("prefix", "reason"), [("", "not_configured"), ("day 3 02:11:40 ", "unreadable")])
def test_a_file_without_usable_times_is_never_left_out_of_the_window(logs, prefix, reason):
    logs.write("shop.log", f"{prefix}ERROR ledger is off\n" * 4)
    result = logs("new_patterns", since=logs.start, until=logs.at(60))
    assert [(f.count, f.time) for f in result.findings] == [(4, None)]
    assert [(p.reason, "shop.log" in p.detail) for p in result.problems] == [(reason, True)]


def test_a_window_that_misses_the_logs_says_when_they_are(logs):
    logs.write("shop.log", logs.routine())
    (problem,) = logs("new_patterns", since=logs.at(9000)).problems
    assert (problem.reason, "2026-03-12T02:00:00Z" in problem.detail) == ("no_data", True)


def test_an_impossible_date_takes_its_neighbours_time():
    found = times_in(["2026-02-27 10:00:00 tick", "2026-02-31 10:00:00 tick", "2026-99-01 77:00:00 tick"])
    assert found == [datetime(2026, 2, 27, 10, tzinfo=UTC)] * 3


@pytest.mark.parametrize("late", [1800, 3600])
def test_files_copied_some_time_after_their_last_lines_keep_their_zone(logs, late):
    end = datetime(2026, 3, 12, 2, 5, tzinfo=UTC)
    for name, early in (("shop", 0), ("ledger", 40), ("mailer", 20)):
        path = logs.write(f"{name}.log", f"{end - timedelta(seconds=early):%F %T} INFO tick\n")
        os.utime(path, (0, end.timestamp() + late))
    result = logs("new_patterns")
    assert result.span.end == end and not result.problems
