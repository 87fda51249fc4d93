"""What an HTTP status means for a delivery. Details are our own words, since a server's may echo a secret."""

from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

from bellpull.core.interfaces.channel import SendResult, SendStatus

DEFAULT_WAIT = timedelta(seconds=30)
SHORTEST_WAIT = timedelta(seconds=1)
LONGEST_WAIT = timedelta(days=1)

_MEANINGS = {
    400: (SendStatus.REJECTED, "the message was refused"),
    401: (SendStatus.GONE, "the credentials were refused"),
    403: (SendStatus.GONE, "access was denied"),
    404: (SendStatus.TEMPORARY, "nothing was found at the address"),
    410: (SendStatus.GONE, "the destination no longer exists"),
    413: (SendStatus.REJECTED, "the message was refused as too large"),
    422: (SendStatus.REJECTED, "the message was refused"),
    504: (SendStatus.UNKNOWN, "a gateway gave up waiting for the server"),
}
_CLASSES = {3: "the server redirected, and redirects are not followed", 5: "the server failed"}


def judge_refusal(status: int, retry_after: str | None, now: datetime) -> SendResult:
    """The result for any status that is not a success."""
    if status == 429:
        return SendResult(SendStatus.RATE_LIMITED, "too many messages (HTTP 429)", _wait(retry_after or "", now))
    unrecognised = (SendStatus.TEMPORARY, _CLASSES.get(status // 100, "the answer was not recognised"))
    send_status, cause = _MEANINGS.get(status, unrecognised)
    return SendResult(send_status, f"{cause} (HTTP {status})", unreached=status == 404 or status // 100 == 3)


def _wait(retry_after: str, now: datetime) -> timedelta:
    try:
        if ":" in retry_after:
            moment = parsedate_to_datetime(retry_after)
            wait = moment.replace(tzinfo=moment.tzinfo or UTC) - now
        else:
            wait = timedelta(seconds=float(retry_after))
    except (ValueError, OverflowError):
        return DEFAULT_WAIT
    return max(wait, SHORTEST_WAIT) if timedelta(0) <= wait <= LONGEST_WAIT else DEFAULT_WAIT
