"""nanobot."""

from pathlib import Path

from bellpull.connect.config_files.edits import ServerEntry
from bellpull.connect.runtimes.base import Runtime


class Nanobot(Runtime):
    name = title = program = "nanobot"
    server_entry = ServerEntry(("tools", "mcpServers"), ("tools", "mcp_servers"))

    def config_path(self) -> Path:
        return Path.home() / ".nanobot" / "config.json"
