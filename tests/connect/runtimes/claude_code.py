"""Claude Code's hook input and output, after its documentation, for the contract tests."""

from bellpull.connect.hooks import events

SESSION = events.AgentSession("Claude Code", "s1", "/code/shop")
MAKE = events.ToolUse("Bash", {"command": "make"})
MAKE_FIELDS = {"tool_name": "Bash", "tool_input": {"command": "make"}}
REQUEST = events.PermissionRequested(SESSION, MAKE, "/code/shop")


def given(name, **fields):
    return {"hook_event_name": name, "session_id": "s1", "cwd": "/code/shop"} | fields


def printed(name, **fields):
    return {"hookSpecificOutput": {"hookEventName": name} | fields}


EVENTS = [
    (given("UserPromptSubmit", prompt="Build it"), events.PromptSubmitted(SESSION)),
    (given("PermissionRequest", **MAKE_FIELDS), REQUEST),
    (
        given("PermissionRequest", **MAKE_FIELDS, agent_id="a1"),
        events.PermissionRequested(SESSION, MAKE, "/code/shop", by_subagent=True),
    ),
    (
        given("PermissionRequest", tool_name="AskUserQuestion", tool_input={}),
        events.PermissionRequested(SESSION, events.ToolUse("AskUserQuestion", {}), "/code/shop", needs_answer=True),
    ),
    (given("PostToolUse", **MAKE_FIELDS), events.ToolFinished(SESSION, MAKE)),
    (given("PostToolUseFailure", **MAKE_FIELDS), events.ToolFinished(SESSION, MAKE)),
    (given("Notification", message="Allow?"), events.NeedsOwner(SESSION, "permission", "Allow?")),
    (given("Notification", notification_type="idle_prompt"), events.NeedsOwner(SESSION, "prompt", "")),
    (given("Notification", notification_type="elicitation_dialog"), events.NeedsOwner(SESSION, "input", "")),
    (given("Stop", last_assistant_message="Done"), events.Stopped(SESSION, "Done")),
    (given("Stop", last_assistant_message=None), events.Stopped(SESSION, "")),
    (given("SessionEnd"), events.SessionEnded(SESSION)),
]
IGNORED = [given("FromALaterVersion"), given("Notification", notification_type="auth_success")]
REPLIES = [
    (REQUEST, events.Allow(), printed("PermissionRequest", decision={"behavior": "allow"})),
    (REQUEST, events.Deny("No"), printed("PermissionRequest", decision={"behavior": "deny", "message": "No"})),
    (events.PromptSubmitted(SESSION), events.AddContext("Hi"), printed("UserPromptSubmit", additionalContext="Hi")),
]
