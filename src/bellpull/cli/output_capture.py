"""Runs a command with its output passed through unchanged, and keeps the end of that output."""

import os
import re
import select
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress

TAIL_BYTES = 64 * 1024
# How long a silent stream is waited for after the command has ended. A child that it left behind may hold it open.
LINGER_SECONDS = 0.5


class _Pump(threading.Thread):
    """Copies what the command writes to `inlet` on to `target`, and into `tail`."""

    def __init__(self, target: int, tail: bytearray) -> None:
        super().__init__(daemon=True)
        self._target, self._tail = target, tail
        self._source, self.inlet = _terminal_like(target) if os.isatty(target) else os.pipe()
        self.chunks, self.writing = 0, False

    def run(self) -> None:
        # A terminal's end raises an error, and so does a closed target. Closing the source tells the command.
        with suppress(OSError), os.fdopen(self._source, "rb", buffering=0) as source:
            while chunk := source.read(TAIL_BYTES):
                self.writing = True
                self._tail += chunk
                del self._tail[:-TAIL_BYTES]
                while chunk:
                    try:
                        chunk = chunk[os.write(self._target, chunk) :]
                    except BlockingIOError:  # Whoever shares the stream, as Node does, may have made it non-blocking.
                        select.select([], [self._target], [])
                self.chunks, self.writing = self.chunks + 1, False

    def drain(self, signals: Sequence[int]) -> None:
        seen = None
        while self.is_alive() and not signals and (self.writing or seen != self.chunks):
            seen = self.chunks
            self.join(LINGER_SECONDS)


def _terminal_like(target: int) -> tuple[int, int]:
    """Open a pseudo-terminal, so that the command still colours its output and writes it line by line."""
    if sys.platform == "win32":
        return os.pipe()
    import termios
    import tty

    ours, theirs = os.openpty()
    tty.setraw(theirs)
    termios.tcsetwinsize(theirs, termios.tcgetwinsize(target))
    return ours, theirs


def run_captured(command: Sequence[str]) -> tuple[int, str]:
    """The exit code, negative for a signal, and the end of both streams. Raises `OSError` if it cannot start."""
    tail = bytearray()
    # Two streams that go to one place share a pump, which keeps them in order.
    pumps = [_Pump(target, tail) for target in ([1] if os.path.sameopenfile(1, 2) else [1, 2])]
    process = subprocess.Popen(command, stdout=pumps[0].inlet, stderr=pumps[-1].inlet, close_fds=os.name == "nt")
    late_signals: list[int] = []

    def signalled(number: int, _frame: object) -> None:
        if process.returncode is not None:
            late_signals.append(number)  # Ends the wait for a child that was left behind and keeps writing.
        elif number != signal.SIGINT:  # The terminal sends that to the command too.
            process.send_signal(number)

    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signalled)
    for pump in pumps:
        os.close(pump.inlet)
        pump.start()
    code = process.wait()
    for pump in pumps:
        pump.drain(late_signals)
    # A full tail begins inside a line, where a secret may have lost the words by which it is recognised.
    if len(tail) >= TAIL_BYTES:
        tail = bytearray(re.sub(rb"\A[^\r\n]*", b"", tail))
    return code, tail.decode(errors="replace")
