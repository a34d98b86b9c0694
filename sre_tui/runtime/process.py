"""Readies the process for a long life of many short investigations."""

import ctypes
import gc
import platform
import sys
from importlib import import_module

from mcp_servers.servers.serving import SERVERS, load_tools
from mcp_servers.sources.combined import Sources

_M_ARENA_MAX = -8


def tune_for_serving() -> None:
    import_module("agents.engine.built_in_server")  # now, so that the first caller does not wait
    for name in SERVERS:
        load_tools(name, Sources([]))
    gc.freeze()  # the libraries' objects stay out of collections, which pause every stream
    # Connections share the interpreter with analysis threads, and would wait 5 ms for each at every write.
    sys.setswitchinterval(0.001)
    if platform.libc_ver()[0] == "glibc":
        # Each tool call has a thread, and glibc would give each a heap that keeps its high-water mark.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
