"""Receives the taps and typed answers of an ntfy channel."""

from datetime import datetime, timedelta

from bellpull.channels.ntfy.address import NtfyAddress
from bellpull.channels.ntfy.proofs import read_proof, read_typed
from bellpull.channels.ntfy.stream import NtfyCursor, NtfyEvent, NtfyStream
from bellpull.core import clock
from bellpull.core.interfaces.channel import attempt_deadline
from bellpull.core.interfaces.interactive_channel import MOST_EVENTS, Incoming, Received, ReceiveFailed, receipt_prefix

# The id of the only user and chat: whoever can read the topic.
READER = "reader"
# Proxies end connections after a while. One that lasted this long is opened again at once, and is no failure.
LASTING_SECONDS = 30.0


def receipt_of(code: str) -> str:
    return receipt_prefix(READER) + code


def code_of(receipt: str) -> str:
    return receipt.removeprefix(receipt_prefix(READER))


class AnswerReader:
    """Keeps one stream open between calls."""

    def __init__(self, address: NtfyAddress) -> None:
        self._address = address
        self._stream: NtfyStream | None = None

    def receive(self, cursor: str | None, wait: float, now: datetime) -> Received | ReceiveFailed:
        stream = self._stream
        if stream is None or stream.cursor.stored != cursor:
            self.close()
            stream = self._stream = NtfyStream(self._address, NtfyCursor.parse(cursor), now, poll=not wait)
        events: list[Incoming] = []
        began = clock.monotonic()
        deadline = began + wait if wait else attempt_deadline()
        while len(events) < MOST_EVENTS and (event := stream.next(deadline)):
            if incoming := self._translate(event, stream, now):
                events.append(incoming)
                stream.cursor.take(event)
            elif event.event == "open" and cursor is None:
                stream.cursor.take(event)  # From here on, answers that are given during an outage are replayed.
            # An opening is reported at once too, since it ends an outage.
            if wait and (incoming or event.event == "open"):
                deadline = began
        ending = stream.ending
        if ending or not wait:
            self.close()
        lasted = stream.opened_at is not None and clock.monotonic() - stream.began >= LASTING_SECONDS
        if ending and not (ending.ok or events or lasted):
            return ReceiveFailed(ending)
        return Received(events, stream.cursor.stored)

    def close(self) -> None:
        stream, self._stream = self._stream, None
        if stream:
            stream.close()

    def _translate(self, event: NtfyEvent, stream: NtfyStream, now: datetime) -> Incoming | None:
        if event.event != "message" or event.id in stream.cursor.taken:
            return None
        # Both times are the server's, so a wrong clock on either side does no harm.
        age = max((stream.opened_at or 0) - event.time, 0)
        button, text = None, ""
        if event.topic == self._address.answers:
            code, button = read_proof(self._address.key, event.message)
        else:
            code, text = read_typed(event.message)
            # bellpull's own messages have a title, and a server of today also gives back their sequence id.
            if event.title or event.sequence_id or (age and not code):
                return None
        return Incoming(
            id=event.id,
            chat=READER,
            user=READER,
            sent_at=now - timedelta(seconds=age) if age else None,
            text=text,
            button=button,
            reply_to=code and receipt_of(code),
        )
