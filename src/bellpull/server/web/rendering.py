"""Sets up the templates, with filters that escape users' and agents' text."""

import hashlib
import re
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markdown_it import MarkdownIt
from markupsafe import Markup, escape

from bellpull.core.text.display import cut, printable
from bellpull.core.text.times import show_moment

STATIC = Path(__file__).with_name("static")
_ON_THE_PAGE = {
    "channels test": ("/settings#channels", "Settings"),
    "telegram pair": ("/settings#telegram", "Settings"),
    "triggers cancel": ("/rules", "Rules"),
    "reject": ("/decisions", "Decisions"),
}

_MARKDOWN = MarkdownIt("js-default", {"breaks": True}).disable("image")
_MARKDOWN.validateLink = lambda url: re.match(r"https?://|mailto:", url, re.IGNORECASE) is not None  # type: ignore[method-assign]


def markdown(text: str) -> Markup:
    """Render Markdown with no raw HTML or images. A link shows its address, and headings become the smallest kind."""
    tokens = _MARKDOWN.parse(printable(text))
    for token in tokens:
        if token.type.startswith("heading_"):
            token.tag = "h6"
        token.attrs.pop("style", None)
        for child in token.children or ():
            if child.type == "link_open":
                child.attrs |= {"rel": "noopener noreferrer nofollow", "target": "_blank", "title": child.attrs["href"]}
    # An entity such as &#x202e; becomes a control character only now.
    return Markup(
        f'<div class="prose" dir="auto">{printable(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}))}</div>'
    )


@pass_context
def _moment(context: Context, moment: str) -> Markup:
    """Render an ISO 8601 time in the shortest form that is clear today."""
    at, request = datetime.fromisoformat(moment), context["request"]
    return Markup('<time datetime="{}" title="{:%A %Y-%m-%d %H:%M:%S %z}">{}</time>').format(
        moment, at, show_moment(at, request.now, request.zone)
    )


def _sentence(text: str) -> Markup:
    """Render one of bellpull's own sentences, whose only markup is `code`."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(printable(text)))))


def _advice(text: str) -> Markup:
    """Render a sentence, adding a link after each command whose job a tab can do."""
    html = str(_sentence(text))
    for command, (path, label) in _ON_THE_PAGE.items():
        html = re.sub(f"<code>bellpull {command}[^<]*</code>", rf'\g<0> (or <a href="{path}">in {label}</a>)', html)
    return Markup(html)


def _as_text(value: Any) -> Any:
    if value is None:
        return ""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


@cache
def _asset(name: str) -> str:
    """A static file's address, which changes with its content so that it can be cached for ever."""
    return f"/static/{name}?v={hashlib.sha256((STATIC / name).read_bytes()).hexdigest()[:10]}"


def environment() -> Environment:
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        finalize=_as_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {"markdown": markdown, "moment": _moment, "sentence": _sentence, "advice": _advice, "cut": cut}
    # `typed` is for a field's value, which must come back exactly as it was.
    templates.filters["typed"] = escape
    templates.globals["asset"] = _asset
    return templates
