"""The Discord channel: its settings, and its calls to the HTTP API."""

import re
from base64 import urlsafe_b64decode
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from pydantic import Field, SecretStr, field_validator

from bellpull.channels.chat.base import MOST_FILE_BYTES
from bellpull.channels.chat.calls import NO_CHAT, UNRECOGNISED, CallFailed, ChatAttempt, JsonApi, gone, text_at
from bellpull.channels.chat.parts import StyledPart
from bellpull.channels.chat.socket_channel import SocketChannel
from bellpull.channels.chat.socket_thread import Listen
from bellpull.channels.discord.events import first_id_at, read_dispatch, read_message
from bellpull.channels.discord.markup import EPHEMERAL, SILENT, content_of, message_of
from bellpull.channels.endpoint import SecretUrl, encode_form
from bellpull.channels.http_status import judge_refusal
from bellpull.channels.settings import ChannelSettings
from bellpull.core.http import HttpResponse
from bellpull.core.interfaces.attachment import Attachment, FileSupport
from bellpull.core.interfaces.channel import SendResult, SendStatus
from bellpull.core.interfaces.interactive_channel import Incoming
from bellpull.core.text.display import cut
from bellpull.core.text.splitting import utf16_units

# Discord resets the token of a bot that starts more than 1,000 sessions in a day. This many are left unused.
SPARE_SESSIONS = 100
HISTORY_PAGE = 100
TOAST_CHARACTERS = 900
_NEW_MESSAGE, _NO_MESSAGE = 4, 6
_UNREACHABLE = gone("you have blocked the bot, or share no server with it that allows direct messages")
_ERRORS = {
    10003: NO_CHAT,
    10008: SendResult(SendStatus.REJECTED, "the message has been deleted"),
    10013: NO_CHAT,
    50007: _UNREACHABLE,
    50278: _UNREACHABLE,
}


def _bot_user(token: str) -> str | None:
    """The bot's user id, which is the first part of its token in Base64."""
    if re.fullmatch(r"[\w-]+\.[\w-]+\.[\w-]+", token, re.ASCII):
        with suppress(ValueError):
            return str(int(urlsafe_b64decode(token.partition(".")[0] + "==")))
    return None


class DiscordSettings(ChannelSettings):
    token: SecretStr = Field(description="The bot's token, from the Bot page of its application.")
    api_url: SecretUrl = Field(default=SecretStr("https://discord.com/api/v10"), description="The HTTP API's address.")

    @field_validator("token")
    @classmethod
    def _check_token(cls, token: SecretStr) -> SecretStr:
        bare = token.get_secret_value().removeprefix("Bot ")
        if _bot_user(bare) is None:
            raise ValueError("it must be the token from the application's Bot page: three parts, joined by dots")
        return SecretStr(bare)

    def build(self, name: str) -> "DiscordChannel":
        return DiscordChannel(name, self)


