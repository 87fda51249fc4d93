"""Runs a target in a child process, which the system ends if one input takes too much CPU time. Linux only."""

import faulthandler
import math
import multiprocessing
import resource
import signal
import tempfile
import traceback
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

from .target import Place, Target

CPU_SECONDS = 2.0
# Of the whole process, which holds a gateway and the input too.
MEGABYTES = 400


class Outcome(NamedTuple):
    accepted: bool
    seconds: float
    megabytes: float
    fault: str


@dataclass
class Totals:
    inputs: int = 0
    accepted: int = 0
    seconds: float = 0
    slowest: float = 0
    slowest_number: int = 0
    megabytes: float = 0
    # Each input's number, and what went wrong.
    faults: dict[int, str] = field(default_factory=dict)

    def add(self, number: int, outcome: Outcome) -> None:
        self.inputs += 1
        self.accepted += outcome.accepted
        self.seconds += outcome.seconds
        self.slowest, self.slowest_number = max((self.slowest, self.slowest_number), (outcome.seconds, number))
        self.megabytes = max(self.megabytes, outcome.megabytes)
        if outcome.fault:
            self.faults[number] = outcome.fault


def run_capped(
    build: Callable[[Place], Target], new_database: Callable[[Path], str], seed: int, numbers: range, longest: int
) -> Totals:
    totals, context = Totals(), multiprocessing.get_context("fork")
    while left := numbers[totals.inputs :]:
        with tempfile.TemporaryDirectory() as name:
            place, (reader, writer) = Place(Path(name), new_database(Path(name))), context.Pipe(duplex=False)
            child = context.Process(target=_work, args=(build, place, seed, left, longest, writer))
            child.start()
            writer.close()
            try:
                for number in left:
                    totals.add(number, outcome := reader.recv())
                    if outcome.megabytes > MEGABYTES:
                        break
            except EOFError:
                child.join()
                if child.exitcode != -signal.SIGXCPU:
                    raise SystemExit(f"The fuzzer itself failed at input {number}.") from None
                stack = "\n".join((place.folder / "stack").read_text().splitlines()[:8])
                totals.add(number, Outcome(False, CPU_SECONDS, 0, f"{stack}\nstopped: it took too much time"))
            child.join()
    return totals


def _work(
    build: Callable[[Place], Target], place: Place, seed: int, numbers: range, longest: int, results: Connection
) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_DATA, (3 * MEGABYTES * 2**20,) * 2)
    with closing(build(place)) as target, (place.folder / "stack").open("w") as stack:
        faulthandler.register(signal.SIGXCPU, stack, all_threads=True, chain=True)
        for number in numbers:
            _allow(60)
            given, accepted, fault = target.input(seed, number, longest), False, ""
            _allow(CPU_SECONDS + 1)
            start = _cpu_seconds()
            try:
                accepted = target.check(given)
            except Exception:  # noqa: BLE001 - reported
                fault = traceback.format_exc(limit=-3, chain=False)[-1500:].strip()
            seconds, megabytes = _cpu_seconds() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            fault = "it took too much time" if seconds > CPU_SECONDS else fault
            fault = "it took too much memory" if megabytes > MEGABYTES else fault
            results.send(Outcome(accepted, seconds, megabytes, fault))
            if megabytes > MEGABYTES:
                return  # Only a new process has a new peak.


def _allow(seconds: float) -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (math.ceil(_cpu_seconds() + seconds), resource.RLIM_INFINITY))


def _cpu_seconds() -> float:
    """Under a limit on CPU time, `time.process_time` moves only in whole ticks."""
    used = resource.getrusage(resource.RUSAGE_SELF)
    return used.ru_utime + used.ru_stime
