"""Chooses the buttons of a message."""

from collections.abc import Sequence

from bellpull.core.interfaces.channel import Button
from bellpull.core.text.display import cut
from bellpull.notices.models import Notice, NoticeShape

DONE, MUTE = "done", "mute"


def buttons_for(members: Sequence[Notice]) -> tuple[Button, ...]:
    """A card or a reminder has its own. Any others are for the whole message, and have its first notice's id."""
    first = min(members)
    if first.subject and first.buttons and all(notice.subject == first.subject for notice in members):
        return tuple(Button(label, first.subject, action) for label, action in first.buttons)
    if first.shape is NoticeShape.RING:
        return (Button("All done", first.id, DONE),)
    sources = {notice.source for notice in members if notice.ruled}
    if not sources:
        return ()
    whom = cut(sources.pop(), 20) if len(sources) == 1 else "a source"
    return Button("Done", first.id, DONE), Button(f"Mute {whom} for a day", first.id, MUTE)
