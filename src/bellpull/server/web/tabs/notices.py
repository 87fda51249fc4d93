"""The tab of all notices, with a timeline of when each arrived and was sent; and what can be done with a notice."""

from functools import partial
from typing import Any
from urllib.parse import urlencode

from bellpull.core.callers import PAGE_OWNER
from bellpull.server.web.chart import draw
from bellpull.server.web.request import PageRequest
from bellpull.server.web.tab import Tab, Undoable

TAB = Tab("notices", "All notices")
PAGE = 25
_FILTERS = ("search", "priority", "status", "source", "kind", "session")


def source_names(request: PageRequest) -> list[str]:
    return [each["name"] for each in request.read("list_sources")["sources"] if each["name"] != PAGE_OWNER]


def _address(request: PageRequest, **changes: str | None) -> str:
    kept = {name: value for name, value in request.query.items() if name in (*_FILTERS, "days")} | changes
    return "/notices?" + urlencode({name: value for name, value in kept.items() if value})


@TAB.panel()
def picture(request: PageRequest) -> dict[str, Any]:
    week = request.query.get("days") == "7"
    timeline = request.read("notice_timeline", hours=7 * 24 if week else 24)
    drawing = draw(timeline, request.zone)
    return {"week": week, "timeline": timeline, "drawing": drawing, "address": partial(_address, request)}


@TAB.panel()
def filters(request: PageRequest) -> dict[str, Any]:
    return {"sources": source_names(request), "address": partial(_address, request)}


@TAB.panel(every=3)
def listed(request: PageRequest) -> dict[str, Any]:
    chosen = {name: value for name, value in request.query.items() if name in _FILTERS and value.strip()}
    arguments = {name: value for name, value in chosen.items() if name != "kind"}
    kinds = [chosen["kind"]] if "kind" in chosen else None
    page = request.read("notices", limit=PAGE, before=request.query.get("before"), kinds=kinds, **arguments)
    cards = _cards_of(request, page["notices"])
    return {"page": page, "cards": cards, "chosen": chosen, "address": partial(_address, request)}


def _cards_of(request: PageRequest, notices: list[Any]) -> dict[str, Any]:
    """The decision of each notice that is a card, by the notice's id."""
    subjects = {each["id"]: each["subject"] for each in notices if each["kind"] == each["asked_priority"] == "decision"}
    found = request.read("review_decisions", which="named", ids=[*filter(None, subjects.values())])["cards"]
    cards = {card["id"]: card for card in found}
    return {notice: cards[subject] for notice, subject in subjects.items() if subject in cards}


@TAB.panel(bare=True)
def whole(request: PageRequest) -> dict[str, Any]:
    return {"told": request.read("explain", id=request.query.get("id"))}


@TAB.panel(bare=True)
def muting(request: PageRequest) -> dict[str, Any]:
    return {"source": request.query.get("of", "")}


@TAB.action()
def mark_read(request: PageRequest) -> str | Undoable:
    """Mark notices as read, or a reminder as done."""
    which = request.given("id", "source", "all", "up_to")
    marked = request.call("acknowledge", ids=request.field("ids").split() or None, **which)
    return (
        Undoable(marked["sentence"], "/notices/undo", {"undo": marked["undo"]})
        if marked["undo"]
        else marked["sentence"]
    )


@TAB.action()
def undo(request: PageRequest) -> str:
    return request.submit("acknowledge", undo=request.field("undo"))


@TAB.action({"text": "Your reply"})
def reply(request: PageRequest) -> str:
    return request.submit("reply", text=request.field("text"), **request.given("id", "key"))
