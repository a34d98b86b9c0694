"""sre-tui mcp"""

from typing import Annotated

import typer

from sre_tui.config.flags import SourceFlags, with_flag_groups

_DEFAULT_PORT = 8000


@with_flag_groups
def mcp(
    name: Annotated[str, typer.Argument(help="Only one specialist's tools, such as logs or metrics.")] = "",
    *,
    sources: SourceFlags,
    env: Annotated[str | None, typer.Option(metavar="NAME", help="An environment from the settings.")] = None,
    http: Annotated[bool, typer.Option("--http", help="Serve streamable HTTP instead of stdio.")] = False,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, metavar="N", help=f"Implies --http. [default: {_DEFAULT_PORT}]"),
    ] = None,
    host: Annotated[str, typer.Option(metavar="ADDRESS", help="Where HTTP listens.")] = "127.0.0.1",
) -> None:
    """Serve the diagnosis and every tool to any MCP client."""
    from mcp_servers.evidence import InputError
    from mcp_servers.servers.protocol import create_server
    from mcp_servers.servers.serving import load_tools
    from mcp_servers.sources.files.settings import STDIN
    from sre_tui.config.flags import IncidentFlags
    from sre_tui.config.plan import Plan
    from sre_tui.config.settings import load_settings
    from sre_tui.launch.evidence import open_evidence

    name = name and _server_named(name)
    over_http = http or port is not None
    if not over_http and STDIN in (sources["paths"] or ()):
        raise InputError("--from - needs --http: over stdio, stdin belongs to the client.")
    plan = Plan(sources=sources, incident=IncidentFlags(env=env))
    settings = load_settings(plan)
    request, opened = open_evidence(plan, settings=settings)
    if name:
        server = create_server(name, load_tools(name, opened), describe_output=True)
    else:
        from sre_tui.sessions.mcp_server import whole_server

        server = whole_server(request, opened, settings.engine)
    if over_http:
        from sre_tui.runtime.hosting import run_server

        run_server(
            server.streamable_http_app(host=host), host, _DEFAULT_PORT if port is None else port, "/mcp"
        )
    else:
        server.run()


def _server_named(name: str) -> str:
    """A server goes by its own name, in the singular too, and by its specialist's id or title."""
    from agents.team import built_in
    from mcp_servers.evidence import InputError
    from mcp_servers.servers.serving import SERVERS

    wanted = name.lower().replace("-", "_")
    for specialist in (agent for agent in built_in().values() if agent.sweep):
        server = specialist.servers[0]
        if wanted in (server, server.removesuffix("s"), specialist.id, specialist.title.lower()):
            return server
    raise InputError(f"No server is named {name!r}. There are: {', '.join(SERVERS)}.")


COMMANDS = [mcp]
