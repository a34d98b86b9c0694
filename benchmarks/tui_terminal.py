"""A command on a pseudo-terminal of its own, for the screen's benchmarks and tests."""

import fcntl
import os
import select
import struct
import subprocess
import termios
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

ROOT = Path(__file__).parent.parent


class Terminal:
    def __init__(self, command: Sequence[object], env: dict[str, str] | None = None, **streams: Any) -> None:
        self.output = b""
        self._master, slave = os.openpty()
        self.resize(80, 24)
        usual = {
            name: value for name, value in os.environ.items() if name not in ("NO_COLOR", "COLORTERM", "TMUX")
        }
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            list(map(str, command)),
            **{"stdin": slave, "stdout": slave, "stderr": slave} | streams,
            env=usual | {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8"} | (env or {}),
            cwd=ROOT,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(1, termios.TIOCSCTTY, 0),
        )
        os.close(slave)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.hang_up()
        self.process.wait()

    def resize(self, columns: int, rows: int) -> None:
        fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def type(self, keys: str) -> None:
        os.write(self._master, os.fsencode(keys))

    def read(self, seconds: float) -> bytes:
        """All that arrives in that time."""
        start, deadline = len(self.output), time.perf_counter() + seconds
        while self._receive(deadline):
            pass
        return self.output[start:]

    def wait_for(self, text: str, since: int = 0, timeout: float = 60) -> float:
        """The moment when the text had arrived, looking from the offset `since`."""
        deadline = time.perf_counter() + timeout
        while text.encode() not in self.output[since:]:
            if not self._receive(deadline):
                raise TimeoutError(f"{text!r} never came after {self.output[-2000:]!r}")
        return time.perf_counter()

    def answer(self, keys: str, text: str) -> float:
        """Seconds from typing the keys until the text arrives."""
        since, typed = len(self.output), time.perf_counter()
        self.type(keys)
        return self.wait_for(text, since) - typed

    def finish(self) -> int:
        self.read(30)
        return self.process.wait(10)

    def echoes(self) -> bool:
        return bool(termios.tcgetattr(self._master)[3] & termios.ECHO)

    def hang_up(self) -> None:
        if self._master >= 0:
            os.close(self._master)
            self._master = -1

    def _receive(self, deadline: float) -> bool:
        left = deadline - time.perf_counter()
        with suppress(OSError):  # the command has ended
            if left > 0 and select.select([self._master], [], [], left)[0]:
                data = os.read(self._master, 65536)
                self.output += data
                return bool(data)
        return False
