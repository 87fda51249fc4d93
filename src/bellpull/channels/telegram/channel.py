"""Messages from a Telegram bot to one chat, and the single calls on which receiving is built."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Annotated, Any

import httpx2
from pydantic import Field, SecretStr, field_validator

from bellpull.channels.endpoint import Endpoint, EndpointResponse, SecretUrl, encode_form, encode_json, quoted_path
from bellpull.channels.http_status import judge_refusal
from bellpull.channels.settings import ChannelSettings
from bellpull.channels.telegram.entities import TelegramPart, split_for_telegram
from bellpull.core.errors import Unavailable
from bellpull.core.interfaces.bot_channel import NOT_PAIRED, BotChannel, TelegramResponse, receipt_of
from bellpull.core.interfaces.channel import SENT, Message, SendResult, SendStatus, Speech, attempt_deadline

# Refusals that only a person can mend: the status, words in the description, and what we say.
_FINAL = (
    (400, "chat not found|chat_id is empty|peer_id_invalid|user not found", "the chat was not found"),
    (400, "not enough rights|no rights|administrator rights|chat_write_forbidden", "the bot may not write in the chat"),
    (400, "upgraded to a supergroup", "the group has a new chat id"),
    (401, "", "the bot token was refused"),
    (403, "blocked", "the bot was blocked"),
    (403, "deactivated|deleted", "the chat no longer exists"),
    (403, "kicked|not a member", "the bot is not in the chat"),
    (403, "initiate conversation", "nobody has pressed Start in the bot's chat"),
    (403, "messages to bots", "the chat id is a bot's"),
    (404, "", "the bot token or `api_url` is wrong"),
)


class TelegramSettings(ChannelSettings):
    token: SecretStr = Field(description="The bot's token, from @BotFather. Default: TELEGRAM_BOT_TOKEN.")
    chat_id: int | str | None = Field(
        default=None,
        repr=False,
        description="The chat's number, or a public channel's @name. Default: TELEGRAM_CHAT_ID, or the first paired.",
    )
    api_url: SecretUrl = Field(default=SecretStr("https://api.telegram.org"), description="The Bot API server.")
    receive: bool | None = Field(
        default=None, description="Whether to read the bot's messages. Unset, it does once the owner pairs a chat."
    )
    members: frozenset[Annotated[int, Field(gt=0, strict=True)]] = Field(
        default=frozenset(), repr=False, description="The user ids of other people who are known. They decide nothing."
    )

    @field_validator("token")
    @classmethod
    def _check_token(cls, token: SecretStr) -> SecretStr:
        if not re.fullmatch(r"\d+:[\w-]+", token.get_secret_value(), re.ASCII):
            raise ValueError("Input should be a bot token as @BotFather gives it: digits, a colon, then letters")
        return token

    @field_validator("chat_id", mode="before")
    @classmethod
    def _read_chat_id(cls, chat_id: object) -> int | str:
        text = str(chat_id).strip()
        if not re.fullmatch(r"-?\d{1,18}|@\w+", text, re.ASCII):
            raise ValueError("Input should be a chat's number, or a public channel's @name")
        return text if text.startswith("@") else int(text)

    def build(self, name: str) -> "TelegramChannel":
        return TelegramChannel(name, self)


class TelegramChannel(BotChannel[TelegramPart]):
    sends_voice = True

    def __init__(self, name: str, settings: TelegramSettings) -> None:
        token = settings.token.get_secret_value()
        super().__init__(name, token.partition(":")[0], settings.chat_id, settings.receive, settings.members)
        self._server = httpx2.URL(settings.api_url.get_secret_value())
        self._path = f"{quoted_path(self._server)}/bot{token}"
        self._endpoint = Endpoint(self._url("sendMessage"))
        self._moved_to: int | None = None

    def split(self, message: Message) -> Sequence[TelegramPart]:
        return split_for_telegram(message)

    def send(self, part: TelegramPart, *, repeat: bool, now: datetime) -> SendResult:
        try:
            reach = self.reach(now)
        except Unavailable:
            return SendResult(SendStatus.TEMPORARY, "the paired chats could not be read")
        chat = self._moved_to or self.chat_id or reach.chat
        if chat is None:
            return SendResult(SendStatus.GONE, NOT_PAIRED, reason="not_paired")
        part = part if reach.receiving else replace(part, buttons=())
        arguments = {"chat_id": chat, **part.to_json(repeat=repeat)}
        response = self._mending("sendVoice" if part.speech else "sendMessage", arguments, now, part.speech)
        if arguments["chat_id"] != chat:
            self._moved_to = arguments["chat_id"]
        return response.outcome

    def write(self, method: str, arguments: dict[str, Any], now: datetime) -> SendResult:
        return self._mending(method, dict(arguments), now).outcome

    def ask(self, method: str, arguments: dict[str, Any], now: datetime) -> TelegramResponse:
        deadline = attempt_deadline() + arguments.get("timeout", 0)
        answer = self._endpoint.beside(self._url(method)).post(encode_json(arguments), deadline=deadline, bulky=True)
        return _respond(answer, now)

    def _mending(
        self, method: str, arguments: dict[str, Any], now: datetime, speech: Speech | None = None
    ) -> TelegramResponse:
        endpoint, deadline, moved = self._endpoint.beside(self._url(method)), attempt_deadline(), False
        # A 400 proves that nothing arrived, so each fault that can be mended here is mended once.
        while isinstance(answer := _post(endpoint, arguments, speech, deadline), EndpointResponse):
            reply = answer.document()
            new_chat_id = _parameter(reply, "migrate_to_chat_id")
            # Messages are numbered anew in the new chat, so an edit cannot follow.
            if answer.status == 400 and isinstance(new_chat_id, int) and not moved and "message_id" not in arguments:
                arguments["chat_id"], moved = new_chat_id, True
            elif answer.status == 400 and speech:
                # Whatever it is about, the text may yet be taken; if not, its own refusal will say why.
                barred = _says(reply, "voices?_.*forbidden|rights to send voice")
                cause = "the chat does not allow voice messages" if barred else "the voice message was refused"
                return TelegramResponse(SendResult(SendStatus.REJECTED, f"{cause} (HTTP 400)"))
            elif answer.status == 400 and _says(reply, "not modified"):
                return TelegramResponse(SENT)
            elif answer.status == 400 and _says(reply, "thread|topic") and "message_thread_id" in arguments:
                del arguments["message_thread_id"]  # The topic was closed or deleted, so the chat itself gets it.
            elif answer.status == 400 and _says(reply, "entit") and arguments["entities"]:
                arguments["entities"] = []
            else:
                break
        return _respond(answer, now)

    def _url(self, method: str) -> httpx2.URL:
        return self._server.copy_with(path=f"{self._path}/{method}")

    def close(self) -> None:
        self._endpoint.close()


def _post(
    endpoint: Endpoint, arguments: dict[str, Any], speech: Speech | None, deadline: float
) -> EndpointResponse | SendResult:
    if speech is None:
        return endpoint.post(encode_json(arguments), deadline=deadline)
    body, headers = encode_form(arguments, {"voice": ("voice.ogg", speech.audio, "audio/ogg")})
    return endpoint.post(body, deadline=deadline, headers=headers)


def _respond(answer: EndpointResponse | SendResult, now: datetime) -> TelegramResponse:
    if isinstance(answer, SendResult):
        return TelegramResponse(answer)
    reply = answer.document()
    if answer.succeeded and reply.get("ok") is True:
        return TelegramResponse(replace(SENT, receipt=_receipt(reply.get("result"))), reply.get("result"))
    rival = "the bot has a webhook" if _says(reply, "webhook") else "another program is polling the bot"
    return TelegramResponse(_judge(answer, reply, now), rival=rival if answer.status == 409 else None)


def _receipt(result: object) -> str | None:
    match result:
        case {"chat": {"id": int(chat)}, "message_id": int(number)}:
            return receipt_of(chat, number)
    return None


def _judge(answer: EndpointResponse, reply: dict[str, Any], now: datetime) -> SendResult:
    from_telegram = reply.get("ok") is False
    for status, words, cause in _FINAL:
        if from_telegram and answer.status == status and _says(reply, words):
            return SendResult(SendStatus.GONE, cause)
    if answer.status == 403:  # Perhaps from a proxy or a filter on the way.
        return SendResult(SendStatus.TEMPORARY, "access was denied for an unrecognised reason (HTTP 403)")
    if answer.status == 429 and (seconds := _parameter(reply, "retry_after")) is not None:
        return judge_refusal(429, str(seconds), now)
    return answer.unconfirmed("Telegram", now)


def _says(reply: dict[str, Any], words: str) -> bool:
    return re.search(words, str(reply.get("description")), re.IGNORECASE) is not None


def _parameter(reply: dict[str, Any], name: str) -> object:
    parameters = reply.get("parameters")
    return parameters.get(name) if isinstance(parameters, dict) else None
