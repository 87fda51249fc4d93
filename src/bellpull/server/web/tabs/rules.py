"""Rules and follow-ups: everything that is standing, and the forms that add to it."""

from datetime import datetime
from typing import Any

from bellpull.core.errors import Conflict, Invalid, TooLarge
from bellpull.server.web.request import PageRequest
from bellpull.server.web.tab import FormError, Tab

TAB = Tab("rules", "Rules and follow-ups")
PAGE = 50


@TAB.panel(every=5)
def standing(visit: PageRequest) -> dict[str, Any]:
    return {"page": visit.look("triggers", after=visit.query.get("after"), limit=PAGE)}


@TAB.panel(bare=True)
def story(visit: PageRequest) -> dict[str, Any]:
    return {"told": visit.look("explain", id=visit.query.get("id"))}


@TAB.panel(bare=True)
def preview(visit: PageRequest) -> dict[str, Any]:
    typed = {name: visit.query[name] for name in ("when", "condition") if visit.query.get(name, "").strip()}
    try:
        reading = visit.look("preview_reminder", **typed)
    except (Invalid, TooLarge) as error:
        # Half a phrase is no mistake yet.
        return {"unread": error}
    return {"unread": None, "typed": typed, "reading": reading, "times": map(datetime.fromisoformat, reading["next"])}


@TAB.action()
def remind(visit: PageRequest) -> str:
    given = {name: visit.optional(name) for name in ("when", "condition", "key")}
    if not (given["when"] or given["condition"]):
        raise Invalid("It has no time.", "Say when it should ring, or give it a condition.")
    return str(visit.act("schedule_reminder", text=visit.field("text"), wait="wait" in visit.form, **given)["sentence"])


@TAB.action()
def job(visit: PageRequest) -> str:
    given = {name: visit.field(name) for name in ("prompt", "when")}
    return str(visit.act("schedule_job", key=visit.optional("key"), **given)["sentence"])


@TAB.action()
def rule(visit: PageRequest) -> str:
    given = {name: visit.optional(name) for name in ("source", "session", "kind")}
    return str(visit.act("set_rule", attention=visit.field("attention"), **given)["sentence"])


@TAB.action()
def manage(visit: PageRequest) -> str:
    change = {name: visit.field(name) for name in ("id", "action", "expected_version")}
    touched = visit.touched()
    edits = {name: visit.field(name) for name in ("text", "when", "time", "start", "end") if name in touched}
    editing = change["action"] in ("edit", "set_time", "set_active_hours")
    if editing and not edits:
        return "Nothing was changed."
    try:
        return str(visit.act("manage_trigger", **change, **edits)["outcomes"][0]["sentence"])
    except Conflict:
        current = next((each for each in standing(visit)["page"]["triggers"] if each["id"] == change["id"]), None)
        if current is None:
            raise Conflict(f"{change['id']} has ended since you saw it.", "Nothing was changed.") from None
        if str(current["version"]) == change["expected_version"]:
            raise
        stale = Conflict(f"{current['id']} has been changed since you saw it.", "Nothing was saved. It is now:")
        raise FormError(stale, visit.render("rules/current.html", trigger=current, editing=editing)) from None
