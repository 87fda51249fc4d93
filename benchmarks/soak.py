"""Run a real server under a steady load, with every channel type, and check that it stays flat and loses nothing.

    python benchmarks/soak.py [--minutes 30] [--times 100] [--keep FOLDER]

The load is `--times` the rate of the busy day in `soak_load.py`. In turn, each service drops its connections or is
down for some seconds. The first third of the run is a warm-up. Exits 1 on any miss.

It needs `ntfy`, `synapse_homeserver`, `mailpit`, `dunst`, `Xvfb` and `dbus-daemon`, and starts them on loopback.
Telegram, Slack, Discord and the model are the tests' stand-ins.
"""

import argparse
import json
import random
import re
import sqlite3
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable
from contextlib import closing, nullcontext, suppress
from functools import partial
from itertools import count, cycle, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil
import rig
import tomlkit
from soak_load import BUSY_DAY, TWO_WAY, Load, scripted_answer
from soak_services import Relay, services

from bellpull.channels.registry import CHANNEL_TYPES
from bellpull.core.home import Home

# The level in the run's last sixth must exceed that of the first sixth after the warm-up by less than this.
MOST_GROWTH = {"memory": 3.0, "threads": 3.0, "descriptors": 3.0}
UNITS = {"memory": "MB", "threads": "", "descriptors": ""}
# SQLite keeps a closed connection's descriptor for the next, so these stay at their highest number, and are counted
# apart. The pool has at most 15 connections, each with two files, and all share a third.
MOST_DATABASE_FILES = 31
# The longest that a channel may go without a message, or a two-way channel without an answer.
LONGEST_GAP_SECONDS = 180
# So each of the eight services is disturbed every 160 seconds. Slack and Discord back off from more frequent drops.
DISTURB_EVERY_SECONDS, OUTAGE_SECONDS = 20, 10
LEAD_SECONDS = 7
DRAIN_SECONDS = 180
FAILED_CHAT = "chat that failed with the model"


class Sample(NamedTuple):
    at: float
    memory: float
    threads: int
    descriptors: int
    database_files: int


def sample(server: psutil.Process) -> Sample:
    memory = threads = descriptors = database_files = 0
    for process in (server, *server.children(recursive=True)):
        with suppress(psutil.NoSuchProcess) if process is not server else nullcontext():
            memory += process.memory_info().rss
            threads += process.num_threads()
            descriptors += process.num_fds()
            database_files += sum("bellpull.db" in each.path for each in process.open_files())
    return Sample(time.monotonic(), memory / 2**20, threads, descriptors - database_files, database_files)


