"""The runtimes that can be connected, and where each keeps its configuration."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bellpull.connect.config_files.edits import ServerEntry
from bellpull.connect.config_files.files import JSON, JSON5, YAML, Syntax


@dataclass(frozen=True)
class Runtime:
    title: str
    locate: Callable[[], Path]
    syntax: Syntax
    server: ServerEntry
    locate_hooks: Callable[[], Path] | None = None


def _chosen(variable: str, default: Path) -> Path:
    value = os.environ.get(variable, "").strip()
    return Path(value).expanduser().absolute() if value else default


def _local_app_data() -> Path:
    return _chosen("LOCALAPPDATA", Path.home() / "AppData" / "Local")


def _claude_code() -> Path:
    return _chosen("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json"


def _claude_code_settings() -> Path:
    return _chosen("CLAUDE_CONFIG_DIR", Path.home() / ".claude") / "settings.json"


def _claude_desktop() -> Path:
    folders = {
        "darwin": Path.home() / "Library" / "Application Support",
        "win32": _chosen("APPDATA", Path.home() / "AppData" / "Roaming"),
    }
    usual = folders.get(sys.platform, _chosen("XDG_CONFIG_HOME", Path.home() / ".config")) / "Claude"
    # Installed as a Windows package, it reads a private copy of that folder.
    packaged = _local_app_data().glob("Packages/Claude_*/LocalCache/Roaming/Claude")
    return (next(packaged, usual) if sys.platform == "win32" else usual) / "claude_desktop_config.json"


def _openclaw() -> Path:
    profile = os.environ.get("OPENCLAW_PROFILE", "").strip()
    folder = ".openclaw" if profile.lower() in ("", "default") else f".openclaw-{profile}"
    state = _chosen("OPENCLAW_STATE_DIR", _chosen("OPENCLAW_HOME", Path.home()) / folder)
    return _chosen("OPENCLAW_CONFIG_PATH", state / "openclaw.json")


def _hermes() -> Path:
    root = _chosen("HERMES_HOME", _local_app_data() / "hermes" if sys.platform == "win32" else Path.home() / ".hermes")
    active = root / "active_profile"
    profile = active.read_text(encoding="utf-8-sig", errors="replace").strip() if active.is_file() else ""
    return (root if profile in ("", "default") else root / "profiles" / profile) / "config.yaml"


def _nanobot() -> Path:
    return Path.home() / ".nanobot" / "config.json"


RUNTIMES = {
    "claude-code": Runtime("Claude Code", _claude_code, JSON, ServerEntry((("mcpServers",),)), _claude_code_settings),
    "claude-desktop": Runtime("Claude Desktop", _claude_desktop, JSON, ServerEntry((("mcpServers",),))),
    "openclaw": Runtime("OpenClaw", _openclaw, JSON5, ServerEntry((("mcp", "servers"),))),
    "hermes": Runtime("Hermes", _hermes, YAML, ServerEntry((("mcp_servers",),))),
    "nanobot": Runtime("nanobot", _nanobot, JSON, ServerEntry((("tools", "mcpServers"), ("tools", "mcp_servers")))),
}
