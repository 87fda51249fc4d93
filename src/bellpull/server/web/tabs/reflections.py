"""The Journal tab: its entries, with the agent's note beneath each. It shows no counts or streaks."""

from datetime import date
from typing import Any

from bellpull.assistant.journal.days import format_day
from bellpull.core.errors import Conflict
from bellpull.server.web.refusals import FormError
from bellpull.server.web.request import PageRequest
from bellpull.server.web.tab import Tab
from bellpull.server.web.tabs.form_values import NOTHING_CHANGED

TAB = Tab("reflections", "Journal")
_LABELS = {"text": "Entry", "date": "Day", "reading": "What you read", "add": "Rest day"}


def _spell(day: str) -> str:
    return format_day(date.fromisoformat(day))


@TAB.panel()
def desk(request: PageRequest) -> dict[str, Any]:
    return {"today": request.read("reflections_today"), "labels": _LABELS}


@TAB.panel(every=3)
def journal(request: PageRequest) -> dict[str, Any]:
    page = request.read("reflections", after=request.query.get("after"))
    return {"page": page, "spell": _spell, "labels": _LABELS}


@TAB.panel()
def rest(request: PageRequest) -> dict[str, Any]:
    return {"rest": request.read("rest_days"), "spell": _spell, "labels": _LABELS}


@TAB.action(_LABELS)
def write(request: PageRequest) -> str:
    entry = {"text": request.field("text"), "date": request.optional("date"), "reading": request.optional("reading")}
    return request.submit("write_reflection", key=request.optional("key"), **entry)


@TAB.action(_LABELS)
def edit(request: PageRequest) -> str:
    changes = {name: request.optional(name) if name == "reading" else request.field(name) for name in request.touched()}
    if not changes:
        return NOTHING_CHANGED
    changes |= {name: request.optional(name) for name in ("id", "expected_version")}
    try:
        return request.submit("edit_reflection", **changes)
    except Conflict:
        (entry,) = request.read("reflections", id=changes["id"])["entries"]
        stale = Conflict("This entry has been changed since you saw it.", "Nothing was saved. It is now:")
        raise FormError(stale, request.render("reflections/current.html", entry=entry, spell=_spell)) from None


@TAB.action()
def ask_again(request: PageRequest) -> None:
    request.call("rewrite_note", id=request.field("id"))


@TAB.action()
def delete(request: PageRequest) -> str:
    request.call("delete_reflection", id=request.field("id"))
    return "The entry is deleted."


@TAB.action(_LABELS)
def add_rest_day(request: PageRequest) -> str:
    return request.submit("rest_days", add=request.field("day"))


@TAB.action()
def remove_rest_day(request: PageRequest) -> str:
    return request.submit("rest_days", remove=request.field("day"))
