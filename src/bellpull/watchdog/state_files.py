"""Reads the servers' status files in the home, and keeps the watchdog's own state there."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from bellpull.core import failures, status_files
from bellpull.core.errors import Conflict, Invalid
from bellpull.core.home import Home
from bellpull.core.status_files import AnyStatus, Destinations, ServerStatus, StatusFile
from bellpull.watchdog.outages import ServerObservation

log = logging.getLogger(__name__)


class StateFiles:
    """Nothing that is wrong with these files stops the watchdog, which then goes by what it last knew."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._folder = status_files.watchdog_folder(home.path)
        self._statuses: dict[str, ServerStatus] = {}
        self._destinations = Destinations()
        self._unwritten: dict[str, str | None] = {}

    @property
    def problem(self) -> str | None:
        cause = next(iter(self._unwritten.copy().values()), None)
        return cause and f"It cannot save its state ({cause}), so after a restart it may repeat an alert."

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Hold the home's watchdog lock. Raises `Conflict` if another watchdog has it."""
        self._home.create()
        try:
            held = FileLock(self._folder / "lock", blocking=False).acquire()
        except Timeout:
            raise Conflict(f"A watchdog is already running for {self._home.path}.", "One is enough.") from None
        except OSError as error:
            raise Invalid(f"Cannot use {self._folder}: {error.strerror}.", "Check the disk and the folder.") from None
        with held:
            yield

    def servers(self) -> dict[str, ServerObservation]:
        found = {
            path.stem: status_files.read_status(path, ServerStatus) or self._statuses.get(path.stem)
            for path in self._home.processes.glob("*.stamp")
        }
        self._statuses = {process: status for process, status in found.items() if status}
        return {process: ServerObservation(status, self._alive(process)) for process, status in self._statuses.items()}

    def destinations(self) -> Destinations:
        found = status_files.read_status(status_files.destinations_path(self._home.path), Destinations)
        self._destinations = found or self._destinations
        return self._destinations

    def read(self, name: str, kind: type[AnyStatus]) -> AnyStatus | None:
        return status_files.read_status(self._folder / f"{name}.json", kind)

    def write(self, name: str, content: StatusFile) -> None:
        try:
            status_files.write_status(self._folder / f"{name}.json", content)
        except OSError as error:
            failures.record("watchdog")
            if name not in self._unwritten:
                log.error("Cannot write in %s: %s", self._folder, error.strerror)
            self._unwritten[name] = error.strerror
        else:
            self._unwritten.pop(name, None)

    def forget(self) -> None:
        """Leave the home as if no watchdog had run in it."""
        for name in ("stamp", "memory", "delivery"):
            (self._folder / f"{name}.json").unlink(missing_ok=True)

    def _alive(self, process: str) -> bool:
        lock = self._home.processes / f"{process}.lock"
        try:
            if lock.exists():
                with FileLock(lock, blocking=False):
                    pass
        except Timeout:
            return True
        except OSError:
            failures.record("watchdog")
        return False
