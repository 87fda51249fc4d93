"""The Inbox, which is the first screen: what waits for the owner, and then what they have not read."""

from typing import Any

from bellpull.server.web import waiting
from bellpull.server.web.request import PageRequest
from bellpull.server.web.tab import Tab
from bellpull.server.web.tabs.notices import PAGE, source_names

TAB = Tab("inbox", "Inbox")


@TAB.panel(every=3)
def current(request: PageRequest) -> dict[str, Any]:
    chosen = {name: request.query[name] for name in ("priority", "source") if name in request.query}
    page = request.read("notices", unread=True, limit=PAGE, before=request.query.get("before"), **chosen)
    waits = waiting.gather(request)
    # What only tells of something that waits is not shown a second time.
    cards = {card["id"] for card in waits.cards if "reject" in card["choices"]}
    unread = [each for each in page["notices"] if each["subject"] not in cards and not _is_needs_you(each)]
    return {
        "waiting": waits,
        "unread": unread,
        "page": page,
        "chosen": chosen,
        "sources": source_names(request),
        "everything": _all_of(unread, chosen),
    }


def _is_needs_you(notice: Any) -> bool:
    return bool(notice["kind"] == "needs_you" and notice["asked_priority"] == "decision")


def _all_of(unread: list[Any], chosen: dict[str, str]) -> dict[str, str]:
    """The fields that mark the filtered notices as read, but none that comes after the owner has looked."""
    if "priority" in chosen or not unread:
        return {"ids": " ".join(notice["id"] for notice in unread)}
    return {"up_to": unread[0]["id"], **(chosen or {"all": "true"})}


@TAB.action()
def postpone(request: PageRequest) -> str:
    return request.submit("snooze_reminder", **request.given("id", "when"))
