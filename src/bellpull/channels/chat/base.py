"""The base of the Matrix, Slack and Discord channels: splits messages, and turns failed calls into results."""

import re
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import ClassVar

from bellpull.channels.chat.calls import CallFailed, ChatAttempt, JsonApi
from bellpull.channels.chat.parts import StyledPart, cut_to_fit
from bellpull.channels.pages import BLANK
from bellpull.core.interfaces.attachment import Attachment
from bellpull.core.interfaces.channel import REPEAT_NOTE, SENT, Button, Message, SendResult, attempt_deadline
from bellpull.core.interfaces.interactive_channel import InteractiveChannel, Received, ReceiveFailed, receipt_prefix
from bellpull.core.text.display import cut
from bellpull.core.text.markdown import BOLD, PLAIN, StyledText, one_line, render_styled

MOST_FILE_BYTES = 10 * 1024 * 1024
# A command may have been pasted as code.
_COMMAND = re.compile(r"(`?)[!/]([A-Za-z]\w*(?:\s.*)?)\1", re.DOTALL)


def read_text(typed: str) -> str:
    """What someone typed, with `!name` written as `/name`."""
    command = _COMMAND.fullmatch(typed.strip())
    return f"/{command[2]}" if command else typed.strip()


def receipt_of(chat: str, message: str) -> str:
    return receipt_prefix(chat) + message


def _result_of(call: Callable[[], str | None], chat: str = "") -> SendResult:
    """`call` may return the id of a message that it sent to `chat`."""
    try:
        message = call()
    except CallFailed as failure:
        return failure.result
    return replace(SENT, receipt=message and receipt_of(chat, message))


class ChatChannel(InteractiveChannel[StyledPart]):
    """A subclass's methods raise `CallFailed`."""

    part_type = StyledPart
    can_update = True
    # These services' apps keep a leading slash for their own commands.
    command_prefix = "!"
    # The most UTF-16 units of text in a part, and the most that `size_of` may give for what is sent.
    text_units: ClassVar[int]
    size_limit: ClassVar[int]
    _api: JsonApi

    def split(self, message: Message) -> Sequence[StyledPart]:
        body = render_styled(message.text)
        if title := one_line(message.title):
            body = StyledText([*title, "\n", *body.characters], [*[PLAIN | {BOLD}] * len(title), PLAIN, *body.styles])
        return [replace(part, silent=message.silent) for part in self.split_text(body, message.buttons)]

    def split_text(self, body: StyledText, buttons: tuple[Button, ...] = ()) -> Sequence[StyledPart]:
        # The rest is kept for a note above the text, or a status below it.
        parts = list(cut_to_fit(body, self.text_units, self.size_of, self.size_limit * 17 // 20))
        *first, last = parts or [StyledPart(text=BLANK)]
        return [*first, replace(last, buttons=buttons)]

    def reply(
        self, chat: str, part: StyledPart, *, repeat: bool, now: datetime, topic: str | None = None, remark: str = ""
    ) -> SendResult:
        noted = part.below(remark).below(REPEAT_NOTE * repeat)
        return _result_of(lambda: self.post(ChatAttempt(now), chat, noted), chat)

    def upload(self, chat: str, file: Attachment, caption: str, now: datetime) -> SendResult:
        return _result_of(lambda: self.post_file(ChatAttempt(now), chat, file, caption), chat)

    def edit(self, receipt: str, part: StyledPart, status: str, now: datetime) -> SendResult:
        while len(status) > 10 and self.size_of(part.settled(status)) > self.size_limit:
            status = cut(status, len(status) * 3 // 4)
        return self.rewrite(receipt, part.settled(status), now)

    def rewrite(self, receipt: str, part: StyledPart, now: datetime) -> SendResult:
        return _result_of(lambda: self.replace_post(ChatAttempt(now), *self.read_receipt(receipt), part))

    def receive(self, cursor: str | None, wait: float, now: datetime) -> Received | ReceiveFailed:
        try:
            return self.poll(ChatAttempt(now, attempt_deadline() + wait), cursor, wait)
        except CallFailed as failure:
            return ReceiveFailed(failure.result, failure.contested)

    def probe(self, now: datetime) -> SendResult:
        return _result_of(lambda: self.check_credentials(ChatAttempt(now)))

    def close(self) -> None:
        self.stop_receiving()
        self._api.close()

    def read_receipt(self, receipt: str) -> tuple[str, str]:
        """The chat, and the id that `post` returned."""
        chat, _, message = receipt.partition(":")
        return chat, message

    @abstractmethod
    def size_of(self, part: StyledPart) -> int:
        """How large the part's text is in the service's markup."""

    @abstractmethod
    def post(self, attempt: ChatAttempt, chat: str, part: StyledPart) -> str:
        """Send a part to a user's private chat, and return the service's id for the message."""

    @abstractmethod
    def post_file(self, attempt: ChatAttempt, chat: str, file: Attachment, caption: str) -> str | None:
        """Send a file silently, and return the id of its message if the service gives one."""

    @abstractmethod
    def replace_post(self, attempt: ChatAttempt, chat: str, message: str, part: StyledPart) -> None:
        """Replace a sent message, without ringing."""

    @abstractmethod
    def poll(self, attempt: ChatAttempt, cursor: str | None, wait: float) -> Received:
        """As `receive`."""

    @abstractmethod
    def check_credentials(self, attempt: ChatAttempt) -> None:
        """As `probe`."""
