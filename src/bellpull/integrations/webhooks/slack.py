"""Slack's incoming webhooks: text, blocks and attachments, as JSON or in the form field `payload`."""

import re
from collections.abc import Sequence

from starlette.responses import PlainTextResponse, Response

from bellpull.core.errors import BellpullError, Forbidden, Invalid, Unauthorized
from bellpull.core.json_input import read_object
from bellpull.integrations.webhooks.format import (
    AcceptedRequest,
    InboundBody,
    InboundFormat,
    InboundNotice,
    InboundRequest,
    Items,
    lines,
    read_fields,
)

_REFERENCE = re.compile(r"<((?:https?://|mailto:|[@#!])[^<>|\s]*)(?:\|([^<>]*))?>")
# The elements of these run on in one line.
_INLINE = {"rich_text_section": "", "rich_text_quote": "", "rich_text_preformatted": "", "context": " "}


class SlackBlock(InboundBody):
    """A block, an element or a text object. Only its words and links are kept."""

    type: str = ""
    text: "SlackBlock | str" = ""
    url: str = ""
    image_url: str = ""
    alt_text: str = ""
    fields: Items["SlackBlock"] = ()
    elements: Items["SlackBlock | str"] = ()
    rows: Items[Items["SlackBlock | None"]] = ()
    accessory: "SlackBlock | None" = None

    def words(self) -> str:
        return lines(
            _link(_words(self.text) or self.alt_text, self.url or self.image_url),
            *map(_words, self.fields),
            _INLINE.get(self.type, "\n").join(map(_words, self.elements)),
            *(" | ".join(map(_words, row)) for row in self.rows),
            _words(self.accessory),
        )


class SlackField(InboundBody):
    title: str = ""
    value: str | bool = ""


class SlackAttachment(InboundBody):
    fallback: str = ""
    pretext: str = ""
    author_name: str = ""
    title: str = ""
    title_link: str = ""
    text: str = ""
    fields: Items[SlackField] = ()
    blocks: Items[SlackBlock] = ()
    actions: Items[SlackBlock] = ()
    image_url: str = ""
    footer: str = ""

    def words(self) -> str:
        fields = (": ".join(filter(None, (each.title, str(each.value)))) for each in self.fields)
        main = lines(_link(self.title, self.title_link), self.text, *fields, *map(_words, self.blocks))
        rest = (self.author_name, *map(_words, self.actions), self.image_url, self.footer)
        return lines(self.pretext, main or self.fallback, *rest)


class SlackPost(InboundBody):
    text: str = ""
    channel: str = ""
    blocks: Items[SlackBlock] = ()
    attachments: Items[SlackAttachment] = ()


class SlackFormat(InboundFormat):
    pattern = r"/in/slack(?:/(?P<token>[^/]+))?/?"

    def translate(self, request: InboundRequest) -> Sequence[InboundNotice]:
        raw = request.json_or_form()
        if isinstance(raw.get("payload"), str):
            raw = read_object(raw["payload"], "`payload`", strict=False)
        sent = read_fields(SlackPost, raw)
        blocks = list(sent.blocks)
        title = blocks.pop(0).words() if blocks and blocks[0].type == "header" else ""
        shown = lines(*map(_words, blocks))
        # Beside blocks, `text` is a summary for notifications, and often repeats one of them.
        summary = "" if sent.text in lines(title, shown) else sent.text
        text = lines(summary, shown, *(each.words() for each in sent.attachments))
        return [InboundNotice(_markdown(text), _markdown(title), session=sent.channel)]

    def reply(self, accepted: AcceptedRequest) -> Response:
        return PlainTextResponse("ok")

    def refusal(self, error: BellpullError, status: int) -> Response:
        code = error.code
        if isinstance(error, Unauthorized | Forbidden):
            code, status = "invalid_token", 403
        elif isinstance(error, Invalid):
            code = "no_text" if error.reason == "empty" else "invalid_payload"
        return PlainTextResponse(f"{code}: {error}", status)


def _words(part: SlackBlock | str | None) -> str:
    return part.words() if isinstance(part, SlackBlock) else part or ""


def _link(label: str, address: str) -> str:
    return f"{label} ({address})" if label and address and label != address else label or address


def _markdown(text: str) -> str:
    """Slack's emphasis and code already read as Markdown. Its links, mentions and escapes do not."""
    text = _REFERENCE.sub(lambda found: _reference(found[1], found[2] or ""), text)
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _reference(target: str, label: str) -> str:
    return label or target.replace("!", "@") if target[0] in "@#!" else _link(label, target)
