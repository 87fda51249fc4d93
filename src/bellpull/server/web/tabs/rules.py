"""The Reminders tab: every reminder, job, rule and monitor, and the forms that add them."""

from datetime import datetime
from typing import Any

from bellpull.core.callers import BELLPULL
from bellpull.core.errors import Conflict, Invalid, TooLarge
from bellpull.server.web.refusals import FormError
from bellpull.server.web.request import PageRequest
from bellpull.server.web.tab import FormResult, Tab, Undoable, ask_first
from bellpull.server.web.tabs.form_values import NOTHING_CHANGED
from bellpull.server.web.tabs.notices import source_names

TAB = Tab("rules", "Reminders")
PAGE = 30
_LABELS = {
    "text": "The text",
    "prompt": "Prompt",
    "when": "When",
    "condition": "Only if",
    "wait": "Waiting",
    "repeat_until_done": "Ring again",
    "session": "Session",
    "kind": "Kind",
    "until": "Until",
}


@TAB.panel(every=5)
def pending(request: PageRequest) -> dict[str, Any]:
    return {"page": request.read("list_reminders", after=request.query.get("later"), limit=PAGE)}


@TAB.panel(every=5)
def standing(request: PageRequest) -> dict[str, Any]:
    page = request.read("triggers", without_pending=True, after=request.query.get("after"), limit=PAGE)
    # The built-in ones are on the Heartbeat tab.
    own = [each for each in page["triggers"] if each["id"] != each["kind"]]
    return {
        "paused": [each for each in own if each["kind"] == "reminder"],
        "others": [each for each in own if each["kind"] != "reminder"],
        "cursor": page["cursor"],
    }


@TAB.panel()
def new_rule(request: PageRequest) -> dict[str, Any]:
    return {
        "sources": {"": "Any source"} | {name: name for name in _ruled_sources(request)},
        "channels": {"": "The usual channels"} | {name: name for name in request.settings["channels"]},
    }


def _ruled_sources(request: PageRequest) -> list[str]:
    return [name for name in source_names(request) if name != BELLPULL]


@TAB.panel(bare=True)
def preview(request: PageRequest) -> dict[str, Any]:
    typed = {name: request.query[name] for name in ("when", "condition") if request.query.get(name, "").strip()}
    try:
        reading = request.read("preview_reminder", id=request.query.get("id"), **typed)
    except (Invalid, TooLarge) as error:
        # The owner may still be typing, so this is shown as a hint.
        return {"unread": error}
    return {"unread": None, "typed": typed, "reading": reading, "times": map(datetime.fromisoformat, reading["next"])}


@TAB.action(_LABELS)
def remind(request: PageRequest) -> str:
    given = request.given("when", "condition", "repeat_until_done", "key")
    if not given.keys() & {"when", "condition"}:
        raise FormError(Invalid("It has no time.", "Say when it should ring, or give it a condition."), field="when")
    return request.submit("schedule_reminder", text=request.field("text"), wait="wait" in request.form, **given)


@TAB.action(_LABELS)
def job(request: PageRequest) -> str:
    given = {name: request.field(name) for name in ("prompt", "when")}
    return request.submit("schedule_job", key=request.optional("key"), **given)


@TAB.action(_LABELS)
def rule(request: PageRequest) -> FormResult | Undoable | str:
    given = request.given("attention", "source", "session", "kind", "until", "channel")
    if given.get("attention") == "muted" and not given.keys() & {"source", "session", "kind"}:
        lasting = f"until {given['until']}" if "until" in given else "until you cancel it"
        effects = [
            f"This mutes every agent and script, urgent notices too, {lasting}. Muted notices are never sent.",
            *([f"Today that is: {', '.join(names)}."] if (names := _ruled_sources(request)) else []),
            "Cards, reminders and alarms still reach you.",
        ]
        if question := ask_first(request, effects, "Mute everything"):
            return question
    earlier = {each["id"] for source in request.read("list_sources")["sources"] for each in source["rules"]}
    made = request.call("set_rule", **given)
    # Cancelling a rule that was there before would not put things back as they were.
    if made["id"] in earlier or "source" not in given:
        return str(made["sentence"])
    return Undoable(made["sentence"], "/rules/manage", {"id": made["id"], "action": "cancel", "expected_version": "1"})


@TAB.action(_LABELS)
def manage(request: PageRequest) -> str:
    change = {name: request.field(name) for name in ("id", "action", "expected_version")}
    typed = {"text": request.field("text"), "when": request.field("when"), "wait": "wait" in request.form}
    typed["condition"] = request.optional("condition") or "none"
    edits = {name: value for name, value in typed.items() if name in request.touched()}
    editing = change["action"] == "edit"
    if editing and not edits:
        return NOTHING_CHANGED
    try:
        return str(request.call("manage_trigger", **change, **edits)["outcomes"][0]["sentence"])
    except Conflict:
        listed = [*pending(request)["page"]["reminders"], *standing(request)["paused"], *standing(request)["others"]]
        current = next((each for each in listed if each["id"] == change["id"]), None)
        if current is None:
            raise Conflict(f"{change['id']} has ended or changed since you saw it.", "Nothing was saved.") from None
        if str(current["version"]) == change["expected_version"]:
            raise
        stale = Conflict(f"{current['id']} has been changed since you saw it.", "Nothing was saved. It is now:")
        raise FormError(stale, request.render("rules/current.html", trigger=current, editing=editing)) from None
