"""Claude Code: an MCP server in `.claude.json`, and hooks in `settings.json`."""

import json
import os
from pathlib import Path
from typing import Any, Literal

from bellpull.connect.config_files.edits import FileEdits, HookEntries
from bellpull.connect.hooks import events
from bellpull.connect.hooks.permissions import WAIT_SECONDS
from bellpull.connect.runtimes.base import Runtime, path_from_environment
from bellpull.core.json_input import read_object

_HOOKS: dict[str, dict[str, Any]] = {
    "UserPromptSubmit": {"timeout": 10},
    "PermissionRequest": {"timeout": WAIT_SECONDS + 60},
    "PostToolUse": {"timeout": 10, "async": True},
    "PostToolUseFailure": {"timeout": 10, "async": True},
    "Notification": {"timeout": 10},
    "Stop": {"timeout": 10},
    "SessionEnd": {"timeout": 10},
}
_WAITS_FOR: dict[str, Literal["permission", "prompt", "input"]] = {
    "permission_prompt": "permission",
    "idle_prompt": "prompt",
    "elicitation_dialog": "input",
    "elicitation_url_dialog": "input",
    "agent_needs_input": "input",
}
_TOOLS_THAT_ASK = ("AskUserQuestion", "ExitPlanMode")


class ClaudeCode(Runtime):
    name, title = "claude-code", "Claude Code"

    def config_path(self) -> Path:
        return path_from_environment("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json"

    def config_edits(self, config: Path) -> list[FileEdits]:
        settings = path_from_environment("CLAUDE_CONFIG_DIR", Path.home() / ".claude") / "settings.json"
        return [*super().config_edits(config), FileEdits(settings, self.syntax, [HookEntries(self.name, _HOOKS)])]

    def parse_hook(self, raw: bytes) -> events.HookEvent | None:
        data = read_object(raw, "The hook's input")
        # `cwd` follows the agent into subfolders, so it is only the second choice.
        project = os.environ.get("CLAUDE_PROJECT_DIR") or data.get("cwd") or ""
        session = events.AgentSession(self.title, data["session_id"], project)
        match data["hook_event_name"]:
            case "UserPromptSubmit":
                return events.PromptSubmitted(session)
            case "PermissionRequest":
                use = events.ToolUse(data["tool_name"], data["tool_input"])
                by_subagent, needs_answer = bool(data.get("agent_id")), use.tool in _TOOLS_THAT_ASK
                return events.PermissionRequested(session, use, data["cwd"], by_subagent, needs_answer)
            case "PostToolUse" | "PostToolUseFailure":
                return events.ToolFinished(session, events.ToolUse(data["tool_name"], data["tool_input"]))
            case "Notification" if waits_for := _WAITS_FOR.get(data.get("notification_type", "permission_prompt")):
                return events.NeedsOwner(session, waits_for, data.get("message") or "")
            case "Stop":
                return events.Stopped(session, data.get("last_assistant_message") or "")
            case "SessionEnd":
                return events.SessionEnded(session)
        return None

    def render_reply(self, event: events.HookEvent, reply: events.HookReply | None) -> events.HookOutput:
        match reply:
            case events.Allow():
                return _output("PermissionRequest", decision={"behavior": "allow"})
            case events.Deny(message):
                return _output("PermissionRequest", decision={"behavior": "deny", "message": message})
            case events.AddContext(text):
                return _output("UserPromptSubmit", additionalContext=text)
        return events.HookOutput()


def _output(event_name: str, **fields: Any) -> events.HookOutput:
    return events.HookOutput(json.dumps({"hookSpecificOutput": {"hookEventName": event_name, **fields}}) + "\n")
