"""The token that keeps a shared host's other users away from a local server."""

import ipaddress
import os
import re
import secrets
from urllib.parse import urlsplit

from mcp_servers.evidence import InputError
from sre_tui.runtime.private import private_path, read_private, write_private

VARIABLE = "SRE_TUI_TOKEN"
SIGNED_HEADER = "X-Amzn-Bedrock-AgentCore-Runtime-Custom-Token"
"""Carries the token when SigV4 has taken the Authorization header."""


def server_token() -> tuple[str, str]:
    """The token to require, and where a person finds it."""
    if token := _from_environment():
        return token, VARIABLE
    path = private_path("token")
    if not read_private(path):
        write_private(path, secrets.token_urlsafe(32), replace=path.exists())
    return str(read_private(path)), str(path)


def client_token(url: str) -> str | None:
    """The token to present at `url`. A generated one never leaves this host."""
    return _from_environment() or (read_private(private_path("token")) if is_loopback(url) else None)


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _from_environment() -> str:
    token = os.environ.get(VARIABLE, "").strip()
    if not re.fullmatch(r"[!-~]*", token):
        raise InputError(f"{VARIABLE} may hold only printable ASCII, without spaces.")
    return token
