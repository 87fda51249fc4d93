"""The files in the home through which servers and the watchdog share their status without a database."""

import os
from datetime import time
from pathlib import Path
from typing import Literal, TypeVar
from zoneinfo import ZoneInfo

from pydantic import AwareDatetime, BaseModel, ConfigDict

from bellpull.core.home import Home

_BLOCK = 1024


class StatusFile(BaseModel):
    model_config = ConfigDict(frozen=True)


AnyStatus = TypeVar("AnyStatus", bound=StatusFile)


class ServerStatus(StatusFile):
    # Rises only while every loop advances. A count, since the wall clock may be set.
    beats: int
    state: Literal["advancing", "stalled", "stopped"]
    at: AwareDatetime
    every_seconds: float
    # Which loops have stalled and why, as far as is known.
    cause: str = ""


class Destinations(StatusFile):
    """A copy of what the watchdog needs from the database in order to reach the owner."""

    # Each bot's first paired chat. Files from 0.1.0 hold numbers.
    chats: dict[str, int | str] = {}
    off: tuple[str, ...] = ()
    quiet_hours: tuple[time, time] | None = None
    zone: ZoneInfo = ZoneInfo("UTC")


class WatchdogStatus(StatusFile):
    looked_at: AwareDatetime
    every_seconds: float
    # Set if it cannot alert, ping or save its state. It holds no secret.
    trouble: str | None = None


def watchdog_folder(folder: Path) -> Path:
    return folder / "watchdog"


def watchdog_path(folder: Path) -> Path:
    return watchdog_folder(folder) / "stamp.json"


def destinations_path(folder: Path) -> Path:
    return watchdog_folder(folder) / "destinations.json"


def server_path(folder: Path, process: str) -> Path:
    """Next to the process's lock file, so that a later server deletes both once the lock is free."""
    return Home(folder).processes / f"{process}.stamp"


def read_watchdog(folder: Path) -> WatchdogStatus | None:
    """None if no watchdog ever ran in the home at `folder`, or it was uninstalled."""
    return read_status(watchdog_path(folder), WatchdogStatus)


def read_status(path: Path, kind: type[AnyStatus]) -> AnyStatus | None:
    """None if it is missing or damaged."""
    try:
        return kind.model_validate_json(path.read_bytes())
    except (OSError, ValueError):
        return None


def write_status(path: Path, status: StatusFile) -> None:
    """Overwrite in place, padded to a fixed size: unlike replacing the file, that still works on a full disk."""
    path.parent.mkdir(exist_ok=True)
    with open(path, "wb", opener=lambda name, flags: os.open(name, flags & ~os.O_TRUNC, 0o600)) as file:
        file.write(status.model_dump_json().encode().ljust(_BLOCK))
        file.truncate()
