"""What an inbound format must provide, and what it is given."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from io import BytesIO
from typing import Annotated, Any, ClassVar, Literal, TypeVar
from urllib.parse import parse_qsl

from pydantic import BaseModel, ConfigDict, FailFast, ValidationError, model_validator
from python_multipart import parse_form
from python_multipart.multipart import Field
from starlette.responses import JSONResponse, Response

from bellpull.core.errors import BellpullError, Invalid, TooLarge
from bellpull.core.json_input import UNSTORABLE, read_object
from bellpull.core.json_size import count_values
from bellpull.core.validation import describe

Priority = Literal["low", "normal", "urgent"]
Item = TypeVar("Item")
# A list that is checked only up to its first fault, since each one takes far more memory than its item.
Items = Annotated[tuple[Item, ...], FailFast()]
_MOST_LEVELS, _MOST_VALUES = 32, 100_000
# Decoding a form takes some 250 bytes for each field and each escape.
_MOST_FIELDS, _MOST_ESCAPES = 10_000, 400_000
_PART_HEADER = re.compile(rb"(?i)\ncontent-disposition")


@dataclass(frozen=True)
class InboundRequest:
    method: str
    # The named groups of the pattern that its path matched.
    path: Mapping[str, str | None]
    query: Mapping[str, str]
    headers: Mapping[str, str]
    body: bytes = b""

    def json(self) -> dict[str, Any]:
        return read_object(self.body, "The body", strict=False)

    def json_or_form(self) -> dict[str, Any]:
        """`curl -d` calls everything a form, so a body that starts like JSON is JSON."""
        kind = self.headers.get("content-type", "")
        if "form" not in kind or self.body.lstrip().startswith(b"{"):
            return self.json()
        if not kind.lower().startswith("multipart/"):
            if self.body.count(b"&") > _MOST_FIELDS or self.body.count(b"%") > _MOST_ESCAPES:
                raise TooLarge("The form has too many fields or percent signs.", "Send it as JSON.")
            return dict(parse_qsl(self.body.decode(errors="replace")))
        if len(_PART_HEADER.findall(self.body)) > _MOST_FIELDS:
            raise TooLarge("The form has too many fields.", "Send it as JSON.")
        fields: list[Field] = []
        try:
            parse_form({"Content-Type": kind.encode()}, BytesIO(self.body), fields.append, lambda file: file.close())
        except ValueError:
            raise Invalid("The body is not a valid multipart form.", "Send it as JSON.") from None
        return {_text(each.field_name): _text(each.value) for each in fields}


def _text(raw: bytes | None) -> str:
    return (raw or b"").decode(errors="replace")


def storable(text: str) -> str:
    """A NUL, or half an emoji that a sender has cut, must not cost the message."""
    return UNSTORABLE.sub("\ufffd", text)


class InboundBody(BaseModel):
    """A body, or a part of one. Unknown fields are ignored, and a null counts as left out."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, raw: Any) -> Any:
        if not isinstance(raw, dict):
            return raw
        given = {name: value for name, value in raw.items() if value is not None}
        return {name: storable(value) if isinstance(value, str) else value for name, value in given.items()}


Body = TypeVar("Body", bound=InboundBody)


def read_fields(model: type[Body], raw: dict[str, Any]) -> Body:
    if count_values(raw, "The body", _MOST_LEVELS) > _MOST_VALUES:
        raise TooLarge(f"The body holds more than {_MOST_VALUES:,} values.", "Send less.")
    try:
        return model.model_validate(raw)
    except ValidationError as error:
        raise Invalid(describe(error, model, noun="field"), "Correct it and send it again.") from None


def lines(*parts: str | None) -> str:
    """The parts that are not empty, each on a line."""
    return "\n".join(filter(None, parts))


@dataclass(frozen=True)
class InboundNotice:
    """Its words may have any length. It needs a text or a title."""

    text: str
    title: str = ""
    priority: Priority = "normal"
    kind: str = "info"
    session: str = ""
    topic: str = ""
    # Tells a retry on this topic from a new event in the same words, for a sender that retries for a long time.
    event: str = ""
    # Each file's name and content.
    files: Sequence[tuple[str, bytes]] = ()
    # The fields that the format's reply repeats.
    echo: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class InboundCheckIn:
    name: str
    # None keeps the monitor's period.
    every: str | None
    # Starts the monitor if there is none, and never postpones its alarm.
    only_if_new: bool = False


@dataclass(frozen=True)
class AcceptedRequest:
    at: datetime
    # The number of the notice that it made, if it made one.
    number: int = 0
    echo: Mapping[str, Any] = field(default_factory=dict)


class InboundFormat(ABC):
    """Only translates. Tokens, limits and calling the operations are shared."""

    # A regular expression for the whole path. A group named `token` holds the token.
    pattern: ClassVar[str]
    methods: ClassVar[tuple[str, ...]] = ("POST", "PUT")
    # Whether a body that is too large loses its beginning, and is not refused.
    keeps_end_of_body: ClassVar[bool] = False

    def takes(self, request: InboundRequest) -> bool:
        """Whether a request whose path matches is meant for this format."""
        return True

    def token_in_url(self, request: InboundRequest) -> str | None:
        return request.path.get("token")

    def token_in_header(self, request: InboundRequest) -> str | None:
        """From the format's own header. Bearer and Basic work for all."""
        return None

    @abstractmethod
    def translate(self, request: InboundRequest) -> Sequence[InboundNotice | InboundCheckIn]: ...

    def reply(self, accepted: AcceptedRequest) -> Response:
        """Always 200, since several senders take 202 for a failure."""
        return JSONResponse({"id": f"n{accepted.number}"})

    def refusal(self, error: BellpullError, status: int) -> Response:
        return JSONResponse(error.to_json(), status)
