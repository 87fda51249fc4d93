"""The Chat tab: the conversation with the agent, and what each reply changed."""

from typing import Any

from bellpull.server.web.request import PageRequest
from bellpull.server.web.tab import Tab

TAB = Tab("chat", "Chat")
PAGE = 20


@TAB.panel(every=2)
def conversation(request: PageRequest) -> dict[str, Any]:
    page = request.read("chat_history", before=request.query.get("before"), limit=PAGE)
    # Of the same words sent twice, only the latest attempt counts.
    latest = {turn["text"]: turn for turn in reversed(page["turns"]) if not turn["subject"]}
    return {"page": page, "unanswered": [turn["id"] for turn in latest.values() if turn["state"] == "failed"]}


@TAB.action({"text": "Message"})
def say(request: PageRequest) -> None:
    request.call("chat", text=request.field("text"), key=request.optional("key"))
