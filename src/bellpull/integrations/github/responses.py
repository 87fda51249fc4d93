"""Interprets GitHub's responses: the body of a success, the error for a failure, and rate limits."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import TypeVar

import httpx2
from pydantic import BaseModel, ValidationError

from bellpull.integrations.github.errors import (
    GitHubError,
    GitHubOutcomeUnknown,
    GitHubRefused,
    GitHubUnavailable,
    TargetGone,
)

# GitHub's limits run by the hour, so a longer wait than this is a garbled header.
LONGEST_WAIT = timedelta(days=1)

Model = TypeVar("Model", bound=BaseModel)

_MOVED = "the thread was moved, or its repository renamed"
_GONE = {
    301: _MOVED,
    307: _MOVED,
    308: _MOVED,
    404: "the thread does not exist, or the credentials may not see it",
    410: "the thread was deleted, or its repository has issues turned off",
}
_ARCHIVED = "the repository is archived"
_UNMERGEABLE = "a conflict, a required check or review, or the repository's merge settings are in the way"
# GitHub gives many refusals one status, and only its wording tells them apart.
_BY_WORDING = {
    b"archived": _ARCHIVED,
    b"is locked": "the thread is locked",
    b"too long": "the text is longer than GitHub allows",
    b"not accessible by": "the credentials lack the permission to read and write issues and pull requests, or to merge",
}
_BY_STATUS = {
    401: "GitHub does not accept the credentials, which may have expired or been revoked",
    403: "GitHub does not allow this account to do that",
    405: _UNMERGEABLE,
    409: _UNMERGEABLE,
    422: "GitHub rejected the request as invalid",
    423: _ARCHIVED,
}


@dataclass(frozen=True)
class GitHubResponse:
    """`body` is empty if it was cut short, too slow or too large. `sent_at` is by the server's clock if it says."""

    status: int
    headers: httpx2.Headers = field(repr=False)
    body: bytes = field(repr=False)
    next_page: str | None
    sent_at: datetime
    to_write: bool

    def read(self, model: type[Model]) -> Model:
        """Parse the body of a success. Any other response raises its `GitHubError`."""
        self.require_success()
        with suppress(ValidationError):
            return model.model_validate_json(self.body)
        raise self._unclear("GitHub's answer could not be read")

    def require_success(self) -> None:
        if not 200 <= self.status < 300:
            raise self._error()

    @property
    def rate_limited(self) -> bool:
        hinted = "retry-after" in self.headers or self._quota_spent or b"rate limit" in self.body.lower()
        return self.status == 429 or (self.status == 403 and hinted)

    @property
    def wait(self) -> timedelta:
        """How long GitHub asks us to wait, or zero."""
        requested, reset = self.headers.get("retry-after", ""), self.headers.get("x-ratelimit-reset", "")
        seconds = 0.0
        if requested.isdecimal():
            seconds = float(requested)
        elif moment := read_date(requested):
            seconds = (moment - self.sent_at).total_seconds()
        elif self._quota_spent and reset.isdecimal():
            seconds = float(reset) - self.sent_at.timestamp()
        return timedelta(seconds=min(max(seconds, 0), LONGEST_WAIT.total_seconds()))

    @property
    def _quota_spent(self) -> bool:
        return bool(self.headers.get("x-ratelimit-remaining") == "0")

    def _error(self) -> GitHubError:
        if self.status in _GONE:
            return TargetGone(_GONE[self.status])
        if self.status >= 500:
            return self._unclear(f"GitHub answered with a server error ({self.status})")
        if self.status == 408:
            return GitHubUnavailable("the request did not reach GitHub in time")
        if self.status == 405 and (b"try again later" in self.body or b"Base branch was modified" in self.body):
            return GitHubUnavailable("GitHub is still working out whether it can be merged")
        if self.status < 400:
            # A 302 or 303 is also how a server may report a write that succeeded.
            cause = f"the server answered with a redirect ({self.status}), so `github.api_url` may be wrong"
            return GitHubOutcomeUnknown(cause) if self.to_write else GitHubRefused(cause)
        worded = (cause for words, cause in _BY_WORDING.items() if words in self.body.lower())
        return GitHubRefused(next(worded, _BY_STATUS.get(self.status, f"GitHub refused the request ({self.status})")))

    def _unclear(self, cause: str) -> GitHubError:
        return GitHubOutcomeUnknown(cause) if self.to_write else GitHubUnavailable(cause, self.wait)


def read_date(header: str) -> datetime | None:
    try:
        moment = parsedate_to_datetime(header)
    except (ValueError, OverflowError):
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
