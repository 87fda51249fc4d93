"""The Matrix channel: its settings, sending, and reading the room."""

import hashlib
import json
import re
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from pydantic import Field, SecretStr, field_validator

from bellpull.channels.chat.base import MOST_FILE_BYTES, ChatChannel
from bellpull.channels.chat.calls import CallFailed, ChatAttempt, text_at
from bellpull.channels.chat.parts import StyledPart
from bellpull.channels.endpoint import SecretUrl, encode_json
from bellpull.channels.matrix.api import MatrixApi, path_of
from bellpull.channels.matrix.content import content_of, edit_of, file_content, notice, reactions_for
from bellpull.channels.matrix.events import EVENT_TYPES, read_event
from bellpull.channels.matrix.reactions import ReactionSender
from bellpull.channels.matrix.rooms import OwnerRoom
from bellpull.channels.settings import ChannelSettings
from bellpull.core import clock
from bellpull.core.interfaces.attachment import Attachment, FileSupport
from bellpull.core.interfaces.channel import SendResult, SendStatus
from bellpull.core.interfaces.interactive_channel import MOST_EVENTS, Incoming, Received, receipt_prefix

_EVENT_ID = re.compile(r"\$[!-~]{1,254}")
_NOT_THE_OWNER = SendResult(SendStatus.REJECTED, "on Matrix the bot writes only to its owner")


class MatrixSettings(ChannelSettings):
    homeserver: SecretUrl = Field(description="The address of the bot's homeserver, such as `https://matrix.org`.")
    token: SecretStr = Field(description="An access token of the bot's own account.")
    owner: str = Field(repr=False, description="Your user id, such as `@ada:matrix.org`. The bot invites it to a room.")

    @field_validator("token")
    @classmethod
    def _check_token(cls, token: SecretStr) -> SecretStr:
        if not re.fullmatch(r"[!-~]+", token.get_secret_value()):
            raise ValueError("it must be an access token, with no spaces")
        return token

    @field_validator("owner")
    @classmethod
    def _check_owner(cls, owner: str) -> str:
        if not re.fullmatch(r"@?[^\s:@]+:[\w.:\[\]-]+", owner, re.ASCII):
            raise ValueError("it must be a whole user id, such as @ada:matrix.org")
        return "@" + owner.removeprefix("@")

    def build(self, name: str) -> "MatrixChannel":
        return MatrixChannel(name, self)


