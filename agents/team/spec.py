"""What a YAML file can say about an agent."""

from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any, Literal

import yaml
from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError, with_config

from mcp_servers.evidence import InputError

SWEEP = "sweep"
ORCHESTRATOR = "orchestrator"
MAX_FILE_BYTES = 2**20
MAX_PROMPT = 8000

OutputKind = Literal[
    "analyst", "synthesizer", "challenger", "reporter", "drafter", "creative", "chat", "operator"
]
Name = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,63}$")]  # what models accept as a tool's name
Names = Annotated[
    tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
]


@with_config(extra="forbid")
@dataclass(frozen=True, kw_only=True)
class AgentSpec:
    id: Name
    prompt: Annotated[str, Field(min_length=1, max_length=MAX_PROMPT)]
    title: str = ""
    description: Annotated[str, Field(max_length=500)] = ""
    """What the orchestrator reads when it picks a specialist."""
    output_kind: OutputKind = "analyst"
    servers: Names = ()
    tools: Names = ("*",)
    tool_budget: Annotated[int, Field(ge=0)] = 6
    sweep: Names = ()
    """Tools of its first server that it calls with no model."""
    always: bool = True
    """With no source, report a gap instead of staying away."""
    depends_on: Names = ()
    group: Name | None = None
    artifact: Annotated[str, Field(pattern=r"^\w[\w.-]{0,99}$")] | None = None
    reads: Names | None = None
    """Topics. Left out, it reads whatever the agents that it depends on have written."""
    writes: Names = ("analysis",)

    @property
    def label(self) -> str:
        return self.title or self.id.replace("_", " ").capitalize()

    @property
    def is_specialist(self) -> bool:
        """The orchestrator may call it as a tool."""
        return self.output_kind in ("analyst", "operator") and not self.depends_on and not self.group


_SPEC = TypeAdapter(AgentSpec)


def matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def read_agents(paths: Iterable[Path]) -> dict[str, AgentSpec]:
    """An id from an earlier file is changed in the fields that a later file gives."""
    fields: dict[str, dict[str, Any]] = {}
    agents: dict[str, AgentSpec] = {}
    for path in paths:
        seen = set()
        for place, entry in enumerate(_entries(path), 1):
            name = entry["id"] if isinstance(entry.get("id"), str) else f"number {place}"
            if name in seen:
                raise InputError(f"{path}: agent {name} is defined twice.")
            seen.add(name)
            fields[name] = fields.get(name, {}) | {k: v for k, v in entry.items() if v is not None}
            try:
                agents[name] = _SPEC.validate_python(fields[name])
            except ValidationError as error:
                raise InputError(f"{path}: agent {name}: {_complaint(error)}.") from None
    return agents


def _entries(path: Path) -> list[dict[str, Any]]:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is over {MAX_FILE_BYTES >> 20} MB.")
        document = yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except OSError as error:
        raise InputError(f"Cannot read the agents in {path}: {error.strerror}.") from None
    except (yaml.YAMLError, ValueError) as error:
        raise InputError(f"{path} is not YAML: {' '.join(str(error).split())}.") from None
    entries = document.get("agents") if isinstance(document, dict) else None
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise InputError(f"{path} needs a list under `agents:`, each item with an id and a prompt.")
    return entries


def _complaint(error: ValidationError) -> str:
    first = error.errors()[0]
    if first["type"] == "unexpected_keyword_argument":
        return f"{first['loc'][0]} is not a field. There are: {', '.join(AgentSpec.__dataclass_fields__)}"
    return f"{first['loc'][0]}: {first['msg']}"
