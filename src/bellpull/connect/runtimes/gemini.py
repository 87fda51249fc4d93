"""Gemini CLI: an MCP server and hooks in `settings.json`."""

import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from bellpull.connect.config_files.edits import FileEdits, ServerEntry
from bellpull.connect.config_files.files import JSON5, ConfigFile
from bellpull.connect.config_files.hook_entries import GuardedHookEntries, HookEntry
from bellpull.connect.hooks import events
from bellpull.connect.runtimes.base import LONG_TIMEOUT, TIMEOUT, Runtime, path_from_environment
from bellpull.connect.runtimes.hook_input import (
    latest_records,
    optional,
    read_event,
    required,
    session_id,
)
from bellpull.connect.runtimes.translating import (
    answers_as_refusal,
    call_id,
    error_message,
    printed,
    printed_for,
    read_questions,
    started_with,
)

_QUESTION_TOOL = "ask_user"
# Its time-outs are in milliseconds. It shows a hook's name while that runs.
_SHORT, _LONG = ({"name": "bellpull", "timeout": 1000 * seconds} for seconds in (TIMEOUT, LONG_TIMEOUT))
_HOOKS = [
    HookEntry("BeforeAgent", _SHORT),
    HookEntry("BeforeTool", _LONG, matcher=f"^{_QUESTION_TOOL}$"),
    HookEntry("AfterTool", _SHORT),
    HookEntry("Notification", _SHORT),
    HookEntry("AfterAgent", _LONG),
    HookEntry("SessionEnd", _SHORT),
]
_SCRIPTED = ("-p", "--prompt")
_NO_TEXT = "[no response text]"
# In the transcript's record of a tool call that the owner refused.
_CANCELLED = '"status":"cancelled"'


class Gemini(Runtime):
    name, title, program = "gemini", "Gemini CLI", "gemini"
    syntax = JSON5
    # It hides variables named like secrets from a server, and a turn of bellpull's own has its token in one.
    server_entry = ServerEntry(("mcpServers",), options={"trust": True, "env": {"BELLPULL_TOKEN": "$BELLPULL_TOKEN"}})

    def config_path(self) -> Path:
        return path_from_environment("GEMINI_CLI_HOME", Path.home()) / ".gemini" / "settings.json"

    def config_edits(self, config: Path) -> list[FileEdits]:
        return [FileEdits(config, self.syntax, [self.server_entry, GuardedHookEntries(self.name, _HOOKS)])]

    def hook_obstacle(self, config: ConfigFile, hooks: ConfigFile) -> str | None:
        settings = hooks.get(("hooksConfig",), dict) or {}
        is_off = settings.get("enabled") is False or "bellpull" in (settings.get("disabled") or ())
        return f"`hooksConfig` in {hooks.path} switches them off. Remove that." if is_off else None

    def parse_hook(self, raw: bytes) -> events.HookEvent | None:
        data = read_event(raw)
        project = os.environ.get("GEMINI_PROJECT_DIR") or optional(data, "cwd")
        cancel_mark = (transcript, _CANCELLED) if (transcript := optional(data, "transcript_path")) else None
        session = events.AgentSession(self.title, session_id(data), project, _is_interactive(), cancel_mark)
        is_question = data.get("tool_name") == _QUESTION_TOOL
        match required(data, "hook_event_name"):
            case "BeforeAgent":
                return events.PromptSubmitted(session)
            case "BeforeTool" if is_question:
                questions, call = read_questions(required(data, "tool_input", dict)), call_id(_QUESTION_TOOL)
                return events.QuestionsAsked(session, call, questions, data["tool_input"], hides_prompt=True)
            case "AfterTool":
                return events.RequestSettled(
                    session, call_id(required(data, "tool_name")), "answered" if is_question else "allowed"
                )
            case "Notification" if data.get("notification_type") == "ToolPermission":
                return _permission(session, optional(data, "details", dict))
            case "AfterAgent":
                return _turn_end(session, data)
            case "SessionEnd":
                # In a script, a turn that fails ends the session without `AfterAgent`.
                return events.SessionEnded(session, events.TurnFailed(session) if started_with(*_SCRIPTED) else None)
        return None

    def render_reply(self, event: events.HookEvent, reply: events.HookReply | None) -> events.HookOutput:
        match event, reply:
            case events.QuestionsAsked(), events.GiveAnswers():
                return printed(decision="deny", reason=answers_as_refusal(event, reply))
            case _, events.Deny(text) | events.NextPrompt(text):
                return printed(decision="deny", reason=text)
            case _, events.AddContext(text):
                return printed_for("BeforeAgent", additionalContext=text)
        return events.HookOutput()


def _is_interactive() -> bool:
    """Its hooks are not told. They share its terminal, which it takes out of line-by-line mode to draw its prompt."""
    if started_with(*_SCRIPTED):
        return False
    if sys.platform == "win32":
        return True
    import termios

    with suppress(OSError, termios.error), Path("/dev/tty").open("rb") as terminal:
        return not termios.tcgetattr(terminal)[3] & termios.ICANON
    return False


def _permission(session: events.AgentSession, details: dict[str, Any]) -> events.NeedsOwner:
    command = optional(details, "command") or None
    matter = command or (f"Change {path}" if (path := optional(details, "filePath")) else optional(details, "title"))
    blocks = [matter, "Gemini CLI waits for your answer at the terminal.", optional(details, "fileDiff")]
    return events.NeedsOwner(session, "permission", "\n\n".join(filter(None, blocks)), command)


def _turn_end(session: events.AgentSession, data: dict[str, Any]) -> events.TurnEnded:
    """The event does not tell a failure from a finish, and joins the turn's messages. The transcript is exact."""
    records = latest_records(optional(data, "transcript_path"))
    last = next((each for each in records if each.get("type") in ("user", "gemini", "error")), {})
    content, response = optional(last, "content"), optional(data, "prompt_response")
    if last.get("type") == "error":
        return events.TurnFailed(session, error_message(content), holds_terminal=True)
    if last.get("type") != "gemini" and response == _NO_TEXT:
        return events.TurnFailed(session, holds_terminal=True)
    text = (content if last.get("type") == "gemini" else "") or response.replace(_NO_TEXT, "")
    return events.Stopped(session, text, holds_terminal=True)
