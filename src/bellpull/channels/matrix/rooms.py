"""Finds or makes the bot's one room with the owner, and refuses one in which they would not get a message.

The room's id is kept in the bot's account data, so the server and the watchdog agree on it without a database.
"""

import json
import threading
from contextlib import suppress
from typing import Any, NamedTuple

from bellpull.channels.chat.calls import CallFailed, ChatAttempt, gone, text_at
from bellpull.channels.matrix.api import MatrixApi, path_of
from bellpull.channels.matrix.content import notice
from bellpull.core.interfaces.channel import NOT_PAIRED

_ROOMS = "bellpull.rooms"
_INVITED = gone("the invitation to the bot's room has not been accepted yet", NOT_PAIRED)
_DECLINED = gone("the invitation was declined; start a chat with the bot, and it invites you again", NOT_PAIRED)
_ENCRYPTED = gone("the room is encrypted, which bellpull cannot read; leave it, and the bot makes another")
_ALWAYS_ENCRYPTED = gone("the homeserver encrypts every new room, which bellpull cannot read; put the bot on another")
_NO_SUCH_OWNER = gone("`owner` was not found; capital letters count in a user id")
_SAME_ACCOUNT = gone("the token is the owner's own, and the bot needs an account of its own")
_ENCRYPTED_NOTE = (
    "This room is encrypted, and bellpull cannot read or write encrypted messages, so it sends nothing more here. "
    "Leave the room, and you will be invited to a new one. If that is encrypted too, your homeserver requires it, "
    "and the bot needs another homeserver."
)
_OTHER_ROOM_NOTE = "bellpull declined your invitation. It uses only this room, since it cannot read encrypted ones."


class MatrixRoom(NamedTuple):
    id: str
    # The owner's: invite, join, declined, or leave.
    membership: str
    encrypted: bool


class OwnerRoom:
    def __init__(self, api: MatrixApi, owner: str) -> None:
        self._api, self._owner = api, owner
        self._making = threading.Lock()

    def for_reading(self, attempt: ChatAttempt) -> str | None:
        room = self._find(attempt)
        if room and room.membership == "join":
            self._refuse_if_encrypted(attempt, room)
        # What the owner wrote before leaving still counts.
        return room.id if room else None

    def for_writing(self, attempt: ChatAttempt) -> str:
        room = self._find_or_make(attempt, replacing=("leave",))
        if room.membership == "declined":
            raise CallFailed(_DECLINED)
        self._refuse_if_encrypted(attempt, room)
        if room.membership != "join":
            raise CallFailed(_INVITED)
        return room.id

    def answer_invitation(self, attempt: ChatAttempt, other_room: str) -> None:
        """The owner has started a chat, which most apps encrypt. Lead them to the bot's own room."""
        room = self._find_or_make(attempt, replacing=("leave", "declined"))
        self._api.send(attempt, room.id, notice(_OTHER_ROOM_NOTE) | {"msgtype": "m.text"}, key=f"other{other_room}")
        self._leave(attempt, other_room, "bellpull uses only the room to which it has invited you.")

    def _find(self, attempt: ChatAttempt) -> MatrixRoom | None:
        if self._api.user(attempt) == self._owner:
            raise CallFailed(_SAME_ACCOUNT)
        room = self._stored(attempt).get(self._owner)
        return self._inspect(attempt, room) if room else None

    def _stored(self, attempt: ChatAttempt) -> dict[str, str]:
        return self._api.find(attempt, "user", self._api.user(attempt), "account_data", _ROOMS) or {}

    def _inspect(self, attempt: ChatAttempt, room: str) -> MatrixRoom | None:
        """None if the bot is no longer in it."""
        events = self._api.find(attempt, "rooms", room, "state") or ()
        state = {(event["type"], event["state_key"]): event for event in events}
        bot, owner = (state.get(("m.room.member", user)) for user in (self._api.user(attempt), self._owner))
        if not (bot and owner and bot["content"]["membership"] == "join"):
            return None
        return MatrixRoom(room, self._membership(attempt, room, owner), ("m.room.encryption", "") in state)

    def _membership(self, attempt: ChatAttempt, room: str, event: Any) -> str:
        if (membership := event["content"]["membership"]) in ("join", "invite"):
            return str(membership)
        query = {"dir": "b", "filter": json.dumps({"types": ["m.room.member"], "senders": [self._owner]})}
        earlier = self._api.call(attempt, "GET", path_of("rooms", room, "messages"), query=query)["chunk"]
        return "leave" if any(each["content"]["membership"] == "join" for each in earlier) else "declined"

    def _find_or_make(self, attempt: ChatAttempt, replacing: tuple[str, ...]) -> MatrixRoom:
        with self._making:
            old = self._find(attempt)
            if old and old.membership not in replacing:
                return old
            # A homeserver invites an id that nobody has without complaint, and few ids have capitals.
            if self._owner != self._owner.lower() and not self._has_profile(attempt):
                raise CallFailed(_NO_SUCH_OWNER)
            settings = {
                "name": "bellpull",
                "preset": "private_chat",
                "is_direct": True,
                "invite": [self._owner],
                # Only the bot may then invite others, or switch encryption on.
                "power_level_content_override": {"invite": 100},
            }
            room = text_at(self._api.call(attempt, "POST", path_of("createRoom"), settings), "room_id")
            path = path_of("user", self._api.user(attempt), "account_data", _ROOMS)
            self._api.call(attempt, "PUT", path, self._stored(attempt) | {self._owner: room})
        if old:
            self._leave(attempt, old.id, "bellpull has moved to a new room.")
        # A homeserver may encrypt every new room.
        return self._inspect(attempt, room) or MatrixRoom(room, "invite", encrypted=False)

    def _has_profile(self, attempt: ChatAttempt) -> bool:
        with suppress(CallFailed):
            return bool(self._api.call(attempt, "GET", path_of("profile", self._owner)))
        return False

    def _refuse_if_encrypted(self, attempt: ChatAttempt, room: MatrixRoom) -> None:
        """The owner is told in the room too, since they may have no other channel."""
        if room.encrypted:
            self._api.send(attempt, room.id, notice(_ENCRYPTED_NOTE) | {"msgtype": "m.text"}, key="encrypted")
            raise CallFailed(_ENCRYPTED if room.membership == "join" else _ALWAYS_ENCRYPTED)

    def _leave(self, attempt: ChatAttempt, room: str, reason: str) -> None:
        with suppress(CallFailed):
            self._api.call(attempt, "POST", path_of("rooms", room, "leave"), {"reason": reason})
