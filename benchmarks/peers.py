"""bellpull beside other schedulers, each posting 1,000 timers that are due at once. Exits with 1 on a missed target."""

import argparse
import json
import os
import queue
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from datetime import datetime
from pathlib import Path
from statistics import median, quantiles
from typing import Any, NamedTuple

import psycopg
from rig import Arrivals, describe_machine, report, server, webhook
from workload import DUE_AT_ONCE, Loaded, load

from bellpull.channels.registry import default_channel
from bellpull.core.callers import Caller, Role
from bellpull.core.clock import SystemClock
from bellpull.core.db.database import Database
from bellpull.core.db.migrations import migrate
from bellpull.notices.active_channels import Channels
from bellpull.server.app import Gateway

HERE = Path(__file__).resolve().parent
PEERS = ("apscheduler", "huey", "dbos", "procrastinate")
OWNER = Caller(Role.OWNER, "benchmark", "benchmark")
# How long to wait for the first post, for each further one, and for repeats once all have come.
FIRST_SECONDS, NEXT_SECONDS, REPEAT_SECONDS = 20.0, 6.0, 0.3


class Run(NamedTuple):
    lost: int
    repeated: int
    p99: float
    per_second: float


def peers_python(folder: Path) -> Path:
    """Install the pinned peers in an environment of their own, unless that has been done."""
    pins, constraints = HERE / "peers.txt", HERE.parent / "constraints.txt"
    python, installed = folder / "bin" / "python", folder / "installed.txt"
    wanted = pins.read_text() + constraints.read_text()
    if not installed.exists() or installed.read_text() != wanted:
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "-r", pins, "-c", constraints], check=True)
        installed.write_text(wanted)
    return python


