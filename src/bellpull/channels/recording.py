"""A channel for simulations, which sends nothing."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from bellpull.core import limits
from bellpull.core.interfaces.attachment import FileSupport
from bellpull.core.interfaces.channel import SENT, Channel, Message, SendResult, SendStatus


class RecordingChannel(Channel[Message]):
    """Keeps each delivery with its time, in the form in which a webhook gets it."""

    for_programs = True
    files = FileSupport(limits.ATTACHMENT_BYTES, embedded=limits.ATTACHMENTS)

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.up = True
        self.deliveries: list[tuple[datetime, dict[str, Any]]] = []

    def split(self, message: Message) -> Sequence[Message]:
        return [message]

    def send(self, part: Message, *, repeat: bool, now: datetime) -> SendResult:
        if not self.up:
            return SendResult(SendStatus.TEMPORARY, "it is down", unreached=True)
        self.deliveries.append((now, part.to_json(repeat=repeat)))
        return SENT
