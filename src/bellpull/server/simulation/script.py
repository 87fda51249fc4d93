"""Reads a simulation's steps, one JSON object a line."""

from typing import Any, Self

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, ValidationError, model_validator

from bellpull.core.callers import Caller, Role
from bellpull.core.errors import Invalid
from bellpull.core.json_input import read_object
from bellpull.core.validation import describe

CONTROLS = ("stop", "start", "channel_down", "channel_up", "end")
_EXAMPLE = (
    'A step looks like {"at": "2027-01-13T23:30:00-05:00", "as": "worker", "op": "notify_user", "args": {"text": "Hi"}}'
)


class Step(BaseModel):
    model_config = ConfigDict(extra="forbid")

    at: AwareDatetime
    op: str
    actor: str | None = Field(None, alias="as", pattern=r"^[^\x00-\x1f]*$")
    args: dict[str, Any] = {}
    save: str | None = None

    @model_validator(mode="after")
    def _check_fields(self) -> Self:
        if not 1971 <= self.at.year < 9000:
            raise ValueError("`at` is out of range")
        if self.op in CONTROLS:
            if self.args or self.save:
                raise ValueError(f"`{self.op}` takes no arguments")
        elif self.actor is None:
            raise ValueError(f"an operation needs `as`; only {', '.join(CONTROLS)} do not")
        elif self.actor.partition(":")[0] not in list(Role):
            raise ValueError(f"`as` is ROLE or ROLE:SOURCE, and the roles are {', '.join(Role)}")
        return self

    @property
    def caller(self) -> Caller:
        role, _, source = (self.actor or "").partition(":")
        return Caller(Role(role), source or role, "simulation")


def read_script(text: str) -> dict[int, Step]:
    """The steps by line number. The whole script is checked before any of it runs."""
    steps: dict[int, Step] = {}
    last: Step | None = None
    for number, line in enumerate(text.split("\n"), start=1):
        if not line.strip():
            continue
        try:
            step = Step.model_validate(read_object(line, f"Line {number}"))
        except ValidationError as error:
            raise Invalid(f"Line {number}: {describe(error, Step, noun='field')}", _EXAMPLE) from None
        if last and step.at < last.at:
            raise Invalid(f"Line {number} is earlier than the step before it.", "Put the steps in time order.")
        if last and last.op == "end":
            raise Invalid(f"Line {number} comes after `end`.", "Make `end` the last step.")
        steps[number] = last = step
    if not steps:
        raise Invalid("The script has no steps.", _EXAMPLE)
    return steps
