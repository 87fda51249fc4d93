"""Codex's hook input and output, for the contract tests."""

from unittest.mock import ANY

from bellpull.connect.hooks import events
from tests.connect.runtimes.claude_code import ASKED, MAKE, MAKE_FIELDS, decided, given, printed

SESSION = events.AgentSession("Codex", "s1", "/code/shop")
REQUEST = events.PermissionRequested(SESSION, ANY, MAKE, "/code/shop", "Build", is_whole=False, hides_prompt=True)
QUESTIONS = [events.AgentQuestion("Which?", [("A", "a")], True)]
QUESTION = events.QuestionsAsked(SESSION, ANY, QUESTIONS, ASKED, hides_prompt=True)
PATCH = "*** Begin Patch\n*** Update File: a.py\n*** Move to: b.py\n*** Delete File: c.py\n*** End Patch"
DIFF = events.FileDiff(["a.py", "b.py", "c.py"], PATCH)

EVENTS = [
    (given("UserPromptSubmit", prompt="Build it"), events.PromptSubmitted(SESSION)),
    (given("PermissionRequest", **MAKE_FIELDS), REQUEST),
    (
        given("PermissionRequest", tool_name="apply_patch", tool_input={"command": PATCH}),
        events.PermissionRequested(SESSION, ANY, ("apply_patch", {}), "/code/shop", diff=DIFF, hides_prompt=True),
    ),
    (given("PreToolUse", tool_name="request_user_input", tool_input=ASKED), QUESTION),
    (given("PostToolUse", **MAKE_FIELDS), events.RequestSettled(SESSION, ANY)),
    (given("Stop", last_assistant_message="Done", transcript_path=None), events.Stopped(SESSION, "Done")),
    (given("Interrupt"), events.Interrupted(SESSION)),
    (given("SessionEnd", transcript_path="/gone"), events.SessionEnded(SESSION)),
]
IGNORED = [given("FromALaterVersion"), given("PreToolUse", **MAKE_FIELDS)]
REPLIES = [
    (REQUEST, events.Allow(), decided("allow")),
    (REQUEST, events.Deny("No"), decided("deny", message="No")),
    (QUESTION, events.Deny("No"), printed("PreToolUse", permissionDecision="deny", permissionDecisionReason="No")),
    (events.PromptSubmitted(SESSION), events.AddContext("Hi"), printed("UserPromptSubmit", additionalContext="Hi")),
]
