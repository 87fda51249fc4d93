import sys

import pytest

from bellpull.connect.runtimes.registry import load_runtime
from tests.connect.conftest import place


@pytest.mark.parametrize(
    ("name", "platform", "variables", "expected"),
    [
        ("claude-code", "linux", {}, ".claude.json"),
        ("claude-code", "linux", {"CLAUDE_CONFIG_DIR": "~/work"}, "work/.claude.json"),
        ("claude-desktop", "darwin", {}, "Library/Application Support/Claude/claude_desktop_config.json"),
        ("claude-desktop", "win32", {"APPDATA": "~/roaming"}, "roaming/Claude/claude_desktop_config.json"),
        ("openclaw", "linux", {"OPENCLAW_HOME": "~/svc"}, "svc/.openclaw/openclaw.json"),
        ("openclaw", "linux", {"OPENCLAW_STATE_DIR": "~/s", "OPENCLAW_CONFIG_PATH": "~/c.json5"}, "c.json5"),
        ("hermes", "win32", {}, "AppData/Local/hermes/config.yaml"),
        ("hermes", "linux", {"HERMES_HOME": "~/h"}, "h/config.yaml"),
    ],
)
def test_where_each_runtime_looks(account, monkeypatch, name, platform, variables, expected):
    monkeypatch.setattr(sys, "platform", platform)
    for variable, value in variables.items():
        monkeypatch.setenv(variable, value)
    assert load_runtime(name).config_path() == account / expected


def test_hermes_active_profile_is_the_one_connected(account):
    place(account / ".hermes" / "active_profile", "work\n")
    assert load_runtime("hermes").config_path() == account / ".hermes/profiles/work/config.yaml"
