"""Hermes. Only its active profile is connected."""

import sys
from pathlib import Path

from bellpull.connect.config_files.edits import ServerEntry
from bellpull.connect.config_files.yaml_text import YAML
from bellpull.connect.runtimes.base import Runtime, local_app_data, path_from_environment


class Hermes(Runtime):
    name, title, program = "hermes", "Hermes", "hermes"
    syntax = YAML
    server_entry = ServerEntry(("mcp_servers",))

    def config_path(self) -> Path:
        usual = local_app_data() / "hermes" if sys.platform == "win32" else Path.home() / ".hermes"
        root = path_from_environment("HERMES_HOME", usual)
        active = root / "active_profile"
        profile = active.read_text(encoding="utf-8-sig", errors="replace").strip() if active.is_file() else ""
        return (root if profile in ("", "default") else root / "profiles" / profile) / "config.yaml"
