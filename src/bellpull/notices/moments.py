"""Reads an operation's argument that holds a time, such as an expiry, as the owner would mean it."""

from datetime import datetime

from bellpull.core.errors import Invalid
from bellpull.core.operations import Call
from bellpull.core.zone import ZoneChoice, owner_zone
from bellpull.when import WhenError, read_moment


def moment_argument(name: str, text: str, call: Call, *, past: bool = False, now: datetime | None = None) -> datetime:
    """Its meaning depends on the owner's zone and language, so validation cannot read it."""
    local, choice = (now or call.now).astimezone(owner_zone(call.tx)), ZoneChoice.load(call.tx)
    try:
        return read_moment(text, local, past=past, date_order=choice.date_order, language=choice.language)
    except WhenError as error:
        raise Invalid(f"`{name}`: {error.message}", error.hint) from None
