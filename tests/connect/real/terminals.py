"""The four real runtimes, each set up to run offline and typed at through tmux."""

import json
import os
import shlex
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import tomlkit

from tests.connect.conftest import place
from tests.support.programs import require, wait_for
from tests.support.scripted_model import Call

INSTALLED = Path(__file__).parents[3] / ".tools" / "runtimes" / "node_modules" / ".bin"


class Terminal:
    """One runtime in a throwaway account, with a project called `shop`."""

    name = program = ready = ""
    arguments = ()

    def __init__(self, folder, model):
        # Only the pinned version, never the developer's own.
        require(str(INSTALLED / self.program))
        self.model, self.account, self.project = model, folder / "account", folder / "shop"
        self.project.mkdir(parents=True)
        self.account.mkdir()
        self._tmux = [require("tmux"), "-u", "-f", os.devnull, "-S", str(folder / "tmux")]
        path = os.pathsep.join([str(INSTALLED), str(Path(require("node")).parent), os.defpath])
        self.environ = {"HOME": str(self.account), "PATH": path, "LANG": "C.UTF-8", "SHELL": "/bin/bash"}
        self.environ |= self.prepare()

    def prepare(self):
        """Write the runtime's configuration, and return its environment variables."""
        raise NotImplementedError

    def tmux(self, *words):
        return subprocess.run(
            [*self._tmux, *words], env=self.environ, capture_output=True, text=True, check=True
        ).stdout

    def start(self):
        command = shlex.join([self.program, *self.arguments])
        self.tmux("new-session", "-d", "-x", "160", "-y", "60", "-c", str(self.project), command)

    def run(self, *arguments):
        """Start it with no terminal, as a script would."""
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        return subprocess.Popen([self.program, *arguments], env=self.environ, cwd=self.project, **quiet)

    @contextmanager
    def owner_at_desk(self):
        """Attach to the terminal, as someone does who sits down at it. Until then the owner is away."""
        command = [*self._tmux, "-C", "attach"]
        with subprocess.Popen(command, env=self.environ, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as client:
            try:
                wait_for(lambda: self.tmux("list-clients"))
                yield
            finally:
                client.kill()

    def screen(self):
        return self.tmux("capture-pane", "-p")

    def wait_to_show(self, text):
        try:
            wait_for(lambda: text in self.screen() or time.sleep(0.2), seconds=90)
        except AssertionError:
            raise AssertionError(f"{text!r} never showed in:\n{self.screen()}") from None

    def wait_until_ready(self):
        self.wait_to_show(self.ready)

    def press(self, key):
        time.sleep(0.5)  # Keys that come sooner after other text are taken as part of a paste.
        self.tmux("send-keys", key)

    def type(self, text):
        self.tmux("send-keys", "-l", text)
        self.wait_to_show(text)
        self.press("Enter")


class ClaudeCodeTerminal(Terminal):
    name, program, ready = "claude-code", "claude", "for shortcuts"
    arguments = ("--permission-mode", "default")

    def shell(self, command):
        return Call("Bash", {"command": command})

    def prepare(self):
        projects = {str(self.project): {"hasTrustDialogAccepted": True}}
        place(self.account / ".claude.json", json.dumps({"hasCompletedOnboarding": True, "projects": projects}))
        off = ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_ERROR_REPORTING")
        return dict.fromkeys((*off, "DISABLE_AUTOUPDATER"), "1") | {
            "ANTHROPIC_BASE_URL": self.model.origin,
            "ANTHROPIC_AUTH_TOKEN": "unused",
            "ENABLE_TOOL_SEARCH": "false",
        }


class CodexTerminal(Terminal):
    name, program, ready = "codex", "codex", "scripted default"
    arguments = ("--no-daemon", "--sandbox", "read-only", "--ask-for-approval", "on-request")

    def shell(self, command):
        return Call("exec_command", {"cmd": command, "sandbox_permissions": "require_escalated", "justification": "?"})

    def wait_until_ready(self):
        self.wait_to_show("Trust all and continue")
        self.press("Down")
        self.press("Enter")
        super().wait_until_ready()

    def prepare(self):
        config = {
            "model": "scripted",
            "model_provider": "local",
            "check_for_update_on_startup": False,
            "model_providers": {"local": {"name": "local", "base_url": self.model.origin, "wire_api": "responses"}},
            "projects": {str(self.project): {"trust_level": "trusted"}},
        }
        place(self.account / ".codex" / "config.toml", tomlkit.dumps(config))
        return {}


class GeminiTerminal(Terminal):
    name, program, ready = "gemini", "gemini", "Type your message"
    arguments = ("--model", "gemini-2.5-flash")

    def prepare(self):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": False},
            "privacy": {"usageStatisticsEnabled": False},
        }
        place(self.account / ".gemini" / "settings.json", json.dumps(settings))
        return {
            "GEMINI_API_KEY": "unused",
            "GOOGLE_GEMINI_BASE_URL": self.model.origin,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }


class OpenCodeTerminal(Terminal):
    name, program, ready = "opencode", "opencode", "Ask anything"

    def prepare(self):
        options = {"baseURL": f"{self.model.origin}/v1", "apiKey": "unused"}
        config = {
            "model": "local/scripted",
            "provider": {"local": {"npm": "@ai-sdk/anthropic", "options": options, "models": {"scripted": {}}}},
            "permission": {"*": "ask", "question": "allow"},
        }
        place(self.account / ".config" / "opencode" / "opencode.json", json.dumps(config))
        off = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
        return {f"OPENCODE_DISABLE_{each}": "1" for each in off} | {"npm_config_offline": "true"}
