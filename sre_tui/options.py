"""Flags that several commands share, each declared once."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

Format = Literal["tui", "text", "markdown", "slack", "json", "events"]


@dataclass(frozen=True, kw_only=True)
class SourceFlags:
    """Where the evidence is."""

    paths: Annotated[
        list[Path] | None,
        Option(
            "--from",
            metavar="PATH|-",
            readable=False,
            help="An evidence folder, log folder or file; - is stdin. Repeatable.",
        ),
    ] = None
    runbooks: Annotated[
        list[Path] | None, Option(metavar="PATH", readable=False, help="Markdown runbooks. Repeatable.")
    ] = None
    baseline: Annotated[
        list[Path] | None, Option(metavar="PATH", readable=False, help="Evidence from a known good period.")
    ] = None
    aws: Annotated[bool, Option("--aws", help="Read CloudWatch, CloudTrail and X-Ray.")] = False
    profile: Annotated[str | None, Option(metavar="NAME", help="AWS profile.")] = None
    region: Annotated[str | None, Option(metavar="NAME", help="AWS region.")] = None
    log_group: Annotated[
        list[str] | None, Option(metavar="NAME", help="CloudWatch log group. Repeatable.")
    ] = None
    service: Annotated[
        str | None, Option(metavar="NAME", help="AWS function, service, table or queue to start from.")
    ] = None
    prometheus: Annotated[str | None, Option(metavar="URL", help="Read this Prometheus server.")] = None
    kube: Annotated[bool, Option("--kube", help="Read the cluster through kubectl.")] = False
    namespace: Annotated[str | None, Option(metavar="NAME", help="Kubernetes namespace.")] = None
    zone: Annotated[
        str | None,
        Option(
            metavar="NAME", help="Time zone of times that have none, such as Europe/Berlin. [default: UTC]"
        ),
    ] = None

    @property
    def live(self) -> set[str]:
        named = {
            "aws": self.aws or self.log_group or self.service,
            "prometheus": self.prometheus,
            "kube": self.kube or (self.namespace and not self.prometheus),
        }
        return {source for source, flag in named.items() if flag}


@dataclass(frozen=True, kw_only=True)
class IncidentFlags:
    """Which incident to look at."""

    alert: Annotated[
        Path | None, Option(metavar="FILE|-", readable=False, help="The alarm, webhook or page that fired.")
    ] = None
    alarm: Annotated[
        str | None, Option(metavar="NAME", help="Start from this CloudWatch alarm or Prometheus alert.")
    ] = None
    since: Annotated[str | None, Option(metavar="T", help="Start: 30m, 02:10 or ISO 8601.")] = None
    until: Annotated[str | None, Option(metavar="T", help="End, in the same forms.")] = None
    env: Annotated[str | None, Option(metavar="NAME", help="An environment from the settings file.")] = None


@dataclass(frozen=True, kw_only=True)
class EngineFlags:
    """Who does the thinking, and where."""

    model: Annotated[
        str | None,
        Option(metavar="PROVIDER:ID", help="bedrock:ID, anthropic:ID, openai:ID, ollama:ID or none."),
    ] = None
    runtime: Annotated[str | None, Option(metavar="URL|ARN", help="Run on a deployed runtime.")] = None


@dataclass(frozen=True, kw_only=True)
class ScreenFlags:
    """How the screen looks."""

    theme: Annotated[Literal["dark", "light"] | None, Option(envvar="SRE_TUI_THEME", help="Colours.")] = None
    ascii: Annotated[bool, Option("--ascii", envvar="SRE_TUI_ASCII", help="Draw with ASCII only.")] = False
    no_mouse: Annotated[
        bool, Option("--no-mouse", envvar="SRE_TUI_NO_MOUSE", help="Leave the mouse to the terminal.")
    ] = False


@dataclass(frozen=True, kw_only=True)
class OutputFlags(ScreenFlags):
    """How the result is shown."""

    format: Annotated[Format | None, Option(help="[default: tui on a terminal, otherwise text]")] = None
    strict: Annotated[bool, Option("--strict", help="Exit 3 when the report is partial.")] = False


def with_flag_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take the dataclasses above as parameters: Typer sees their fields as options."""
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {name: p.annotation for name, p in own.items() if is_dataclass(p.annotation)}
    parameters: list[inspect.Parameter] = []
    for name, parameter in own.items():
        flags = inspect.signature(groups[name]).parameters.values() if name in groups else [parameter]
        parameters += [flag.replace(kind=flag.KEYWORD_ONLY) for flag in flags]

    @functools.wraps(command)
    def flat(**values: Any) -> None:
        built = {
            name: group(**{f.name: values.pop(f.name) for f in fields(group)})
            for name, group in groups.items()
        }
        command(**built, **values)

    flat.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    flat.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return flat
