"""Writes the title that a person sees: who a message is from, and what it is about."""

from collections.abc import Sequence

from bellpull.notices.models import Notice, NoticeShape

NAMED_SOURCES = 3
# These say nothing about the matter.
_PLAIN_KINDS = ("info", "answer", "voice", "reminder")


def headline(origin: str | None, title: str | None, members: Sequence[Notice]) -> str | None:
    """A notice with no title is described by its kind, such as `Done` or `Alarm`."""
    first = members[0]
    if origin:
        kind = None if first.kind in _PLAIN_KINDS else first.kind.replace("_", " ").capitalize()
        return " · ".join(filter(None, [origin, title or kind]))
    if len(members) == 1:
        return title
    if first.shape is NoticeShape.RING:
        return "Reminders"
    sources = list(dict.fromkeys(notice.source for notice in sorted(members)))
    others = len(sources) - NAMED_SOURCES
    return f"{title} from {', '.join(sources[:NAMED_SOURCES])}" + (f" and {others:,} more" if others > 0 else "")
