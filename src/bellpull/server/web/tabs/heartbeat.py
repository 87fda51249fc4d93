"""Heartbeat: the season, the checklist, and what the agent was woken for."""

from typing import Any

from bellpull.server.web.request import PageRequest
from bellpull.server.web.tab import Tab
from bellpull.server.web.tabs.form_values import UNTOUCHED, labelled, or_off

TAB = Tab("heartbeat", "Heartbeat")
PAGE = 10
_SEASON_LABELS = {
    "meaning": "What the rest is for",
    "entry_note": "Entry note",
    "auto_after_days": "Days of silence",
    "keeper_days": "Days between keeper turns",
}


@TAB.panel(every=10)
def season(visit: PageRequest) -> dict[str, Any]:
    return {"season": visit.look("season"), "labels": _SEASON_LABELS}


@TAB.panel(every=10)
def beat(visit: PageRequest) -> dict[str, Any]:
    return {"status": visit.look("heartbeat_status")}


@TAB.panel(every=5)
def turns(visit: PageRequest) -> dict[str, Any]:
    return {"record": visit.look("list_turns", limit=PAGE, before=visit.query.get("before"))}


@TAB.panel(bare=True)
def story(visit: PageRequest) -> dict[str, Any]:
    return {"told": visit.look("explain", id=visit.query.get("id"))}


@TAB.action()
def save_season(visit: PageRequest) -> str:
    """With `action`, it also enters or leaves."""
    changes: dict[str, str | None] = {}
    for name, text in visit.touched().items():
        changes[name] = {"auto_after_days": or_off(text), "keeper_days": text}.get(name, text or None)
    if action := visit.optional("action"):
        changes["action"] = action
    if not changes:
        return UNTOUCHED
    with labelled(_SEASON_LABELS):
        visit.act("season", **changes)
    return {"enter": "The season has begun.", "leave": "Welcome back."}.get(action or "", "Saved.")


@TAB.action()
def switch(visit: PageRequest) -> str:
    visit.act("notification_settings", heartbeat={"enabled": visit.field("to") == "on"})
    return str(visit.look("heartbeat_status")["sentence"])


@TAB.action()
def add_item(visit: PageRequest) -> str:
    with labelled({"text": "What to look into", "when": "When"}):
        return str(visit.act("add_checklist_item", text=visit.field("text"), when=visit.optional("when"))["sentence"])


@TAB.action()
def remove_item(visit: PageRequest) -> str:
    return str(visit.act("remove_checklist_item", id=visit.field("id"))["sentence"])
