"""Questions answered with no model."""

import json
import shutil
from pathlib import Path

import pytest

from agents.engine import events, session
from agents.engine.answers import answering
from agents.engine.answers.question import read_questions
from agents.engine.answers.topics import fitted_topics
from agents.engine.answers.wording import unquoted_text
from agents.engine.components import Components
from benchmarks import questions
from benchmarks.questions.__main__ import load
from tests.agents.engine.incidents import driving, investigate, write_incident

KNOWN = Components({name: name for name in ("postgresql", "orders", "checkoutservice", "api.stripe.com")})
WORDED = {
    "impact": ["how bad is it?", "blast radius?", "how many reqs failed", "error rate on POST /orders"],
    "endpoints": ["which endpoints are failing?", "what URLs are broken", "which endpionts broke"],
    "clients": ["who's hit?", "how many customers were affected"],
    "state": ["is postgres up?", "pg ok?", "how's the db doing", "did checkout crash", "is stripe down"],
    "changes": [
        "what changed?",
        "any deploys today?",
        "was orders restarted",
        "did someone touch the config",
    ],
    "rollback": ["can I roll back?", "should we roll orders back"],
    "onset": ["when did this start", "how long has it been broken?", "what failed first"],
    "recovery": ["is it over?", "are we still down", "have the errors stopped"],
    "blame": ["why not orders?", "could it be the database?", "is orders just a victim"],
    "confidence": ["how sure are you?", "what else could it be"],
    "cause": ["what broke?", "tl;dr", "root cause?"],
    "steps": ["what do I do now", "how do we fix this?"],
    "action": ["should I restart orders?", "would a restart help"],
    "hypothesis": ["is it DNS?", "did we run out of memory"],
    "matches": ['how often was "lock wait" logged?'],
    "gaps": ["what couldn't you see?"],
    None: [
        "how much revenue did we lose?",
        "who is on call?",
        "when was the last backup",
        "when will it be fixed",
    ],
}


@pytest.mark.parametrize(
    ("topic", "text"), [(topic, text) for topic, some in WORDED.items() for text in some]
)
def test_a_topic_is_known_however_it_is_worded(topic, text):
    question = read_questions(text, KNOWN)[0]
    assert (question.topic, question.strangers) == (topic, ())


def test_a_question_that_only_shares_a_word_with_a_topic_has_none():
    for text in ("when is the retro?", "how many engineers are there", "what time is lunch"):
        assert [question.topic for question in read_questions(text, KNOWN)] == [None]


def test_two_questions_in_one_get_two_answers():
    asked = read_questions("when did it start, and is postgres up?", KNOWN)
    assert [(one.topic, one.components) for one in asked] == [("onset", ()), ("state", ("postgresql",))]


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = write_incident(tmp_path_factory.mktemp("shop"))
    lines = [
        f"10.0.0.{second % 4} - - [02/Jan/2027:02:{second // 60:02}:{second % 60:02} "
        f'+0000] "{request} HTTP/1.1" '
        f'{502 if second >= 1200 and "pay" in request else 200} 5 "-" "curl"'
        for second in range(0, 1790, 5)
        for request in ("POST /pay", f"GET /item/{second}")
    ]
    (folder / "logs" / "nginx.log").write_text("\n".join(lines) + "\n")
    return folder


async def test_answers_are_counted_and_cited(shop):
    wanted = {
        "how many requests failed?": "118 of 236 requests (50%) failed at nginx since 02:20:00",
        "which endpoints fail?": "Failing: POST /pay 118 of 118 (100%).",
        "how many users?  who is hit?": "from 4 client addresses",
        "how many 502s between 02:21 and 02:22?": "13 requests at nginx with status = 502",
        "has it recovered?": "It has not recovered",
        "when did it begin?": "It began at 02:20:00",
        "why not shop?": "shop looks like a victim",
        "are items affected?": "endpoint ~ /item, from 02:20:00 to 02:29:45; none got a 5xx",
        "how many items succeeded?": "By status: 200 for 118.",
        "what is 10.0.0.1 hitting?": "with client = 10.0.0.1",
        "which IPs saw errors?": "Failures by client: 10.0.0.",
        "time of the first error?": "The first request failed at 02:20:00",
        "is mailer up?": "Nothing shows trouble in mailer",
        "is it memory?": "OutOfMemoryError",
        "what should I do?": "1. Raise the heap.",
        "can I roll back?": "No change that I can see is tied",
        'how often is "connection refused" logged?': "60 log events at shop",
    }
    async with driving(investigate(shop)) as driver:
        impact = (await driver.turn()).diagnosis.impact
        assert (impact.failed_requests, impact.clients, impact.ongoing) == (118, 4, True)
        for question, words in wanted.items():
            answer = (await driver.turn(session.Ask(text=question))).conversation[-1]
            assert words in answer.text and answer.citations and answer.by == "code", (question, answer.text)
        for question in ("what is the capital of Peru?", "is kafka up?", "how many failed at 25:70?"):
            answer = (await driver.turn(session.Ask(text=question))).conversation[-1]
            assert answer.text.startswith("I cannot") and not answer.citations, answer.text
        assert not driver.state.partial
        focused = (await driver.turn(session.Steer(action="focus", text="mailer"))).conversation[-1]
        assert "mailer handled request 179" in focused.text


