"""Finds out why an Apprise service failed, from what it logs.

A service returns only True or False. It logs the HTTP status as text, and logs other faults while it handles their
exceptions, so a log handler can see both. Those records also hold URLs and passwords, and go nowhere else.
"""

import logging
import re
import smtplib
import ssl
import sys
import traceback
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from datetime import datetime

from bellpull.channels.http_status import judge_refusal
from bellpull.core.interfaces.channel import SendResult, SendStatus

_STATUS = re.compile(r"\berror=([345]\d\d)\.?$")
_CONNECTING = ("connect", "create_connection")
_UNRECOGNISED = SendResult(SendStatus.TEMPORARY, "the service did not take the message")
_UNREACHED = SendResult(SendStatus.TEMPORARY, "could not connect", unreached=True)


@dataclass
class AppriseLog:
    """The last HTTP status that a service logged, and the last network fault."""

    status: int | None = None
    fault: BaseException | None = None

    def judge(self, now: datetime) -> SendResult:
        """The result of a send that failed."""
        if self.status is not None:
            return judge_refusal(self.status, None, now)
        return _UNRECOGNISED if self.fault is None else _judge_fault(self.fault)


_current: ContextVar[AppriseLog | None] = ContextVar("apprise_log", default=None)


@contextmanager
def capture_log() -> Iterator[AppriseLog]:
    """Collect what Apprise logs in this thread."""
    logged = AppriseLog()
    token = _current.set(logged)
    try:
        yield logged
    finally:
        _current.reset(token)


class _CaptureHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        if (logged := _current.get()) is None:
            return
        if isinstance(fault := sys.exception(), OSError):  # The errors of requests and smtplib are of this kind.
            logged.fault = fault
        elif record.levelno >= logging.WARNING and (found := _STATUS.search(record.getMessage())):
            logged.status = int(found[1])


def divert_logs() -> None:
    """Keep the records of Apprise, and of the libraries that it sends with, out of the process's log."""
    for name in ("apprise", "urllib3", "requests_oauthlib", "oauthlib"):
        logging.getLogger(name).propagate = False
        logging.getLogger(name).addHandler(_CaptureHandler() if name == "apprise" else logging.NullHandler())
    logging.getLogger("apprise").setLevel(logging.DEBUG)  # Mail faults are logged at no higher level.
    warnings.filterwarnings("ignore", message="Unverified HTTPS request")  # It names the host.


def _judge_fault(fault: BaseException) -> SendResult:
    match fault:
        case smtplib.SMTPRecipientsRefused() if all(code >= 500 for code, _ in fault.recipients.values()):
            return SendResult(SendStatus.GONE, "the mail server refused the recipient")
        case smtplib.SMTPAuthenticationError() if fault.smtp_code >= 500:
            return SendResult(SendStatus.GONE, "the mail server refused the credentials")
        case smtplib.SMTPSenderRefused() | smtplib.SMTPDataError() if fault.smtp_code == 552:
            return SendResult(SendStatus.REJECTED, "the mail server refused the message as too large")
        case smtplib.SMTPSenderRefused() if fault.smtp_code >= 500:
            return SendResult(SendStatus.GONE, "the mail server refused the sender")
        case smtplib.SMTPDataError() if fault.smtp_code >= 500:
            return SendResult(SendStatus.REJECTED, "the mail server refused the message")
        case smtplib.SMTPResponseException() | smtplib.SMTPRecipientsRefused():
            return SendResult(SendStatus.TEMPORARY, "the mail server cannot take mail now")
    causes = list(_causes(fault))
    if any(isinstance(cause, ssl.SSLCertVerificationError) for cause in causes):
        return SendResult(SendStatus.TEMPORARY, "the server's certificate is not trusted", unreached=True)
    if any(isinstance(cause, ConnectionRefusedError) or _in_connect(cause) for cause in causes):
        return _UNREACHED
    if any(isinstance(cause, TimeoutError) for cause in causes):
        return SendResult(SendStatus.UNKNOWN, "no answer came in time")
    if any(isinstance(cause, ConnectionError | smtplib.SMTPServerDisconnected) for cause in causes):
        return SendResult(SendStatus.UNKNOWN, "the connection dropped before an answer")
    return _UNRECOGNISED


def _causes(fault: BaseException | None) -> Iterator[BaseException]:
    while fault is not None:
        yield fault
        fault = fault.__cause__ or fault.__context__


def _in_connect(fault: BaseException) -> bool:
    """A time-out has the same type before and after the message left; only where it was raised tells them apart."""
    return any(frame.f_code.co_name in _CONNECTING for frame, _ in traceback.walk_tb(fault.__traceback__))
