"""Holding a terminal that may be behind a pipe, written over, or lost at any moment."""

import getpass
import io
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from textual.drivers.linux_driver import LinuxDriver

from mcp_servers.evidence import InputError
from sre_tui.tui.repaint import Repaint

_SWITCH_SECONDS = 0.001

_prompters: list[Callable[[str], str]] = [getpass.getpass]
"""The last one asks. A library keeps the function that it first saw, so that one must outlive each screen."""


class _Forgiving(io.FileIO):
    """Textual's writer dies on a lost terminal, and the app then blocks on it for ever."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError:
            return len(data)


class _LeftOpen(io.BufferedReader):
    """Python aborts at exit if it closes a stream that a thread still waits on, as with `tail -f |`."""

    def close(self) -> None:
        pass


class TerminalDriver(LinuxDriver):
    """Sends only what changed, and ends the app on a signal or when the terminal is gone."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.repaint = Repaint()

    def write(self, data: str) -> None:
        super().write(self.repaint.trim(data))

    def start_application_mode(self) -> None:
        self.repaint.forget()
        self._file = io.TextIOWrapper(_Forgiving(1, "w", closefd=False), "utf-8", "replace")
        for number in (signal.SIGHUP, signal.SIGTERM, signal.SIGINT):
            self._loop.add_signal_handler(number, self._app.exit)
        self._app.call_later(self._app.set_interval, 0.5, self._check_terminal)
        super().start_application_mode()  # type: ignore[no-untyped-call]

    def run_input_thread(self) -> None:
        while True:
            try:
                return super().run_input_thread()
            except UnicodeDecodeError:  # a key from a terminal that is not set to UTF-8
                continue
            except OSError:  # the terminal is gone, which _check_terminal will find
                return None

    def _check_terminal(self) -> None:
        # Under nohup no signal comes, and Textual would spin on the dead descriptor.
        if not os.isatty(self.fileno):
            self._app.exit()


@contextmanager
def terminal(ask_for_code: Callable[[str], str]) -> Iterator[None]:
    """Keys come from the terminal, piped text from sys.stdin, and nothing else can use the screen."""
    if not os.isatty(0):
        _take_keys_from_terminal()
    with ExitStack() as undo:
        undo.callback(_silence_lost_terminal)
        for name in ("LINES", "COLUMNS"):  # when exported, they would override the real size
            os.environ.pop(name, None)
        # boto3 asks for an MFA code this way, which would wait unseen and take the keys.
        getpass.getpass = lambda prompt="", stream=None: _prompters[-1](prompt)
        _prompters.append(ask_for_code)
        undo.callback(_prompters.pop)
        errors = os.dup(2)
        undo.callback(os.close, errors)
        undo.callback(os.dup2, errors, 2)
        _discard(2)
        # A key waits for the interpreter's lock several times while threads analyse.
        undo.callback(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(_SWITCH_SECONDS)
        yield


def _take_keys_from_terminal() -> None:
    try:
        keys = os.open("/dev/tty", os.O_RDWR)
    except OSError:
        raise InputError("There is no terminal to read keys from; use --format text.") from None
    sys.stdin = io.TextIOWrapper(_LeftOpen(io.FileIO(os.dup(0))))
    os.dup2(keys, 0)
    os.close(keys)


def _silence_lost_terminal() -> None:
    """So that printing the summary does not turn a hang-up into a failure."""
    if not os.isatty(0):
        _discard(1)
        _discard(2)


def _discard(descriptor: int) -> None:
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, descriptor)
    os.close(nowhere)
