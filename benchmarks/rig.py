"""What the benchmarks share: a real server in a throwaway home, and a webhook that notes when each post arrives."""

import json
import os
import platform
import queue
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from pkgutil import resolve_name
from typing import IO, Any

import psutil

from bellpull.client import Client
from bellpull.core.home import Home

COMMAND = str(Path(sys.executable).with_name("bellpull"))
# Variables by which the server would reach the real services of whoever runs this.
SETTINGS = ("BELLPULL_", "TELEGRAM_", "CALENDAR_")
Arrivals = queue.SimpleQueue[tuple[float, Any]]


def from_tests(name: str) -> Any:
    """One of the tests' servers or stand-ins, such as `ntfy:ntfy_server`. They are untyped, so it is not imported."""
    if (root := str(Path(__file__).parents[1])) not in sys.path:
        sys.path.append(root)
    return resolve_name(f"tests.support.{name}")


@contextmanager
def webhook() -> Iterator[tuple[str, Arrivals]]:
    """Yields its URL, and a queue of each body with the `time.time()` of its arrival."""
    arrivals: Arrivals = queue.SimpleQueue()

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["Content-Length"]))
            arrivals.put((time.time(), json.loads(body)))
            self.wfile.write(b"HTTP/1.1 204 No Content\r\n\r\n")

    class Sink(ThreadingHTTPServer):
        request_queue_size = 1024  # A contender may open many connections at once.

        def handle_error(self, request: Any, client_address: Any) -> None:
            if not isinstance(sys.exception(), ConnectionError):  # As when a sender is killed.
                super().handle_error(request, client_address)

    with Sink(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/", arrivals
        server.shutdown()


@dataclass(frozen=True)
class Server:
    pid: int
    environ: dict[str, str]
    owner: Client


@contextmanager
def server(
    webhook_url: str,
    home: Path | None = None,
    channel: dict[str, Any] | None = None,
    variables: Mapping[str, str] | None = None,
    log: IO[bytes] | int = subprocess.DEVNULL,
) -> Iterator[Server]:
    """`bellpull serve` on SQLite with its default durability, and with quiet hours and the cap off.

    Its only channel is the webhook, or else `channel`. `variables` are set last, and `log` takes all that it prints.
    """
    with nullcontext(str(home)) if home else tempfile.TemporaryDirectory() as folder:
        environ = {name: value for name, value in os.environ.items() if not name.startswith(SETTINGS)}
        environ |= dict.fromkeys(["BELLPULL_WEATHER__API_URL", "BELLPULL_WEATHER__GEOCODING_URL"], webhook_url)
        channels = [channel or {"type": "webhook", "url": webhook_url}]
        environ |= {"BELLPULL_HOME": folder, "BELLPULL_CHANNELS": json.dumps(channels), **(variables or {})}
        with subprocess.Popen([COMMAND, "serve", "--port", "0"], env=environ, stdout=log, stderr=log) as process:
            try:
                while not (found := Home(Path(folder)).read_access()):
                    if process.poll() is not None:
                        raise SystemExit("The server did not start.")
                    time.sleep(0.05)
                owner = Client(found[0].url, found[0].owner_token)
                owner.notification_settings(timezone="UTC", quiet_hours=None, max_per_hour=None)
                yield Server(process.pid, environ, owner)
            finally:
                process.terminate()


def idle(running: Server, seconds: int) -> bool:
    process = psutil.Process(running.pid)
    time.sleep(2)
    quiet = report(f"Idle CPU over {seconds} s, of one core", process.cpu_percent(seconds), "%", 0.5)
    return report("Idle memory, resident", process.memory_info().rss / 1e6, "MB", 150) and quiet


def describe_machine() -> None:
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")


def report(name: str, value: float, unit: str, target: float | None = None, note: str = "") -> bool:
    """Print one figure, and return whether it is within its target."""
    within = target is None or value < target
    verdict = "" if target is None else f"target under {target:g}: {'met' if within else 'MISSED'}"
    print(f"{name:<52}{value:>9.3f} {unit:<6}{'; '.join(filter(None, [verdict, note]))}", flush=True)
    return within
