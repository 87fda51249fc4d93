"""Renders a part as Slack's rich text, whose strings are never read as markup or mentions."""

import html
from collections.abc import Iterator
from typing import Any

from bellpull.channels.chat.parts import WEB_ADDRESS, StyledPart, TextRun
from bellpull.core.text.display import cut

LABEL_CHARACTERS = 75
# Escaping can make it five times as long, and an edit's text may have 4,000 characters.
PREVIEW_CHARACTERS = 700
_SECTIONS = {"": "rich_text_section", "pre": "rich_text_preformatted", "blockquote": "rich_text_quote"}
_STYLES = {"bold": "bold", "italic": "italic", "strikethrough": "strike", "code": "code"}
_BUTTON_STYLES = {"approve": "primary", "confirm": "primary", "reject": "danger"}


def message_of(part: StyledPart) -> dict[str, Any]:
    """The content arguments of `chat.postMessage`, `chat.update` and `chat.postEphemeral`."""
    buttons = [
        {
            "type": "button",
            "text": {"type": "plain_text", "text": cut(button.label, LABEL_CHARACTERS), "emoji": False},
            "action_id": button.data,
            "value": button.data,
        }
        | ({"style": _BUTTON_STYLES[button.action]} if button.action in _BUTTON_STYLES else {})
        for button in part.buttons
    ]
    return {
        # Only notifications show this.
        "text": html.escape(cut(part.text, PREVIEW_CHARACTERS), quote=False),
        "parse": "none",
        "blocks": [rich_text(part), *([{"type": "actions", "elements": buttons}] if buttons else [])],
    }


def rich_text(part: StyledPart) -> dict[str, Any]:
    sections = [
        {"type": _SECTIONS[block.style.kind], "elements": [each for run in block.runs for each in _elements(run)]}
        for block in part.blocks()
    ]
    return {"type": "rich_text", "elements": sections}


def _elements(run: TextRun) -> Iterator[dict[str, Any]]:
    styles = {name: True for kind, name in _STYLES.items() if run.has(kind)}
    pieces = [run.text] if run.has("code") or run.has("pre") else WEB_ADDRESS.split(run.text)
    for number, piece in enumerate(pieces):
        if piece:
            element = {"type": "link", "url": piece} if number % 2 else {"type": "text", "text": piece}
            yield element | ({"style": styles} if styles else {})
