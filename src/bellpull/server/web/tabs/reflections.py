"""Reflections: the journal, with the agent's note beneath each entry. Nothing here is counted."""

from datetime import date
from typing import Any

from bellpull.assistant.journal.days import spelled
from bellpull.core.errors import Conflict
from bellpull.server.web.request import PageRequest
from bellpull.server.web.tab import FormError, Tab
from bellpull.server.web.tabs.form_values import UNTOUCHED, labelled

TAB = Tab("reflections", "Reflections")
_LABELS = {"text": "Entry", "date": "Day", "reading": "What you read", "add": "Rest day"}


def _spell(day: str) -> str:
    return spelled(date.fromisoformat(day))


@TAB.panel()
def desk(visit: PageRequest) -> dict[str, Any]:
    return {"today": visit.look("reflections_today"), "labels": _LABELS}


@TAB.panel(every=3)
def journal(visit: PageRequest) -> dict[str, Any]:
    return {"page": visit.look("reflections", after=visit.query.get("after")), "spell": _spell, "labels": _LABELS}


@TAB.panel()
def rest(visit: PageRequest) -> dict[str, Any]:
    return {"rest": visit.look("rest_days"), "spell": _spell, "labels": _LABELS}


@TAB.action()
def write(visit: PageRequest) -> str:
    entry = {"text": visit.field("text"), "date": visit.optional("date"), "reading": visit.optional("reading")}
    with labelled(_LABELS):
        return str(visit.act("write_reflection", key=visit.optional("key"), **entry)["sentence"])


@TAB.action()
def edit(visit: PageRequest) -> str:
    changes = {name: visit.optional(name) if name == "reading" else visit.field(name) for name in visit.touched()}
    if not changes:
        return UNTOUCHED
    changes |= {name: visit.optional(name) for name in ("id", "expected_version")}
    try:
        with labelled(_LABELS):
            return str(visit.act("edit_reflection", **changes)["sentence"])
    except Conflict:
        (entry,) = visit.look("reflections", id=changes["id"])["entries"]
        stale = Conflict("This entry has been changed since you saw it.", "Nothing was saved. It is now:")
        raise FormError(stale, visit.render("reflections/current.html", entry=entry, spell=_spell)) from None


@TAB.action()
def ask_again(visit: PageRequest) -> None:
    visit.act("rewrite_note", id=visit.field("id"))


@TAB.action()
def delete(visit: PageRequest) -> str:
    visit.act("delete_reflection", id=visit.field("id"))
    return "The entry is deleted."


@TAB.action()
def add_rest_day(visit: PageRequest) -> str:
    with labelled(_LABELS):
        return str(visit.act("rest_days", add=visit.field("day"))["sentence"])


@TAB.action()
def remove_rest_day(visit: PageRequest) -> str:
    return str(visit.act("rest_days", remove=visit.field("day"))["sentence"])
