"""Claude Desktop."""

import sys
from pathlib import Path

from bellpull.connect.runtimes.base import Runtime, local_app_data, path_from_environment


class ClaudeDesktop(Runtime):
    name, title = "claude-desktop", "Claude Desktop"

    def config_path(self) -> Path:
        folders = {
            "darwin": Path.home() / "Library" / "Application Support",
            "win32": path_from_environment("APPDATA", Path.home() / "AppData" / "Roaming"),
        }
        usual = folders.get(sys.platform, path_from_environment("XDG_CONFIG_HOME", Path.home() / ".config")) / "Claude"
        # Installed as a Windows package, it reads a private copy of that folder.
        packaged = local_app_data().glob("Packages/Claude_*/LocalCache/Roaming/Claude")
        return (next(packaged, usual) if sys.platform == "win32" else usual) / "claude_desktop_config.json"
