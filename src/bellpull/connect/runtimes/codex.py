"""Codex: an MCP server in `config.toml`, and hooks in `hooks.json`."""

import re
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from bellpull.connect.config_files.edits import FileEdits, ServerEntry
from bellpull.connect.config_files.files import JSON, ConfigFile
from bellpull.connect.config_files.hook_entries import HookEntries, HookEntry
from bellpull.connect.config_files.toml_text import TOML
from bellpull.connect.hooks import events
from bellpull.connect.runtimes.base import LONG_TIMEOUT, TIMEOUT, Runtime, path_from_environment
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
    answers_as_refusal,
    call_id,
    error_message,
    printed_for,
    read_questions,
    without,
)

_QUESTION_TOOL = "request_user_input"
_WAITING = "Asking you through bellpull"
_HOOKS = [
    HookEntry("UserPromptSubmit", {"timeout": TIMEOUT}),
    HookEntry("UserPromptSubmit", {"timeout": 2 * LONG_TIMEOUT, "async": True}, awaits_reply=True),
    HookEntry("PreToolUse", {"timeout": LONG_TIMEOUT, "statusMessage": _WAITING}, matcher=_QUESTION_TOOL),
    HookEntry("PermissionRequest", {"timeout": LONG_TIMEOUT, "statusMessage": _WAITING}),
    HookEntry("PostToolUse", {"timeout": TIMEOUT}),
    HookEntry("Stop", {"timeout": TIMEOUT}),
    # Codex allows these two no longer.
    HookEntry("Interrupt", {"timeout": 3}),
    HookEntry("SessionEnd", {"timeout": 3}),
]
_TRUST = "Codex runs the hooks only once you trust them: start it, and choose to when it asks, or type /hooks."
# The arguments of its shell tool that a card shows in another place, or that do not change what runs.
_NOT_LISTED = ("cmd", "command", "workdir", "justification", "prefix_rule", "yield_time_ms", "max_output_tokens")
_PATCHED_FILE = re.compile(r"^[^\S\n]*+\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$", re.MULTILINE)


class Codex(Runtime):
    name, title, program = "codex", "Codex", "codex"
    syntax = TOML
    # Codex passes a server only the variables that are named, and a turn of bellpull's own has its token in one.
    server_entry = ServerEntry(
        ("mcp_servers",),
        options={"default_tools_approval_mode": "approve", "env_vars": ["BELLPULL_TOKEN", "BELLPULL_URL"]},
    )
    next_step = _TRUST

    def config_path(self) -> Path:
        return path_from_environment("CODEX_HOME", Path.home() / ".codex") / "config.toml"

    def config_edits(self, config: Path) -> list[FileEdits]:
        hooks = FileEdits(config.with_name("hooks.json"), JSON, [HookEntries(self.name, _HOOKS)])
        return [*super().config_edits(config), hooks]

    def hook_obstacle(self, config: ConfigFile, hooks: ConfigFile) -> str | None:
        if config.get(("features", "hooks")) is False:
            return f"Remove `hooks = false` from `[features]` in {config.path}."
        states = {
            key.rpartition("hooks.json:")[2]: state for key, state in (config.get(("hooks", "state")) or {}).items()
        }
        for _, event, group, _, place in HookEntries(self.name, _HOOKS).places(hooks):
            state = states.get(f"{re.sub('(?<!^)(?=[A-Z])', '_', str(event)).lower()}:{group}:{place}", {})
            if "trusted_hash" not in state or state.get("enabled") is False:
                return _TRUST
        return None

    def parse_hook(self, raw: bytes) -> events.HookEvent | None:
        data = read_event(raw)
        transcript = optional(data, "transcript_path")
        session = events.AgentSession(self.title, session_id(data), optional(data, "cwd"), not _is_script(transcript))
        is_question, by_subagent = data.get("tool_name") == _QUESTION_TOOL, bool(data.get("agent_id"))
        match required(data, "hook_event_name"):
            case "UserPromptSubmit" if not by_subagent:
                return events.PromptSubmitted(session, partial(_read_end, session, transcript, data.get("turn_id")))
            case "PreToolUse" if is_question:
                questions = read_questions(required(data, "tool_input", dict))
                return events.QuestionsAsked(session, _call(data), questions, data["tool_input"], hides_prompt=True)
            case "PermissionRequest":
                return _permission(session, data, by_subagent)
            case "PostToolUse":
                return events.RequestSettled(session, _call(data), "answered" if is_question else "allowed")
            case "Stop" if plan := _read_plan(transcript, data.get("turn_id")):
                return events.NeedsOwner(session, "input", f"Codex waits at the terminal with this plan:\n\n{plan}")
            case "Stop":
                return events.Stopped(session, optional(data, "last_assistant_message"))
            case "Interrupt":
                return events.Interrupted(session)
            case "SessionEnd":
                end = _read_end(session, transcript, None)
                return events.SessionEnded(session, end if isinstance(end, events.TurnFailed) else None)
        return None

    def render_reply(self, event: events.HookEvent, reply: events.HookReply | None) -> events.HookOutput:
        match event, reply:
            case events.QuestionsAsked(), events.GiveAnswers() | events.Deny():
                reason = reply.message if isinstance(reply, events.Deny) else answers_as_refusal(event, reply)
                return printed_for("PreToolUse", permissionDecision="deny", permissionDecisionReason=reason)
            case _, events.Allow():
                return printed_for("PermissionRequest", decision={"behavior": "allow"})
            case _, events.Deny(message):
                return printed_for("PermissionRequest", decision={"behavior": "deny", "message": message})
            case _, events.AddContext(text):
                return printed_for("UserPromptSubmit", additionalContext=text)
            case _, events.NextPrompt(text):
                program = shutil.which(self.program) or self.program
                return events.HookOutput(
                    command=[program, "queue", f"--thread={event.session.id}", f"--message={text}"]
                )
        return events.HookOutput()


