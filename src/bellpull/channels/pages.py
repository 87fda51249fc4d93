"""Splits a message into pages of plain text, for services that take a title and a body."""

from dataclasses import dataclass

from bellpull.core.interfaces.channel import REPEAT_NOTE, Message
from bellpull.core.text.markdown import one_line, render_plain
from bellpull.core.text.splitting import Cost, slices_of

# Services refuse a blank body, and a text of nothing but colour codes renders as one.
BLANK = "(no text)"
_COUNTER_ROOM = len(" (9999/9999)")


@dataclass(frozen=True)
class TextPage:
    """`title` may be empty. A page is never both silent and urgent."""

    title: str
    text: str
    silent: bool
    urgent: bool


@dataclass(frozen=True)
class PageLimits:
    """What a service can hold, in the units of `cost`. A `title_limit` of 0 means that it has no titles."""

    title_limit: int
    body_limit: int
    cost: Cost = len
    newline: str = "\n"

    def paginate(self, message: Message) -> list[TextPage]:
        """Every page repeats the title and is numbered there. A title that does not fit opens the text instead."""
        title, text = one_line(message.title), render_plain(message.text)
        if title and self._measure(title) + _COUNTER_ROOM > self.title_limit:
            title, text = "", f"{title}\n{text}"
        text = text.replace("\n", self.newline)
        room = self.body_limit - self._measure(self._note)
        texts = [text[piece] for piece in slices_of(text, room, self.cost)] or [BLANK]
        numbered = len(texts) > 1 and self.title_limit >= _COUNTER_ROOM
        return [
            TextPage(
                title=f"{title} ({number}/{len(texts)})".lstrip() if numbered else title,
                text=piece,
                silent=message.silent,
                urgent=message.urgent and not message.silent,
            )
            for number, piece in enumerate(texts, start=1)
        ]

    def body(self, page: TextPage, *, repeat: bool) -> str:
        return self._note + page.text if repeat else page.text

    @property
    def _note(self) -> str:
        return REPEAT_NOTE + self.newline

    def _measure(self, text: str) -> int:
        return sum(map(self.cost, text))
