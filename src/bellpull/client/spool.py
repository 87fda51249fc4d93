"""Notices that wait in the home because the server could not be reached, one file each."""

import hashlib
import json
import secrets
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from bellpull.core import limits
from bellpull.core.atomic_write import atomic_write
from bellpull.core.errors import BellpullError, Invalid, RateLimited, Unavailable
from bellpull.core.home import Home
from bellpull.core.text.display import counted

# The whole spool may hold this many times one sender's limit.
TOTAL_SHARES = 5


@dataclass(frozen=True)
class SpoolSender:
    """Who sent a notice, and to which server. For the home's own server, no token is stored."""

    # Which of the home's two local credentials it used, if it had no token.
    is_owner: bool = False
    # The hash of its token.
    digest: str | None = None
    # For a server elsewhere. The token is left out if it is the home's login.
    url: str | None = None
    token: str | None = field(default=None, repr=False)

    @property
    def id(self) -> str:
        """Ends the names of this sender's files."""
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
    """Several processes may deliver the same file at once. The notice's key prevents a duplicate."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self.folder = home.path / "spool"
        self.refused = self.folder / "refused"

    def keep(self, kept: SpooledNotice) -> None:
        """Write a notice to disk. Raises `Unavailable` if there is no room."""
        content, sender_id = kept.to_json(), kept.sender.id
        self._require_room(sender_id, len(content))
        try:
            self._home.create()
            self.folder.mkdir(mode=0o700, exist_ok=True)
            _write(self.folder / f"{kept.at:%Y%m%dT%H%M%S%f}-{secrets.token_hex(4)}-{sender_id}.json", content)
        except OSError as error:
            raise Unavailable(
                f"bellpull cannot be reached, and the notice cannot be kept in {self.folder}: {error.strerror}.",
                "Send it again once bellpull is running.",
            ) from None

    def deliver_all(self, deliver: Callable[[SpooledNotice], bool], skipping: Collection[str] = ()) -> "DeliveryRound":
        """Offer each notice, oldest first. `deliver` returns False to leave it, and its sender's later ones, waiting.

        `Unavailable` ends the round. `RateLimited` leaves that sender's notices too, and any other refusal moves the
        one notice to `refused`.
        """
        done, waiting = DeliveryRound(self.refused), set(skipping)
        for path in self._files():
            if _sender_id(path) in waiting:
                continue
            kept = None
            try:
                if deliver(kept := _read(path)):
                    path.unlink(missing_ok=True)
                else:
                    waiting.add(_sender_id(path))
            except FileNotFoundError:
                continue  # Another process has delivered it.
            except Unavailable as trouble:
                done.trouble = trouble
                break
            except RateLimited:
                waiting.add(_sender_id(path))
                done.limited.add(_sender_id(path))
            except BellpullError as refusal:
                done.refusals.append((path, kept, refusal))
        return done

    def set_aside(self, done: "DeliveryRound") -> None:
        """Move the refused notices, without their tokens, to `refused`. Call this once the owner has been told."""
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
                yield _sender_id(path), path.stat().st_size

    def _require_room(self, sender_id: str, size: int) -> None:
        sizes = list(self._sizes())
        own = [each for sender, each in sizes if sender == sender_id]
        for found, share in ((own, 1), ([each for _, each in sizes], TOTAL_SHARES)):
            if len(found) >= share * limits.SPOOLED_NOTICES or sum(found) + size > share * limits.SPOOLED_BYTES:
                raise Unavailable(
                    f"bellpull cannot be reached, and the spool is full, so this notice was not kept. "
                    f"{self.folder} holds {counted(len(sizes), 'notice')}.",
                    "Start bellpull, which sends them, and send this one again.",
                )


@dataclass
class DeliveryRound:
    """What one round of deliveries left undone."""

    refused: Path
    trouble: Unavailable | None = None
    # The ids of the senders that have reached a rate limit.
    limited: set[str] = field(default_factory=set)
    refusals: list[tuple[Path, SpooledNotice | None, BellpullError]] = field(default_factory=list)

    def report(self) -> str:
        """The refusals, for the owner. It quotes no notice, since a refused sender must not reach them."""
        causes = list(dict.fromkeys(refusal.message for *_, refusal in self.refusals))
        return (
            f"bellpull refused {counted(len(self.refusals), 'notice')} that had waited while it could not be reached. "
            f"{' '.join(causes[:3])} You can read what was refused in `{self.refused}`."
        )


def _sender_id(path: Path) -> str:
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
    with atomic_write(path) as file:
        file.write(content)
