"""Panels that every tab uses: the count of open decisions, the banners, and a record's history."""

from typing import Any

from bellpull.server.web.request import PageRequest
from bellpull.server.web.tab import Tab

TAB = Tab("frame", "")


@TAB.panel(every=10)
def banners(request: PageRequest) -> dict[str, Any]:
    problems = request.read("self_vitals")["problems"]
    return {"problems": problems, "snooze": request.settings["snooze"], "season": request.read("season")}


@TAB.panel(every=10)
def waiting(request: PageRequest) -> dict[str, Any]:
    return {"count": len(request.read("get_decisions", state="open")["decisions"])}


@TAB.panel(bare=True)
def story(request: PageRequest) -> dict[str, Any]:
    """The history of a notice, decision, trigger or turn."""
    return {"told": request.read("explain", id=request.query.get("id"))}


@TAB.action()
def end_snooze(request: PageRequest) -> str:
    request.call("notification_settings", snooze=None)
    return "The snooze is over."


@TAB.action()
def end_season(request: PageRequest) -> str:
    request.call("season", action="leave")
    return "Welcome back."
