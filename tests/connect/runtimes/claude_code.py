"""Claude Code's hook input and output, for the contract tests."""

from unittest.mock import ANY

from bellpull.connect.hooks import events

SESSION = events.AgentSession("Claude Code", "s1", "/code/shop")
MAKE = events.ToolUse("Bash", {"command": "make"})
MAKE_FIELDS = {"tool_name": "Bash", "tool_input": {"command": "make", "description": "Build"}}
REQUEST = events.PermissionRequested(SESSION, ANY, MAKE, "/code/shop", "Build")
ASKED = {"questions": [{"question": "Which?", "multiSelect": True, "options": [{"label": "A", "description": "a"}]}]}
QUESTION = events.QuestionsAsked(SESSION, ANY, [events.AgentQuestion("Which?", [("A", "a")], True)], ASKED)
PLAN = events.PlanProposed(SESSION, ANY, "Cache it", {"plan": "Cache it"})
EDIT = {"file_path": "/code/shop/a.py", "old_string": "x = 1", "new_string": "x = 2"}
DIFF = events.FileDiff(["/code/shop/a.py"], "--- a.py\n+++ a.py\n@@ -1 +1 @@\n-x = 1\n+x = 2\n")


def given(name, **fields):
    return {"hook_event_name": name, "session_id": "s1", "cwd": "/code/shop"} | fields


def printed(name, **fields):
    return {"hookSpecificOutput": {"hookEventName": name} | fields}


def decided(behavior, **fields):
    return printed("PermissionRequest", decision={"behavior": behavior} | fields)


EVENTS = [
    (given("UserPromptSubmit", prompt="<task-notification>"), events.PromptSubmitted(SESSION, is_automatic=True)),
    (
        given("PermissionRequest", tool_name="Edit", tool_input=EDIT | {"replace_all": True}),
        events.PermissionRequested(SESSION, ANY, ("Edit", {"replace_all": True}), "/code/shop", diff=DIFF),
    ),
    (given("UserPromptSubmit", prompt="Build it"), events.PromptSubmitted(SESSION)),
    (given("PermissionRequest", **MAKE_FIELDS), REQUEST),
    (
        given("PermissionRequest", **MAKE_FIELDS, agent_id="a1"),
        events.PermissionRequested(SESSION, ANY, MAKE, "/code/shop", "Build", by_subagent=True),
    ),
    (
        given("PermissionRequest", tool_name="Edit", tool_input=EDIT),
        events.PermissionRequested(SESSION, ANY, events.ToolUse("Edit", {}), "/code/shop", diff=DIFF),
    ),
    (given("PermissionRequest", tool_name="AskUserQuestion", tool_input=ASKED), QUESTION),
    (given("PermissionRequest", tool_name="ExitPlanMode", tool_input={"plan": "Cache it"}), PLAN),
    (given("PostToolUse", **MAKE_FIELDS), events.RequestSettled(SESSION, ANY)),
    (given("PostToolUseFailure", **MAKE_FIELDS), events.RequestSettled(SESSION, ANY)),
    (given("Notification", message="Allow?"), events.NeedsOwner(SESSION, "permission", "Allow?")),
    (given("Notification", notification_type="idle_prompt"), events.NeedsOwner(SESSION, "prompt", "")),
    (given("Notification", notification_type="elicitation_dialog"), events.NeedsOwner(SESSION, "input", "")),
    (given("Stop", last_assistant_message="Done"), events.Stopped(SESSION, "Done", [])),
    (
        given("Stop", last_assistant_message=None, background_tasks=[{"status": "running", "command": "make"}]),
        events.Stopped(SESSION, "", ["make"]),
    ),
    (given("StopFailure", error="rate_limit"), events.TurnFailed(SESSION, "rate_limit")),
    (given("SessionEnd"), events.SessionEnded(SESSION)),
]
IGNORED = [
    given("FromALaterVersion"),
    given("Notification", notification_type="auth_success"),
    given("Stop", cursor_version="3.7"),
    given("Stop", transcript_path="/home/.codex/sessions/rollout-1.jsonl"),
]
REPLIES = [
    (REQUEST, events.Allow(), decided("allow")),
    (REQUEST, events.Deny("No"), decided("deny", message="No")),
    (PLAN, events.Allow(), decided("allow", updatedInput={"plan": "Cache it"})),
    (
        QUESTION,
        events.GiveAnswers([["A", "B"]]),
        decided("allow", updatedInput=ASKED | {"answers": {"Which?": "A, B"}}),
    ),
    (events.PromptSubmitted(SESSION), events.AddContext("Hi"), printed("UserPromptSubmit", additionalContext="Hi")),
]
