"""sre-tui series"""

from pathlib import Path
from typing import Annotated

import typer


def series(
    name: Annotated[str, typer.Argument(help="COMPONENT/METRIC")],
    paths: Annotated[list[Path], typer.Option("--from", metavar="PATH", help="A metrics file or folder.")],
) -> None:
    """Print one series from a metrics file, as it was read."""
    from datetime import UTC

    from mcp_servers.evidence import InputError
    from mcp_servers.files import Files
    from mcp_servers.metrics.store import read_metrics
    from mcp_servers.times import from_epoch, iso

    artifacts = Files.under(*paths).artifacts
    store = read_metrics([artifact for artifact in artifacts if artifact.kind == "metrics"], UTC)
    if not (found := store.window.get(name)):
        raise InputError(store.problems[0].detail if store.problems else f"There is no series {name}.")
    for time, value in zip(found.times, found.values, strict=True):
        print(f"{iso(from_epoch(time))} {value:.10g}")


COMMANDS = [series]
