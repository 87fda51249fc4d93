"""The Telegram channel: its settings, and its calls to the Bot API."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Annotated, Any

import httpx2
from pydantic import Field, SecretStr, field_validator

from bellpull.channels.endpoint import (
    Endpoint,
    SecretUrl,
    encode_form,
    encode_json,
    json_object,
    quoted_path,
    unconfirmed,
)
from bellpull.channels.http_status import judge_refusal
from bellpull.channels.settings import ChannelSettings
from bellpull.channels.telegram.entities import TelegramPart, split_message, split_styled
from bellpull.channels.telegram.updates import ALLOWED_UPDATES, is_service, read_update, receipt_of
from bellpull.core import limits
from bellpull.core.errors import Conflict, Unavailable
from bellpull.core.http import HttpResponse
from bellpull.core.interfaces.attachment import Attachment, FileSupport
from bellpull.core.interfaces.channel import SENT, Button, Message, SendResult, SendStatus, attempt_deadline
from bellpull.core.interfaces.interactive_channel import (
    MOST_EVENTS,
    ChatLink,
    Incoming,
    InteractiveChannel,
    Received,
    ReceiveFailed,
    WaitingUpdates,
)
from bellpull.core.text.display import cut
from bellpull.core.text.markdown import StyledText
from bellpull.core.text.splitting import utf16_units

TOAST_CHARACTERS = 200
# After a quiet week Telegram numbers updates from anywhere, and an old offset would then discard new ones. So a
# cursor holds the time beside the offset, and is used for this long at most. Updates that it misses only come again.
CURSOR_SECONDS = 60
_UNRECOGNISED = SendResult(SendStatus.TEMPORARY, "the answer was not recognised")
_OWN_BOT = "Give bellpull a bot of its own, from @BotFather. It can go on sending through this one."

# Refusals that only a person can fix: the status, words in the description, and what we say.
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
            raise ValueError("it must be a bot token as @BotFather gives it: digits, a colon, then letters")
        return token

    @field_validator("chat_id", mode="before")
    @classmethod
    def _read_chat_id(cls, chat_id: object) -> int | str:
        text = str(chat_id).strip()
        if not re.fullmatch(r"-?\d{1,18}|@\w+", text, re.ASCII):
            raise ValueError("it must be a chat's number, or a public channel's @name")
        return text if text.startswith("@") else int(text)

    def build(self, name: str) -> "TelegramChannel":
        return TelegramChannel(name, self)


@dataclass(frozen=True)
class TelegramProfile:
    """What `getMe` says of a bot."""

    username: str
    # In groups it gets only commands and replies to its own messages, and no mentions. That is Telegram's default.
    privacy_mode: bool

    @property
    def link(self) -> ChatLink:
        return ChatLink(f"https://t.me/{self.username}?start=", takes_code=True)

    @property
    def group_advice(self) -> str:
        ways = f"In a group, write /ask@{self.username} and a question, or reply to one of the bot's messages."
        if self.privacy_mode:
            return f"{ways} Privacy mode is on, so a mention reaches the bot only where it is an administrator."
        return f"{ways} A mention works too, if the bot was added after its privacy mode was switched off."


@dataclass(frozen=True)
class _Answer:
    result: SendResult
    value: Any = field(default=None, repr=False)
    # Telegram answered 409, because another program has the bot's updates.
    contested: bool = False


class TelegramChannel(InteractiveChannel[TelegramPart]):
    kind = "telegram"
    part_type = TelegramPart
    sends_voice = True
    files = FileSupport(limits.ATTACHMENT_BYTES, diff_characters=2500)
    can_update = True
    pairs = has_groups = True

    def __init__(self, name: str, settings: TelegramSettings) -> None:
        token, chat = settings.token.get_secret_value(), settings.chat_id
        super().__init__(
            name,
            bot_id=token.partition(":")[0],
            chat=str(chat) if chat else None,
            receive=settings.receive,
            # Only a private chat's id is positive.
            owner=str(chat) if isinstance(chat, int) and chat > 0 else None,
            members=frozenset(map(str, settings.members)),
        )
        self._server = httpx2.URL(settings.api_url.get_secret_value())
        self._path = f"{quoted_path(self._server)}/bot{token}"
        self._endpoint = Endpoint(self._server)
        # The new id of each group that has become a supergroup.
        self._moved: dict[str, int] = {}
        self._username: str | None = None
        self._poll_limit = MOST_EVENTS

    def split(self, message: Message) -> Sequence[TelegramPart]:
        return split_message(message)

    def split_text(self, body: StyledText, buttons: tuple[Button, ...] = ()) -> Sequence[TelegramPart]:
        return split_styled(body, buttons)

    def reply(
        self, chat: str, part: TelegramPart, *, repeat: bool, now: datetime, topic: str | None = None, remark: str = ""
    ) -> SendResult:
        arguments = part.to_json(repeat=repeat, remark=remark)
        if topic:
            arguments["message_thread_id"] = int(topic)
        if part.speech:
            return self._post(
                chat, "sendVoice", arguments, now, Attachment("voice.ogg", "audio/ogg", part.speech.audio)
            )
        return self._post(chat, "sendMessage", arguments, now)

    def upload(self, chat: str, file: Attachment, caption: str, now: datetime) -> SendResult:
        # As code, so that nothing in the name becomes a link, a command or a mention.
        as_code = [{"type": "code", "offset": 0, "length": utf16_units(caption)}]
        arguments = {"caption": caption, "caption_entities": as_code, "disable_notification": True}
        if file.media_type in ("image/png", "image/jpeg"):
            result = self._post(chat, "sendPhoto", arguments, now, file)
            if result.status is not SendStatus.REJECTED:  # As a very long screenshot is.
                return result
        return self._post(chat, "sendDocument", arguments, now, file)

    def rewrite(self, receipt: str, part: TelegramPart, now: datetime) -> SendResult:
        chat, message = map(int, receipt.split(":"))
        return self._write("editMessageText", {"chat_id": chat, "message_id": message} | part.to_edit(), now)

    def edit(self, receipt: str, part: TelegramPart, status: str, now: datetime) -> SendResult:
        chat, message = map(int, receipt.split(":"))
        return self._write("editMessageText", {"chat_id": chat, "message_id": message} | part.with_status(status), now)

    def receive(self, cursor: str | None, wait: float, now: datetime) -> Received | ReceiveFailed:
        arguments: dict[str, Any] = {
            "timeout": int(wait),
            "limit": self._poll_limit,
            "allowed_updates": ALLOWED_UPDATES,
        }
        if cursor:
            offset, issued = map(int, cursor.split())
            if abs(now.timestamp() - issued) < CURSOR_SECONDS:
                arguments["offset"] = offset
        answer = self._call("getUpdates", arguments, now)
        if not _are_updates(updates := answer.value):
            self._poll_limit = 1  # The batch may have been too much for the connection.
            return ReceiveFailed(_UNRECOGNISED if answer.result.ok else answer.result, answer.contested)
        self._poll_limit = MOST_EVENTS
        events = (read_update(raw, self.bot_id, lambda name: self._is_own_name(name, now), now) for raw in updates)
        following = f"{updates[-1]['update_id'] + 1} {int(now.timestamp())}" if updates else None
        return Received(list(filter(None, events)), following)

    def acknowledge(self, event: Incoming, text: str, now: datetime) -> None:
        if event.is_tap:
            toast = {"text": cut(text, TOAST_CHARACTERS)} if text else {}
            self._call("answerCallbackQuery", {"callback_query_id": event.id.partition(" ")[2], **toast}, now)

    def probe(self, now: datetime) -> SendResult:
        return self._call("getMe", {}, now).result

    def group_advice(self, now: datetime) -> str | None:
        with suppress(Unavailable):
            return self.profile(now).group_advice
        return None

    def profile(self, now: datetime) -> TelegramProfile:
        """Raises `Unavailable` if Telegram does not answer."""
        me = self._fetch("getMe", dict, now)
        return TelegramProfile(str(me.get("username")), not me.get("can_read_all_group_messages"))

    def pairing_link(self, now: datetime, is_ours: Callable[[Incoming], bool] | None) -> ChatLink:
        return self.pairable_profile(now, is_ours).link

    def pairable_profile(self, now: datetime, is_ours: Callable[[Incoming], bool] | None) -> TelegramProfile:
        profile = self.profile(now)
        self._require_unshared(now, is_ours)
        return profile

    def _require_unshared(self, now: datetime, is_ours: Callable[[Incoming], bool] | None) -> None:
        """Raise `Conflict` if another program seems to use the bot. Without `is_ours`, waiting updates are no sign."""
        webhook = self._fetch("getWebhookInfo", dict, now)
        if webhook.get("url"):
            raise Conflict("The bot has a webhook, so its messages belong to another program.", _OWN_BOT)
        if not (is_ours and (waiting := webhook.get("pending_update_count"))):
            return
        # With no offset, wait or `allowed_updates`, this confirms nothing and changes nothing.
        updates = self._fetch("getUpdates", list, now)
        # Adding the bot to a group, or pressing Start, leaves updates that nobody will miss.
        events = [read_update(raw, self.bot_id, lambda _: True, now) for raw in updates if not is_service(raw)]
        if len(updates) < waiting or not all(each and (each.text == "/start" or is_ours(each)) for each in events):
            raise WaitingUpdates(
                f"The bot has waiting updates ({waiting}), which may be meant for another program.",
                f"{_OWN_BOT} If nothing else reads it, run `bellpull telegram pair --take-waiting`.",
            )

    def close(self) -> None:
        self._endpoint.close()

    def _is_own_name(self, username: str, now: datetime) -> bool:
        """True too while the bot's name cannot be learned, so that no message to it is dropped."""
        with suppress(Unavailable):
            self._username = self._username or self.profile(now).username.lower()
        return self._username in (None, username.lower())

    def _fetch(self, method: str, shape: type, now: datetime) -> Any:
        answer = self._call(method, {}, now)
        if not isinstance(answer.value, shape):
            cause = answer.result.detail or _UNRECOGNISED.detail
            raise Unavailable(f"Telegram could not be asked about the bot: {cause}.", "Put that right and try again.")
        return answer.value

    def _call(self, method: str, arguments: dict[str, Any], now: datetime) -> _Answer:
        deadline = attempt_deadline() + arguments.get("timeout", 0)
        response = self._endpoint.post(self._url(method), encode_json(arguments), deadline=deadline, large=True)
        if isinstance(response, HttpResponse) and response.status == 409:
            webhook = _says(json_object(response), "webhook")
            cause = "the bot has a webhook" if webhook else "another program is polling the bot"
            return _Answer(SendResult(SendStatus.TEMPORARY, cause), contested=True)
        return _read_answer(response, now)

    def _post(
        self, chat: str, method: str, content: dict[str, Any], now: datetime, file: Attachment | None = None
    ) -> SendResult:
        """Send a new message, and remember if its chat has moved."""
        chat_id = self._moved.get(chat) or (chat if chat.startswith("@") else int(chat))
        arguments = {"chat_id": chat_id, **content}
        result = self._write(method, arguments, now, file)
        if arguments["chat_id"] != chat_id:
            self._moved[chat] = arguments["chat_id"]
        return result

    def _write(
        self, method: str, arguments: dict[str, Any], now: datetime, file: Attachment | None = None
    ) -> SendResult:
        """Send or edit a message. A 400 proves that nothing arrived, so `arguments` is corrected, once a cause."""
        deadline, moved = attempt_deadline(), False
        upload = method.removeprefix("send").lower()
        files = {upload: (file.name, file.content, file.media_type)} if file else None
        while True:
            body, headers = encode_form(arguments, files) if files else (encode_json(arguments), None)
            response = self._endpoint.post(self._url(method), body, deadline=deadline, headers=headers)
            if isinstance(response, SendResult) or response.status != 400:
                break
            reply = json_object(response)
            new_chat_id = _parameter(reply, "migrate_to_chat_id")
            # Messages are numbered anew in the new chat, so an edit cannot follow.
            if isinstance(new_chat_id, int) and not moved and "message_id" not in arguments:
                arguments["chat_id"], moved = new_chat_id, True
            elif file:
                # The text is sent next. If the cause was not the file, the text's own refusal will name it.
                barred = _says(reply, "voices?_.*forbidden|rights to send voice")
                cause = "the chat does not allow voice messages" if barred else f"the {upload} upload was refused"
                return SendResult(SendStatus.REJECTED, f"{cause} (HTTP 400)")
            elif _says(reply, "not modified"):
                return SENT
            elif _says(reply, "thread|topic") and "message_thread_id" in arguments:
                del arguments["message_thread_id"]  # The topic was closed or deleted, so the chat itself gets it.
            elif _says(reply, "entit") and arguments["entities"]:
                arguments["entities"] = []
            else:
                break
        return _read_answer(response, now).result

    def _url(self, method: str) -> httpx2.URL:
        return self._server.copy_with(path=f"{self._path}/{method}")


