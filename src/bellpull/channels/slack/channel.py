"""The Slack channel: its settings, and its calls to the Web API."""

import json
import re
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from functools import partial
from typing import Any

import httpx2
from pydantic import Field, SecretStr, field_validator

from bellpull.channels.chat.base import MOST_FILE_BYTES
from bellpull.channels.chat.calls import NO_CHAT, UNRECOGNISED, CallFailed, ChatAttempt, JsonApi, gone, text_at
from bellpull.channels.chat.parts import StyledPart
from bellpull.channels.chat.socket_channel import HISTORY, SocketChannel
from bellpull.channels.chat.socket_thread import Listen
from bellpull.channels.endpoint import Endpoint, SecretUrl
from bellpull.channels.http_status import judge_refusal
from bellpull.channels.settings import ChannelSettings
from bellpull.channels.slack.blocks import message_of, rich_text
from bellpull.channels.slack.events import read_envelope, read_message, time_of
from bellpull.core.http import HttpResponse
from bellpull.core.interfaces.attachment import Attachment, FileSupport
from bellpull.core.interfaces.channel import SendResult, SendStatus
from bellpull.core.interfaces.interactive_channel import Incoming

_APP_TOKEN = re.compile(r"xapp-\d+-(A[A-Z0-9]+)-[\w-]+", re.ASCII)
# Slack's names for errors, by what they mean for a message.
_ERRORS = {
    gone("a token was refused"): "invalid_auth not_authed token_revoked token_expired not_allowed_token_type",
    gone("the app was removed from the workspace"): "account_inactive",
    gone("a token lacks a scope; make the app from the manifest that `bellpull init` shows"): "missing_scope",
    gone("the app's Messages tab is switched off"): "messages_tab_disabled",
    NO_CHAT: "channel_not_found user_not_found user_disabled is_archived",
    SendResult(SendStatus.REJECTED, "the message was refused"): (
        "invalid_blocks invalid_blocks_format invalid_arguments msg_too_long msg_blocks_too_long no_text"
        " file_uploads_disabled file_uploads_except_images_disabled file_type_not_allowed storage_limit_reached"
    ),
    SendResult(SendStatus.REJECTED, "the message can no longer be edited"): (
        "message_not_found cant_update_message edit_window_closed"
    ),
    # Slack says of these that a part of the call may have succeeded.
    SendResult(SendStatus.UNKNOWN, "Slack failed"): "internal_error fatal_error",
}
_OTHER_ERROR = SendResult(SendStatus.TEMPORARY, "Slack refused for an unrecognised reason")


class SlackSettings(ChannelSettings):
    bot_token: SecretStr = Field(description="The app's Bot User OAuth Token, which begins with `xoxb-`.")
    app_token: SecretStr = Field(description="An app-level token with `connections:write`. It begins with `xapp-`.")
    api_url: SecretUrl = Field(default=SecretStr("https://slack.com/api"), description="The Web API's address.")

    @field_validator("bot_token")
    @classmethod
    def _check_bot_token(cls, token: SecretStr) -> SecretStr:
        if not re.fullmatch(r"xoxb-[\w-]+", token.get_secret_value(), re.ASCII):
            raise ValueError("it must be the Bot User OAuth Token, which begins with xoxb-")
        return token

    @field_validator("app_token")
    @classmethod
    def _check_app_token(cls, token: SecretStr) -> SecretStr:
        if not _APP_TOKEN.fullmatch(token.get_secret_value()):
            raise ValueError("it must be an app-level token, which begins with xapp-")
        return token

    def build(self, name: str) -> "SlackChannel":
        return SlackChannel(name, self)


