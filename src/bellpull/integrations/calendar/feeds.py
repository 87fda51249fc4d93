"""One calendar feed. It is fetched on demand, and its last good copy is used when it fails."""

import os
import threading
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache, partial
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from bellpull.core import failures
from bellpull.core.db.database import Database
from bellpull.core.download import SourceFault, download, require_within
from bellpull.core.errors import Unavailable
from bellpull.core.interfaces.calendar_and_weather import SourceFailure
from bellpull.integrations.calendar import store
from bellpull.integrations.calendar.ics.entries import read_entries
from bellpull.integrations.calendar.ics.lines import CutShort, Extract, extract
from bellpull.integrations.calendar.ics.series import Occurrence, Window, occurrences

ANSWER_SECONDS = 20.0
MEGABYTES = 20
FRESH = timedelta(minutes=5)
RETRY_AFTER = timedelta(minutes=1)


class _ParsedFeed:
    def __init__(self, source: Extract, fetched_at: datetime) -> None:
        self.source = source
        self.fetched_at = fetched_at
        self.occurrences = lru_cache(maxsize=4)(partial(occurrences, read_entries(source.lines())))


@dataclass(frozen=True)
class FeedResult:
    occurrences: list[Occurrence]
    unreadable: Counter[str]
    failure: SourceFailure | None
    # None if there is no copy to read.
    fetched_at: datetime | None


class Feed:
    def __init__(self, name: str, address: str, folder: Path, database: Database) -> None:
        self.name = name
        self.failure: SourceFailure | None = None
        self._address = address
        path = url2pathname(urlsplit(address).path) if address.startswith("file://") else address
        self._path = None if address.startswith(("http://", "https://")) else folder / os.path.expanduser(path)  # noqa: PTH111
        self._database = database
        self._lock = threading.Lock()
        self._copy: _ParsedFeed | None = None
        self._tried: tuple[datetime, object] | None = None

    def read(self, window: Window, now: datetime) -> FeedResult:
        with self._lock:
            version, tried = self._file_version(), self._tried
            if not tried or tried[1] != version or abs(now - tried[0]) >= (RETRY_AFTER if self.failure else FRESH):
                self._refresh(now)
                self._tried = now, version
            if self._copy is None:
                return FeedResult([], Counter(), self.failure, None)
            return FeedResult(*self._copy.occurrences(window), self.failure, self._copy.fetched_at)

    def _file_version(self) -> object:
        try:
            status = self._path.stat() if self._path else None
        except OSError:
            return None
        return status and (status.st_mtime_ns, status.st_size)

    def _refresh(self, now: datetime) -> None:
        try:
            source = _open(self._path) if self._path else _fetch(self._address)
            if self._copy is None or self._copy.source != source:
                self._copy = _ParsedFeed(source, now)
        except SourceFault as fault:
            failures.record("calendar")
            self.failure = SourceFailure(now, f"{self.name} {fault}")
            self._fall_back(fault, now)
            return
        self._copy.fetched_at, self.failure = now, None
        try:
            with self._database.write() as tx:
                store.save(tx, self._address, source.packed, now)
        except Unavailable:
            failures.record("calendar")

    def _fall_back(self, fault: SourceFault, now: datetime) -> None:
        """Use the newest good copy, which another process may have stored, or else the part that did arrive."""
        try:
            with self._database.read() as tx:
                stored = store.load(tx, self._address)
            if stored and (self._copy is None or stored[1] > self._copy.fetched_at):
                self._copy = _ParsedFeed(Extract(stored[0]), stored[1])
            elif not stored and isinstance(fault, CutShort):
                self._copy = _ParsedFeed(fault.extract, now)
        except (Unavailable, SourceFault):
            failures.record("calendar")


def _fetch(url: str) -> Extract:
    answer = download(url, seconds=ANSWER_SECONDS, megabytes=MEGABYTES)
    if answer.status in (401, 403):
        raise SourceFault(f"asks for a login or refuses the one in its address (HTTP {answer.status})")
    if answer.status != 200:
        raise SourceFault(f"answered with HTTP {answer.status}")
    return extract(answer.body, answer.encoding)


def _open(path: Path) -> Extract:
    try:
        if not path.is_file():
            raise SourceFault("is neither a file that exists nor an address that starts with https://")
        require_within(path.stat().st_size, MEGABYTES)
        return extract(path.read_bytes())
    except OSError as error:
        raise SourceFault(f"could not be opened: {error.strerror}") from None
