"""Claude Code: an MCP server in `.claude.json`, and hooks in `settings.json`."""

import os
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Literal

from bellpull.connect.config_files.edits import FileEdits, ListItem
from bellpull.connect.config_files.files import ConfigFile
from bellpull.connect.config_files.hook_entries import HookEntries, HookEntry
from bellpull.connect.hooks import events
from bellpull.connect.runtimes.base import LONG_TIMEOUT, TIMEOUT, Runtime, path_from_environment
from bellpull.connect.runtimes.diffs import unified_diff
from bellpull.connect.runtimes.hook_input import (
    latest_records,
    optional,
    read_event,
    read_part,
    read_record,
    required,
    session_id,
)
from bellpull.connect.runtimes.translating import (
    call_id,
    error_message,
    printed_for,
    read_questions,
    without,
)

_HOOKS = [
    HookEntry("UserPromptSubmit", {"timeout": TIMEOUT}),
    HookEntry("PermissionRequest", {"timeout": LONG_TIMEOUT}),
    HookEntry("PostToolUse", {"timeout": TIMEOUT, "async": True}),
    HookEntry("PostToolUseFailure", {"timeout": TIMEOUT, "async": True}),
    HookEntry("Notification", {"timeout": TIMEOUT}),
    HookEntry("Stop", {"timeout": TIMEOUT}),
    HookEntry("Stop", {"timeout": LONG_TIMEOUT, "asyncRewake": True}, awaits_reply=True),
    HookEntry("StopFailure", {"timeout": TIMEOUT}),
    HookEntry("StopFailure", {"timeout": LONG_TIMEOUT, "asyncRewake": True}, awaits_reply=True),
    HookEntry("SessionEnd", {"timeout": TIMEOUT}),
]
_WAITS_FOR: dict[str, Literal["permission", "prompt", "input"]] = {
    "permission_prompt": "permission",
    "idle_prompt": "prompt",
    "elicitation_dialog": "input",
    "elicitation_url_dialog": "input",
    "agent_needs_input": "input",
}
# The exit code by which a background hook wakes its session.
_WAKE = 2
_MOST_FILE_BYTES = 1024 * 1024


