"""The Rules tab: every reminder, job and rule, and the forms that add them."""

from datetime import datetime
from typing import Any

from bellpull.core.errors import Conflict, Invalid, TooLarge
from bellpull.server.web.request import PageRequest
from bellpull.server.web.tab import FormError, Tab
from bellpull.server.web.tabs.form_values import NOTHING_CHANGED

TAB = Tab("rules", "Rules and follow-ups")
PAGE = 50


@TAB.panel(every=5)
def standing(request: PageRequest) -> dict[str, Any]:
    return {"page": request.read("triggers", after=request.query.get("after"), limit=PAGE)}


@TAB.panel(bare=True)
def preview(request: PageRequest) -> dict[str, Any]:
    typed = {name: request.query[name] for name in ("when", "condition") if request.query.get(name, "").strip()}
    try:
        reading = request.read("preview_reminder", **typed)
    except (Invalid, TooLarge) as error:
        # The owner may still be typing, so this is shown as a hint.
        return {"unread": error}
    return {"unread": None, "typed": typed, "reading": reading, "times": map(datetime.fromisoformat, reading["next"])}


@TAB.action()
def remind(request: PageRequest) -> str:
    given = {name: request.optional(name) for name in ("when", "condition", "key")}
    if not (given["when"] or given["condition"]):
        raise Invalid("It has no time.", "Say when it should ring, or give it a condition.")
    return request.submit("schedule_reminder", text=request.field("text"), wait="wait" in request.form, **given)


@TAB.action()
def job(request: PageRequest) -> str:
    given = {name: request.field(name) for name in ("prompt", "when")}
    return request.submit("schedule_job", key=request.optional("key"), **given)


@TAB.action()
def rule(request: PageRequest) -> str:
    given = {name: request.optional(name) for name in ("source", "session", "kind")}
    return request.submit("set_rule", attention=request.field("attention"), **given)


@TAB.action()
def manage(request: PageRequest) -> str:
    change = {name: request.field(name) for name in ("id", "action", "expected_version")}
    touched = request.touched()
    edits = {name: request.field(name) for name in ("text", "when", "time", "start", "end") if name in touched}
    editing = change["action"] in ("edit", "set_time", "set_active_hours")
    if editing and not edits:
        return NOTHING_CHANGED
    try:
        return str(request.call("manage_trigger", **change, **edits)["outcomes"][0]["sentence"])
    except Conflict:
        current = next((each for each in standing(request)["page"]["triggers"] if each["id"] == change["id"]), None)
        if current is None:
            raise Conflict(f"{change['id']} has ended since you saw it.", "Nothing was changed.") from None
        if str(current["version"]) == change["expected_version"]:
            raise
        stale = Conflict(f"{current['id']} has been changed since you saw it.", "Nothing was saved. It is now:")
        raise FormError(stale, request.render("rules/current.html", trigger=current, editing=editing)) from None
