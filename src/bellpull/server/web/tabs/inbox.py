"""The inbox: every notice, its story, and the picture of when each came and left."""

import re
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


def _address(visit: PageRequest, **changes: str | None) -> str:
    kept = {name: value for name, value in visit.query.items() if name in (*_FILTERS, "days")} | changes
    return "/inbox?" + urlencode({name: value for name, value in kept.items() if value})


@TAB.panel(every=30)
def picture(visit: PageRequest) -> dict[str, Any]:
    week = visit.query.get("days") == "7"
    timeline = visit.look("notice_timeline", hours=7 * 24 if week else 24)
    links = {"day": _address(visit, days=None), "week": _address(visit, days="7")}
    return {"week": week, "timeline": timeline, "drawing": draw(timeline, visit.zone), "links": links}


@TAB.panel(every=3)
def notices(visit: PageRequest) -> dict[str, Any]:
    chosen = {name: value for name, value in visit.query.items() if name in _FILTERS and value.strip()}
    arguments = {name: value for name, value in chosen.items() if name != "kind"}
    kinds = [chosen["kind"]] if "kind" in chosen else None
    page = visit.look("notices", limit=PAGE, before=visit.query.get("before"), kinds=kinds, **arguments)
    for notice in page["notices"]:
        if notice["priority"] == "decision":
            notice["text"] = _COMMANDS.sub("", notice["text"])
    return {
        "page": page,
        "chosen": chosen,
        "address": lambda **changes: _address(visit, **changes),
    }


@TAB.panel(bare=True)
def story(visit: PageRequest) -> dict[str, Any]:
    return {"told": visit.look("explain", id=visit.query.get("id"))}


@TAB.panel(bare=True)
def whole(visit: PageRequest) -> dict[str, Any]:
    return dict(story(visit))