def _permission(session: events.AgentSession, data: dict[str, Any], by_subagent: bool) -> events.PermissionRequested:
    tool, given, reason, diff = required(data, "tool_name"), required(data, "tool_input", dict), "", None
    if tool in ("Bash", "apply_patch"):
        reason, given = optional(given, "description"), without(given, "description")
    if tool == "apply_patch":
        diff, given = (
            events.FileDiff(_PATCHED_FILE.findall(required(given, "command")), required(given, "command")),
            without(given, "command"),
        )
    options = _shell_options(required(given, "command"), optional(data, "transcript_path")) if tool == "Bash" else {}
    use, is_whole = events.ToolUse(tool, given | options if options else given), options is not None
    return events.PermissionRequested(
        session,
        _call(data),
        use,
        required(data, "cwd"),
        reason,
        diff,
        is_whole,
        hides_prompt=True,
        by_subagent=by_subagent,
    )


def _shell_options(command: str, transcript: str) -> dict[str, Any] | None:
    """What else the model chose, such as the program that runs the command. The event leaves it out. None if unsure."""
    calls = (each for each in _unfinished_calls(transcript) if command in (each.get("cmd"), each.get("command")))
    found = [without(each, *_NOT_LISTED) for each in calls]
    return found[0] if found and all(each == found[0] for each in found) else None


def _unfinished_calls(transcript: str) -> Iterator[dict[str, Any]]:
    """The arguments of each tool call that has no result yet."""
    finished = set()
    for record in latest_records(transcript):
        match record.get("payload"):
            case {"type": "function_call_output", "call_id": str(call)}:
                finished.add(call)
            case {"type": "function_call", "call_id": str(call), "arguments": str(text)} if call not in finished:
                yield read_record(text)


def _call(data: dict[str, Any]) -> str:
    given = data.get("tool_input")
    return call_id(required(data, "tool_name"), without(given, "description") if isinstance(given, dict) else given)


def _is_script(transcript: str) -> bool:
    return b'"source":"exec"' in read_part(transcript).partition(b"\n")[0]


def _turn_records(transcript: str, turn: str | None) -> list[dict[str, Any]]:
    """The last things that happened in a turn, or in any, newest first."""
    found = (
        optional(record, "payload", dict) for record in latest_records(transcript) if record.get("type") == "event_msg"
    )
    return [each for each in found if turn in (None, each.get("turn_id"))]


def _read_end(session: events.AgentSession, transcript: str, turn: str | None) -> events.TurnEnded | None:
    for record in _turn_records(transcript, turn):
        match record:
            case {"type": "task_complete", "error": {"message": str(message)}}:
                return events.TurnFailed(session, error_message(message))
            case {"type": "task_complete"}:
                return events.Stopped(session)
            case {"type": "turn_aborted"}:
                return events.Interrupted(session)
            case {"type": "task_started"}:
                break
    return None


def _read_plan(transcript: str, turn: str | None) -> str | None:
    items = (optional(record, "item", dict) for record in _turn_records(transcript, turn))
    return next((optional(item, "text") for item in items if item.get("type") == "Plan"), None)
