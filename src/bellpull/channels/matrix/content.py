"""Renders a part as the content of a Matrix message. Reactions stand in for buttons."""

import html
from collections.abc import Sequence
from typing import Any

from bellpull.channels.chat.parts import StyledPart, TextBlock, TextRun
from bellpull.core.interfaces.attachment import Attachment
from bellpull.core.interfaces.channel import Button
from bellpull.core.text.display import cut

# The field of a message's content that maps each reaction to its `Button.data`.
BUTTONS = "bellpull.buttons"
_KEYS = {"approve": "✅", "confirm": "✅", "done": "✅", "reject": "❌", "mute": "🔕", "allow_session": "🔁"}
_NUMBERS = [*(f"{digit}\ufe0f\u20e3" for digit in range(1, 10)), "🔟"]
_TAGS = {"code": "code", "bold": "strong", "italic": "em", "strikethrough": "del"}


def plain_key(key: str) -> str:
    """Apps differ in whether they add the mark that asks for an emoji's coloured form."""
    return key.replace("\ufe0f", "")


def reactions_for(buttons: Sequence[Button]) -> dict[str, Button]:
    """A tick for yes, a cross for no, and numbers for the rest."""
    keyed: dict[str, Button] = {}
    numbers = iter([*_NUMBERS, *map(str, range(11, len(buttons) + 1))])
    for button in buttons:
        key = _KEYS.get(button.action)
        keyed[key if key and key not in keyed else next(numbers)] = button
    return keyed


def content_of(part: StyledPart) -> dict[str, Any]:
    reactions = reactions_for(part.buttons)
    legend = "  ·  ".join(f"{key} {button.label}" for key, button in reactions.items())
    return {
        # The default push rules keep a notice silent.
        "msgtype": "m.notice" if part.silent else "m.text",
        "body": "\n\n".join(filter(None, [part.text, legend])),
        "format": "org.matrix.custom.html",
        "formatted_body": "".join(map(_block, part.blocks())) + (f"<p>{html.escape(legend)}</p>" if legend else ""),
        # With this, no word in the text counts as a mention.
        "m.mentions": {},
    } | ({BUTTONS: {plain_key(key): button.data for key, button in reactions.items()}} if reactions else {})


def notice(text: str) -> dict[str, Any]:
    return {"msgtype": "m.notice", "body": text, "m.mentions": {}}


def file_content(file: Attachment, caption: str, address: str) -> dict[str, Any]:
    info = {"mimetype": file.media_type, "size": len(file.content)}
    kind = "m.image" if file.is_image else "m.file"
    return notice(caption) | {"msgtype": kind, "filename": file.name, "url": address, "info": info}


def edit_of(message: str, content: dict[str, Any]) -> dict[str, Any]:
    """Its own body is for apps that cannot show edits."""
    relation = {"rel_type": "m.replace", "event_id": message}
    return notice(f"* {cut(content['body'], 2000)}") | {"m.new_content": content, "m.relates_to": relation}


def _block(block: TextBlock) -> str:
    if block.style.kind == "pre":
        language = f' class="language-{html.escape(block.style.language)}"' if block.style.language else ""
        return f"<pre><code{language}>{html.escape(block.text)}</code></pre>"
    tag = block.style.kind or "p"
    return f"<{tag}>{''.join(map(_run, block.runs))}</{tag}>"


def _run(run: TextRun) -> str:
    written = html.escape(run.text, quote=False).replace("\n", "<br>")
    for kind, tag in _TAGS.items():
        written = f"<{tag}>{written}</{tag}>" if run.has(kind) else written
    return written
