"""Renders a message as Telegram takes it: text and a list of entities (styles), so that nothing needs escaping."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby
from typing import Any

from bellpull.channels.pages import BLANK
from bellpull.core.interfaces.channel import REPEAT_NOTE, Button, Message, Speech
from bellpull.core.interfaces.interactive_channel import ChatPart
from bellpull.core.text.markdown import BOLD, CODE, PLAIN, QUOTE, Style, StyledText, Styles, one_line, render_styled
from bellpull.core.text.splitting import slices_of, utf16_units

# Telegram counts either code points or UTF-16 units, and this is safe for both.
TEXT_UNITS = 4096
CAPTION_UNITS = 1024
# Telegram ignores any further ones, so code would become text with commands and links to tap.
MOST_ENTITIES = 100
# Kept free in a message with buttons, for the line that says what became of it.
STATUS_UNITS = 300
# Buttons share a row while their labels together fit a phone's width.
ROW_CHARACTERS = 32
_NOTE = f"{REPEAT_NOTE}\n\n"
# Telegram turns these into links that act within the app, except inside code.
_APP_LINK = re.compile(r"(?:tg|ton|tonsite)://\S+", re.IGNORECASE)


@dataclass(frozen=True, order=True)
class Entity:
    """`offset` and `length` are in UTF-16 units."""

    offset: int
    length: int
    style: Style

    def to_json(self, shift: int) -> dict[str, Any]:
        language = {"language": self.style.language} if self.style.language else {}
        return {"type": self.style.kind, "offset": self.offset + shift, "length": self.length, **language}


@dataclass(frozen=True, kw_only=True)
class TelegramPart(ChatPart):
    entities: tuple[Entity, ...] = ()
    # With this it is a voice message, and the text is its caption.
    speech: Speech | None = None

    def to_json(self, *, repeat: bool, remark: str = "") -> dict[str, Any]:
        """The arguments of `sendMessage` or `sendVoice`, except the chat and the audio."""
        note = _NOTE if repeat else ""
        if remark and utf16_units(f"{note}{remark}\n\n{self.text}") <= TEXT_UNITS:
            note += f"{remark}\n\n"
        content = self._content(note)
        if self.speech:
            content = {
                "caption": content["text"],
                "caption_entities": content["entities"],
                "duration": self.speech.seconds,
            }
        keyboard = {"reply_markup": _keyboard(self.buttons)} if self.buttons else {}
        return content | {"disable_notification": self.silent} | keyboard

    def to_edit(self) -> dict[str, Any]:
        """The arguments of `editMessageText` that put this part in another's place."""
        return self._content("") | {"reply_markup": _keyboard(self.buttons)}

    def with_status(self, line: str) -> dict[str, Any]:
        """The arguments of `editMessageText` that add a bold last line and take the buttons away."""
        kept = f"{self.text}\n\n"
        start = utf16_units(kept)
        if utf16_units(line) > TEXT_UNITS - start:
            line = line.encode("utf-16-le")[: 2 * (TEXT_UNITS - start - 1)].decode("utf-16-le", "ignore") + "…"
        # One entity for the whole line, since a part with buttons keeps room for only one.
        added = [Entity(start, utf16_units(line), CODE if _APP_LINK.search(line) else BOLD)] if line else []
        return replace(self, text=kept + line, entities=(*self.entities, *added), buttons=()).to_edit()

    def _content(self, note: str) -> dict[str, Any]:
        return {
            "text": note + self.text,
            "entities": [entity.to_json(utf16_units(note)) for entity in self.entities[:MOST_ENTITIES]],
            "link_preview_options": {"is_disabled": True},
        }


def _keyboard(buttons: Sequence[Button]) -> dict[str, Any]:
    keys = [{"text": button.label, "callback_data": button.data} for button in buttons]
    narrow = 0 < len(keys) <= 4 and sum(len(button.label) for button in buttons) <= ROW_CHARACTERS
    return {"inline_keyboard": [keys] if narrow else [[key] for key in keys]}


def split_message(message: Message) -> list[TelegramPart]:
    """The title is a bold first line. A voice message's caption is as much of the written message as fits."""
    body = render_styled(message.text)
    if title := one_line(message.title):
        body = StyledText([*title, "\n", *body.characters], [*[PLAIN | {BOLD}] * len(title), PLAIN, *body.styles])
    if not message.speech:
        return split_styled(body, message.buttons, silent=message.silent)
    (text, entities), *rest = _pieces(body.text, body.styles, CAPTION_UNITS - utf16_units(f"{_NOTE}…"), MOST_ENTITIES)
    return [TelegramPart(text=text + "…" * bool(rest), entities=entities, silent=message.silent, speech=message.speech)]


def split_styled(body: StyledText, buttons: tuple[Button, ...], *, silent: bool = False) -> list[TelegramPart]:
    """A style that spans a cut continues in the next part."""
    room = TEXT_UNITS - (STATUS_UNITS if buttons else utf16_units(_NOTE))
    pieces = list(_pieces(body.text, body.styles, room, MOST_ENTITIES - 1 if buttons else MOST_ENTITIES))
    *first, last = [TelegramPart(text=text, entities=each, silent=silent) for text, each in pieces or [(BLANK, ())]]
    return [*first, replace(last, buttons=buttons)]


def _pieces(text: str, styles: list[Styles], units: int, most: int) -> Iterator[tuple[str, tuple[Entity, ...]]]:
    """Cut a text into pieces that each have at most `units` UTF-16 units and `most` entities."""
    for piece in slices_of(text, units, utf16_units):
        rest, rest_styles = text[piece], styles[piece]
        while len(entities := _entities(rest, rest_styles)) > most:
            head = slices_of(rest, entities[most].offset, utf16_units)[0]
            yield from _pieces(rest[head], rest_styles[head], units, most)
            rest, rest_styles = rest[head.stop :], rest_styles[head.stop :]
        if rest.strip():
            yield rest, entities


def _entities(text: str, styles: list[Styles]) -> tuple[Entity, ...]:
    for link in _APP_LINK.finditer(text):
        styles[link.start() : link.end()] = [each | {CODE} for each in styles[link.start() : link.end()]]
    allowed = {each: _allowed(each) for each in set(styles)}
    offsets = [0, *accumulate(map(utf16_units, text))]
    opened: dict[Style, int] = {}
    entities = []
    at = 0
    for current, run in groupby([*map(allowed.__getitem__, styles), PLAIN]):
        for style in opened.keys() - current:
            start = opened.pop(style)
            entities.append(Entity(start, offsets[at] - start, style))
        opened |= dict.fromkeys(current - opened.keys(), offsets[at])
        at += len(list(run))
    return tuple(sorted(entities))


def _allowed(styles: Styles) -> Styles:
    """The styles that Telegram allows together: code may lie inside a quote, and combines with nothing else."""
    if blocks := frozenset(style for style in styles if style.kind == "pre"):
        return blocks
    return styles & {CODE, QUOTE} if CODE in styles else styles
