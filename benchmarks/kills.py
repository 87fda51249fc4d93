"""Kill a real server at random moments under a mixed load, and count what was lost or done twice.

It needs `ntfy` and PostgreSQL's `initdb`, and starts both on loopback. Telegram and GitHub are the tests' stand-ins.
Exits with 1 if a check fails.
"""

import argparse
import os
import random
import sys
import tempfile
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import httpx2
from killing.agents import TWO_WAY, Agents
from killing.gate_host import GateHost
from killing.judge import Judge
from killing.owner import Owner
from killing.record import CHANNELS, NTFY, TELEGRAM, WEBHOOK, Record
from killing.server import KilledServer
from rig import SETTINGS, describe_machine, report

from bellpull.client import Client
from bellpull.core.callers import LOCAL_WORKER

DATABASES = "sqlite", "postgresql"
TOPIC = "phone"
# A server lives for up to this many steps of the load: things that arrive or end.
MOST_STEPS = 8
# This share first gets to pass on one of the owner's answers, which a server of so short a life seldom would.
UNTIL_ANSWER = 0.25
# The share of kills that fall during the start, that `bellpull notify` follows, and that a gate's kill precedes.
AT_START, WITH_COMMAND, WITH_GATE = 0.05, 0.25, 0.15


def support(name: str) -> Any:
    """One of the tests' stand-ins or launchers, which are untyped."""
    return resolve_name(f"tests.support.{name}")


