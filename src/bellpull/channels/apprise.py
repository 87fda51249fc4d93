"""Sends messages to any one service that Apprise knows: mail, Slack, Matrix, Pushover and many more."""

import threading
import warnings
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from datetime import datetime

from apprise import Apprise, AppriseAttachment, NotifyBase, NotifyFormat, NotifyType, OverflowMode
from apprise.attachment.memory import AttachMemory
from apprise.conversion import convert_between
from pydantic import Field, SecretStr, field_validator

from bellpull.channels.apprise_log import capture_log, divert_logs
from bellpull.channels.pages import PageLimits, TextPage
from bellpull.channels.settings import ChannelSettings
from bellpull.core import clock, limits
from bellpull.core.interfaces.attachment import Attachment, FileSupport
from bellpull.core.interfaces.channel import SENT, Channel, Message, SendResult, SendStatus, attempt_deadline

divert_logs()

# Apprise has no common way to ask for silence. By service: the attribute that does it, and its value.
_SILENCE = {
    "Telegram": ("silent", True),
    "Pushover": ("priority", -1),
    "Gotify": ("priority", 3),
    "ntfy": ("priority", "low"),
}
_MAIL_AND_PROGRAMS = {"E-Mail", "Mailgun", "SendGrid", "SMTP2Go", "Postmark", "Resend", "JSON", "XML", "Form"}
# The services that put any file into the same message. Others drop some kinds without a word, or ring for each file.
_TAKE_FILES = {*_MAIL_AND_PROGRAMS, "Signal API"}


@dataclass(frozen=True)
class _PageWithFiles(TextPage):
    files: tuple[Attachment, ...] = ()


def _load(url: SecretStr) -> NotifyBase:
    destinations = Apprise()
    try:
        # The first URL loads every service, and the one for mail imports a deprecated module.
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            accepted = destinations.add(url.get_secret_value())
    except Exception:  # noqa: BLE001 - each service parses its own URLs, and its error may quote the secret
        accepted = False
    if not accepted or len(destinations) != 1:
        raise ValueError("it must be one URL that Apprise accepts, for a service whose packages are installed")
    service: NotifyBase = destinations[0]
    return service


def _in_memory(files: Sequence[Attachment]) -> AppriseAttachment:
    """Apprise would take a string for a path or a URL, and fetch it."""
    held = [AttachMemory(each.content, each.name, each.media_type) for each in files]  # type: ignore[no-untyped-call]
    return AppriseAttachment([*held])


class AppriseSettings(ChannelSettings):
    url: SecretStr = Field(description="One Apprise URL, such as `mailtos://user:password@example.com`.")

    @field_validator("url")
    @classmethod
    def _check_url(cls, url: SecretStr) -> SecretStr:
        _load(url)
        return url

    def build(self, name: str) -> "AppriseChannel":
        return AppriseChannel(name, self)


class AppriseChannel(Channel[TextPage]):
    """Gives Apprise plain text, which it escapes for a service that takes only HTML or Markdown.

    The service is called directly. `Apprise.notify` would obey `retry=` and `optional=` in the URL, and so repeat a
    message or hide its failure.
    """

    def __init__(self, name: str, settings: AppriseSettings) -> None:
        super().__init__(name)
        self._service = service = _load(settings.url)
        service.redirects = False
        service.retry = 0  # Otherwise `len(service)`, the number of recipients, counts each retry as one.
        # Pacing is the outbox's job, and a service would sleep for seconds between parts. A few insist on their own.
        with suppress(AttributeError):
            service.request_rate_per_sec = 0
        self._format = service.resolve_format(NotifyFormat.TEXT)
        self._limits = PageLimits(
            title_limit=0 if service.overflow_amalgamate_title else max(service.title_maxlen, 0),
            body_limit=service.body_maxlen,
            cost=self._cost,
            # Apprise drops the lines beyond a service's count.
            newline=" " if service.body_max_line_count > 0 else "\n",
        )
        self._busy = threading.Lock()
        if str(service.service_name) in _TAKE_FILES:
            self.files = FileSupport(limits.ATTACHMENT_BYTES, embedded=limits.ATTACHMENTS, diff_characters=4000)
        self.always_rings = str(service.service_name) not in {*_SILENCE, *_MAIL_AND_PROGRAMS}
        self._silent_service = service
        if silence := _SILENCE.get(str(service.service_name)):
            self._silent_service = copy(service)
            setattr(self._silent_service, *silence)

    def split(self, message: Message) -> Sequence[TextPage]:
        first, *rest = self._limits.paginate(message)
        return [_PageWithFiles(**vars(first), files=message.attachments), *rest]

    def send(self, part: TextPage, *, repeat: bool, now: datetime) -> SendResult:
        deadline = attempt_deadline()
        if not self._busy.acquire(timeout=max(deadline - clock.monotonic(), 0)):
            return SendResult(SendStatus.TEMPORARY, "an earlier attempt has not ended", unreached=True)
        # A service cannot be interrupted, so it runs in a thread that can be left behind.
        result: Future[SendResult] = Future()
        threading.Thread(target=self._attempt, args=(part, repeat, now, result), name="apprise", daemon=True).start()
        try:
            return result.result(timeout=deadline - clock.monotonic())
        except TimeoutError:
            return SendResult(SendStatus.UNKNOWN, "no answer came in time")

    def _attempt(self, page: TextPage, repeat: bool, now: datetime, result: Future[SendResult]) -> None:
        try:
            with capture_log() as logged:
                sent = (self._silent_service if page.silent else self._service).notify(
                    body=self._limits.body(page, repeat=repeat),
                    title=page.title,
                    attach=_in_memory(page.files) if isinstance(page, _PageWithFiles) and page.files else None,
                    notify_type=NotifyType.WARNING if page.urgent else NotifyType.INFO,
                    body_format=NotifyFormat.TEXT,
                    overflow=OverflowMode.UPSTREAM,
                )
            result.set_result(SENT if sent else self._failure(logged.judge(now)))
        except Exception as fault:  # noqa: BLE001 - the top of a thread; the text may hold the URL
            result.set_result(SendResult(SendStatus.TEMPORARY, f"Apprise failed with {type(fault).__name__}"))
        finally:
            self._busy.release()

    def _failure(self, result: SendResult) -> SendResult:
        """Apprise reports a failure if any one recipient failed, so the others may have the message."""
        partial = len(self._service) > 1 and result.status is not SendStatus.RATE_LIMITED and not result.unreached
        return SendResult(SendStatus.UNKNOWN, result.detail) if partial else result

    def _cost(self, character: str) -> int:
        # Apprise does not say in which unit a service counts. Bytes after escaping are never too few.
        escaped: str = convert_between(NotifyFormat.TEXT, self._format, character)  # type: ignore[no-untyped-call]
        return max(len(escaped.encode()), len(self._service.dialect_convert(escaped, self._format).encode()))
