"""An interactive channel that has only the interface, and differs from Telegram where it may.

Its ids are words, its cursor is the only record of what was read, and its parts have a field of their own.
"""

from dataclasses import dataclass, replace

from bellpull.core.interfaces.channel import REPEAT_NOTE, SENT, SendResult, SendStatus
from bellpull.core.interfaces.interactive_channel import (
    MOST_EVENTS,
    ChatPart,
    Incoming,
    InteractiveChannel,
    Received,
    ReceiveFailed,
    receipt_prefix,
)
from bellpull.core.text.markdown import render_styled
from bellpull.core.text.splitting import slices_of

DOWN = SendResult(SendStatus.TEMPORARY, "it is down", unreached=True)


@dataclass(frozen=True, kw_only=True)
class MemoryPart(ChatPart):
    heading: str


@dataclass
class Shown:
    chat: str
    receipt: str
    text: str
    labels: list
    part: MemoryPart


class MemoryService:
    """The far side, which outlasts any one channel object."""

    def __init__(self):
        self.shown, self.events, self.toasts = [], [], {}
        self.up = True
        self.connected = False

    def push(self, user, **fields):
        event = Incoming(id=f"event-{len(self.events)}", chat=user, user=user, **fields)
        self.events.append(event)
        return event


class MemoryChannel(InteractiveChannel):
    kind = "memory"
    part_type = MemoryPart

    def __init__(self, service, **keys):
        super().__init__("memory", bot_id="memory-bot", **keys)
        self.service = service

    def split(self, message):
        parts = self.split_text(render_styled(message.text), message.buttons)
        return [replace(part, silent=message.silent, heading=message.title or "") for part in parts]

    def split_text(self, body, buttons=()):
        texts = [body.text[piece] for piece in slices_of(body.text, 2000, len)] or ["(no text)"]
        *first, last = [MemoryPart(text=text, heading="") for text in texts]
        return [*first, replace(last, buttons=buttons)]

    def reply(self, chat, part, *, repeat, now, topic=None, remark=""):
        if not self.service.up:
            return DOWN
        receipt = f"{receipt_prefix(chat)}message-{len(self.service.shown)}"
        text = "\n\n".join(filter(None, [REPEAT_NOTE * repeat, remark, part.heading, part.text]))
        self.service.shown.append(Shown(chat, receipt, text, [button.label for button in part.buttons], part))
        return replace(SENT, receipt=receipt)

    def edit(self, receipt, part, status, now):
        if not self.service.up:
            return DOWN
        (shown,) = (each for each in self.service.shown if each.receipt == receipt)
        shown.text, shown.labels = "\n\n".join(filter(None, [part.heading, part.text, status])), []
        return SENT

    def receive(self, cursor, wait, now):
        if not self.service.up:
            return ReceiveFailed(DOWN)
        self.service.connected = True
        start = int(cursor or 0)
        events = self.service.events[start : start + MOST_EVENTS]
        return Received(events, str(start + len(events)))

    def stop_receiving(self):
        self.service.connected = False

    def acknowledge(self, event, text, now):
        self.service.toasts[event.id] = text

    def probe(self, now):
        return SENT if self.service.up else DOWN
