"""The Inbox tab: every notice, and a timeline of when each arrived and was sent."""

import re
from functools import partial
from typing import Any
from urllib.parse import urlencode

from bellpull.server.web.chart import draw
from bellpull.server.web.request import PageRequest
from bellpull.server.web.tab import Tab

TAB = Tab("inbox", "Inbox")
PAGE = 25
_FILTERS = ("search", "status", "source", "kind", "session")
# A card ends with the commands that settle it. Here a link to Decisions does.
_COMMANDS = re.compile(r"\n\n`bellpull (answer|approve) d\d+.*\Z")


def _address(request: PageRequest, **changes: str | None) -> str:
    kept = {name: value for name, value in request.query.items() if name in (*_FILTERS, "days")} | changes
    return "/inbox?" + urlencode({name: value for name, value in kept.items() if value})


@TAB.panel(every=30)
def picture(request: PageRequest) -> dict[str, Any]:
    week = request.query.get("days") == "7"
    timeline = request.read("notice_timeline", hours=7 * 24 if week else 24)
    links = {"day": _address(request, days=None), "week": _address(request, days="7")}
    return {"week": week, "timeline": timeline, "drawing": draw(timeline, request.zone), "links": links}


@TAB.panel(every=3)
def notices(request: PageRequest) -> dict[str, Any]:
    chosen = {name: value for name, value in request.query.items() if name in _FILTERS and value.strip()}
    arguments = {name: value for name, value in chosen.items() if name != "kind"}
    kinds = [chosen["kind"]] if "kind" in chosen else None
    page = request.read("notices", limit=PAGE, before=request.query.get("before"), kinds=kinds, **arguments)
    for notice in page["notices"]:
        if notice["priority"] == "decision":
            notice["text"] = _COMMANDS.sub("", notice["text"])
    return {"page": page, "chosen": chosen, "address": partial(_address, request)}


@TAB.panel(bare=True)
def whole(request: PageRequest) -> dict[str, Any]:
    return {"told": request.read("explain", id=request.query.get("id"))}
