"""What every tab uses: the count of what waits, the banners, snoozing, a record's history and a file's text."""

from typing import Any

from bellpull.core.errors import Invalid
from bellpull.core.shorthand import read_snooze
from bellpull.decisions.cards import spelled_out
from bellpull.server.web import waiting
from bellpull.server.web.files import read_file
from bellpull.server.web.request import PageRequest
from bellpull.server.web.tab import FormResult, Tab
from bellpull.server.web.tabs.form_values import LABELS, change_settings

TAB = Tab("frame", "")
MOST_FILE_CHARACTERS = 50_000


@TAB.panel(every=10)
def banners(request: PageRequest) -> dict[str, Any]:
    problems = request.read("self_vitals")["problems"]
    return {"problems": problems, "snooze": request.settings["snooze"], "season": request.read("season")}


@TAB.panel(every=5)
def count(request: PageRequest) -> dict[str, Any]:
    return {"count": waiting.count_by_source(request).total()}


@TAB.panel(bare=True)
def story(request: PageRequest) -> dict[str, Any]:
    """The history of a notice, decision, trigger or turn."""
    return {"told": request.read("explain", id=request.query.get("id"))}


@TAB.panel(bare=True)
def file(request: PageRequest) -> dict[str, Any]:
    text = read_file(request, request.query.get("id", "")).text
    return {"text": spelled_out(text[:MOST_FILE_CHARACTERS]), "more": len(text) > MOST_FILE_CHARACTERS}


@TAB.action(LABELS)
def snooze(request: PageRequest) -> FormResult | None:
    """It has no toast, since the banner says until when."""
    if not (length := request.field("snooze").strip()):
        raise Invalid("Say for how long.", "Write it like 2h, or until 5pm.")
    return change_settings(request, {"snooze": read_snooze(length)}, "Snooze anyway")


@TAB.action()
def end_snooze(request: PageRequest) -> str:
    request.call("notification_settings", snooze=None)
    return "The snooze is over."


@TAB.action()
def end_season(request: PageRequest) -> str:
    request.call("season", action="leave")
    return "Welcome back."
