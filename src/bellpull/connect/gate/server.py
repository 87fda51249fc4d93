"""The MCP server behind the gate: its process, its name on cards, and what tells it from other servers."""

import hashlib
import json
import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from bellpull.connect.mcp.stdio import LineWriter
from bellpull.core.errors import Invalid

GRACE_SECONDS = 2
_NAME_CHARACTERS = 60
_LAUNCHER = re.compile(r"(npx|bunx?|pnpm|dlx|node|deno|uvx?|pipx|python[\d.]*|docker|podman|run|env|cmd)(\.exe|\.cmd)?")
# Variables that shells, terminals and hosts set anew for each session.
_PER_SESSION = re.compile(
    r"_|SHLVL|(OLD)?PWD|WINDOWID|SSH_(TTY|CLIENT|CONNECTION)"
    r"|(TERM|TERMINATOR|ITERM|TMUX|XDG_SESSION|VSCODE|CLAUDE_CODE|CODEX)(_.*)?"
)


class GatedServer:
    def __init__(self, command: Sequence[str], name: str | None) -> None:
        self.name = " ".join((name or "").split())[:_NAME_CHARACTERS] or default_name(command)
        environment = _without_bellpull()
        # Often only a variable tells a test database from the real one, and an approval must not pass between them.
        settings = {key: value for key, value in environment.items() if not _PER_SESSION.fullmatch(key)}
        described = json.dumps([command, str(Path.cwd()), settings], sort_keys=True)
        self.identity = hashlib.sha256(described.encode()).hexdigest()
        program = shutil.which(command[0]) or command[0]  # Windows does not find `npx.cmd` by itself.
        try:
            self._process = subprocess.Popen(
                [program, *command[1:]], stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
            )
        except OSError as error:
            hint = "Put the server's command after --, with its full path, and each argument as a word of its own."
            raise Invalid(f"Cannot start {self.name}: {error.strerror}.", hint) from None
        assert self._process.stdin
        assert self._process.stdout
        self.input, self.output = LineWriter(self._process.stdin), self._process.stdout

    def wait(self) -> int:
        """Wait for it to end. Returns its exit code, as a shell would give it."""
        code = self._process.wait()
        return 128 - code if code < 0 else code

    def stop(self, after: float = 0) -> None:
        """Give it `after` seconds to end by itself, then ask it to, and then kill it."""
        for seconds, end in ((after, self._process.terminate), (GRACE_SECONDS, self._process.kill)):
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(seconds)
            end()


def default_name(command: Sequence[str]) -> str:
    """The program or package that a command runs. The rest is left out, since it may hold secrets."""
    for word in command:
        name = Path(word).name.partition("@")[0]
        if re.fullmatch(r"[\w@./\\~][\w@./\\~ -]*", word) and name and not _LAUNCHER.fullmatch(name):
            return name[:_NAME_CHARACTERS]
    return "MCP server"


def _without_bellpull() -> dict[str, str]:
    """This process's environment, without bellpull's own variables and any other that holds its token."""
    token = os.environ.get("BELLPULL_TOKEN", "").strip()
    return {
        key: value
        for key, value in os.environ.items()
        if not key.startswith("BELLPULL_") and not (token and token in value)
    }