async def test_caddy_is_counted_by_endpoint_without_its_error_lines_or_the_calls_from_its_own_host(tmp_path):
    folder = write_incident(tmp_path)
    lines = [
        json.dumps(
            {
                "level": "info",
                "ts": 1798855200.25 + second,
                "msg": "handled request",
                "request": {"remote_ip": client, "method": "GET", "uri": path},
                "duration": 0.02,
                "status": 502 if second >= 1200 else 200,
            }
        )
        for second in range(0, 1790, 5)
        for client, path in (("10.0.0.7", "/pay"), ("127.0.0.1", "/internal/price"))
    ]
    lines += [line.replace("handled request", "EOF") for line in lines if '"status": 502' in line]
    (folder / "logs" / "caddy.log").write_text("\n".join(lines) + "\n")
    async with driving(investigate(folder)) as driver:
        await driver.turn()
        for question, words in {
            "how bad is it?": "118 of 118 requests (100%) failed at caddy (from outside its host)",
            "which endpoints fail?": "Failing: GET /pay 118 of 118 (100%). ",
            "what is the p99 latency?": "p99 20 ms",
        }.items():
            assert words in (await driver.turn(session.Ask(text=question))).conversation[-1].text


async def test_the_edge_is_the_proxy_that_sees_the_clients(shop, tmp_path):
    folder = shutil.copytree(shop, tmp_path / "shop")
    outer = (folder / "logs" / "nginx.log").read_text().splitlines(keepends=True)
    (folder / "logs" / "varnish.log").write_text("".join(f"127.0.0.1{line[8:]}" for line in outer[1::2]))
    async with driving(investigate(folder)) as driver:
        assert "118 of 236 requests (50%) failed at nginx" in (await driver.turn()).diagnosis.impact.summary


async def test_a_growing_finding_keeps_its_number_until_an_answer_cites_it(tmp_path):
    folder = write_incident(tmp_path)

    async def after_more(driver):
        with (folder / "logs" / "shop.log").open("a") as log:
            log.write("2027-01-02T02:29:55Z ERROR call to ledger failed: connection refused\n")
        state = await driver.turn(session.Steer(action="sweep"))
        return {e.id: e.finding.count for e in state.evidence.values() if "refused" in e.finding.summary}

    async with driving(investigate(folder)) as driver:
        known = set((await driver.turn()).evidence)
        [(number, count)] = (await after_more(driver)).items()
        assert count == 61 and set(driver.state.evidence) == known
        await driver.turn(session.Ask(text="what errors does shop log?"))
        assert number in driver.all(events.Answered)[-1].citations
        counts = await after_more(driver)
        assert counts.pop(number) == 61 and list(counts.values()) == [62]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("how many times does KeyError appear?", "KeyError"),
        ("any lines with lock wait", "lock wait"),
        ("count the lines", ""),
    ],
)
def test_text_to_count_needs_no_quotes(text, wanted):
    assert unquoted_text(text) == wanted


def test_the_weights_are_those_of_the_examples():
    examples = load(Path(questions.__file__).with_name("examples.tsv"))[::20]
    known = Components({"redis": "redis"})
    right = sum(
        read_questions(text, known)[0].topic == (None if topic == "none" else topic)
        for topic, text in examples
    )
    assert right >= 0.9 * len(examples)
    assert {*fitted_topics().names} - {"none"} == {answer.__name__ for answer in answering._ANSWERS}


def test_replicas_and_names_with_spaces_are_components_and_a_deploy_tool_is_none():
    known = Components({name: name for name in ("web-1", "web-2", "sales-report", "deploy")})
    assert read_questions("is web up?", known)[0].components == ("web-1", "web-2")
    assert read_questions("did the sales report run ok", known)[0].components == ("sales-report",)
    assert read_questions("was there a deploy?", known)[0].components == ()