def level(samples: list[Sample], name: str) -> float:
    """The lowest decile. A leak raises it, and requests that queue up on a busy machine do not."""
    return float(sorted(getattr(each, name) for each in samples)[len(samples) // 10])


class Tasks:
    """Runs functions in threads, and keeps what they raise."""

    def __init__(self) -> None:
        self.faults: list[str] = []

    def start(self, act: Callable[[], object]) -> None:
        threading.Thread(target=self._run, args=[act], daemon=True).start()

    def repeat(self, act: Callable[[], object], seconds: float, until: threading.Event) -> None:
        def loop() -> None:
            due = time.monotonic() + seconds
            while not until.wait(due - time.monotonic()):
                self._run(act)
                due = max(due + seconds, time.monotonic())

        self.start(loop)

    def _run(self, act: Callable[[], object]) -> None:
        try:
            act()
        except Exception:  # noqa: BLE001 - it fails the run, at its end
            self.faults.append(traceback.format_exc(limit=-3))


def disturbances(relays: list[Relay], load: Load) -> Iterable[None]:
    for turn, relay in enumerate(cycle(relays)):
        if (turn + turn // len(relays)) % 2:
            relay.drop()
            load.counts["dropped connections"] += 1
        else:
            relay.outage(OUTAGE_SECONDS)
            load.counts["outages"] += 1
        yield


def drive(load: Load, tasks: Tasks, seconds: float, times: float) -> None:
    """Start each piece of work at a random time, whether or not the earlier ones have ended."""
    chance, rate = random.Random(1), sum(BUSY_DAY.values()) * times / 86_400
    due = began = time.monotonic()
    while (due := due + chance.expovariate(rate)) < began + seconds:
        time.sleep(max(due - time.monotonic(), 0))
        (name,) = chance.choices(list(BUSY_DAY), list(BUSY_DAY.values()))
        load.counts[name] += 1
        tasks.start(getattr(load, name))


def explained(database: Path) -> dict[str, str]:
    """The marks that rightly did not arrive, each with the reason that its record gives."""
    queries = {
        "counted in a digest": "SELECT text FROM notices WHERE only_counted AND status = 'sent'",
        "progress, replaced or waiting": "SELECT text FROM notices WHERE text LIKE 'progress%' AND reason IN "
        "('superseded', 'edit_limit', 'digest_slot')",
        FAILED_CHAT: "SELECT replace(text, 'chat', 'answer') FROM turns WHERE state = 'failed'",
    }
    with closing(sqlite3.connect(f"file:{database}?mode=ro", uri=True, timeout=30)) as db:
        rows = [(reason, text) for reason, query in queries.items() for (text,) in db.execute(query)]
    return {mark: reason for reason, text in rows for mark in re.findall(r"\b[a-z]+\d+x\b", text)}


def judge_growth(samples: list[Sample], began: float, seconds: float) -> bool:
    sixths = [[each for each in samples if part <= 6 * (each.at - began) / seconds < part + 1] for part in range(6)]
    flat = True
    for name, most in MOST_GROWTH.items():
        levels = [level(sixth, name) for sixth in sixths]
        note = f"by sixths {' '.join(f'{each:.1f}' for each in levels)}"
        note += f"; peak {max(getattr(each, name) for each in samples):.0f}"
        flat &= rig.report(f"Growth of {name} after the warm-up", levels[-1] - levels[2], UNITS[name], most, note)
    most_files = max(each.database_files for each in samples)
    return rig.report("Descriptors of the database, at most", most_files, "", MOST_DATABASE_FILES + 1) and flat


def judge_gaps(what: str, by_channel: dict[str, list[float]], began: float, seconds: float) -> bool:
    steady = True
    for name, times in by_channel.items():
        within = [began, *sorted(each for each in times if began < each < began + seconds), began + seconds]
        gap = max(later - earlier for earlier, later in pairwise(within))
        most = min(LONGEST_GAP_SECONDS, seconds)
        steady &= rig.report(f"Longest gap in {what}: {name}", gap, "s", most, f"{len(times):,} in all")
    return steady


def judge_losses(load: Load, database: Path) -> bool:
    deadline = time.monotonic() + DRAIN_SECONDS
    while True:
        time.sleep(10)
        missing, reasons = load.expected - load.arrived, explained(database)
        if not (lost := missing - reasons.keys()) or time.monotonic() > deadline:
            break
    load.counts.update(reasons[mark] for mark in missing - lost)
    print(", ".join(f"{name} {number:,}" for name, number in load.counts.items()))
    # The model is down for a sixteenth of the time at most, so failed turns must not explain many more than that.
    failed = 100 * load.counts[FAILED_CHAT] / max(load.counts["chat"], 1)
    chatted = rig.report("Chat turns that failed, and said so", failed, "%", 15)
    return (
        rig.report(f"Lost, of {len(load.expected):,} messages and answers", len(lost), "", 1, " ".join([*lost][:20]))
        and chatted
    )


def soak(folder: Path, seconds: float, times: float) -> bool:
    home, log = Home(folder / "home"), folder / "server.log"
    home.path.mkdir()
    with (
        log.open("wb") as output,
        services(folder, log) as (far_sides, variables),
        rig.from_tests("openai:model_service")() as model,
    ):
        if untried := set(CHANNEL_TYPES) - far_sides.keys():
            raise SystemExit(f"soak_services.py lacks {', '.join(untried)}.")
        model.answer, to_model = scripted_answer, Relay(model.base_url)
        home.config.write_text(tomlkit.dumps({"agent": model.table(base_url=f"{to_model.url}/v1")}), encoding="utf-8")
        channels = [each.entry | {"type": kind} for kind, each in far_sides.items()]
        variables["BELLPULL_CHANNELS"] = json.dumps(channels)
        with rig.server(far_sides["webhook"].entry["url"], home.path, variables=variables, log=output) as server:
            load, process, tasks = Load(home.read_access()[0], far_sides), psutil.Process(server.pid), Tasks()
            loaded, drained, samples = threading.Event(), threading.Event(), list[Sample]()
            relays = [*(each.relay for each in far_sides.values() if each.relay), to_model]
            leads, minutes = cycle(TWO_WAY), count(1)
            for name, service in far_sides.items():
                tasks.repeat(partial(load.read, name), service.read_every, drained)
            tasks.repeat(lambda: samples.append(sample(process)), 1, loaded)
            tasks.repeat(lambda: print(f"Minute {next(minutes)}: {_shown(samples[-60:])}", flush=True), 60, loaded)
            tasks.repeat(lambda: load.lead_with(next(leads)), LEAD_SECONDS, loaded)
            tasks.repeat(iter(disturbances(relays, load)).__next__, DISTURB_EVERY_SECONDS, loaded)
            began = time.monotonic()
            drive(load, tasks, seconds, times)
            loaded.set()
            verdicts = [
                judge_losses(load, home.database),
                judge_growth(samples, began, seconds),
                judge_gaps("messages", load.received, began, seconds),
                judge_gaps("answers", load.answered, began, seconds),
            ]
            drained.set()
            faults = tasks.faults + re.findall(r"(?m)^Traceback.*(?:\n .*)*\n.*", log.read_text(encoding="utf-8"))
            print(*faults[:5], sep="\n", end="")
            rig.report("The server's processor time", sum(process.cpu_times()[:2]), "s")
            return rig.report("Failed calls, and tracebacks in the log", len(faults), "", 1) and all(verdicts)


def _shown(samples: list[Sample]) -> str:
    return ", ".join(f"{name} {level(samples, name):.1f}" for name in MOST_GROWTH)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--times", type=float, default=100, help="the rate, as a multiple of a busy day's")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the home and the logs")
    options = parser.parse_args()
    rig.describe_machine()
    with TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        folder.mkdir(exist_ok=True)
        return int(not soak(folder.resolve(), 60 * options.minutes, options.times))


if __name__ == "__main__":
    sys.exit(main())
