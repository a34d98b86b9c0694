"""A small account to investigate, and short ways to run the product on it."""

import asyncio
import csv
import io
import json

from typer.testing import CliRunner

from agents.session import settle
from mcp_servers.aws.discovery import discover
from mcp_servers.aws.settings import AwsSettings
from mcp_servers.sources import Scope
from sre_tui.cli import create_app
from sre_tui.formats import render
from sre_tui.launch import open_investigation
from sre_tui.options import IncidentFlags, SourceFlags
from sre_tui.plan import Plan

FUNCTION = {"FunctionName": "checkout"}
GROUP = "/aws/lambda/checkout"


def calm(ago, serial):
    return f"INFO charged order {serial} in {20 + serial % 7} ms"


def add_function(aws, failing_for=0, minutes=120, each_minute=4):
    """A Lambda function whose payment provider has been down for some minutes."""

    def line(ago, serial):
        failed = f"ERROR charge failed: POST https://api.payments.example/v1/charges/{serial} returned 503"
        return failed if ago <= failing_for and serial % 2 else calm(ago, serial)

    aws.add_lines(GROUP, line, minutes, each_minute)
    aws.add_metric(
        "AWS/Lambda", "Errors", FUNCTION, lambda ago: 40 + ago % 3 if ago <= failing_for else 0, minutes
    )
    aws.add_metric("AWS/Lambda", "Invocations", FUNCTION, lambda ago: 100 + ago % 5, minutes)


def add_alarm(aws, **fields):
    aws.add_alarm("checkout-errors", "AWS/Lambda", "Errors", FUNCTION, **fields)


def found(**settings):
    return discover(AwsSettings(**settings))


def fetch(kind, text="", **settings):
    return found(**settings).source.fetch(kind, Scope(text=text))


def current(fetched):
    return [artifact for artifact in fetched.artifacts if not artifact.baseline]


def records(artifact):
    return [json.loads(line) for line in artifact.text().splitlines()]


def rows(artifact):
    return list(csv.DictReader(io.StringIO(artifact.text())))


def reasons(fetched):
    return [problem.reason for problem in fetched.problems]


def report(alarm=None, **flags):
    sources = SourceFlags(**(flags if "paths" in flags else {"aws": True, **flags}))
    state = asyncio.run(
        settle(open_investigation(Plan(sources=sources, incident=IncidentFlags(alarm=alarm))))
    )
    return json.loads(render(state, "json"))


def run(*arguments, typed=None):
    return CliRunner().invoke(create_app(), list(map(str, arguments)), input=typed, catch_exceptions=False)
