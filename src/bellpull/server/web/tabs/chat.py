"""The Chat tab: the conversation with the agent, and what each reply changed."""

from typing import Any

from bellpull.server.web.request import PageRequest
from bellpull.server.web.tab import Tab

TAB = Tab("chat", "Chat")
PAGE = 20


@TAB.panel(every=2)
def conversation(request: PageRequest) -> dict[str, Any]:
    return {"page": request.read("chat_history", before=request.query.get("before"), limit=PAGE)}


@TAB.action()
def say(request: PageRequest) -> None:
    request.call("chat", text=request.field("text"), key=request.optional("key"))
