"""Notices that wait in the home because the server could not be reached, one file each."""

import hashlib
import json
import os
import secrets
import tempfile
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from bellpull.core import limits
from bellpull.core.errors import BellpullError, Invalid, RateLimited, Unavailable
from bellpull.core.home import Home
from bellpull.core.text.display import counted

# All senders together may keep this many times what one may.
SENDERS = 5


@dataclass(frozen=True)
class SpoolSender:
    """Who sent a notice, and where. For the home's own server it has `digest` or neither, and no token is stored."""

    # Which of the home's two local credentials it used, if it had no token.
    is_owner: bool = False
    # The hash of its token.
    digest: str | None = None
    # For a server elsewhere. The token is left out if it is the home's login.
    url: str | None = None
    token: str | None = field(default=None, repr=False)

    @property
    def mark(self) -> str:
        return hashlib.sha256(json.dumps(asdict(self)).encode()).hexdigest()[:12]


@dataclass(frozen=True)
class SpooledNotice:
    sender: SpoolSender
    at: datetime
    # The arguments of `notify_user`, with a key.
    notice: dict[str, Any]

    def age(self, now: datetime) -> timedelta:
        return max(now - self.at, timedelta(0))

    def to_json(self) -> bytes:
        return json.dumps(asdict(self) | {"at": self.at.isoformat()}, ensure_ascii=False).encode()


class Spool:
    """Several processes may hand over the same file at once. Its key makes that harmless."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self.folder = home.path / "spool"
        self.refused = self.folder / "refused"

    def keep(self, kept: SpooledNotice) -> None:
        """It is on disk when this returns. Raises `Unavailable` if there is no room."""
        content, mark = kept.to_json(), kept.sender.mark
        self._require_room(mark, len(content))
        try:
            self._home.create()
            self.folder.mkdir(mode=0o700, exist_ok=True)
            _write(self.folder / f"{kept.at:%Y%m%dT%H%M%S%f}-{secrets.token_hex(4)}-{mark}.json", content)
        except OSError as error:
            raise Unavailable(
                f"bellpull cannot be reached, and the notice cannot be kept in {self.folder}: {error.strerror}.",
                "Send it again once bellpull is running.",
            ) from None

    def hand_over(self, deliver: Callable[[SpooledNotice], bool], skipping: Collection[str] = ()) -> "Handover":
        """Offer each notice, oldest first. `deliver` returns False to leave it, and its sender's later ones, waiting.

        `Unavailable` ends the round. `RateLimited` leaves that sender's notices too, and any other refusal moves the
        one notice to `refused`.
        """
        done, left = Handover(self.refused), set(skipping)
        for path in self._files():
            if _mark_of(path) in left:
                continue
            kept = None
            try:
                if deliver(kept := _read(path)):
                    path.unlink(missing_ok=True)
                else:
                    left.add(_mark_of(path))
            except FileNotFoundError:
                continue  # Another process has handed it over.
            except Unavailable as trouble:
                done.trouble = trouble
                break
            except RateLimited:
                left.add(_mark_of(path))
                done.limited.add(_mark_of(path))
            except BellpullError as refusal:
                done.refusals.append((path, kept, refusal))
        return done

    def set_aside(self, done: "Handover") -> None:
        """Move the refused notices, less their tokens, to `refused`. Call this once the refusals have been told."""
        for path, kept, _ in done.refusals:
            self.refused.mkdir(exist_ok=True)
            if kept and kept.sender.token:
                _write(path, replace(kept, sender=replace(kept.sender, token=None)).to_json())
            with suppress(FileNotFoundError):
                path.replace(self.refused / path.name)
        for old in sorted(self.refused.glob("*.json"))[: -limits.SPOOLED_NOTICES] if done.refusals else ():
            old.unlink(missing_ok=True)

    def is_empty(self) -> bool:
        return not self._files()

    def _files(self) -> list[Path]:
        return sorted(self.folder.glob("*.json"))

    def _sizes(self) -> Iterator[tuple[str, int]]:
        for path in self._files():
            with suppress(FileNotFoundError):
                yield _mark_of(path), path.stat().st_size

    def _require_room(self, mark: str, size: int) -> None:
        sizes = list(self._sizes())
        own = [each for sender, each in sizes if sender == mark]
        for found, share in ((own, 1), ([each for _, each in sizes], SENDERS)):
            if len(found) >= share * limits.SPOOLED_NOTICES or sum(found) + size > share * limits.SPOOLED_BYTES:
                raise Unavailable(
                    f"bellpull cannot be reached, and the spool is full, so this notice was not kept. "
                    f"{self.folder} holds {counted(len(sizes), 'notice')}.",
                    "Start bellpull, which takes them in, and send this one again.",
                )


@dataclass
class Handover:
    """What one round left undone."""

    refused: Path
    trouble: Unavailable | None = None
    # The marks of the senders that have met a limit.
    limited: set[str] = field(default_factory=set)
    refusals: list[tuple[Path, SpooledNotice | None, BellpullError]] = field(default_factory=list)

    def report(self) -> str:
        """For the owner. It quotes no notice, since a refused sender has no right to reach them."""
        causes = list(dict.fromkeys(refusal.message for *_, refusal in self.refusals))
        return (
            f"bellpull refused {counted(len(self.refusals), 'notice')} that had waited while it could not be reached. "
            f"{' '.join(causes[:3])} You can read what was refused in `{self.refused}`."
        )


def _mark_of(path: Path) -> str:
    return path.stem.rpartition("-")[2]


def _read(path: Path) -> SpooledNotice:
    try:
        found = json.loads(path.read_bytes())
        return SpooledNotice(
            SpoolSender(**found["sender"]), datetime.fromisoformat(found["at"]).astimezone(), dict(found["notice"])
        )
    except FileNotFoundError:
        raise
    except (OSError, ValueError, TypeError, KeyError):
        raise Invalid("A file in the spool cannot be read.", "Send its notice again.") from None


def _write(path: Path, content: bytes) -> None:
    handle, draft = tempfile.mkstemp(dir=path.parent)
    try:
        with os.fdopen(handle, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
    with suppress(OSError):  # Windows cannot open a folder.
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
