"""Claude Code: an MCP server in `.claude.json`, and hooks in `settings.json`."""

import difflib
import json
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
from bellpull.connect.runtimes.translating import (
    call_id,
    error_message,
    latest_records,
    printed_for,
    read_questions,
    without,
)
from bellpull.core.json_input import read_object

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
        data = read_object(raw, "The hook's input")
        if _is_from_another_runtime(data):
            return None
        # `cwd` follows the agent into subfolders, so it is only the second choice.
        project = os.environ.get("CLAUDE_PROJECT_DIR") or data.get("cwd") or ""
        # Elsewhere than in its own terminal, it may wait for a background hook to end.
        interactive = os.environ.get("CLAUDE_CODE_ENTRYPOINT", "cli") == "cli"
        session = events.AgentSession(self.title, data["session_id"], project, interactive)
        message = data.get("last_assistant_message") or ""
        match data["hook_event_name"]:
            case "UserPromptSubmit":
                is_automatic = (data.get("prompt") or "").startswith("<task-notification>")
                return events.PromptSubmitted(session, is_automatic=is_automatic)
            case "PermissionRequest":
                return _request(session, data)
            case "PostToolUse" | "PostToolUseFailure":
                is_question = data["tool_name"] == "AskUserQuestion"
                return events.RequestSettled(session, _call(data), "answered" if is_question else "allowed")
            case "Notification" if waits_for := _WAITS_FOR.get(data.get("notification_type", "permission_prompt")):
                return events.NeedsOwner(session, waits_for, data.get("message") or "")
            case "Stop":
                return events.Stopped(session, message, _background(data))
            case "StopFailure":
                return events.TurnFailed(session, error_message(message or data.get("error") or ""))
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
    is_codex = Path(data.get("transcript_path") or "").name.startswith("rollout-")
    return "cursor_version" in data or is_codex or data["session_id"] == os.environ.get("GEMINI_SESSION_ID", False)


def _request(session: events.AgentSession, data: dict[str, Any]) -> events.OwnerRequest:
    tool, given, call = data["tool_name"], data["tool_input"], _call(data)
    # The terminal's state does not say whose prompt it shows, and a subagent's may wait behind another.
    place: dict[str, Any] = (
        {"by_subagent": True} if data.get("agent_id") else {"is_prompt_open": partial(_is_prompt_open, session.id)}
    )
    if tool == "AskUserQuestion":
        return events.QuestionsAsked(session, call, read_questions(given["questions"]), given, **place)
    if tool == "ExitPlanMode":
        return events.PlanProposed(session, call, given.get("plan") or "Leave plan mode.", given, **place)
    reason, diff = "", None
    if tool in ("Bash", "PowerShell"):
        reason, given = given.get("description") or "", without(given, "description")
    elif tool in ("Edit", "Write") and "file_path" in given:
        diff = _diff(tool, Path(data["cwd"], given["file_path"]), given)
        # `replace_all` stays, since the diff of a file that cannot be read shows only one replacement.
        shown = ["content"] if tool == "Write" else ["old_string", "new_string"]
        given = without(given, "file_path", *shown, *["replace_all"] * (not given.get("replace_all")))
    return events.PermissionRequested(session, call, events.ToolUse(tool, given), data["cwd"], reason, diff, **place)


def _call(data: dict[str, Any]) -> str:
    """The input of a question or a plan changes with its answer, and only one of each can be open."""
    tool = data["tool_name"]
    return call_id(tool, None if tool in ("AskUserQuestion", "ExitPlanMode") else data["tool_input"])


def _diff(tool: str, path: Path, given: dict[str, Any]) -> events.FileDiff:
    before = ""
    with suppress(OSError, ValueError):
        if path.is_file():
            is_small = path.stat().st_size <= _MOST_FILE_BYTES
            before = path.read_text(encoding="utf-8", errors="replace") if is_small else "(a file of over 1 MB)"
    if tool == "Write":
        after = given["content"]
    else:
        before = before if given["old_string"] in before else given["old_string"]
        after = before.replace(given["old_string"], given["new_string"], -1 if given.get("replace_all") else 1)
    old, new = (text.removesuffix("\n").split("\n") if text else [] for text in (before, after))
    lines = difflib.unified_diff(old, new, path.name if before else os.devnull, path.name, lineterm="")
    return events.FileDiff([str(path)], "".join(f"{line}\n" for line in lines))


def _background(data: dict[str, Any]) -> list[str]:
    tasks = [*(data.get("background_tasks") or ()), *(data.get("session_crons") or ())]
    running = (task for task in tasks if task.get("status") not in ("completed", "failed", "killed", "stopped"))
    return [task.get("description") or task.get("command") or task.get("prompt") or "a task" for task in running]


def _read_failure(session: events.AgentSession, data: dict[str, Any]) -> events.TurnFailed | None:
    """In a script it exits without waiting for `StopFailure`, so the cause is read from the transcript."""
    last = next((each for each in latest_records(data.get("transcript_path")) if each.get("type") == "assistant"), {})
    match last:
        case {"isApiErrorMessage": True, "message": {"content": [{"text": str(text)}]}}:
            return events.TurnFailed(session, error_message(text))
    return None


def _is_prompt_open(session_id: str) -> bool | None:
    """No hook follows a yes at the terminal until the tool ends, but each process keeps its state in a file."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        state = json.loads((_folder() / "sessions" / f"{os.environ['CLAUDE_PID']}.json").read_bytes())
        if state["sessionId"] == session_id:
            return bool(state["status"] == "waiting")
    return None


def _decision(behavior: str, **fields: Any) -> events.HookOutput:
    return printed_for("PermissionRequest", decision={"behavior": behavior, **fields})
