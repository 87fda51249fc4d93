"""`confirm`: the agent asks for permission to do something itself."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import AfterValidator

from bellpull.core import limits
from bellpull.core.operations.fields import Arguments, Text
from bellpull.decisions.kinds import ActionKind
from bellpull.decisions.models import Decision, Json, as_text

ON_TARGET = "On:"


def _fits_on_a_card(arguments: Json) -> Json:
    if (size := len(as_text(arguments))) > limits.TEXT_CHARACTERS:
        raise ValueError(f"it has {size:,} characters as the card shows it; the limit is {limits.TEXT_CHARACTERS:,}")
    return arguments


class ConfirmPayload(Arguments):
    description: Text
    arguments: Annotated[Json, AfterValidator(_fits_on_a_card)] | None = None


class Confirm(ActionKind):
    name = "confirm"
    payload = ConfirmPayload
    objects = ("arguments",)

    def describe(self, decision: Decision) -> Sequence[tuple[str, str | None]]:
        payload = decision.payload
        return [
            ("If you approve, the agent itself will do this:", payload["description"]),
            *([("With these arguments:", as_text(payload["arguments"]))] if "arguments" in payload else []),
            (ON_TARGET, decision.target),
        ]
