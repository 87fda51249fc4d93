"""How long a tap on a real ntfy server takes to reach the waiting agent. Exits with 1 if a target is missed.

It needs `ntfy` on PATH, and starts it on loopback.
"""

import json
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median, quantiles
from typing import Any

import httpx2
from rig import describe_machine, idle, report, server, webhook

from bellpull.client import Client

TAPS = 100
IDLE_SECONDS = 60
# So that each tap meets servers at rest, and an agent that is already waiting.
PAUSE_SECONDS = 0.1


@contextmanager
def ntfy() -> Iterator[httpx2.Client]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "server.yml")
        config.write_text(json.dumps({"listen-http": address, "visitor-request-limit-burst": 100_000}))
        command = ["ntfy", "serve", "--config", str(config)]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            try:
                connecting = httpx2.HTTPTransport(retries=6)
                with httpx2.Client(base_url=f"http://{address}", transport=connecting, timeout=30) as client:
                    client.get("/v1/health")
                    yield client
            finally:
                process.terminate()


@contextmanager
def subscribed(client: httpx2.Client, topic: str) -> Iterator[Iterator[Any]]:
    with client.stream("GET", f"/{topic}/json") as response:
        yield (event for event in map(json.loads, response.iter_lines()) if event["event"] == "message")


def milliseconds(tap: Callable[[], object], wait: Callable[[], object]) -> float:
    def returned_at() -> float:
        wait()
        return time.perf_counter()

    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(returned_at)
        time.sleep(PAUSE_SECONDS)
        began = time.perf_counter()
        tap()
        return (waiting.result() - began) * 1000


def await_answer(agent: Client, identifier: str) -> None:
    (decision,) = agent.get_decisions(ids=[identifier], wait_seconds=30)["decisions"]
    if decision["choice"] != "Yes":
        raise SystemExit(f"The tap did not answer {identifier}.")


def main() -> int:
    describe_machine()
    with ntfy() as phone, webhook() as (url, _):
        channel = {"type": "ntfy", "url": f"{phone.base_url}/cards", "receive": True}
        with server(url, channel=channel) as running:
            agent = Client(running.owner.url, running.owner.create_token(name="benchmark")["token"])
            whole, relay = [], []
            with subscribed(phone, "cards") as cards, subscribed(phone, "plain") as plain:
                for number in range(TAPS):
                    asked = agent.ask_user(question=f"Step {number}?", options=["Yes", "No"])
                    yes = next(card["actions"][0] for card in cards if card.get("actions"))
                    tap = partial(phone.post, yes["url"], content=yes["body"])
                    whole.append(milliseconds(tap, partial(await_answer, agent, asked["id"])))
                    relay.append(milliseconds(partial(phone.post, "/plain", content=yes["body"]), plain.__next__))
            report("ntfy's own relay, median", median(relay), "ms")
            report(
                "Tap to the agent's return, median",
                median(whole),
                "ms",
                note=f"p95 {quantiles(whole, n=20)[18]:.1f} ms",
            )
            quick = report("Added by bellpull", median(whole) - median(relay), "ms", 50)
            return int(not (idle(running, IDLE_SECONDS) and quick))


if __name__ == "__main__":
    sys.exit(main())
