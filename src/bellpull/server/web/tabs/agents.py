"""The Agents tab: every source, and for each what it waits for, its sessions, its rules and its token."""

from collections import Counter
from typing import Any

from bellpull.core.callers import BELLPULL
from bellpull.server.web import waiting
from bellpull.server.web.request import PageRequest
from bellpull.server.web.tab import FormResult, Tab

TAB = Tab("agents", "Agents")


def _unheard(name: str) -> dict[str, Any]:
    return {"name": name, "role": None, "last_at": None, "rules": []}


@TAB.panel(every=10)
def everyone(request: PageRequest) -> dict[str, Any]:
    sessions, counts = request.read("list_sessions")["sessions"], waiting.count_by_source(request)
    known = {each["source"]: _unheard(each["source"]) for each in sessions}
    known |= {each["name"]: each for each in request.read("list_sources")["sources"]}
    agents = [each for name, each in known.items() if name != BELLPULL and not name.startswith("owner@")]
    return {
        "agents": sorted(agents, key=lambda each: (not counts[each["name"]], each["name"].casefold())),
        "waiting": counts,
        "working": Counter(each["source"] for each in sessions if each["state"] == "working"),
    }


@TAB.panel(every=3)
def agent(request: PageRequest) -> dict[str, Any]:
    name, sources = request.query.get("source", ""), request.read("list_sources")["sources"]
    unread = request.read("notices", source=name, unread=True, limit=1)["notices"]
    return {
        "agent": next((each for each in sources if each["name"] == name), _unheard(name)),
        "waiting": waiting.gather(request, name),
        "sessions": [each for each in request.read("list_sessions")["sessions"] if each["source"] == name],
        "newest_unread": unread[0]["id"] if unread else None,
    }


@TAB.action({"name": "Name", "role": "Role"})
def create_token(request: PageRequest) -> FormResult:
    made = request.call("create_token", name=request.field("name"), role=request.field("role"))
    return FormResult(request.render("agents/new_token.html", **made))


@TAB.action()
def revoke_token(request: PageRequest) -> str:
    request.call("revoke_token", name=request.field("name"))
    return f"{request.field('name')} is revoked."


@TAB.action()
def revoke_allowance(request: PageRequest) -> str:
    return request.submit("revoke_allowance", id=request.field("id"))