class ClaudeCode(Runtime):
    name, title, program = "claude-code", "Claude Code", "claude"

    def config_path(self) -> Path:
        return path_from_environment("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json"

    def config_edits(self, config: Path) -> list[FileEdits]:
        edits = [HookEntries(self.name, _HOOKS), ListItem(("permissions", "allow"), "mcp__bellpull")]
        return [*super().config_edits(config), FileEdits(_folder() / "settings.json", self.syntax, edits)]

    def hook_obstacle(self, config: ConfigFile, hooks: ConfigFile) -> str | None:
        return f"Remove `disableAllHooks` from {hooks.path}." if hooks.get(("disableAllHooks",)) else None

    def parse_hook(self, raw: bytes) -> events.HookEvent | None:
        data = read_event(raw)
        if _is_from_another_runtime(data):
            return None
        # `cwd` follows the agent into subfolders, so it is only the second choice.
        project = os.environ.get("CLAUDE_PROJECT_DIR") or optional(data, "cwd")
        # Elsewhere than in its own terminal, it may wait for a background hook to end.
        interactive = os.environ.get("CLAUDE_CODE_ENTRYPOINT", "cli") == "cli"
        session = events.AgentSession(self.title, session_id(data), project, interactive)
        message = optional(data, "last_assistant_message")
        match required(data, "hook_event_name"):
            case "UserPromptSubmit":
                is_automatic = optional(data, "prompt").startswith("<task-notification>")
                return events.PromptSubmitted(session, is_automatic=is_automatic)
            case "PermissionRequest":
                return _request(session, data)
            case "PostToolUse" | "PostToolUseFailure":
                is_question = required(data, "tool_name") == "AskUserQuestion"
                return events.RequestSettled(session, _call(data), "answered" if is_question else "allowed")
            case "Notification" if waits_for := _WAITS_FOR.get(str(data.get("notification_type", "permission_prompt"))):
                return events.NeedsOwner(session, waits_for, optional(data, "message"))
            case "Stop":
                return events.Stopped(session, message, _background(data))
            case "StopFailure":
                return events.TurnFailed(session, error_message(message or optional(data, "error")))
            case "SessionEnd":
                return events.SessionEnded(session, None if interactive else _read_failure(session, data))
        return None

    def render_reply(self, event: events.HookEvent, reply: events.HookReply | None) -> events.HookOutput:
        match event, reply:
            case events.PlanProposed(), events.Allow():  # A plan is approved only if it is repeated.
                return _decision("allow", updatedInput=event.input)
            case _, events.Allow():
                return _decision("allow")
            case events.QuestionsAsked(), events.GiveAnswers(answers):
                pairs = zip(event.questions, answers, strict=True)
                chosen = {question.text: ", ".join(answer) for question, answer in pairs}
                return _decision("allow", updatedInput=event.input | {"answers": chosen})
            case _, events.Deny(message):
                return _decision("deny", message=message)
            case _, events.AddContext(text):
                return printed_for("UserPromptSubmit", additionalContext=text)
            case _, events.NextPrompt(text):
                return events.HookOutput(exit_code=_WAKE, stderr=f"The user has replied through bellpull:\n{text}\n")
        return events.HookOutput()


def _folder() -> Path:
    return path_from_environment("CLAUDE_CONFIG_DIR", Path.home() / ".claude")


def _is_from_another_runtime(data: dict[str, Any]) -> bool:
    """Cursor runs these hooks, and Codex and Gemini CLI offer to copy them. Each reports through its own."""
    is_codex = Path(optional(data, "transcript_path")).name.startswith("rollout-")
    return "cursor_version" in data or is_codex or session_id(data) == os.environ.get("GEMINI_SESSION_ID", False)


def _request(session: events.AgentSession, data: dict[str, Any]) -> events.OwnerRequest:
    tool, given, call = required(data, "tool_name"), required(data, "tool_input", dict), _call(data)
    # The terminal's state does not say whose prompt it shows, and a subagent's may wait behind another.
    place: dict[str, Any] = (
        {"by_subagent": True} if data.get("agent_id") else {"is_prompt_open": partial(_is_prompt_open, session.id)}
    )
    if tool == "AskUserQuestion":
        return events.QuestionsAsked(session, call, read_questions(given), given, **place)
    if tool == "ExitPlanMode":
        plan = required(given, "plan") if given.get("plan") else "Leave plan mode."
        return events.PlanProposed(session, call, plan, given, **place)
    reason, diff = "", None
    if tool in ("Bash", "PowerShell"):
        reason, given = optional(given, "description"), without(given, "description")
    elif tool in ("Edit", "Write") and "file_path" in given:
        diff = _diff(tool, Path(required(data, "cwd"), required(given, "file_path")), given)
        # `replace_all` stays, since the diff shows only one replacement if the file is unread or would be huge.
        shown = ["content"] if tool == "Write" else ["old_string", "new_string"]
        given = without(given, "file_path", *shown, *["replace_all"] * (not given.get("replace_all")))
    return events.PermissionRequested(
        session, call, events.ToolUse(tool, given), required(data, "cwd"), reason, diff, **place
    )


def _call(data: dict[str, Any]) -> str:
    """The input of a question or a plan changes with its answer, and only one of each can be open."""
    tool = required(data, "tool_name")
    return call_id(tool, None if tool in ("AskUserQuestion", "ExitPlanMode") else data.get("tool_input"))


def _diff(tool: str, path: Path, given: dict[str, Any]) -> events.FileDiff:
    before = ""
    with suppress(OSError, ValueError):
        if path.is_file():
            is_small = path.stat().st_size <= _MOST_FILE_BYTES
            before = path.read_text(encoding="utf-8", errors="replace") if is_small else "(a file of over 1 MB)"
    if tool == "Write":
        after = required(given, "content")
    else:
        old, new = required(given, "old_string"), required(given, "new_string")
        before = before if old in before else old
        shows_all = given.get("replace_all") and before.count(old) * len(new) <= _MOST_FILE_BYTES
        after = before.replace(old, new, -1 if shows_all else 1)
    return events.FileDiff([str(path)], unified_diff(before, after, path.name if before else os.devnull, path.name))


def _background(data: dict[str, Any]) -> list[str]:
    tasks = [*optional(data, "background_tasks", list), *optional(data, "session_crons", list)]
    tasks = [task if isinstance(task, dict) else {} for task in tasks]
    running = (task for task in tasks if task.get("status") not in ("completed", "failed", "killed", "stopped"))
    return [
        optional(task, "description") or optional(task, "command") or optional(task, "prompt") or "a task"
        for task in running
    ]


def _read_failure(session: events.AgentSession, data: dict[str, Any]) -> events.TurnFailed | None:
    """In a script it exits without waiting for `StopFailure`, so the cause is read from the transcript."""
    records = latest_records(optional(data, "transcript_path"))
    last = next((each for each in records if each.get("type") == "assistant"), {})
    match last:
        case {"isApiErrorMessage": True, "message": {"content": [{"text": str(text)}]}}:
            return events.TurnFailed(session, error_message(text))
    return None


def _is_prompt_open(session: str) -> bool | None:
    """No hook follows a yes at the terminal until the tool ends, but each process keeps its state in a file."""
    state = read_record(read_part(_folder() / "sessions" / f"{os.environ.get('CLAUDE_PID')}.json"))
    return state["status"] == "waiting" if state.get("sessionId") == session and "status" in state else None


def _decision(behavior: str, **fields: Any) -> events.HookOutput:
    return printed_for("PermissionRequest", decision={"behavior": behavior, **fields})
