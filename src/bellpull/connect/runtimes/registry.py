"""The runtimes that can be connected, by name."""

from pkgutil import resolve_name

from bellpull.connect.runtimes.base import Runtime

# Named, not imported, so that a hook loads only its own runtime.
RUNTIMES = {
    "claude-code": "claude_code:ClaudeCode",
    "codex": "codex:Codex",
    "gemini": "gemini:Gemini",
    "opencode": "opencode:OpenCode",
    "cursor": "cursor:Cursor",
    "claude-desktop": "claude_desktop:ClaudeDesktop",
    "openclaw": "openclaw:OpenClaw",
    "hermes": "hermes:Hermes",
    "nanobot": "nanobot:Nanobot",
}


def load_runtime(name: str) -> Runtime:
    runtime: Runtime = resolve_name(f"bellpull.connect.runtimes.{RUNTIMES[name]}")()
    return runtime
