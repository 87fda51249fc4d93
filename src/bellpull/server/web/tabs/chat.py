"""Chat: the conversation with the agent, and what each reply really changed."""

from typing import Any

from bellpull.server.web.request import PageRequest
from bellpull.server.web.tab import Tab

TAB = Tab("chat", "Chat")
PAGE = 20


@TAB.panel(every=2)
def conversation(visit: PageRequest) -> dict[str, Any]:
    return {"page": visit.look("chat_history", before=visit.query.get("before"), limit=PAGE)}


@TAB.action()
def say(visit: PageRequest) -> None:
    visit.act("chat", text=visit.field("text"), key=visit.optional("key"))
