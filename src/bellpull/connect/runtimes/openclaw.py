"""OpenClaw."""

import os
from pathlib import Path

from bellpull.connect.config_files.edits import ServerEntry
from bellpull.connect.config_files.files import JSON5
from bellpull.connect.runtimes.base import Runtime, path_from_environment


class OpenClaw(Runtime):
    name, title, program = "openclaw", "OpenClaw", "openclaw"
    syntax = JSON5
    server_entry = ServerEntry(("mcp", "servers"))

    def config_path(self) -> Path:
        profile = os.environ.get("OPENCLAW_PROFILE", "").strip()
        folder = ".openclaw" if profile.lower() in ("", "default") else f".openclaw-{profile}"
        home = path_from_environment("OPENCLAW_HOME", Path.home())
        state = path_from_environment("OPENCLAW_STATE_DIR", home / folder)
        return path_from_environment("OPENCLAW_CONFIG_PATH", state / "openclaw.json")
