"""Reads what is published to the two topics, from a cursor onwards."""

import threading
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from queue import Empty, Queue

from pydantic import BaseModel, ValidationError

from bellpull.channels.endpoint import unconfirmed
from bellpull.channels.ntfy.address import NtfyAddress
from bellpull.core import clock
from bellpull.core.http import HttpClient, HttpFailure
from bellpull.core.interfaces.channel import SendResult, SendStatus, attempt_deadline

# The server sends a line every 45 seconds.
SILENT_SECONDS = 100.0
LINE_BYTES = 65_536
# Messages to two topics can be stored, and replayed, out of order. So a replay starts this much earlier.
OVERLAP_SECONDS = 5
# With no cursor, as after a restore, older answers may have had their effect already.
_WITHOUT_CURSOR = "30s"
_ENDED = SendResult(SendStatus.TEMPORARY, "the server ended the connection")
_UNREADABLE = SendResult(SendStatus.GONE, "the server does not let bellpull read both TOPIC and TOPIC-answers")


class NtfyEvent(BaseModel):
    id: str
    # On the server's clock.
    time: int
    event: str
    topic: str
    message: str = ""
    title: str = ""
    sequence_id: str = ""


@dataclass
class NtfyCursor:
    """The times of the latest messages that were taken, by id, in the order of taking.

    An id is no use as `since`: one that the server has forgotten, or has yet to store, replays its whole cache.
    """

    taken: dict[str, int] = field(default_factory=dict)

    @classmethod
    def parse(cls, stored: str | None) -> "NtfyCursor":
        pairs = (each.rpartition("@") for each in (stored or "").split())
        return cls({identifier: int(time) for identifier, _, time in pairs})

    @property
    def stored(self) -> str | None:
        return " ".join(f"{identifier}@{time}" for identifier, time in self.taken.items()) or None

    @property
    def since(self) -> int | str:
        return next(reversed(self.taken.values())) - OVERLAP_SECONDS if self.taken else _WITHOUT_CURSOR

    def take(self, event: NtfyEvent) -> None:
        recent = {key: time for key, time in self.taken.items() if time >= event.time - 2 * OVERLAP_SECONDS}
        self.taken = recent | {event.id: event.time}


class NtfyStream:
    """One connection, which a thread reads. With `poll`, the server ends it after the stored messages."""

    def __init__(self, address: NtfyAddress, cursor: NtfyCursor, now: datetime, *, poll: bool) -> None:
        self.cursor, self.began = cursor, clock.monotonic()
        # The server's time when it opened. Earlier messages are replayed ones.
        self.opened_at: int | None = None
        # Why it is over, once `next` has come to its end.
        self.ending: SendResult | None = None
        self._client = HttpClient(address.root, reuse_connections=False)
        self._queue: Queue[NtfyEvent | SendResult] = Queue()
        self._closed = False
        threading.Thread(target=self._read, args=[address, now, poll], name="ntfy stream", daemon=True).start()

    def next(self, deadline: float) -> NtfyEvent | None:
        """None if nothing has come by `deadline`, which is on the monotonic clock, or if the stream is over."""
        with suppress(Empty):
            item = self.ending or self._queue.get(timeout=max(deadline - clock.monotonic(), 0))
            if isinstance(item, SendResult):
                self.ending = item
                return None
            if item.event == "open":
                self.opened_at = item.time
            return item
        return None

    def close(self) -> None:
        self._closed = True
        self._client.close()

    def _read(self, address: NtfyAddress, now: datetime, poll: bool) -> None:
        url = address.url(f"{address.topic},{address.answers}/json", since=self.cursor.since, poll=int(poll))
        ending = _ENDED
        try:
            response = self._client.read_lines(
                url,
                self._take_line,
                deadline=attempt_deadline(),
                silent_seconds=SILENT_SECONDS,
                max_bytes=LINE_BYTES,
                headers=address.headers,
            )
            if response.status == 403:
                ending = _UNREADABLE
            elif not response.succeeded or "ndjson" not in response.headers.get("content-type", ""):
                ending = unconfirmed(response, "ntfy", now)
            elif poll:
                ending = SendResult(SendStatus.SENT)
        except HttpFailure as failure:
            ending = SendResult(SendStatus.TEMPORARY, failure.problem.value)
        finally:
            self._queue.put(ending)

    def _take_line(self, line: bytes) -> bool:
        with suppress(ValidationError):
            self._queue.put(NtfyEvent.model_validate_json(line))
        return not self._closed