class DiscordChannel(SocketChannel):
    kind = "discord"
    libraries = ("discord",)
    files = FileSupport(most_bytes=MOST_FILE_BYTES, diff_characters=1200)
    text_units = 1700
    size_limit = 2000

    def __init__(self, name: str, settings: DiscordSettings) -> None:
        self._settings, token = settings, settings.token.get_secret_value()
        self._user = str(_bot_user(token))
        super().__init__(name, bot_id=f"discord-{self._user}")
        # Discord's firewall may block a client that names itself in any other form.
        headers = {"Authorization": f"Bot {token}", "User-Agent": "DiscordBot (bellpull, 1)"}
        self._api = JsonApi("Discord", settings.api_url, headers, _read_error)

    def size_of(self, part: StyledPart) -> int:
        return utf16_units(content_of(part))

    def post(self, attempt: ChatAttempt, chat: str, part: StyledPart) -> str:
        body = message_of(part, SILENT * part.silent)
        return text_at(self._api.call(attempt, "POST", self._messages(attempt, chat), body, delivers=True), "id")

    def post_file(self, attempt: ChatAttempt, chat: str, file: Attachment, caption: str) -> str:
        fields = {"payload_json": message_of(StyledPart(text=caption), SILENT)}
        body, headers = encode_form(fields, {"files[0]": (file.name, file.content, file.media_type)})
        sent = self._api.call(attempt, "POST", self._messages(attempt, chat), body, headers=headers, delivers=True)
        return text_at(sent, "id")

    def replace_post(self, attempt: ChatAttempt, chat: str, message: str, part: StyledPart) -> None:
        self._api.call(attempt, "PATCH", f"{self._messages(attempt, chat)}/{message}", message_of(part), delivers=True)

    def check_credentials(self, attempt: ChatAttempt) -> None:
        if self._api.call(attempt, "GET", "/oauth2/applications/@me").get("interactions_endpoint_url"):
            cause = "the application has an Interactions Endpoint URL, which gets its taps"
            raise CallFailed(SendResult(SendStatus.TEMPORARY, cause), contested=True)

    def chat_address(self) -> str:
        return f"https://discord.com/users/{self._user}"

    def install_link(self) -> str:
        """Adds the bot to a server, with no permissions there. Only someone who shares one can write to it."""
        return f"https://discord.com/oauth2/authorize?client_id={self._user}&scope=bot&permissions=0"

    def open_conversation(self, attempt: ChatAttempt, user: str) -> str:
        return text_at(self._api.call(attempt, "POST", "/users/@me/channels", {"recipient_id": user}), "id")

    def prepare_socket(self, attempt: ChatAttempt) -> Listen:
        from bellpull.channels.discord.gateway import listen

        self.check_credentials(attempt)
        match self._api.call(attempt, "GET", "/gateway/bot"):
            case {"url": str(url), "session_start_limit": {"remaining": int(left)}} if left > SPARE_SESSIONS:
                api_url = self._settings.api_url.get_secret_value().rstrip("/")
                return partial(listen, api_url, url, self._settings.token.get_secret_value())
            case {"session_start_limit": {"reset_after": int(milliseconds)}}:
                cause = "the bot has nearly used up Discord's daily limit of connections"
                raise CallFailed(SendResult(SendStatus.RATE_LIMITED, cause, timedelta(milliseconds=milliseconds)))
        raise CallFailed(UNRECOGNISED)

    def read_event(self, payload: Any) -> Incoming | None:
        return read_dispatch(payload, self._user)

    def answer_tap(self, attempt: ChatAttempt, payload: Any, text: str) -> None:
        text, tap = cut(text, TOAST_CHARACTERS), payload["d"]
        shown = message_of(StyledPart(text=text), EPHEMERAL | SILENT)
        body = {"type": _NEW_MESSAGE, "data": shown} if text else {"type": _NO_MESSAGE}
        self._api.call(attempt, "POST", f"/interactions/{tap['id']}/{tap['token']}/callback", body)

    def history(self, attempt: ChatAttempt, user: str, since: datetime) -> Iterator[Incoming]:
        path, query = self._messages(attempt, user), {"after": first_id_at(since), "limit": HISTORY_PAGE}
        while True:
            page = self._api.call(attempt, "GET", path, query=query)
            yield from filter(None, (read_message(raw, self._user) for raw in page))
            if len(page) < HISTORY_PAGE:
                return
            query["after"] = max(int(text_at(raw, "id")) for raw in page)

    def _messages(self, attempt: ChatAttempt, user: str) -> str:
        return f"/channels/{self.conversation(attempt, user)}/messages"


def _read_error(response: HttpResponse, answer: Any, now: datetime) -> CallFailed | None:
    match answer:
        case {"retry_after": float(seconds) | int(seconds)} if response.status == 429:
            return CallFailed(judge_refusal(429, str(seconds), now))
        case {"code": int(code)} if code in _ERRORS and not response.succeeded:
            return CallFailed(_ERRORS[code])
    return None
