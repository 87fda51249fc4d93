"""What a long history costs. Exits with 1 if a target is missed."""

import argparse
import gc
import sys
import tempfile
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from statistics import median

import httpx2
from calls import cases, site_at
from history import RECENT, build
from rig import Server, describe_machine, idle, report, server, webhook

from bellpull.core.home import Home
from bellpull.notices import ledger
from bellpull.notices.models import NoticeClass, NoticeDraft, NoticeShape

MEASURES = ("server", "operations", "release")
CALLS, IDLE_SECONDS = 15, 30
PAGES = {
    "First screen": "/inbox",
    "First screen, one source's": "/inbox?source=agent3",
    "First screen, only urgent": "/inbox?priority=urgent",
    "Agents": "/agents",
    "One agent": "/agents?source=agent3",
    "All notices": "/notices",
    "All notices, a deep page": "/notices?before=n500",
    "All notices by status": "/notices?status=suppressed",
    "All notices by source": "/notices?source=agent3",
    "All notices by kind": "/notices?kind=failed",
    "All notices by session": "/notices?session=run3",
    "All notices, filters that match nothing": "/notices?kind=done&status=suppressed",
    "All notices, a search that finds nothing": "/notices?search=zebra",
    "All notices, the 7-day picture": "/notices?days=7",
}
OPEN_CARDS = 5


def seconds(work: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    began = clock()
    work()
    return clock() - began


# For work in this process, which waits for nothing; so what else the machine does hardly shows.
cpu_seconds = partial(seconds, clock=time.process_time)


def operations(small: Path, large: Path, now: datetime) -> list[bool]:
    met = []
    with site_at(small, now) as few, site_at(large, now) as many:
        for case in cases():
            pairs = [(cpu_seconds(few.prepare(case)), cpu_seconds(many.prepare(case))) for _ in range(CALLS)]
            short, long = (median(times) * 1000 for times in zip(*pairs, strict=True))
            met.append(report(case, long / short, "times", 1.5, f"{long:.2f} ms against {short:.2f} ms"))
    print(f"{sum(met)} of {len(met)} calls are within the target")
    return met


def pages(running: Server) -> list[bool]:
    """With a few cards waiting."""
    for number in range(OPEN_CARDS):
        running.owner.ask_user(question=f"Ship build {number}?", options=["Yes", "No"])
    address = running.owner.url.rstrip("/")
    with httpx2.Client(base_url=address, headers={"Origin": address}, trust_env=False, timeout=60) as browser:
        code = running.owner.sign_in_link()["path"].partition("=")[2]
        browser.post("/sign-in", data={"code": code})

        def show(path: str) -> None:
            browser.get(path).raise_for_status()

        took = {name: median(seconds(partial(show, path)) for _ in range(CALLS)) for name, path in PAGES.items()}
    return [report(name, each * 1000, "ms", 100) for name, each in took.items()]


def serving(home: Path) -> list[bool]:
    with webhook() as (url, _):
        began = time.perf_counter()
        with server(url, home) as running:
            met = report("Start-up, until a first call is answered", time.perf_counter() - began, "s", 2)
            return [met, idle(running, IDLE_SECONDS), *pages(running)]


def releasing(folder: Path, now: datetime, held: int) -> float:
    """From the end of a snooze until the digest is recorded as sent."""
    with tempfile.TemporaryDirectory(dir=folder) as name, site_at(Path(name) / "held.db", now) as site:
        site.call("notification_settings", {"snooze": {"minutes": 60}})
        drafts = [
            NoticeDraft(
                source=f"agent{number % 20}",
                notice_class=NoticeClass.NORMAL,
                shape=NoticeShape.LINE,
                text=f"Item {number}",
            )
            for number in range(held)
        ]
        with site.stage.gateway.database.write() as tx:
            ledger.accept_all(tx, drafts, now)
        site.stage.rest()
        took = cpu_seconds(lambda: site.stage.advance(now + timedelta(minutes=61)))
        if [len(message["notices"]) for _, message in site.phone.deliveries] != [held]:
            raise SystemExit("The held notices did not leave as one digest.")
        return took


def release(folder: Path, now: datetime) -> bool:
    pairs = [(releasing(folder, now, 1_000), releasing(folder, now, 10_000)) for _ in range(5)]
    short, long = (median(times) for times in zip(*pairs, strict=True))
    note = f"{long:.2f} s against {short:.3f} s"
    return report("Releasing 10,000 held notices, to 1,000", long / short, "times", 12, note)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=MEASURES, default=MEASURES)
    parser.add_argument("--notices", type=int, default=1_000_000, help="there is a trigger for every ten")
    options = parser.parse_args()
    describe_machine()
    gc.freeze()  # As the server does, so that no collection scans what was imported.
    now, met = datetime.now(UTC), []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        small, large = folder / "small.db", Home(folder).database
        if set(options.only) != {"release"}:
            triggers = max(RECENT, options.notices // 10)
            took = seconds(lambda: build(large, now, options.notices, triggers))
            print(f"{options.notices:,} notices and {triggers:,} triggers: {large.stat().st_size / 1e6:.0f} MB", end="")
            print(f", built in {took:.0f} s", flush=True)
        if "server" in options.only:
            met += serving(folder)
        if "operations" in options.only:
            build(small, now, RECENT, RECENT)
            met += operations(small, large, datetime.now(UTC))
        if "release" in options.only:
            met.append(release(folder, now))
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
