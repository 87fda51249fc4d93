"""The server that is killed: the real entry point, on one port throughout."""

import os
import random
import socket
import time
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from bellpull.core.home import Home

# GitHub's stand-in has no need of the pause between writes, and what is in doubt need not be watched for minutes.
QUICK = {
    "bellpull.integrations.github.rate_limit:BETWEEN_WRITES": 0,
    "bellpull.decisions.loops.executor:VERIFY_FOR": 2,
    "bellpull.decisions.operations.gating:FINISH_WITHIN": 20,
}


class KilledServer:
    def __init__(self, home: Home, log: Path) -> None:
        self._home, self._log, self.port = home, log, _unused_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._process: Any = None
        self._earlier: set[Path] = set()

    def launch(self) -> None:
        self._earlier = set(self._home.processes.glob("*.json"))
        with self._log.open("ab") as log, Path(os.devnull).open("rb") as nothing:
            forked: Any = resolve_name("tests.support.launcher:Forked")
            # On a busy machine the usual three seconds for the write lock would not be enough.
            tamper = {"constants": QUICK, "lock_seconds": 30}
            arguments = ["serve", "--port", str(self.port)]
            self._process = forked(arguments, os.environ, (nothing, log, log), tamper)

    def ready_at(self) -> float | None:
        """When it wrote its address to the home, if it has. It sends nothing before that."""
        new = set(self._home.processes.glob("*.json")) - self._earlier
        return new.pop().stat().st_mtime if new else None

    def wait_until_ready(self) -> None:
        while not self.ready_at():
            self._require_running()
            time.sleep(0.01)

    def kill(self) -> None:
        self._require_running()
        self.close()

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()

    def _require_running(self) -> None:
        if self._process.poll() is not None:
            raise SystemExit(f"The server ended by itself:\n{self._log.read_text()[-2000:]}")


def _unused_port() -> int:
    """Below the ports that the system hands out, so that no other program is given it while the server is dead."""
    while True:
        with suppress(OSError), socket.create_server(("127.0.0.1", port := random.randrange(20_000, 30_000))):
            return port