def _are_updates(value: Any) -> bool:
    return isinstance(value, list) and all(
        isinstance(each, dict) and type(each.get("update_id")) is int for each in value
    )


def _read_answer(response: HttpResponse | SendResult, now: datetime) -> _Answer:
    if isinstance(response, SendResult):
        return _Answer(response)
    reply = json_object(response)
    if response.succeeded and reply.get("ok") is True:
        return _Answer(replace(SENT, receipt=_receipt(reply.get("result"))), reply.get("result"))
    return _Answer(_judge(response, reply, now))


def _receipt(result: object) -> str | None:
    match result:
        case {"chat": {"id": int(chat)}, "message_id": int(number)}:
            return receipt_of(chat, number)
    return None


def _judge(response: HttpResponse, reply: dict[str, Any], now: datetime) -> SendResult:
    from_telegram = reply.get("ok") is False
    for status, words, cause in _FINAL:
        if from_telegram and response.status == status and _says(reply, words):
            return SendResult(SendStatus.GONE, cause)
    if response.status == 403:  # Perhaps from a proxy or a filter on the way.
        return SendResult(SendStatus.TEMPORARY, "access was denied for an unrecognised reason (HTTP 403)")
    if response.status == 429 and (seconds := _parameter(reply, "retry_after")) is not None:
        return judge_refusal(429, str(seconds), now)
    return unconfirmed(response, "Telegram", now)


def _says(reply: dict[str, Any], words: str) -> bool:
    return re.search(words, str(reply.get("description")), re.IGNORECASE) is not None


def _parameter(reply: dict[str, Any], name: str) -> object:
    parameters = reply.get("parameters")
    return parameters.get(name) if isinstance(parameters, dict) else None