class Trial:
    """One database, with everything around it."""

    def __init__(self, stack: ExitStack, folder: Path, database: str, patience: float) -> None:
        self._folder, self._runs, self._record = folder, folder / "runs.jsonl", Record(patience)
        self._runs.touch()
        self._pool = stack.enter_context(ThreadPoolExecutor(16))
        self._installation = installation = support("installation:Installation")(folder)
        os.environ["BELLPULL_HOME"] = str(installation.home.path)
        self._hub = stack.enter_context(support("github:github_stand_in")())
        settings = {}
        if database == "postgresql":
            settings["database"] = stack.enter_context(support("postgres:postgres_cluster")()).new_database()
        self._configure = partial(installation.configure, github=self._hub.config, **settings)
        self._webhook, *self._phones = self._open_channels(stack)
        self._server = stack.enter_context(closing(KilledServer(installation.home, installation.log)))
        self._launch()
        self._server.wait_until_ready()
        self._agents = Agents(self._record, self._server.url, self._set_up(), self._hub)
        self._gates = [
            stack.enter_context(
                closing(GateHost(self._agents, self._agents.tokens[channel], self._runs, folder / "gate.log"))
            )
            for channel in TWO_WAY
        ]
        self._load: list[Future[None]] = []
        stack.callback(self._stop_load)

    def _open_channels(self, stack: ExitStack) -> list[dict[str, Any]]:
        owner = Owner(self._record)
        sink = stack.enter_context(support("webhook:webhook_sink")())
        sink.hook = owner.hear_webhook
        telegram = stack.enter_context(support("telegram:telegram_stand_in")())
        telegram.sink.hook = partial(owner.hear_telegram, telegram, telegram.sink.hook)
        unlimited = {"burst": 10**7, "daily": 10**7, "cache": self._folder / "ntfy.db", "files": True}
        ntfy = stack.enter_context(support("ntfy:ntfy_server")(self._folder, **unlimited))
        phone = stack.enter_context(httpx2.Client(base_url=ntfy.url, timeout=None, trust_env=False))
        stream = phone.send(phone.build_request("GET", f"/{TOPIC}/json"), stream=True)
        self._phone = self._pool.submit(owner.watch_ntfy, phone, TOPIC, stream)
        return [
            {"type": WEBHOOK, "url": sink.url},
            {"type": NTFY, "url": f"{ntfy.url}/{TOPIC}", "receive": True},
            telegram.entry | {"name": TELEGRAM, "receive": True},
        ]

    def _launch(self) -> None:
        """Cards, reminders and alarms go to the first channel, so each start draws the order anew."""
        self._configure(*random.sample(self._phones, len(self._phones)), self._webhook)
        self._server.launch()

    def _set_up(self) -> dict[str, str]:
        """Turn pacing off, and return the tokens."""
        owner = Client(self._server.url, self._installation.home.read_access()[0].owner_token)
        owner.notification_settings(quiet_hours=None, max_per_hour=None, max_decisions_per_hour=None)
        tokens = {"owner": str(owner.create_token(name="me", role="owner")["token"])}
        for channel in CHANNELS:
            tokens[channel] = str(owner.create_token(name=f"{channel}-agent")["token"])
            owner.set_rule(source=f"{channel}-agent", channel=channel)
        owner.set_rule(source=LOCAL_WORKER, channel=WEBHOOK)
        return tokens

    def run(self, kills: int) -> bool:
        agents, began = self._agents, time.monotonic()
        jobs = [*agents.jobs(), *(gate.pay for gate in self._gates)]
        self._load = [self._pool.submit(agents.keep_up, job) for job in jobs]
        agents.is_up.set()
        start_seconds = 0.0
        for number in range(1, kills + 1):
            if start_seconds and random.random() < AT_START:
                time.sleep(random.uniform(0, start_seconds))
            else:
                start_seconds = self._let_work()
            self._kill()
            if number % 100 == 0:
                print(f"{number} kills after {time.monotonic() - began:.0f} s", file=sys.stderr, flush=True)
            self._launch()
        self._server.wait_until_ready()
        self._note_start()
        agents.ended.set()
        agents.is_up.set()
        for job in self._load:
            job.result()
        met = self._settled().print_verdict()
        logs = self._installation.log.read_text() + (self._folder / "gate.log").read_text()
        met &= report("Tracebacks in the server's and the gates' logs", logs.count("Traceback"), "", 1)
        print(f"{kills} kills in {time.monotonic() - began:.0f} s")
        return met

    def _stop_load(self) -> None:
        self._agents.ended.set()
        self._agents.is_up.set()
        self._record.give_up()
        wait(self._load)

    def _let_work(self) -> float:
        """Returns how long the server took to start."""
        began = time.monotonic()
        self._server.wait_until_ready()
        took = time.monotonic() - began
        self._agents.is_up.set()
        if random.random() < UNTIL_ANSWER:
            self._record.wait_for_answer()
        steps = random.randint(1, MOST_STEPS)
        if random.random() < WITH_GATE:
            self._record.wait_for_steps(before_gate := random.randint(0, steps))
            random.choice(self._gates).kill()
            steps -= before_gate
        self._record.wait_for_steps(steps)
        time.sleep(random.uniform(0, 0.01))
        return took

    def _kill(self) -> None:
        self._agents.is_up.clear()
        self._record.note_kill()
        self._server.kill()
        self._note_start()
        for job in filter(Future.done, [self._phone, *self._load]):
            job.result()
        if random.random() < WITH_COMMAND:
            self._notify_by_command()

    def _note_start(self) -> None:
        if ready_at := self._server.ready_at():
            self._record.starts.append(ready_at)

    def _notify_by_command(self) -> None:
        label, (name, content) = self._agents.label("spooled"), self._agents.new_file()
        (file := self._folder / name).write_bytes(content)
        environ = {"BELLPULL_URL": self._server.url, "BELLPULL_TOKEN": self._agents.tokens[random.choice(CHANNELS)]}
        if self._installation.json("notify", label, "--attach", str(file), **environ)["status"] != "spooled":
            raise SystemExit("`bellpull notify` did not spool its notice.")
        file.unlink()
        self._record.accepted[label] = None
        self._record.begin("a spooled notice", label)

    def _settled(self) -> Judge:
        """Wait until nothing is missing and nothing more arrives, or until patience runs out."""
        record, deadline = self._record, time.monotonic() + self._record.patience
        while True:
            arrivals = len(record.arrivals)
            time.sleep(2)
            for channel in TWO_WAY:
                self._agents.read_replies(channel)
            judge = Judge(record, self._hub, self._runs)
            if time.monotonic() > deadline or (len(record.arrivals) == arrivals and not any(judge.lost())):
                return judge


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000, help="for each database")
    parser.add_argument("--database", choices=DATABASES, help="only this one")
    parser.add_argument("--patience", type=float, default=300, help="the seconds after which something counts as lost")
    parser.add_argument("--keep", action="store_true", help="keep the home and the logs, and say where")
    options = parser.parse_args()
    for name in [name for name in os.environ if name.startswith(SETTINGS)]:
        del os.environ[name]
    sys.path.insert(0, str(Path(__file__).parents[1]))
    describe_machine()
    met = True
    for database in [options.database] if options.database else DATABASES:
        with ExitStack() as stack:
            folder = tempfile.mkdtemp() if options.keep else stack.enter_context(tempfile.TemporaryDirectory())
            print(f"\nOn {database}{f', in {folder}' * options.keep}", flush=True)
            met &= Trial(stack, Path(folder), database, options.patience).run(options.kills)
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
