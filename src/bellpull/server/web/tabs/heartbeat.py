"""The Heartbeat tab: what the heartbeat did and why, its checklist, the briefs, the season and the agent's turns."""

from typing import Any

from bellpull.server.web.request import PageRequest
from bellpull.server.web.tab import Tab
from bellpull.server.web.tabs.form_values import LABELS, NOTHING_CHANGED, or_off

TAB = Tab("heartbeat", "Heartbeat")
PAGE = 10
_SEASON_LABELS = {
    "meaning": "What the rest is for",
    "entry_note": "Entry note",
    "auto_after_days": "Days of silence",
    "keeper_days": "Days between keeper turns",
}


@TAB.panel(every=10)
def season(request: PageRequest) -> dict[str, Any]:
    return {"season": request.read("season"), "labels": _SEASON_LABELS}


@TAB.panel(every=10)
def beat(request: PageRequest) -> dict[str, Any]:
    return {"status": request.read("heartbeat_status")}


@TAB.panel(every=10)
def routines(request: PageRequest) -> dict[str, Any]:
    return {"labels": LABELS}


@TAB.panel(every=5)
def turns(request: PageRequest) -> dict[str, Any]:
    return {"record": request.read("list_turns", limit=PAGE, before=request.query.get("before"))}


@TAB.action(_SEASON_LABELS)
def save_season(request: PageRequest) -> str:
    """Save the season's settings. With `action`, also enter or leave a season."""
    changes: dict[str, str | None] = {}
    for name, text in request.touched().items():
        changes[name] = {"auto_after_days": or_off(text), "keeper_days": text}.get(name, text or None)
    if action := request.optional("action"):
        changes["action"] = action
    if not changes:
        return NOTHING_CHANGED
    request.call("season", **changes)
    return {"enter": "The season has begun.", "leave": "Welcome back."}.get(action or "", "Saved.")


@TAB.action()
def switch(request: PageRequest) -> str:
    request.call("notification_settings", heartbeat={"enabled": request.field("to") == "on"})
    return str(request.read("heartbeat_status")["sentence"])


@TAB.action({"text": "What to look into", "when": "When"})
def add_item(request: PageRequest) -> str:
    return request.submit("add_checklist_item", text=request.field("text"), when=request.optional("when"))


@TAB.action()
def remove_item(request: PageRequest) -> str:
    return request.submit("remove_checklist_item", id=request.field("id"))