class SlackChannel(SocketChannel):
    kind = "slack"
    always_rings = True
    libraries = ("slack_sdk", "aiohttp")
    files = FileSupport(most_bytes=MOST_FILE_BYTES, diff_characters=3000)
    text_units = 8000
    # About 13,000 characters of blocks can be refused, and the buttons need some.
    size_limit = 10_000

    def __init__(self, name: str, settings: SlackSettings) -> None:
        self._app_token = settings.app_token.get_secret_value()
        self._app = self._app_token.split("-")[2]
        super().__init__(name, bot_id=f"slack-{self._app}")
        headers = {"Authorization": f"Bearer {settings.bot_token.get_secret_value()}"}
        self._api = JsonApi("Slack", settings.api_url, headers, _read_error)

    def size_of(self, part: StyledPart) -> int:
        return len(json.dumps(rich_text(part), separators=(",", ":")))

    def post(self, attempt: ChatAttempt, chat: str, part: StyledPart) -> str:
        options = {"mrkdwn": False, "unfurl_links": False, "unfurl_media": False}
        arguments = {"channel": self.conversation(attempt, chat)} | message_of(part) | options
        return text_at(self._api.call(attempt, "POST", "/chat.postMessage", arguments, delivers=True), "ts")

    def post_file(self, attempt: ChatAttempt, chat: str, file: Attachment, caption: str) -> None:
        query = {"filename": file.name, "length": len(file.content)}
        place = self._api.call(attempt, "GET", "/files.getUploadURLExternal", query=query)
        _store(attempt, httpx2.URL(text_at(place, "upload_url")), file.content)
        # A title, unlike a comment, is not read as markup.
        files = [{"id": text_at(place, "file_id"), "title": caption}]
        arguments = {"files": files, "channel_id": self.conversation(attempt, chat)}
        self._api.call(attempt, "POST", "/files.completeUploadExternal", arguments, delivers=True)

    def replace_post(self, attempt: ChatAttempt, chat: str, message: str, part: StyledPart) -> None:
        arguments = {"channel": self.conversation(attempt, chat), "ts": message} | message_of(part)
        self._api.call(attempt, "POST", "/chat.update", arguments, delivers=True)

    def check_credentials(self, attempt: ChatAttempt) -> None:
        self._api.call(attempt, "POST", "/auth.test", {})
        self._socket_address(attempt)

    def chat_address(self) -> str:
        return f"https://slack.com/app_redirect?app={self._app}"

    def open_conversation(self, attempt: ChatAttempt, user: str) -> str:
        return text_at(self._api.call(attempt, "POST", "/conversations.open", {"users": user}), "channel", "id")

    def prepare_socket(self, attempt: ChatAttempt) -> Listen:
        from bellpull.channels.slack.socket_mode import listen

        return partial(listen, self._socket_address(attempt))

    def read_event(self, payload: Any) -> Incoming | None:
        return read_envelope(payload, self._app)

    def confirmation(self, payload: Any) -> str:
        return json.dumps({"envelope_id": payload["envelope_id"]})

    def answer_tap(self, attempt: ChatAttempt, payload: Any, text: str) -> None:
        if text:
            tap = payload["payload"]
            arguments = {"channel": tap["container"]["channel_id"], "user": tap["user"]["id"]}
            part = StyledPart(text=text)
            self._api.call(attempt, "POST", "/chat.postEphemeral", arguments | message_of(part))

    def history(self, attempt: ChatAttempt, user: str, since: datetime) -> Iterator[Incoming]:
        # A thread's replies are listed only under its first message, which may be older than `since`.
        query = {"channel": self.conversation(attempt, user), "oldest": int((attempt.now - HISTORY).timestamp())}
        for first in self._list(attempt, "/conversations.history", query):
            thread = [first]
            if (latest := first.get("latest_reply")) and time_of(latest) > since:
                thread = list(self._list(attempt, "/conversations.replies", query | {"ts": first["ts"]}))
            yield from (event for raw in thread if (event := read_message(raw, self._app)) and event.user == user)

    def _list(self, attempt: ChatAttempt, method: str, query: dict[str, Any]) -> Iterator[Any]:
        page: dict[str, Any] = {"limit": 200}
        while True:
            answer = self._api.call(attempt, "GET", method, query=query | page)
            yield from answer.get("messages", ())
            if not answer.get("has_more"):
                return
            page["cursor"] = text_at(answer, "response_metadata", "next_cursor")

    def _socket_address(self, attempt: ChatAttempt) -> str:
        headers = {"Authorization": f"Bearer {self._app_token}"}
        return text_at(self._api.call(attempt, "POST", "/apps.connections.open", {}, headers=headers), "url")


def _store(attempt: ChatAttempt, url: httpx2.URL, content: bytes) -> None:
    """The address is on another host, and is its own credential."""
    with closing(Endpoint(url)) as store:
        headers = {"Content-Type": "application/octet-stream"}
        response = store.post(url, content, deadline=attempt.deadline, headers=headers)
    if not (isinstance(response, HttpResponse) and response.succeeded):
        raise CallFailed(SendResult(SendStatus.TEMPORARY, "the file could not be uploaded"))


def _read_error(response: HttpResponse, answer: Any, now: datetime) -> CallFailed | None:
    match answer:
        case {"ok": True}:
            return None
        case {"error": "ratelimited" | "rate_limited"}:
            return CallFailed(judge_refusal(429, response.headers.get("retry-after"), now))
        case {"ok": False, "error": str(code)}:
            return CallFailed(next((each for each, codes in _ERRORS.items() if code in codes.split()), _OTHER_ERROR))
        case dict() | list() if response.succeeded:
            return CallFailed(UNRECOGNISED)
    return None