class MatrixChannel(ChatChannel):
    """The cursor is the room's id and a place in its history. `/sync` only says when there may be more to read."""

    kind = "matrix"
    shows_toasts = False
    files = FileSupport(most_bytes=MOST_FILE_BYTES, diff_characters=3000)
    text_units = 8000
    # An event may have 65,536 bytes in all.
    size_limit = 40_000
    _api: MatrixApi

    def __init__(self, name: str, settings: MatrixSettings) -> None:
        # Not from the token: two tokens of one account share a room, whose events must be handled once.
        server = settings.homeserver.get_secret_value().rstrip("/")
        account = hashlib.sha256(f"{server} {settings.owner}".encode()).hexdigest()[:16]
        super().__init__(name, bot_id=f"matrix-{account}", chat=settings.owner, receive=True, owner=settings.owner)
        self._owner = settings.owner
        self._api = MatrixApi(settings.homeserver, settings.token)
        self._room = OwnerRoom(self._api, settings.owner)
        self._reactions = ReactionSender(self._api)
        self._synced_to: str | None = None
        # The room that was read last, and whether it had nothing more.
        self._reading: str | None = None
        self._idle = False

    def size_of(self, part: StyledPart) -> int:
        return len(encode_json(content_of(part)))

    def read_receipt(self, receipt: str) -> tuple[str, str]:
        return self._owner, receipt.removeprefix(receipt_prefix(self._owner))

    def post(self, attempt: ChatAttempt, chat: str, part: StyledPart) -> str:
        if chat != self._owner:
            raise CallFailed(_NOT_THE_OWNER)
        room = self._room.for_writing(attempt)
        message = self._api.send(attempt, room, content_of(part))
        self._reactions.offer(attempt, room, message, list(reactions_for(part.buttons)))
        return message

    def post_file(self, attempt: ChatAttempt, chat: str, file: Attachment, caption: str) -> str:
        room, headers = self._room.for_writing(attempt), {"Content-Type": file.media_type}
        path = path_of("upload", version="media/v3")
        stored = self._api.call(attempt, "POST", path, file.content, headers=headers, delivers=True)
        # A file's message always rings. A notice and an edit do not, so the caption is sent and then becomes the file.
        message = self._api.send(attempt, room, notice(caption))
        self._api.send(attempt, room, edit_of(message, file_content(file, caption, text_at(stored, "content_uri"))))
        return message

    def replace_post(self, attempt: ChatAttempt, chat: str, message: str, part: StyledPart) -> None:
        """The reactions stay. Removing them would use up the rate limit that the next card needs."""
        room = self._room.for_writing(attempt)
        self._api.send(attempt, room, edit_of(message, content_of(part)))

    def check_credentials(self, attempt: ChatAttempt) -> None:
        self._api.user(attempt, again=True)

    def poll(self, attempt: ChatAttempt, cursor: str | None, wait: float) -> Received:
        began = clock.monotonic()
        self._sync(attempt, wait if self._idle else 0)
        self._reading = room = self._room.for_reading(attempt)
        self._idle = room is None
        if room is None:
            return Received([], cursor)
        last_room, _, place = (cursor or "").partition(" ")
        start = place if last_room == room else self._read_marker(attempt, room)
        bot = self._api.user(attempt)
        query = {"dir": "f", "limit": MOST_EVENTS, "filter": json.dumps({"not_senders": [bot], "types": EVENT_TYPES})}
        page = self._api.call(
            attempt, "GET", path_of("rooms", room, "messages"), query=query | ({"from": start} if start else {})
        )
        now = attempt.now + timedelta(seconds=clock.monotonic() - began)
        fetch = partial(self._fetch_event, attempt, room)
        events = [event for raw in page["chunk"] if (event := read_event(raw, bot, fetch, now))]
        self._idle = len(page["chunk"]) < MOST_EVENTS
        return Received(events, f"{room} {page.get('end') or start}")

    def acknowledge(self, event: Incoming, text: str, now: datetime) -> None:
        attempt = ChatAttempt(now)
        if not (room := self._reading) or event.user != self._owner:
            return
        with suppress(CallFailed):
            markers = {"m.fully_read": event.id, "m.read": event.id}
            self._api.call(attempt, "POST", path_of("rooms", room, "read_markers"), markers)

    def close(self) -> None:
        self._reactions.cancel()
        super().close()

    def _sync(self, attempt: ChatAttempt, wait: float) -> None:
        """Wait until something happens, and answer the owner's invitations."""
        bot = self._api.user(attempt)
        nothing: dict[str, Any] = {"not_types": ["*"]}
        rooms = {"timeline": {"limit": 1, "not_senders": [bot]}, "state": nothing}
        wanted = {"presence": nothing, "account_data": nothing}
        wanted["room"] = rooms | {"ephemeral": nothing, "account_data": nothing}
        query = {"timeout": int(wait * 1000), "filter": json.dumps(wanted), "set_presence": "offline"}
        since = {"since": self._synced_to} if self._synced_to else {}
        answer = self._api.call(attempt, "GET", path_of("sync"), query=query | since)
        for room, invitation in answer.get("rooms", {}).get("invite", {}).items():
            events = invitation.get("invite_state", {}).get("events", ())
            if any(each.get("state_key") == bot and each.get("sender") == self._owner for each in events):
                self._room.answer_invitation(attempt, room)
        self._synced_to = text_at(answer, "next_batch")

    def _fetch_event(self, attempt: ChatAttempt, room: str, event: str) -> Any:
        """Anyone can write any id into an event. One that the server refused would hold up the events after it."""
        return self._api.find(attempt, "rooms", room, "event", event) if _EVENT_ID.fullmatch(event) else None

    def _read_marker(self, attempt: ChatAttempt, room: str) -> str:
        """The place after the last event that was acknowledged, so that a new database does not replay the room."""
        marker = self._api.find(attempt, "user", self._api.user(attempt), "rooms", room, "account_data", "m.fully_read")
        if marker is None:
            return ""
        path = path_of("rooms", room, "context", text_at(marker, "event_id"))
        return text_at(self._api.call(attempt, "GET", path, query={"limit": 0}), "end")
