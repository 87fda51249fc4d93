"""Calls to a homeserver's client API."""

import secrets
from datetime import datetime
from typing import Any
from urllib.parse import quote

from pydantic import SecretStr

from bellpull.channels.chat.calls import CallFailed, ChatAttempt, JsonApi, gone, text_at
from bellpull.channels.http_status import judge_refusal
from bellpull.core.http import HttpResponse

NOT_FOUND, FORBIDDEN = "M_NOT_FOUND", "M_FORBIDDEN"


def path_of(*segments: str, version: str = "client/v3") -> str:
    return f"/_matrix/{version}/" + "/".join(quote(each, safe="") for each in segments)


class MatrixApi(JsonApi):
    def __init__(self, homeserver: SecretStr, token: SecretStr) -> None:
        super().__init__("Matrix", homeserver, {"Authorization": f"Bearer {token.get_secret_value()}"}, read_error)
        self._user: str | None = None

    def user(self, attempt: ChatAttempt, *, again: bool = False) -> str:
        """The bot's user id."""
        if again or self._user is None:
            self._user = text_at(self.call(attempt, "GET", path_of("account", "whoami")), "user_id")
        return self._user

    def find(self, attempt: ChatAttempt, *segments: str) -> Any:
        """What is at a path, or None if there is nothing that the bot may see."""
        try:
            return self.call(attempt, "GET", path_of(*segments))
        except CallFailed as failure:
            if failure.code in (NOT_FOUND, FORBIDDEN):
                return None
            raise

    def send(
        self, attempt: ChatAttempt, room: str, content: dict[str, Any], kind: str = "m.room.message", key: str = ""
    ) -> str:
        """Returns the event's id. For about a day, the homeserver ignores another event with the same `key`."""
        path = path_of("rooms", room, "send", kind, key or secrets.token_hex(12))
        return text_at(self.call(attempt, "PUT", path, content, delivers=True), "event_id")


def read_error(response: HttpResponse, answer: Any, now: datetime) -> CallFailed | None:
    match answer:
        case {"errcode": "M_LIMIT_EXCEEDED", "retry_after_ms": int(milliseconds)}:
            return CallFailed(judge_refusal(429, str(milliseconds / 1000), now))
        case {"errcode": "M_UNKNOWN_TOKEN"}:
            return CallFailed(gone("the access token was refused; signing the bot out cancels it"))
        case {"errcode": str(code)} if not response.succeeded:
            return CallFailed(judge_refusal(response.status, response.headers.get("retry-after"), now), code)
    return None
