"""ntfy's publishing: text or a file at a topic's address, or JSON at the root."""

import re
from base64 import urlsafe_b64decode
from collections.abc import Sequence
from contextlib import suppress
from email.errors import MessageError
from email.header import decode_header, make_header
from typing import Any, ClassVar

from starlette.responses import JSONResponse, Response

from bellpull.core.errors import BellpullError, Invalid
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
from bellpull.integrations.webhooks.receiver import token_of_authorization

_PRIORITIES: dict[str, Priority] = {
    **dict.fromkeys(("1", "min", "2", "low"), "low"),
    **dict.fromkeys(("", "0", "3", "default", "4", "high"), "normal"),
    **dict.fromkeys(("5", "max", "urgent"), "urgent"),
}
# Each field's names in a header or the query. Any of them may start with `x-`.
_NAMES = {
    "message": ("message", "m"),
    "title": ("title", "t"),
    "priority": ("priority", "prio", "p"),
    "tags": ("tags", "tag", "ta"),
    "click": ("click",),
    "attach": ("attach", "a"),
    "filename": ("filename", "file", "f"),
    "sequence_id": ("sequence-id", "sid"),
}
_VERBS = ("publish", "send", "trigger")
# Browsers and proxies send a Priority header of their own, such as `u=1, i`.
_HTTP_PRIORITY = re.compile(r"u=\d.*|i")


class NtfyPublication(InboundBody):
    topic: str
    message: str = ""
    title: str = ""
    priority: str = ""
    tags: list[str] | str = ""
    click: str = ""
    # A file's address. It is shown, and never fetched.
    attach: str = ""
    filename: str = ""
    sequence_id: str = ""


class NtfyFormat(InboundFormat):
    pattern = r"/in/ntfy(?:/(?P<topic>[^/]+)(?:/(?P<last>[^/]+))?)?/?"
    methods: ClassVar[tuple[str, ...]] = ("POST", "PUT", "GET")

    def token_in_url(self, request: InboundRequest) -> str | None:
        with suppress(ValueError):
            return token_of_authorization(urlsafe_b64decode(request.query.get("auth", "") + "==").decode())
        return None

    def translate(self, request: InboundRequest) -> Sequence[InboundNotice]:
        topic, last = request.path.get("topic"), request.path.get("last")
        if request.method == "GET" and last not in _VERBS:
            raise Invalid("bellpull takes messages here, and serves none.", "Use POST, or GET TOPIC/trigger.")
        fields = _parameters(request)
        if last and request.method != "GET":
            fields["sequence_id"] = last
        sent = read_fields(NtfyPublication, fields | ({"topic": topic} if topic else request.json()))
        if sent.priority.lower() not in _PRIORITIES:
            raise Invalid("The priority is not valid.", "Use 1 to 5, or min, low, default, high or max.")
        text, files = sent.message, []
        if topic and request.body:
            if (sent.filename and not sent.attach) or (body := _as_text(request.body)) is None:
                files = [(sent.filename or "attachment", request.body)]
                text = text or f"You received a file: {files[0][0]}"
            else:
                text = body
        tags = sent.tags if isinstance(sent.tags, str) else ",".join(sent.tags)
        text = text.strip() or "triggered"
        notice = InboundNotice(
            text=lines(text, sent.click, sent.attach, tags and f"Tags: {tags}"),
            title=sent.title,
            priority=_PRIORITIES[sent.priority.lower()],
            session=sent.topic,
            topic=sent.sequence_id and f"{sent.topic}/{sent.sequence_id}",
            files=files,
            echo=sent.model_dump(include={"topic", "title"}, exclude_defaults=True) | {"message": text},
        )
        return [notice]

    def reply(self, accepted: AcceptedRequest) -> Response:
        event = {"id": f"n{accepted.number}", "time": int(accepted.at.timestamp()), "event": "message"}
        return JSONResponse({**event, **accepted.echo})

    def refusal(self, error: BellpullError, status: int) -> Response:
        return JSONResponse({"code": status * 100 + 1, "http": status, "error": str(error)}, status)


class NtfyAtRoot(NtfyFormat):
    """Apprise cannot be given a path: it posts JSON to `/`, and a file to `/TOPIC?filename=`."""

    pattern = r"/(?P<topic>[\w-]+)?"
    methods = ("POST", "PUT")

    def takes(self, request: InboundRequest) -> bool:
        return request.method in self.methods and (not request.path["topic"] or "filename" in request.query)

    def translate(self, request: InboundRequest) -> Sequence[InboundNotice]:
        notices = super().translate(request)
        if notices[0].session == "in":
            raise Invalid("Apprise reads each part of /in/ntfy as a topic.", "Use ntfy://sender:TOKEN@HOST:PORT/TOPIC.")
        return notices


def _parameters(request: InboundRequest) -> dict[str, Any]:
    given = {name.lower().removeprefix("x-"): value for name, value in request.query.items() if value}
    for name, value in request.headers.items():
        if value and not (name == "priority" and _HTTP_PRIORITY.fullmatch(value)):
            given[name.removeprefix("x-")] = _decode(value)
    fields = {field: given[name].strip() for field, names in _NAMES.items() for name in names if name in given}
    return fields | {"message": fields.get("message", "").replace("\\n", "\n")}


def _decode(header: str) -> str:
    """A header arrives as Latin-1, though it mostly holds UTF-8, as bytes or in RFC 2047's words."""
    with suppress(UnicodeError):
        header = header.encode("latin-1").decode()
    with suppress(ValueError, LookupError, MessageError):
        header = str(make_header(decode_header(header)))
    return header


def _as_text(body: bytes) -> str | None:
    with suppress(UnicodeError):
        return body.decode("utf-8-sig")
    return None
