"""Puts an ASGI app on a port, behind the bearer token."""

import hmac
import socket
import sys

import uvicorn
from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from mcp_servers.evidence import InputError
from sre_tui.runtime.bearer import SIGNED_HEADER, server_token


class RequireToken:
    """Refuses every request without the token, the health check aside."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or scope["path"] == "/ping" or self._accepts(Headers(scope=scope)):
            return await self._app(scope, receive, send)
        refusal = {"error": "The bearer token is missing or wrong."}
        return await JSONResponse(refusal, 401, {"WWW-Authenticate": "Bearer"})(scope, receive, send)

    def _accepts(self, headers: Headers) -> bool:
        scheme, _, bearer = headers.get("authorization", "").partition(" ")
        offered = bearer if scheme.lower() == "bearer" else headers.get(SIGNED_HEADER, "")
        return hmac.compare_digest(offered.strip().encode(), self._token)


def run_server(app: ASGIApp, host: str, port: int, path: str = "", needs_token: bool = True) -> None:
    """Serve until interrupted. Port 0 picks a free one; the first line on stderr names it."""
    guard = " with no token"
    if needs_token:
        token, where = server_token()
        app, guard = RequireToken(app, token), f" with the bearer token in {where}"
    family, name = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
    try:
        listener = socket.create_server((host, port), family=family, backlog=512)
    except OSError as error:
        raise InputError(f"Cannot listen on {name}:{port}: {str(error.strerror).split(' (')[0]}.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or a small event waits 40 ms for an ACK
    print(f"Listening on http://{name}:{listener.getsockname()[1]}{path}{guard}", file=sys.stderr, flush=True)
    config = uvicorn.Config(app, log_level="critical", ws="none", timeout_graceful_shutdown=1)
    uvicorn.Server(config).run([listener])
