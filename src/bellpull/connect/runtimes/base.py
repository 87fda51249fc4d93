"""What a runtime's module provides. It only translates: `connect/hooks/` decides what happens.

To add a runtime, subclass `Runtime` in a module of its own, name it in `registry.py`, and give it samples in
tests/connect/runtimes/test_contract.py.
"""

import os
import shutil
from abc import ABC, abstractmethod
from pathlib import Path

from bellpull.connect.config_files.edits import FileEdits, ServerEntry
from bellpull.connect.config_files.files import JSON, ConfigFile
from bellpull.connect.hooks.events import WAIT_SECONDS, HookEvent, HookOutput, HookReply

# The seconds that a runtime gives a hook: one that only reports, and one that may wait for the owner.
TIMEOUT, LONG_TIMEOUT = 20, WAIT_SECONDS + 60


class Runtime(ABC):
    """The defaults suit a runtime that has no hooks, and lists its MCP servers under `mcpServers` in a JSON file."""

    # As it is typed after `bellpull connect`, and as it is shown to the owner.
    name: str
    title: str
    # Its command, if it has one.
    program = ""
    # What the owner has to do after connecting, besides restarting it.
    next_step = ""
    syntax = JSON
    server_entry = ServerEntry(("mcpServers",))

    @abstractmethod
    def config_path(self) -> Path:
        """Where this account's file of MCP servers is, whether or not it exists."""

    def is_installed(self) -> bool:
        return bool(self.program and shutil.which(self.program)) or self.config_path().exists()

    def config_edits(self, config: Path) -> list[FileEdits]:
        """What connecting adds, with each file once. The first is `config`, the file of MCP servers."""
        return [FileEdits(config, self.syntax, [self.server_entry])]

    def hook_obstacle(self, config: ConfigFile, hooks: ConfigFile) -> str | None:
        """If a setting of its own keeps it from running the hooks, what to do about that."""
        return None

    def parse_hook(self, raw: bytes) -> HookEvent | None:
        """Read a hook's standard input, by `hook_input`. None is an event that bellpull ignores. Raises `Invalid`."""
        return None

    def render_reply(self, event: HookEvent, reply: HookReply | None) -> HookOutput:
        """Word a reply for the runtime. Without a reply, the output must neither allow nor block anything."""
        return HookOutput()


def path_from_environment(variable: str, default: Path) -> Path:
    value = os.environ.get(variable, "").strip()
    return Path(value).expanduser().absolute() if value else default


def local_app_data() -> Path:
    return path_from_environment("LOCALAPPDATA", Path.home() / "AppData" / "Local")
