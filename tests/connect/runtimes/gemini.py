"""Gemini CLI's hook input and output, for the contract tests."""

from unittest.mock import ANY

from bellpull.connect.hooks import events
from tests.connect.runtimes.claude_code import ASKED, given, printed
from tests.connect.runtimes.codex import QUESTIONS

SESSION = events.AgentSession("Gemini CLI", "s1", "/code/shop", ANY)
QUESTION = events.QuestionsAsked(SESSION, ANY, QUESTIONS, ASKED, hides_prompt=True)
STOPPED = events.Stopped(SESSION, "Done", holds_terminal=True)

EVENTS = [
    (given("BeforeAgent", prompt="Build it"), events.PromptSubmitted(SESSION)),
    (given("BeforeTool", tool_name="ask_user", tool_input=ASKED), QUESTION),
    (given("AfterTool", tool_name="read_file"), events.RequestSettled(SESSION, ANY)),
    (
        given("Notification", notification_type="ToolPermission", details={"type": "exec", "command": "make"}),
        events.NeedsOwner(SESSION, "permission", "make\n\nGemini CLI waits for your answer at the terminal.", "make"),
    ),
    (given("AfterAgent", prompt_response="Done"), STOPPED),
    (given("AfterAgent", prompt_response="[no response text]"), events.TurnFailed(SESSION, holds_terminal=True)),
    (given("SessionEnd"), events.SessionEnded(SESSION, ANY)),
]
IGNORED = [given("FromALaterVersion"), given("BeforeTool", tool_name="run_shell_command", tool_input={})]
REPLIES = [
    (QUESTION, events.Deny("No"), {"decision": "deny", "reason": "No"}),
    (STOPPED, events.NextPrompt("Deploy"), {"decision": "deny", "reason": "Deploy"}),
    (events.PromptSubmitted(SESSION), events.AddContext("Hi"), printed("BeforeAgent", additionalContext="Hi")),
]
