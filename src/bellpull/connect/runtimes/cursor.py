"""Cursor: an MCP server in `mcp.json`, and hooks in `hooks.json`. Written from its documentation, and never run."""

from pathlib import Path

from bellpull.connect.config_files.edits import FileEdits, ListItem
from bellpull.connect.config_files.files import JSON5, ConfigFile
from bellpull.connect.config_files.hook_entries import FlatHookEntries, HookEntry
from bellpull.connect.hooks import events
from bellpull.connect.runtimes.base import LONG_TIMEOUT, TIMEOUT, Runtime
from bellpull.connect.runtimes.hook_input import (
    optional,
    read_event,
    required,
    session_id,
)
from bellpull.connect.runtimes.translating import printed, started_with

# Its hooks on commands fire whether or not it would ask, and their yes does not skip its prompt. So none is used.
_HOOKS = [
    HookEntry("beforeSubmitPrompt", {"timeout": TIMEOUT}),
    HookEntry("afterAgentResponse", {"timeout": TIMEOUT}),
    # Without the limit raised, the sixth reply would be dropped.
    HookEntry("stop", {"timeout": LONG_TIMEOUT, "loop_limit": 10_000}),
    HookEntry("sessionEnd", {"timeout": TIMEOUT}),
]
# The editor's and the command line's lists of what needs no prompt.
_ALLOWED = {
    "permissions.json": (("mcpAllowlist",), "bellpull:*"),
    "cli-config.json": (("permissions", "allow"), "Mcp(bellpull:*)"),
}


class Cursor(Runtime):
    name, title, program = "cursor", "Cursor", "cursor"
    syntax = JSON5

    def config_path(self) -> Path:
        return Path.home() / ".cursor" / "mcp.json"

    def is_installed(self) -> bool:
        return super().is_installed() or self.config_path().parent.is_dir()

    def config_edits(self, config: Path) -> list[FileEdits]:
        hooks = FileEdits(config.with_name("hooks.json"), self.syntax, [FlatHookEntries(self.name, _HOOKS)])
        # A list is only added to. A new one would override all that the owner has allowed in the editor's settings.
        lists = [
            FileEdits(config.with_name(name), self.syntax, [ListItem(keys, item)])
            for name, (keys, item) in _ALLOWED.items()
            if ConfigFile.read(config.with_name(name), self.syntax).get(keys) is not None
        ]
        return [*super().config_edits(config), hooks, *lists]

    def parse_hook(self, raw: bytes) -> events.HookEvent | None:
        data = read_event(raw)
        project = next((root for root in optional(data, "workspace_roots", list) if isinstance(root, str)), "")
        session = events.AgentSession(
            self.title, session_id(data, "conversation_id"), project, not started_with("-p", "--print")
        )
        match required(data, "hook_event_name"), data.get("status"):
            case "beforeSubmitPrompt", _:
                return events.PromptSubmitted(session)
            case "afterAgentResponse", _:
                return events.MessageWritten(session, required(data, "text"))
            case "stop", "completed":
                return events.Stopped(session, holds_terminal=True)
            case "stop", "error":
                return events.TurnFailed(session, "Cursor stopped on an error.", holds_terminal=True)
            case "stop", "aborted":
                return events.Interrupted(session)
            case "sessionEnd", _:
                return events.SessionEnded(session)
        return None

    def render_reply(self, event: events.HookEvent, reply: events.HookReply | None) -> events.HookOutput:
        return printed(followup_message=reply.text) if isinstance(reply, events.NextPrompt) else events.HookOutput()
