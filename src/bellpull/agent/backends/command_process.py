"""Runs a program until it exits, prints too much or is told to stop, and then kills its whole process group."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from tempfile import TemporaryFile
from typing import IO, NamedTuple

MOST_BYTES = 1_000_000
ERROR_BYTES = 8_000
# How long to wait for a stopped program to exit, and for a pipe that a detached child still holds open.
GRACE_SECONDS = 1.0
_POLL_SECONDS = 0.05


class ProcessResult(NamedTuple):
    # None if it had to be stopped.
    status: int | None
    output: str
    errors: str
    flooded: bool


class _Tail(threading.Thread):
    """Drains a pipe, so that its writer never blocks, and keeps the last `most` bytes."""

    def __init__(self, pipe: IO[bytes] | None, most: int) -> None:
        super().__init__(name="command output", daemon=True)
        assert pipe is not None
        self._pipe = pipe
        self._most = most
        self._kept = b""
        self._reading = True
        self.overflowed = False
        self.start()

    def run(self) -> None:
        with self._pipe:
            while self._reading and (chunk := self._pipe.read(65536)):
                self.overflowed |= len(self._kept) + len(chunk) > self._most
                self._kept = (self._kept + chunk)[-self._most :]

    def finish(self) -> str:
        self.join(GRACE_SECONDS)
        self._reading = False
        return self._kept.decode("utf-8-sig", errors="replace")


def run_to_end(
    command: Sequence[str], input_text: str, folder: str, environment: Mapping[str, str], over: threading.Event
) -> ProcessResult:
    """Run until it exits, prints over `MOST_BYTES` or `over` is set. Raises `OSError` if it cannot be started."""
    # Writing the input to a pipe would block if the program never read it.
    with TemporaryFile() as stdin:
        stdin.write(input_text.encode(errors="replace"))
        stdin.seek(0)
        process = subprocess.Popen(
            command,
            bufsize=0,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=folder,
            env=environment,
            start_new_session=True,
        )
    try:
        output, errors = _Tail(process.stdout, MOST_BYTES), _Tail(process.stderr, ERROR_BYTES)
        while (status := process.poll()) is None and not output.overflowed and not over.wait(_POLL_SECONDS):
            pass
    finally:
        _kill_group(process)
    return ProcessResult(status, output.finish(), errors.finish(), output.overflowed)


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        if process.poll() is None:
            subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True, check=False)
    else:
        for stop in (signal.SIGTERM, signal.SIGKILL):
            # macOS answers "not permitted" for a group that holds only zombies.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, stop)
            with suppress(subprocess.TimeoutExpired):
                process.wait(GRACE_SECONDS)
    process.wait()
