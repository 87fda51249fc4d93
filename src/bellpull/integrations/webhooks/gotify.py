"""Gotify's `POST /message`, as JSON or a form."""

import json
from collections.abc import Sequence
from http import HTTPStatus
from typing import Any

from pydantic import AliasPath, Field
from starlette.responses import JSONResponse, Response

from bellpull.core.errors import BellpullError
from bellpull.integrations.webhooks.format import (
    AcceptedRequest,
    InboundBody,
    InboundFormat,
    InboundNotice,
    InboundRequest,
    Priority,
    lines,
    read_fields,
)

# Gotify's app makes no sound below 4. Its scale ends at 10.
_FIRST_AUDIBLE, _HIGHEST = 4, 10


class GotifyMessage(InboundBody):
    message: str
    title: str = ""
    priority: int = 5
    extras: dict[str, Any] | None = None
    click: str | None = Field(None, validation_alias=AliasPath("extras", "client::notification", "click", "url"))


class GotifyFormat(InboundFormat):
    pattern = r"/in/gotify/+message/?"

    def token_in_url(self, request: InboundRequest) -> str | None:
        return request.query.get("token")

    def token_in_header(self, request: InboundRequest) -> str | None:
        return request.headers.get("x-gotify-key")

    def translate(self, request: InboundRequest) -> Sequence[InboundNotice]:
        sent = read_fields(GotifyMessage, {**request.query, **(request.json_or_form() if request.body else {})})
        priority: Priority = "low" if sent.priority < _FIRST_AUDIBLE else "normal"
        priority = "urgent" if sent.priority >= _HIGHEST else priority
        echo = sent.model_dump(exclude={"click"}, exclude_none=True)
        return [InboundNotice(lines(sent.message, sent.click), sent.title, priority, echo=echo)]

    def reply(self, accepted: AcceptedRequest) -> Response:
        date = accepted.at.isoformat(timespec="seconds")
        # `extras` may hold what JSONResponse refuses to write, such as half an emoji.
        body = json.dumps({"id": accepted.number, "appid": 1, **accepted.echo, "date": date})
        return Response(body, media_type="application/json")

    def refusal(self, error: BellpullError, status: int) -> Response:
        body = {"error": HTTPStatus(status).phrase, "errorCode": status, "errorDescription": str(error)}
        return JSONResponse(body, status)
