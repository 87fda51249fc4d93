"""Makes calls to a chat service's JSON API, each once, and raises `CallFailed` with what went wrong."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

import httpx2
from pydantic import SecretStr

from bellpull.channels.endpoint import Endpoint, encode_json, quoted_path, unconfirmed
from bellpull.core.http import HttpResponse
from bellpull.core.interfaces.channel import SendResult, SendStatus, attempt_deadline

UNRECOGNISED = SendResult(SendStatus.TEMPORARY, "the answer was not recognised", unreached=True)
NO_CHAT = SendResult(SendStatus.GONE, "the chat no longer exists")


class CallFailed(Exception):
    """`code` is the service's own name or number for the error, if it gave one."""

    def __init__(self, result: SendResult, code: object = None, *, contested: bool = False) -> None:
        super().__init__(result.detail)
        self.result, self.code, self.contested = result, code, contested


@dataclass(frozen=True)
class ChatAttempt:
    """The calls that make up one send, edit or poll share a deadline."""

    now: datetime
    deadline: float = field(default_factory=attempt_deadline)


# Given a response and its JSON, returns the failure that it reports in the service's own terms, if any.
ReadError = Callable[[HttpResponse, Any, datetime], CallFailed | None]


class JsonApi:
    def __init__(self, service: str, url: SecretStr, headers: Mapping[str, str], read_error: ReadError) -> None:
        self._service, self._headers, self._read_error = service, headers, read_error
        self._url = httpx2.URL(url.get_secret_value())
        self._endpoint = Endpoint(self._url)

    def call(
        self,
        attempt: ChatAttempt,
        method: str,
        path: str,
        body: Mapping[str, Any] | bytes = b"",
        *,
        query: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
        delivers: bool = False,
    ) -> Any:
        """The answer's JSON. Only a call that `delivers` a message can fail as rejected, or as perhaps sent."""
        response = self._endpoint.post(
            self._url.copy_with(path=quoted_path(self._url) + path, params=query or None),
            body if isinstance(body, bytes) else encode_json(body),
            deadline=attempt.deadline,
            headers={**self._headers, **(headers or {})},
            large=True,
            method=method,
        )
        try:
            return self._read(response, attempt.now)
        except CallFailed as failure:
            if not delivers and failure.result.status in (SendStatus.REJECTED, SendStatus.UNKNOWN):
                detail = failure.result.detail.replace("the message", "a request")
                failure.result = SendResult(SendStatus.TEMPORARY, detail, unreached=True)
            raise

    def close(self) -> None:
        self._endpoint.close()

    def _read(self, response: HttpResponse | SendResult, now: datetime) -> Any:
        if isinstance(response, SendResult):
            raise CallFailed(response)
        try:
            answer = {} if response.status == 204 else json.loads(response.body)
        except (ValueError, RecursionError):
            answer = None
        if failure := self._read_error(response, answer, now):
            raise failure
        if not (response.succeeded and isinstance(answer, dict | list)):
            raise CallFailed(unconfirmed(response, self._service, now))
        return answer


def text_at(answer: Any, *keys: str) -> str:
    """The string that the service always puts under these keys."""
    for key in keys:
        answer = answer.get(key) if isinstance(answer, dict) else None
    if not isinstance(answer, str):
        raise CallFailed(UNRECOGNISED)
    return answer


def gone(cause: str, reason: str | None = None) -> SendResult:
    return SendResult(SendStatus.GONE, cause, reason=reason)
