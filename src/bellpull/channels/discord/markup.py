"""Renders a part in Discord's Markdown, escaping whatever in the text itself would be read as markup or a mention."""

import re
from itertools import groupby
from typing import Any

from bellpull.channels.chat.parts import WEB_ADDRESS, StyledPart, TextBlock, TextRun
from bellpull.core.text.display import cut

LABEL_CHARACTERS = 80
ROW_BUTTONS = 5
NO_EMBEDS, EPHEMERAL, SILENT = 1 << 2, 1 << 6, 1 << 12

# Marks that count anywhere, an emoji's name, and what begins a heading, quotation or list.
_MARKUP = re.compile(r"(^ *\d+(?=\.)|^ *(?=[-+#>])|(?=[\\*_~`|\[<@]|:(?!\d\d:)[\w+-]+:))(.)", re.MULTILINE)
# Discord cannot nest them all, so a run gets the first that it has.
_MARKS = {"code": "`", "strikethrough": "~~", "bold": "**", "italic": "*"}
_INVISIBLE = "\u200b"
_BUTTON_STYLES = {"approve": 3, "confirm": 3, "reject": 4}
_GREY = 2


def message_of(part: StyledPart, flags: int = 0) -> dict[str, Any]:
    """The body of a new message or an edit."""
    buttons = [
        {
            "type": 2,
            "style": _BUTTON_STYLES.get(button.action, _GREY),
            "label": cut(button.label, LABEL_CHARACTERS),
            "custom_id": button.data,
        }
        for button in part.buttons
    ]
    rows = [buttons[start : start + ROW_BUTTONS] for start in range(0, len(buttons), ROW_BUTTONS)]
    return {
        "content": content_of(part),
        "components": [{"type": 1, "components": row} for row in rows],
        "allowed_mentions": {"parse": []},
        "flags": NO_EMBEDS | flags,
    }


def content_of(part: StyledPart) -> str:
    return "\n".join(map(_block, part.blocks()))


def _block(block: TextBlock) -> str:
    if block.style.kind == "pre":
        # Nothing can be escaped inside code, so code that holds a fence is shown as ordinary text.
        return _escape(block.text) if "```" in block.text else f"```{block.style.language}\n{block.text}\n```"
    written = ""
    for mark, runs in groupby(block.runs, _mark_of):
        piece = "\n".join(_marked(line, mark) for line in "".join(run.text for run in runs).split("\n"))
        written += _INVISIBLE * (written[-1:] == piece[:1] == "*") + piece
    return re.sub("(?m)^", "> ", written) if block.style.kind == "blockquote" else written


def _mark_of(run: TextRun) -> str:
    return next((mark for kind, mark in _MARKS.items() if run.has(kind)), "")


def _marked(line: str, mark: str) -> str:
    words = line.strip()
    if not (mark and words) or (mark == "`" and "``" in line):
        return _escape(line)
    if mark == "`":
        return f"`` {line} ``" if "`" in line else f"`{line}`"
    return line.replace(words, f"{mark}{_escape(words)}{mark}", 1)


def _escape(text: str) -> str:
    """A backslash would become part of an address, so angle brackets protect those."""
    pieces = WEB_ADDRESS.split(text)
    return "".join(f"<{each}>" if number % 2 else _MARKUP.sub(r"\1\\\2", each) for number, each in enumerate(pieces))
