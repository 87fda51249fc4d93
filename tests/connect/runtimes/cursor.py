"""Cursor's hook input and output, after its documentation, for the contract tests."""

from unittest.mock import ANY

from bellpull.connect.hooks import events

SESSION = events.AgentSession("Cursor", "s1", "/code/shop", ANY)
STOPPED = events.Stopped(SESSION, holds_terminal=True)


def given(name, **fields):
    common = {"conversation_id": "s1", "cursor_version": "3.7", "workspace_roots": ["/code/shop"]}
    return {"hook_event_name": name} | common | fields


EVENTS = [
    (given("beforeSubmitPrompt", prompt="Build it"), events.PromptSubmitted(SESSION)),
    (given("afterAgentResponse", text="Done"), events.MessageWritten(SESSION, "Done")),
    (given("stop", status="completed"), STOPPED),
    (given("stop", status="error"), events.TurnFailed(SESSION, "Cursor stopped on an error.", holds_terminal=True)),
    (given("stop", status="aborted"), events.Interrupted(SESSION)),
    (given("sessionEnd"), events.SessionEnded(SESSION)),
]
IGNORED = [given("fromALaterVersion"), given("beforeShellExecution", command="make")]
REPLIES = [(STOPPED, events.NextPrompt("Deploy"), {"followup_message": "Deploy"})]
