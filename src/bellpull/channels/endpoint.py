"""Posts to a channel's URL, which may be a secret, and turns the lack of a response into a `SendResult`."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any

import httpx2
from pydantic import AfterValidator, SecretStr

from bellpull.channels.http_status import judge_refusal
from bellpull.core.http import HttpClient, HttpFailure, HttpResponse
from bellpull.core.interfaces.channel import SendResult, SendStatus

# The status mostly decides the result, so the body gets little time and room.
BODY_SECONDS = 2.0
BODY_BYTES = 65_536
LARGE_BODY_BYTES = 4 * 1024 * 1024

_HOST = re.compile(rb"([\w-]{1,63}\.)*[\w-]{1,63}\.?|[0-9a-f]*:[0-9a-f:.]+", re.IGNORECASE)


def _check_url(secret: SecretStr) -> SecretStr:
    text = secret.get_secret_value()
    with suppress(httpx2.InvalidURL, ValueError):
        url = httpx2.URL(text)
        reachable = _HOST.fullmatch(url.raw_host) and (url.port is None or 0 < url.port < 65_536)
        if url.scheme in ("http", "https") and reachable and not re.search(r"\s", text):
            return secret
    raise ValueError("it must be a full http:// or https:// URL, with no spaces")


SecretUrl = Annotated[SecretStr, AfterValidator(_check_url)]


def quoted_path(url: httpx2.URL) -> str:
    """The path with no slash at its end. Unlike `url.path` it keeps its escapes, so it can go back into a URL."""
    return url.raw_path.partition(b"?")[0].decode().rstrip("/")


def encode_json(document: Mapping[str, Any]) -> bytes:
    # A lone surrogate has no UTF-8 form; `backslashreplace` happens to write JSON's own escape for it.
    return json.dumps(document, ensure_ascii=False, separators=(",", ":")).encode(errors="backslashreplace")


def encode_form(fields: Mapping[str, Any], files: Mapping[str, tuple[str, bytes, str]]) -> tuple[bytes, dict[str, str]]:
    """A multipart body and its header. A file is its name, content and type; a field that is no text goes as JSON."""
    texts = {name: value if isinstance(value, str) else json.dumps(value) for name, value in fields.items()}
    request = httpx2.Request("POST", "", data=texts, files=files)
    return request.read(), {"Content-Type": request.headers["Content-Type"]}


def json_object(response: HttpResponse) -> dict[str, Any]:
    """The body if it is a JSON object, and an empty one otherwise."""
    try:
        document = json.loads(response.body)
    except (ValueError, RecursionError):
        return {}
    return document if isinstance(document, dict) else {}


def unconfirmed(response: HttpResponse, service: str, now: datetime) -> SendResult:
    """The result for a response that lacks the confirmation which `service` always gives."""
    if not response.succeeded:
        return judge_refusal(response.status, response.headers.get("retry-after"), now)
    if response.body_problem:
        return SendResult(SendStatus.UNKNOWN, "the answer was cut short")
    return SendResult(SendStatus.TEMPORARY, f"the answer did not come from {service}", unreached=True)


class Endpoint(HttpClient):
    """Connections to one channel's server."""

    def post(
        self,
        url: httpx2.URL,
        body: bytes,
        *,
        deadline: float,
        headers: Mapping[str, str] | None = None,
        large: bool = False,
        method: str = "POST",
    ) -> HttpResponse | SendResult:
        """The response, or the result of getting none by `deadline`. `body` is JSON unless `headers` says otherwise.

        With `large`, the response's body is what was asked for, so it may be long and take until the deadline.
        """
        try:
            return self.request(
                method,
                url,
                deadline=deadline,
                headers={"Content-Type": "application/json", **(headers or {})},
                body=body,
                max_bytes=LARGE_BODY_BYTES if large else BODY_BYTES,
                body_seconds=None if large else BODY_SECONDS,
            )
        except HttpFailure as failure:
            if failure.may_have_been_sent:
                return SendResult(SendStatus.UNKNOWN, failure.problem.value)
            return SendResult(SendStatus.TEMPORARY, failure.problem.value, unreached=True)
