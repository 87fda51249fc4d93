"""What stands on every page: the navigation's count, what is wrong, the snooze and the season."""

from typing import Any

from bellpull.server.web.request import PageRequest
from bellpull.server.web.tab import Tab

TAB = Tab("frame", "")


@TAB.panel(every=10)
def banners(visit: PageRequest) -> dict[str, Any]:
    problems = visit.look("self_vitals")["problems"]
    return {"problems": problems, "snooze": visit.settings["snooze"], "season": visit.look("season")}


@TAB.panel(every=10)
def waiting(visit: PageRequest) -> dict[str, Any]:
    return {"count": len(visit.look("get_decisions", state="open")["decisions"])}


@TAB.action()
def end_snooze(visit: PageRequest) -> str:
    visit.act("notification_settings", snooze=None)
    return "The snooze is over."


@TAB.action()
def end_season(visit: PageRequest) -> str:
    visit.act("season", action="leave")
    return "Welcome back."
