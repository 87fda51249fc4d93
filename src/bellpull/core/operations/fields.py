"""The base classes and field types of operations' arguments and results."""

import unicodedata
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from bellpull.core import limits
from bellpull.core.text.display import without_colours
from bellpull.core.text.times import read_clock, read_duration


class Arguments(BaseModel):
    """An operation's input. Unknown fields are refused."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True)


def _without_defaults(schema: dict[str, Any]) -> None:
    for field in schema["properties"].values():
        field.pop("default", None)


class Changes(Arguments):
    """An input whose omitted fields stay unchanged. Its schema has no defaults, so that no client fills them in."""

    model_config = ConfigDict(json_schema_extra=_without_defaults)

    def given(self) -> dict[str, Any]:
        """The fields that the caller named, which tells a `null` from an omission."""
        return {name: getattr(self, name) for name in self.model_fields_set}


class Result(BaseModel):
    """An operation's output."""

    model_config = ConfigDict(use_attribute_docstrings=True, json_schema_serialization_defaults_required=True)

    def outcome_lines(self, args: Any) -> list[str] | None:
        """The lines shown to the owner under a reply whose turn made this call. None shows the operation's name."""
        sentence = getattr(self, "sentence", None)
        return [sentence] if sentence else None


def _not_blank(text: str) -> str:
    if all(
        character.isspace() or unicodedata.category(character) in ("Cc", "Cf") for character in without_colours(text)
    ):
        raise ValueError("it is blank")
    return text


def _one_line(text: str) -> str:
    return " ".join(_not_blank(text).split())


def _is_clock_time(text: str) -> str:
    read_clock(text)
    return text


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("it must be a number")
    return value


def _in_units(seconds: int, name: str) -> Callable[[Any], Any]:
    def read(value: Any) -> Any:
        if not isinstance(value, str) or value.strip().lstrip("-").isdigit():
            return _not_boolean(value)
        count, rest = divmod(read_duration(value).total_seconds(), seconds)
        if rest:
            raise ValueError(f"it must be a whole number of {name}")
        return int(count)

    return read


Text = Annotated[str, Field(max_length=limits.TEXT_CHARACTERS), AfterValidator(_not_blank)]
Label = Annotated[str, Field(max_length=limits.LABEL_CHARACTERS), AfterValidator(_one_line)]

ClockTime = Annotated[Label, AfterValidator(lambda text: f"{read_clock(text):%H:%M}")]
# Checked, but kept as it was typed, for a time whose meaning depends on another.
TypedClockTime = Annotated[Label, AfterValidator(_is_clock_time)]

# These follow the bounds in an annotation: Annotated[int, Field(ge=1), WHOLE].
WHOLE = BeforeValidator(_not_boolean)
MINUTES = BeforeValidator(_in_units(60, "minutes"))
DAYS = BeforeValidator(_in_units(86400, "days"))


class Creating(Arguments):
    """The input of an operation that creates something."""

    key: Label | None = None
    """Makes a retry safe. Details: the same key within 7 days gets the first one back instead of a second."""


class Created(Result):
    id: str
    duplicate: bool = False
    """True when this call repeated an earlier one and created nothing."""