@contextmanager
def postgresql() -> Iterator[str]:
    """A new cluster on loopback, with its default durability."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    initdb = shutil.which("initdb", path=os.pathsep.join([os.environ["PATH"], *map(str, debian)]))
    if initdb is None:
        raise SystemExit("Procrastinate needs PostgreSQL's initdb. Install it, or name the other contenders.")
    account: dict[str, Any] = {"user": "nobody", "cwd": "/"} if os.geteuid() == 0 else {}  # It refuses to run as root.
    with closing(socket.create_server(("127.0.0.1", 0))) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        if account:
            shutil.chown(folder, "nobody")
        options = ["--username=benchmark", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"]
        subprocess.run([initdb, "-D", folder, *options], check=True, stdout=subprocess.DEVNULL, **account)
        command = [str(Path(initdb).with_name("postgres")), "-D", folder, "-h", "127.0.0.1", "-p", str(port), "-k", ""]
        address = f"postgresql://benchmark@127.0.0.1:{port}/postgres"
        with subprocess.Popen(command, stderr=subprocess.DEVNULL, **account) as process:
            try:
                while not _answers(address):
                    if process.poll() is not None:
                        raise SystemExit("PostgreSQL did not start.")
                    time.sleep(0.05)
                yield address
            finally:
                process.send_signal(signal.SIGINT)


def _answers(address: str) -> bool:
    try:
        psycopg.connect(address).close()
    except psycopg.OperationalError:
        return False
    return True


def collect(arrivals: Arrivals, loaded: Loaded) -> Run | None:
    """None if the timers were still being set when they came due, which would count against the contender."""
    if not loaded.in_time:
        return None
    seen: Counter[str] = Counter()
    lateness, patience = [], max(0, loaded.due - time.time()) + FIRST_SECONDS
    while True:
        try:
            at, body = arrivals.get(timeout=patience)
        except queue.Empty:
            break
        items = re.findall(r"Item \d+", body["text"])
        lateness += [at - loaded.due for item in items if item not in seen]
        seen.update(items)
        patience = NEXT_SECONDS if len(seen) < DUE_AT_ONCE else REPEAT_SECONDS
    lost = sum(f"Item {number}" not in seen for number in range(DUE_AT_ONCE))
    p99 = quantiles(lateness, n=100)[98] if len(lateness) > 1 else float("inf")
    return Run(lost, seen.total() - len(seen), p99, loaded.per_second)


def run_peer(python: Path, name: str, mode: str) -> Run | None:
    with (
        tempfile.TemporaryDirectory() as folder,
        tempfile.TemporaryFile("w+") as log,
        webhook() as (url, arrivals),
        postgresql() if name == "procrastinate" else nullcontext("") as database,
    ):
        command = [str(python), str(HERE / "contenders.py"), name, mode, url, database]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, stderr=log) as process:
            try:
                assert process.stdout
                line = process.stdout.readline()
                run = collect(arrivals, Loaded(*json.loads(line))) if line else None
                if not line or process.poll() is not None:
                    log.seek(0)
                    raise SystemExit(f"{name} stopped:\n{log.read()[-2000:]}")
                return run
            finally:
                process.kill()


def run_bellpull() -> Run | None:
    """Lateness is the real server's. Creations are counted in process, as the peers' are."""

    def reminder(words: str, due: datetime) -> dict[str, str]:
        return {"text": words, "when": due.isoformat(timespec="seconds")}

    with tempfile.TemporaryDirectory() as folder, closing(Database(f"sqlite:///{folder}/bench.db")) as database:
        migrate(database)
        call = Gateway(database, SystemClock(), Channels([], default_channel())).catalogue.call
        call(OWNER, "notification_settings", {"timezone": "UTC"})
        # Nothing fires here, so these can be for any time ahead.
        in_process = load(lambda words, due: call(OWNER, "schedule_reminder", reminder(words, due.replace(year=2096))))
    with webhook() as (url, arrivals), server(url) as running:
        loaded = load(lambda words, due: running.owner.schedule_reminder(text=words, when=due.isoformat()))
        return collect(arrivals, loaded._replace(per_second=in_process.per_second))


def run_once(python: Path, name: str, mode: str) -> Run:
    for _ in range(3):
        if run := run_bellpull() if name == "bellpull" else run_peer(python, name, mode):
            return run
    raise SystemExit(f"{name} was still setting its timers when they came due. The machine is too busy.")


def summary(runs: list[Run]) -> Run:
    """The worst counts, and the median speeds."""
    lost, repeated, p99, per_second = zip(*runs, strict=True)
    return Run(max(lost), max(repeated), median(p99), median(per_second))


def verdicts(results: dict[tuple[str, str], Run]) -> list[bool]:
    ours, met = results.get(("bellpull", "default")), []
    if ours is None:
        return []
    met.append(report("bellpull: lost or repeated", ours.lost + ours.repeated, "", 1))
    for (name, mode), run in results.items():
        if name == "floor":
            met.append(report("p99 lateness, to the floor's", ours.p99 / run.p99, "times", 1.25))
        elif name in PEERS and not run.lost:
            met.append(report(f"p99 lateness, to {name}'s ({mode})", ours.p99 / run.p99, "times", 1))
        if name == "apscheduler":
            share = run.per_second / ours.per_second
            note = f"bellpull makes {1 / share:.2f} times as many"
            met.append(report(f"{name}'s creations ({mode}), to bellpull's", share, "times", 0.5, note))
    return met


def main() -> int:
    everyone = ("floor", "bellpull", *PEERS)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=everyone, default=everyone)
    parser.add_argument("--rounds", type=int, default=1, help="report the median of so many")
    parser.add_argument("--environment", type=Path, default=HERE.parent / ".tools" / "peers", help="for the peers")
    options = parser.parse_args()
    python = peers_python(options.environment.resolve())
    describe_machine()
    modes = {name: ("default", "tuned") if name in PEERS else ("default",) for name in options.only}
    runs: dict[tuple[str, str], list[Run]] = {(name, mode): [] for name in modes for mode in modes[name]}
    print(f"{'':<24}{'lost':>6}{'repeated':>10}{'p99 late':>11}{'created a second':>18}")
    for _ in range(options.rounds):
        for (name, mode), so_far in runs.items():
            so_far.append(run := run_once(python, name, mode))
            figures = f"{run.lost:>6}{run.repeated:>10}{run.p99:>9.2f} s{run.per_second:>18,.0f}"
            print(f"{name:<15}{mode:<9}{figures}", flush=True)
    return int(not all(verdicts({key: summary(each) for key, each in runs.items()})))


if __name__ == "__main__":
    sys.exit(main())
