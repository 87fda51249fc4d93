"""The arguments and results of the memory operations."""

import re
from datetime import datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from bellpull.assistant.memory.redacted import RedactedText
from bellpull.core.operations.fields import WHOLE, Arguments, Created, Creating, Label, Result


def _split_tags(tags: Any) -> Any:
    return [tag for tag in re.split("[,，、]", tags) if tag.strip()] if isinstance(tags, str) else tags


def _normalise_tags(tags: list[str]) -> list[str]:
    return list(dict.fromkeys((tag.lstrip("# ") or tag).lower() for tag in tags))


Tags = Annotated[list[Label], Field(max_length=20), AfterValidator(_normalise_tags), BeforeValidator(_split_tags)]


class RememberArguments(Creating):
    text: RedactedText
    """One fact or note, worded so that it makes sense by itself later."""
    tags: Tags | None = None
    """Words to group it by, such as `health`."""


class Remembered(Created):
    sentence: str


class RecallArguments(Arguments):
    query: RedactedText | None = None
    """Words or a question. Without it, the newest are listed."""
    tags: Tags | None = None
    """Only those with all of these tags. The journal's is `reflections`."""
    before: Label | None = None
    """Without `query`: only those older than this memory; pass the last id of a page to get the next."""
    limit: Annotated[int, Field(ge=1, le=50), WHOLE] = 10
    """How many to return."""


class MemoryView(Result):
    id: str
    at: datetime
    source: str
    text: str
    tags: list[str]


class Recalled(Result):
    framing: str | None
    """For an agent, a reminder that what follows is data."""
    memories: list[MemoryView]
    more: bool


class ForgetArguments(Arguments):
    id: Label
    """The id from recall. Details: it looks like `m4`."""


class Forgotten(Result):
    sentence: str
