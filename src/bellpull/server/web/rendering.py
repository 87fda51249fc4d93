"""Sets up the templates, with filters that escape users' and agents' text."""

import hashlib
import re
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup, escape

from bellpull.core.callers import is_owners_source
from bellpull.core.text.display import counted, cut, excerpt, file_size, printable
from bellpull.core.text.times import zone_label
from bellpull.decisions.cards import spelled_out
from bellpull.decisions.models import as_text
from bellpull.server.web.cards import difference, fingerprint
from bellpull.server.web.request import PageRequest
from bellpull.server.web.text import around_hit, linked, marked, prose, verbatim

STATIC = Path(__file__).with_name("static")
_ON_THE_PAGE = {
    "channels test": ("/settings#channels", "Settings"),
    "(?:telegram|slack|discord) pair": ("/settings#chats", "Settings"),
    "triggers cancel": ("/rules", "Reminders"),
    "reject": ("/inbox", "Inbox"),
    "settings location": ("/settings#place", "Settings"),
}
_FILTERS = (
    prose,
    verbatim,
    marked,
    around_hit,
    cut,
    excerpt,
    counted,
    file_size,
    spelled_out,
    as_text,
    difference,
    fingerprint,
)
_NEAR_DAYS = {-1: "yesterday", 0: "today", 1: "tomorrow"}


@pass_context
def _days_away(context: Context, moment: str) -> int:
    request: PageRequest = context["request"]
    at, now = (each.astimezone(request.zone).date() for each in (datetime.fromisoformat(moment), request.now))
    return (at - now).days


@pass_context
def _moment(context: Context, moment: str) -> Markup:
    """Render an ISO 8601 time with its day and zone."""
    request: PageRequest = context["request"]
    at = datetime.fromisoformat(moment).astimezone(request.zone)
    year = "" if at.year == request.now.astimezone(request.zone).year else f" {at.year}"
    day = _NEAR_DAYS.get(_days_away(context, moment), f"{at:%a} {at.day} {at:%b}{year}")
    return Markup('<time datetime="{}" title="{:%A %Y-%m-%d %H:%M:%S %z}">{} {:%H:%M} {}</time>').format(
        moment, at, day, at, zone_label(at)
    )


def _sentence(text: str) -> Markup:
    """Render one of bellpull's own sentences, whose only markup is `code`."""
    parts = re.split("`([^`]+)`", printable(text))
    return Markup().join(
        Markup("<code>{}</code>").format(part) if index % 2 else linked(part) for index, part in enumerate(parts)
    )


def _advice(text: str) -> Markup:
    """Render a sentence, adding a link after each command whose job a tab can do."""
    html = str(_sentence(text))
    for command, (path, label) in _ON_THE_PAGE.items():
        html = re.sub(f"<code>bellpull {command}[^<]*</code>", rf'\g<0> (or <a href="{path}">in {label}</a>)', html)
    return Markup(html)


def _who(source: str) -> str:
    return "you" if is_owners_source(source) else source


def _printed(value: Any) -> Any:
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
        finalize=_printed,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {each.__name__: each for each in _FILTERS}
    templates.filters |= {
        "moment": _moment,
        "days_away": _days_away,
        "sentence": _sentence,
        "advice": _advice,
        "who": _who,
    }
    # `typed` is for a field's value, which must come back exactly as it was.
    templates.filters["typed"] = escape
    templates.globals["asset"] = _asset
    return templates
