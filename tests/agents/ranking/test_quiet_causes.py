"""Causes that log one calm line or none, beside victims and bystanders that log hundreds."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.agents.ranking.test_small_stacks import AFTER, ALL_ALONG, BEFORE, END, ONSET, Stack
from tests.evidence import write


def served(stack, name, status, seconds, client="-"):
    return stack.lines(
        f"{name}.log", f"{{t}} INFO GET /{name}/{{n}} status={status} client={client}", seconds
    )


@pytest.fixture
def stack(tmp_path):
    stack = Stack(tmp_path)
    served(stack, "ledger", 200, BEFORE, "portal")
    served(stack, "keys", 200, ALL_ALONG, "portal")
    return served(stack, "portal", 200, BEFORE)


def broken(stack, error):
    served(stack, "ledger", 200, AFTER, "portal")
    return served(stack, "portal", 500, AFTER).lines("portal.log", f"{{t}} ERROR {error}", AFTER)


def leader(stack):
    return stack.report()["causes"][0]


def test_a_change_that_shares_a_word_with_the_errors_beats_a_closer_one_that_does_not(stack):
    stack.lines("keys.log", "{t} INFO settings reloaded: ticket_lifetime=1", [ONSET - 8])
    stack.lines("ledger.log", "{t} INFO flag wide_footer set to true", [ONSET - 3])
    cause = leader(broken(stack, "the ticket of visitor {n} is no good"))
    assert (cause["component"], cause["confidence"]) == ("keys", "medium")
    assert "ticket_lifetime=1" in cause["summary"]


def test_timing_alone_gives_only_a_low_confidence(stack):
    stack.lines("keys.log", "{t} INFO flag wide_footer set to true", [ONSET - 1])
    cause = leader(broken(stack, "visitor {n} could not be greeted"))
    assert (cause["component"], cause["confidence"]) == ("keys", "low")


def test_a_deploy_tool_speaks_for_what_it_deployed(stack):
    stack.lines("deploy.log", "{t} INFO deploying ledger 1.2.0 -> 1.3.0", [ONSET - 1])
    assert leader(broken(stack, "TypeError: Cannot read properties of undefined"))["component"] == "ledger"


def test_a_change_does_not_displace_a_known_failure(stack):
    stack.lines("keys.log", "{t} INFO flag wide_footer set to true", [ONSET - 1])
    cause = leader(broken(stack, "write /srv/a.tmp: no space left on device"))
    assert (cause["component"], cause["confidence"]) == ("portal", "high")
    assert "wide_footer" not in cause["summary"]


def test_a_refresh_that_always_says_the_same_is_no_change(stack):
    stack.lines("keys.log", "{t} INFO rule table refreshed, mode=strict", range(19, END, 60))
    assert leader(broken(stack, "visitor {n} could not be greeted"))["component"] == "portal"


def test_a_change_with_no_trouble_is_on_the_timeline_and_no_cause(stack):
    for name in ("ledger", "portal"):
        served(stack, name, 200, AFTER)
    line = '{{"time":"{t}","level":"info","msg":"option changed","batch":7}}'
    report = stack.lines("mailer.log", line, [ONSET]).report()
    assert not report["causes"]
    assert [moment for moment in report["timeline"] if "option changed batch=7" in moment["text"]]


def test_an_error_that_names_no_callee_blames_the_server_that_answers_with_its_status(stack):
    served(stack, "ledger", 500, AFTER, "portal")
    served(stack, "portal", 502, AFTER)
    for _ in range(3):
        stack.lines("portal.log", "{t} ERROR Request failed with status code 500", AFTER[::2])
    assert leader(stack)["component"] == "ledger"


def test_a_timeout_that_names_no_callee_blames_what_times_out_for_another_caller(stack):
    stack.lines("keys.log", "{t} ERROR Timeout reading from vault.internal:8200", AFTER[::5])
    assert leader(broken(stack, "timeout of 4000ms exceeded"))["component"] == "vault.internal"


@pytest.mark.parametrize(
    "error",
    ["no country for visitor {n}: lookup failed", "span export failed: connect ECONNREFUSED 127.0.0.1:4318"],
)
def test_an_error_on_every_request_is_no_cause_while_they_all_succeed(stack, error):
    for name in ("ledger", "portal"):
        served(stack, name, 200, AFTER)
    assert stack.lines("portal.log", f"{{t}} ERROR {error}", AFTER).report()["status"] != "cause_found"


def test_the_500_that_a_scanner_provokes_is_no_outage(tmp_path):
    stack = Stack(tmp_path).requests("access.log", "/invoices", 200, ALL_ALONG)
    for path, status in (
        ("/.env", 404),
        ("/wp-admin", 404),
        ("/.git", 404),
        ("/cgi-bin", 404),
        ("/%ff", 500),
    ):
        stack.requests("access.log", path, status, range(ONSET, ONSET + 12))
    assert not stack.report()["causes"]


def test_a_server_that_goes_on_working_is_not_surely_down(stack):
    cause = leader(broken(stack, "dial tcp ledger:7000: connect: connection refused"))
    assert cause["confidence"] != "high"


def test_a_server_at_its_limit_is_not_sure_when_a_client_had_just_changed(stack):
    stack.postgres("FATAL:  sorry, too many clients already", AFTER)
    broken(stack, "psycopg2.OperationalError: FATAL:  sorry, too many clients already")
    assert leader(stack)["confidence"] == "high"
    stack.lines("keys.log", "{t} INFO flag wide_footer set to true", [ONSET - 3])
    cause = leader(stack)
    assert (cause["component"], cause["confidence"]) == ("postgresql", "medium")
    assert "wide_footer" in cause["summary"]


def test_the_client_in_an_access_line_is_no_callee(stack):
    served(stack, "portal", 500, AFTER).lines("portal.log", "{t} ERROR failed with status code 500", AFTER)
    stack.lines("ledger.log", '{t} INFO [access] 127.0.0.1:38972 - "GET /ledger HTTP/1.1" 500', AFTER)
    assert [cause["component"] for cause in stack.report()["causes"]][:1] == ["ledger"]


@pytest.mark.parametrize(
    ("change", "error", "is_cause"),
    [
        ("applying migration 0042", 'psycopg2.errors.UndefinedColumn: column "site" does not exist', True),
        ("applied firewall role", "redis: dial tcp 10.0.0.9:6379: i/o timeout", True),
        ("applied dns plan", "dial tcp: lookup db.example.internal: no such host", True),
        ("applied dns plan", 'psycopg2.errors.UndefinedColumn: column "site" does not exist', False),
    ],
)
def test_a_change_of_the_kind_that_gives_these_errors_is_their_cause(stack, change, error, is_cause):
    cause = leader(broken(stack.lines("rollouts.log", f"{{t}} INFO {change}", [ONSET - 1]), error))
    assert (cause["component"] == "rollouts") is is_cause
    assert not is_cause or cause["confidence"] != "high"


@pytest.mark.parametrize("finishes", [False, True])
def test_a_job_that_has_not_finished_is_the_cause_of_lock_waits(stack, finishes):
    stack.lines("tally.log", "{t} INFO starting the count", [20, ONSET - 20])
    stack.lines("tally.log", "{t} INFO count complete", [21, *[ONSET - 19] * finishes])
    cause = leader(broken(stack, "(1205, 'Lock wait timeout exceeded; try restarting transaction')"))
    assert cause["component"] == ("mysql" if finishes else "tally")
    assert "lock" in cause["summary"]


def test_a_call_that_names_nobody_went_to_the_server_that_fell_silent(stack):
    served(stack, "portal", 504, AFTER).lines("portal.log", "{t} ERROR timeout of 2500ms exceeded", AFTER)
    cause = leader(stack)
    assert cause["component"] == "ledger" and cause["confidence"] != "high"


def test_one_clients_wrong_password_is_no_incident(stack):
    for name in ("ledger", "portal"):
        served(stack, name, 200, AFTER)
    stack.lines("keys.log", "{t} WARN GET /keys/{n} status=401 client=-", AFTER)
    assert not stack.lines("keys.log", "{t} WARN bad credentials for visitor {n}", AFTER).report()["causes"]


@pytest.mark.parametrize("is_broken", [False, True])
def test_a_supervised_job_that_finishes_has_not_gone_down(stack, is_broken):
    stack.lines("supervisord.log", "{t},100 INFO spawned: 'pg-tidy' with pid {n}", [ONSET - 2])
    stack.lines("supervisord.log", "{t},900 INFO exited: pg-tidy (exit status 0; expected)", [ONSET - 2])
    stack.lines("pg-tidy.log", "{t} INFO nothing to remove", [ONSET - 2])
    if is_broken:
        broken(stack, "visitor {n} could not be greeted")
    else:
        served(served(stack, "ledger", 200, AFTER), "portal", 200, AFTER)
    assert [cause["component"] for cause in stack.report()["causes"]] == ["portal"] * is_broken


@pytest.mark.parametrize(("seconds", "is_cause"), [(range(40, END, 50), False), (range(ONSET, END, 6), True)])
@pytest.mark.parametrize("error", ["KeyError: 'total'", "ImportError: no plugin for this file type"])
def test_an_exception_in_few_requests_counts_only_once_it_has_begun(stack, seconds, is_cause, error):
    served(served(stack, "ledger", 200, AFTER), "portal", 200, AFTER)
    stack.lines("ledger.log", f"{{t}} ERROR request failed: {error}", seconds)
    causes = [(one["component"], one["confidence"]) for one in stack.report()["causes"]]
    assert causes == [("ledger", "medium")] * is_cause


@pytest.mark.parametrize(("days", "cause"), [(600, "warmer"), (4, "redis")])
def test_a_run_unlike_the_last_is_the_cause_of_what_is_then_used_up(stack, days, cause):
    stack.lines("warmer.log", "{t} INFO seat maps for 3 days", [ONSET - 121, ONSET - 61])
    stack.lines("warmer.log", f"{{t}} INFO seat maps for {days} days", [ONSET - 1])
    error = "redis.exceptions.ResponseError: OOM command not allowed when used memory > 'maxmemory'."
    assert leader(broken(stack, error))["component"] == cause


def test_a_client_that_is_rejected_by_name_just_after_its_deploy_is_the_cause(stack):
    stack.lines("deploy.log", "{t} portal 1.4.1 by ci", [ONSET - 3])
    stack.postgres('FATAL:  password authentication failed for user "portal"', AFTER)
    assert leader(broken(stack, "visitor {n} could not be greeted"))["component"] == "portal"


def test_what_a_job_says_at_every_run_does_not_tie_it_to_the_errors(stack):
    runs = range(15, END, 60)
    stack.lines("report.log", "{t} INFO report starting", runs)
    stack.lines("report.log", "{t} INFO done, 40 visitors of portal", runs)
    assert leader(broken(stack, "visitor {n} could not be greeted"))["component"] == "portal"


@pytest.mark.parametrize(("lead", "cause"), [(12, "keys"), (90, "postgresql")])
def test_a_release_just_before_a_server_runs_out_of_connections_is_the_cause(stack, lead, cause):
    stack.lines("deploy.log", "{t} INFO deploying keys 1.2.0 -> 1.3.0", [ONSET - lead])
    stack.postgres("FATAL:  sorry, too many clients already", AFTER)
    first = leader(broken(stack, "pq: sorry, too many clients already"))
    assert first["component"] == cause and "run out of connections" in first["summary"]
    assert "pg_stat_activity" in stack.report()["next_steps"][0]["command"]
    assert cause == "postgresql" or first["confidence"] != "high"


def test_a_reload_in_a_deploy_tools_log_is_that_of_the_program_that_it_ran(tmp_path):
    stack = Stack(tmp_path).requests("nginx/access.log", "/invoices", 200, BEFORE)
    stack.requests("nginx/access.log", "/invoices", 401, AFTER)
    stack.lines("deploy.log", "{slash} [notice] 463#463: signal process started", [ONSET - 1])
    assert leader(stack)["component"] == "nginx"


@pytest.mark.parametrize("jump", [-7, 7])
def test_a_clock_that_jumps_as_tokens_begin_to_be_rejected_is_the_cause(tmp_path, jump):
    stack = served(served(Stack(tmp_path), "portal", 200, BEFORE), "portal", 401, AFTER)
    served(stack, "ledger", 200, ALL_ALONG)
    stack.lines("portal.log", "{t} ERROR token {n} is not yet valid", AFTER)
    moments = (
        datetime(2026, 3, 12, 2, tzinfo=UTC) + timedelta(minutes=jump * (n >= ONSET), seconds=n)
        for n in ALL_ALONG
    )
    write(stack.folder, "keys.log", "".join(f"{moment} INFO token issued\n" for moment in moments))
    first = leader(stack)
    assert first["component"] == "keys" and "by about 7 min" in first["summary"]


@pytest.mark.parametrize("one_client", [True, False])
def test_one_client_that_floods_the_edge_is_the_cause(tmp_path, one_client):
    stack, line = Stack(tmp_path), '{} - - [{{web}} +0000] "GET /fares/{{n}} HTTP/1.1" {} 12 "-" "curl"'
    stack.lines("nginx/access.log", line.format("10.1.{n}.1", 200), BEFORE)
    stack.lines("nginx/access.log", line.format("10.1.{n}.1", 503), AFTER)
    for _ in range(3):
        client = "10.9.9.9" if one_client else "10.2.{n}.1"
        stack.lines("nginx/access.log", line.format(client, 503), range(ONSET - 1, END))
    assert (leader(stack)["component"] == "client 10.9.9.9") == one_client


@pytest.mark.parametrize(
    ("change", "cause"),
    [("published /srv/rules.txt (900 entries)", "keys"), ("flag wide set to true", "ledger")],
)
def test_unchanged_code_that_begins_to_crash_on_data_just_published(stack, change, cause):
    stack.lines("keys.log", f"{{t}} INFO {change}", [ONSET - 2])
    for second in range(ONSET, END, 10):
        stack.lines("ledger.log", "{t} panic: runtime error: index out of range [256]", [second])
        stack.lines("supervisord.log", "{t},000 WARN exited: ledger (exit status 2; not expected)", [second])
        stack.lines("supervisord.log", "{t},000 INFO spawned: 'ledger' with pid {n}", [second + 9])
    served(stack, "portal", 500, AFTER)
    stack.lines("portal.log", "{t} ERROR dial tcp ledger:7000: connect: connection refused", AFTER)
    assert leader(stack)["component"] == cause


def test_a_slow_log_shows_the_scans_behind_slow_requests(tmp_path):
    stack = Stack(tmp_path).lines("portal.log", "{t} INFO GET /fares status=200 took 9 ms", BEFORE)
    stack.lines("portal.log", "{t} INFO GET /fares status=200 took 800 ms", AFTER)
    entry = (
        "# Time: 260312 {clock}\n# Query_time: 0.79  Lock_time: 0.0002  Rows_sent: 5  Rows_examined: 2800005"
    )
    first = leader(stack.lines("mysql/mariadb-slow.log", entry + "\nSELECT * FROM fares;", AFTER))
    assert first["component"] == "mysql" and "2800005 rows" in first["summary"]


@pytest.mark.parametrize("last_words", ["", "ERROR cannot write /srv/a: no space left on device"])
def test_a_worker_that_stopped_working_is_the_cause_of_a_full_queue(stack, last_words):
    stack.lines("nats.log", "[41] {slash}.000001 [INF] Server is ready", [0])
    stack.lines("mailer.log", "{t} INFO mail {n} sent", range(10, ONSET - 20))
    if last_words:
        stack.lines("mailer.log", f"{{t}} {last_words}", range(ONSET - 20, END))
    assert leader(broken(stack, "nats: maximum messages exceeded"))["component"] == "mailer"


def test_a_port_in_a_field_of_a_start_up_line_is_that_components(stack):
    stack.lines("keys.log", '{{"addr":":8100","time":"{t}","message":"starting"}}', [1])
    error = "HTTPConnectionPool(host='127.0.0.1', port=8100): Read timed out"
    assert leader(broken(stack, error))["component"] == "keys"


def test_a_silent_worker_is_the_cause_of_the_work_that_waits_for_it(stack):
    stack.lines("mailer.log", "{t} INFO mail {n} sent", range(10, ONSET - 20))
    assert leader(broken(stack, "refusing: {n} letters awaiting delivery"))["component"] == "mailer"


def test_a_caller_that_times_out_on_a_calm_callee_from_its_deploy_on_is_the_cause(stack):
    stack.lines("deploy.log", "{t} INFO deploying portal 1.2.0 -> 1.3.0", [ONSET - 1])
    stack.balancer(200, BEFORE, "portal").balancer(504, AFTER, "portal", "sH--")
    assert leader(broken(stack, "request to http://ledger:7000/x timed out"))["component"] == "portal"


def test_a_pause_in_a_log_that_others_outlast_is_no_jump_of_its_clock(stack):
    stack.lines("mailer.log", "{t} INFO mail {n} sent", [*range(10, ONSET), *range(ONSET + 70, END)])
    assert "clock" not in leader(broken(stack, "token {n} has expired"))["summary"]
