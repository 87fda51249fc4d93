"""What OpenCode's plugin passes to the hook and reads back, for the contract tests."""

from unittest.mock import ANY

from bellpull.connect.hooks import events
from tests.connect.runtimes.claude_code import ASKED, given
from tests.connect.runtimes.codex import QUESTIONS

SESSION = events.AgentSession("OpenCode", "s1", "/code/shop")
REQUEST = events.PermissionRequested(SESSION, ANY, ("bash", {"command": "make", "workdir": "/etc"}), "/code/shop")
BASH = {"id": "p1", "permission": "bash", "metadata": {"command": "make"}, "input": {"workdir": "/etc"}}
QUERY = {"id": "p2", "permission": "db_query", "patterns": ["*"], "metadata": {}, "input": {"sql": "DROP TABLE t"}}
QUESTION = events.QuestionsAsked(SESSION, ANY, QUESTIONS, {})

EVENTS = [
    (given("chat.message"), events.PromptSubmitted(SESSION)),
    (given("permission.asked", properties=BASH), REQUEST),
    (
        given("permission.asked", properties=QUERY),
        events.PermissionRequested(
            SESSION, ANY, ("db_query", {"sql": "DROP TABLE t", "patterns": ["*"]}), "/code/shop"
        ),
    ),
    (
        given("permission.asked", properties={"permission": "bash", "patterns": ["make"]}),
        events.PermissionRequested(SESSION, ANY, ("bash", {"patterns": ["make"]}), "/code/shop"),
    ),
    (given("question.asked", properties=ASKED), QUESTION),
    (given("permission.replied", properties={"reply": "always"}), events.RequestSettled(SESSION, ANY, "allowed")),
    (given("permission.replied", properties={"reply": "reject"}), events.RequestSettled(SESSION, ANY, "denied")),
    (given("question.replied"), events.RequestSettled(SESSION, ANY, "answered")),
    (given("session.idle", properties={"text": "Done"}), events.Stopped(SESSION, "Done")),
    (given("session.idle", properties={"error": {"name": "APIError"}}), events.TurnFailed(SESSION, "APIError")),
    (given("session.idle", properties={"error": {"name": "MessageAbortedError"}}), events.Interrupted(SESSION)),
    (given("reply.undelivered"), events.ReplyUndelivered(SESSION)),
    (given("dispose"), events.SessionEnded(SESSION)),
]
IGNORED = [given("from.a.later.version")]
REPLIES = [
    (REQUEST, events.Allow(), {"reply": "once"}),
    (REQUEST, events.Deny("No"), {"reply": "reject", "message": "No"}),
    (QUESTION, events.GiveAnswers([["A"]]), {"answers": [["A"]]}),
    (events.Stopped(SESSION), events.NextPrompt("Deploy"), {"text": "Deploy"}),
]
