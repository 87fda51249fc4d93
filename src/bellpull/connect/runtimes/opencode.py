"""OpenCode: an MCP server in `opencode.json`, and a plugin that runs the hook and carries out what it prints."""

from pathlib import Path
from typing import Any

from bellpull.connect.config_files.edits import CommandListEntry, FileEdits
from bellpull.connect.config_files.files import JSON5
from bellpull.connect.config_files.hook_entries import PluginFile
from bellpull.connect.hooks import events
from bellpull.connect.runtimes.base import Runtime, path_from_environment
from bellpull.connect.runtimes.hook_input import (
    optional,
    read_event,
    required,
    required_list,
    session_id,
)
from bellpull.connect.runtimes.translating import call_id, printed, read_questions, without


class OpenCode(Runtime):
    name, title, program = "opencode", "OpenCode", "opencode"
    syntax = JSON5
    server_entry = CommandListEntry(("mcp",), options={"type": "local"})

    def config_path(self) -> Path:
        commented = _folder() / "opencode.jsonc"
        # OpenCode reads both, and may make the second by itself after bellpull has been added to the first.
        plain = commented.with_suffix(".json")
        return commented if commented.exists() and not plain.exists() else plain

    def config_edits(self, config: Path) -> list[FileEdits]:
        plugin = PluginFile(self.name, Path(__file__).with_name("opencode_plugin.js"))
        return [*super().config_edits(config), FileEdits(_folder() / "plugins" / "bellpull.js", self.syntax, [plugin])]

    def parse_hook(self, raw: bytes) -> events.HookEvent | None:
        data = read_event(raw)
        session = events.AgentSession(
            self.title, session_id(data), optional(data, "cwd"), bool(data.get("interactive", True))
        )
        given, by_subagent = optional(data, "properties", dict), bool(data.get("by_subagent"))
        call = call_id(given.get("requestID") or given.get("id"))
        match required(data, "hook_event_name"):
            case "chat.message":
                return events.PromptSubmitted(session)
            case "permission.asked":
                use, diff = _use(given)
                return events.PermissionRequested(
                    session, call, use, required(data, "cwd"), diff=diff, by_subagent=by_subagent
                )
            case "question.asked":
                questions = read_questions(given)
                return events.QuestionsAsked(session, call, questions, {}, by_subagent=by_subagent)
            case "permission.replied":
                return events.RequestSettled(
                    session, call, "denied" if required(given, "reply") == "reject" else "allowed"
                )
            case "question.replied":
                return events.RequestSettled(session, call, "answered")
            case "question.rejected":
                return events.RequestSettled(session, call, "denied")
            case "session.idle":
                return _turn_end(session, given)
            case "reply.undelivered":
                return events.ReplyUndelivered(session)
            case "dispose":
                return events.SessionEnded(session)
        return None

    def render_reply(self, event: events.HookEvent, reply: events.HookReply | None) -> events.HookOutput:
        match reply:
            case events.Allow():
                return printed(reply="once")
            case events.Deny(message):
                return printed(reply="reject", message=message)
            case events.GiveAnswers(answers):
                return printed(answers=answers)
            case events.AddContext(text) | events.NextPrompt(text):
                return printed(text=text)
        return events.HookOutput()


def _folder() -> Path:
    return path_from_environment("XDG_CONFIG_HOME", Path.home() / ".config") / "opencode"


def _use(request: dict[str, Any]) -> tuple[events.ToolUse, events.FileDiff | None]:
    tool = required(request, "permission")
    details, given = (required({key: request.get(key) or {}}, key, dict) for key in ("metadata", "input"))
    if "diff" in details:
        paths = [required(details, "filepath")] if "filepath" in details else required_list(request, "patterns", str)
        return events.ToolUse(tool, without(details, "diff", "filepath", "files")), events.FileDiff(
            paths, required(details, "diff")
        )
    # For some tools, such as another MCP server's, only the call itself says what would be done.
    shown = without(given, *(["description"] if tool == "bash" else [])) | details
    is_whole = tool == "bash" and "command" in shown
    return events.ToolUse(tool, shown if is_whole else shown | {"patterns": required(request, "patterns", list)}), None


def _turn_end(session: events.AgentSession, given: dict[str, Any]) -> events.TurnEnded:
    match given.get("error"):
        case None:
            return events.Stopped(session, optional(given, "text"))
        case {"name": "MessageAbortedError"}:
            return events.Interrupted(session)
    error = optional(given, "error", dict)
    return events.TurnFailed(session, optional(optional(error, "data", dict), "message") or optional(error, "name"))
