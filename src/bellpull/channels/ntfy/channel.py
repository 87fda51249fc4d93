"""Publishes messages to an ntfy topic, with buttons and a code for answering them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from typing import Any

import httpx2

from bellpull.channels.endpoint import Endpoint, encode_json, json_object, unconfirmed
from bellpull.channels.ntfy.address import PUBLIC_HOST, NtfyAddress, without_login
from bellpull.channels.ntfy.answers import READER, AnswerReader, code_of, receipt_of
from bellpull.channels.ntfy.proofs import code_for, proof_for, random_code
from bellpull.channels.pages import BLANK, PageLimits
from bellpull.core.callers import BELLPULL
from bellpull.core.http import HttpResponse
from bellpull.core.ids import number_of
from bellpull.core.interfaces.attachment import Attachment, FileSupport
from bellpull.core.interfaces.channel import (
    REPEAT_NOTE,
    SENT,
    Button,
    Message,
    SendResult,
    SendStatus,
    attempt_deadline,
)
from bellpull.core.interfaces.interactive_channel import (
    MORE,
    ChatPart,
    Incoming,
    InteractiveChannel,
    Received,
    ReceiveFailed,
)
from bellpull.core.text.display import cut
from bellpull.core.text.markdown import StyledText
from bellpull.core.text.splitting import slices_of

# The `reason` of a failed probe when the server takes bellpull's messages, but would refuse a tap.
TAPS_REFUSED = "taps_refused"
STATUS_CHARACTERS = 200
# The Android app cuts a pushed message at about 1,650 bytes. The push is JSON, so escapes count, and so do buttons.
BODY_BYTES, BUTTON_BYTES = 1500, 220
# For the line that says how to answer, and for a remark such as "(Delayed since 10:00.)".
FOOTER_BYTES, REMARK_BYTES = 70, 50
TITLE_BYTES = 1000
PUBLIC_DAILY_QUOTA = 250
PUBLIC_FILE_BYTES, FILE_BYTES = 2_000_000, 15_000_000
DIFF_CHARACTERS = 500

_QUIETEST, _SILENT, _NORMAL, _URGENT = 1, 2, 3, 5
# ntfy's error codes.
_BAD_PRIORITY, _BAD_TOPIC = 40007, (40009, 40010)
_BANDWIDTH_USED_UP, _QUOTA_USED_UP = 42905, 42908
# The server's midnight may come later than ours, and a try just before it must not cost another day.
_RESET_MARGIN = timedelta(minutes=1)
_LATE_RESET = timedelta(minutes=15)
_TAPS_REFUSED = SendResult(
    SendStatus.GONE,
    "taps carry no login, so the server refuses them until you run `ntfy access everyone TOPIC-answers write-only`",
    reason=TAPS_REFUSED,
)


@dataclass(frozen=True, kw_only=True)
class NtfyPart(ChatPart):
    title: str
    code: str
    urgent: bool = False
    # It ends with its code, since a typed answer to it means something.
    shows_code: bool = False


class NtfyChannel(InteractiveChannel[NtfyPart]):
    """Sends plain text. With ntfy's own Markdown turned on, its apps would fetch any image that an agent names."""

    kind = "ntfy"
    part_type = NtfyPart
    identifies_users = False
    shows_toasts = False
    most_buttons = 3
    can_update = True
    edit_cost = 2
    send_only_advice = "to answer from your phone, add `receive = true` to its table in config.toml and restart"

    def __init__(self, name: str, address: NtfyAddress, *, receive: bool) -> None:
        super().__init__(name, bot_id=f"ntfy-{address.fingerprint}", chat=READER, receive=receive, owner=READER)
        self.address = address
        public = address.root.host == PUBLIC_HOST
        self.files = FileSupport(PUBLIC_FILE_BYTES if public else FILE_BYTES, diff_characters=DIFF_CHARACTERS)
        self.daily_quota = PUBLIC_DAILY_QUOTA if public else None
        self._endpoint = Endpoint(address.root)
        self._reader = AnswerReader(address)
        self._taps_allowed = not (receive and address.has_login)

    def split(self, message: Message) -> Sequence[NtfyPart]:
        # Nobody would read a reply to a test message, an alarm or the watchdog's alert.
        has_sender = any(number_of(each.id, "n") and each.source != BELLPULL for each in message.notices)
        answerable = not self.send_only and (has_sender or bool(message.buttons))
        room = self._room(message.buttons) - FOOTER_BYTES * (answerable or bool(message.buttons))
        *first, last = [
            NtfyPart(
                title=page.title or BELLPULL,
                text=page.text,
                code=code_for(self.address.key, message.id, number),
                silent=page.silent,
                urgent=page.urgent,
            )
            for number, page in enumerate(PageLimits(TITLE_BYTES, room, _json_bytes).paginate(message))
        ]
        return [*first, replace(last, buttons=message.buttons, shows_code=answerable)]

    def split_text(self, body: StyledText, buttons: tuple[Button, ...] = ()) -> Sequence[NtfyPart]:
        """Only a part with buttons rings. The rest is news of a tap, for someone who has the phone in their hand."""
        text, room = body.text, self._room(buttons) - FOOTER_BYTES - REMARK_BYTES - len(REPEAT_NOTE)
        texts = [text[piece] for piece in slices_of(text, room, _json_bytes)] or [BLANK]
        *first, last = [NtfyPart(title=BELLPULL, text=each, code=random_code(), silent=not buttons) for each in texts]
        return [*first, replace(last, buttons=buttons, shows_code=bool(buttons))]

    def reply(
        self, chat: str, part: NtfyPart, *, repeat: bool, now: datetime, topic: str | None = None, remark: str = ""
    ) -> SendResult:
        text = "\n".join(filter(None, [REPEAT_NOTE * repeat, remark and f"{remark}\n", part.text]))
        footer = f"\n\nTo reply, start with {part.code}" if part.shows_code else ""
        priority = _SILENT if part.silent else _URGENT if part.urgent else _NORMAL
        return self._publish(replace(part, text=text + footer), priority, now)

    def rewrite(self, receipt: str, part: NtfyPart, now: datetime) -> SendResult:
        return self.reply(READER, replace(part, code=code_of(receipt), silent=True), repeat=False, now=now)

    def edit(self, receipt: str, part: NtfyPart, status: str, now: datetime) -> SendResult:
        """Replace it in the app's list, and then take it off the lock screen."""
        code, text = code_of(receipt), f"{part.text}\n\n{cut(status, STATUS_CHARACTERS)}"
        result = self._publish(NtfyPart(title=f"Closed: {part.title}", text=text, code=code), _QUIETEST, now)
        if result.ok:
            # Older servers cannot do this, and the buttons are gone already, so a failure is not tried again.
            url = self.address.url(f"{self.address.topic}/{_sequence_id(code)}/clear")
            self._endpoint.post(url, b"", deadline=attempt_deadline(), headers=self.address.headers, method="PUT")
        return result

    def upload(self, chat: str, file: Attachment, caption: str, now: datetime) -> SendResult:
        url = self.address.url(self.address.topic, filename=file.name, title=caption, priority=_SILENT)
        headers = self.address.headers | {"Content-Type": "application/octet-stream"}
        return _judge(self._endpoint.post(url, file.content, deadline=attempt_deadline(), headers=headers), now)

    def receive(self, cursor: str | None, wait: float, now: datetime) -> Received | ReceiveFailed:
        if not (checked := self._check_taps(now)).ok:
            return ReceiveFailed(checked)
        return self._reader.receive(cursor, wait, now)

    def stop_receiving(self) -> None:
        self._reader.close()

    def acknowledge(self, event: Incoming, text: str, now: datetime) -> None:
        """ntfy has no toasts."""

    def probe(self, now: datetime) -> SendResult:
        result = self._try_publishing(self.address.url(self.address.topic), self.address.headers, now)
        return self._check_taps(now) if result.ok else result

    def close(self) -> None:
        self._reader.close()
        self._endpoint.close()

    def _room(self, buttons: Sequence[Button]) -> int:
        return BODY_BYTES - (0 if self.send_only else BUTTON_BYTES * len(self.arrange_buttons(buttons)[0]))

    def _publish(self, part: NtfyPart, priority: int, now: datetime) -> SendResult:
        publication = {
            "topic": self.address.topic,
            # A message replaces an earlier one with this id, so a repeat shows once.
            "sequence_id": _sequence_id(part.code),
            "title": part.title,
            "message": part.text,
            "priority": priority,
            "actions": [self._action(part.code, button) for button in self.arrange_buttons(part.buttons)[0]],
        }
        response = self._endpoint.post(
            self.address.root, encode_json(publication), deadline=attempt_deadline(), headers=self.address.headers
        )
        result = _judge(response, now)
        return replace(result, receipt=receipt_of(part.code)) if result.ok else result

    def _action(self, code: str, button: Button) -> dict[str, Any]:
        """Every reader of the topic sees it, so it holds no login."""
        url, proof = self.address.public_url(self.address.answers), proof_for(self.address.key, code, button.data)
        # Where the message stays, its text is still there to read beside the further buttons.
        return {"action": "http", "label": button.label, "url": url, "body": proof, "clear": button.action != MORE}

    def _check_taps(self, now: datetime) -> SendResult:
        """Whether the server takes a tap. Some apps do not tell their user when it does not."""
        if self._taps_allowed:
            return SENT
        result = self._try_publishing(without_login(self.address.root, self.address.answers), {}, now)
        self._taps_allowed = result.ok
        return _TAPS_REFUSED if result.status is SendStatus.GONE else result

    def _try_publishing(self, url: httpx2.URL, headers: dict[str, str], now: datetime) -> SendResult:
        """The server checks access before it reads the priority, so an invalid one tests that and publishes nothing."""
        response = self._endpoint.post(url, b"", deadline=attempt_deadline(), headers=headers | {"X-Priority": "9"})
        allowed = isinstance(response, HttpResponse) and json_object(response).get("code") == _BAD_PRIORITY
        return SENT if allowed else _judge(response, now)


def _sequence_id(code: str) -> str:
    return f"bellpull-{code}"


def _json_bytes(character: str) -> int:
    return len(encode_json({"": character})) - len('{"":""}')


def _judge(response: HttpResponse | SendResult, now: datetime) -> SendResult:
    if isinstance(response, SendResult):
        return response
    reply = json_object(response)
    if response.succeeded and "id" in reply:
        return SENT
    if reply.get("code") in _BAD_TOPIC:
        return SendResult(SendStatus.GONE, "the server does not allow the topic's name")
    if reply.get("code") == _BANDWIDTH_USED_UP:
        return SendResult(SendStatus.REJECTED, "the day's allowance for files is used up")
    if reply.get("code") == _QUOTA_USED_UP:
        return SendResult(SendStatus.RATE_LIMITED, "the daily quota is used up until midnight UTC", _until_reset(now))
    return unconfirmed(response, "ntfy", now)


def _until_reset(now: datetime) -> timedelta:
    midnight = now.astimezone(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    if now < midnight + _LATE_RESET:
        return midnight + _LATE_RESET - now
    return midnight + timedelta(days=1) + _RESET_MARGIN - now
