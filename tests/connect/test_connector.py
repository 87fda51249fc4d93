import json
import shlex
import stat
import sys
from types import SimpleNamespace

import pytest

from bellpull.connect.links import Link, link_path
from tests.connect.conftest import files, place, tokens

SERVERS, SETTINGS = ".claude.json", ".claude/settings.json"


def test_print_makes_nothing(run, account, monkeypatch):
    monkeypatch.setenv("BELLPULL_HOME", str(account / "unmade"))
    printed = run("connect", "claude-code", "--print")
    assert "PermissionRequest" in printed
    run("disconnect", "claude-code", "--print")
    assert list(account.iterdir()) == []


def test_a_changed_role_or_a_revoked_token_is_repaired(run, home):
    run("connect", "hermes")
    run("connect", "hermes", "--role", "assistant")
    first = Link.read(link_path(home, "hermes"))
    run("token", "revoke", "hermes")
    run("connect", "hermes")
    assert tokens(run) == {"hermes": "assistant"}
    assert Link.read(link_path(home, "hermes")).token != first.token


def test_the_owners_own_token_of_that_name_is_never_revoked(run, account):
    run("token", "create", "Hermes")
    printed = run("connect", "hermes", code=1)
    assert "--name" in printed
    assert files(account) == {}
    run("connect", "hermes", "--name", "laptop")
    run("disconnect", "hermes")
    assert tokens(run) == {"Hermes": "worker"}


def test_two_files_of_one_runtime_do_not_share_a_token(run, account):
    run("connect", "nanobot")
    printed = run("connect", "nanobot", "--file", account / "second.json", code=1)
    assert "--name" in printed
    run("connect", "nanobot", "--file", account / "second.json", "--name", "second")
    run("disconnect", "nanobot")
    assert tokens(run) == {"second": "worker"}


def test_disconnecting_keeps_what_the_owner_had_and_has_added(run, account):
    own = {"hooks": [{"type": "command", "command": "say done"}]}
    servers = place(account / SERVERS, '{"mcpServers": {"bellpull": {"command": "by hand"}}}')
    settings = place(account / SETTINGS, json.dumps({"hooks": {"Stop": [own]}}))
    run("connect", "claude-code")
    servers.write_text(json.dumps(json.loads(servers.read_text()) | {"starts": 2}))
    hooks = json.loads(settings.read_text())["hooks"]
    assert hooks["Stop"][0] == own
    assert len(hooks["Stop"]) == 3
    hooks["Notification"][0]["hooks"] += own["hooks"]
    settings.write_text(json.dumps({"hooks": hooks}))
    run("disconnect", "claude-code")
    assert json.loads(servers.read_text()) == {"mcpServers": {"bellpull": {"command": "by hand"}}, "starts": 2}
    assert json.loads(settings.read_text()) == {"hooks": {"Stop": [own], "Notification": [own]}}


def test_a_moved_installation_is_followed_without_a_second_hook(run, account, monkeypatch):
    run("connect", "claude-code")
    monkeypatch.setattr(sys, "executable", "/moved/python")
    run("connect", "claude-code")
    [group] = json.loads((account / SETTINGS).read_text())["hooks"]["Notification"]
    assert [hook["command"].split()[0] for hook in group["hooks"]] == ["/moved/python"]
    run("disconnect", "claude-code")
    assert [path for path in files(account) if path.suffix != ".bak"] == []


def test_a_link_and_a_mode_stay_and_no_backup_lands_in_a_repository(run, home, account):
    (account / ".git").mkdir()
    target = place(account / "dotfiles" / "desktop.json", "{}")
    target.chmod(0o644)
    (link := account / "link.json").symlink_to(target)
    run("connect", "claude-desktop", "--file", link)
    assert link.is_symlink()
    assert "bellpull" in target.read_text()
    assert stat.S_IMODE(target.stat().st_mode) == 0o644
    assert len(list(account.rglob("*.bak"))) == 0
    assert len(list(home.path.rglob("*.bak"))) == 1


@pytest.mark.parametrize("settings", ["{", '{"hooks": {"Stop": {}}}', '{"hooks": {"Stop": ["say done"]}}'])
def test_one_unusable_file_leaves_both_untouched(run, account, settings):
    place(account / SETTINGS, settings)
    before = files(account)
    printed = run("connect", "claude-code", code=1)
    assert "settings.json" in printed
    assert files(account) == before
    assert tokens(run) == {}


def test_a_late_failure_leaves_no_token_and_no_change(run, account, home):
    place(account / SERVERS, "{}")
    before = files(account)
    (home.path / "connections").symlink_to(home.path / "nowhere")
    printed = run("connect", "claude-code", code=1)
    assert "Cannot write" in printed
    assert files(account) == before
    assert tokens(run) == {}


def test_the_hooks_of_the_first_release_are_upgraded_in_place(run, account, home):
    run("connect", "claude-code")
    settings = account / SETTINGS
    current = json.loads(settings.read_text())
    command = shlex.join(
        [sys.executable, "-P", "-m", "bellpull", "hook", "claude-code", str(link_path(home, "claude-code"))]
    )
    timeouts = {"UserPromptSubmit": 10, "PermissionRequest": 660, "PostToolUse": 10, "Stop": 10}
    hooks = {
        event: [{"hooks": [{"type": "command", "command": command, "timeout": n}]}] for event, n in timeouts.items()
    }
    settings.write_text(json.dumps({"hooks": hooks}))
    run("connect", "claude-code")
    assert json.loads(settings.read_text()) == current


def test_a_tool_that_the_owner_had_allowed_stays_allowed(run, account):
    settings = place(account / SETTINGS, '{"permissions": {"allow": ["mcp__bellpull"]}}')
    run("connect", "claude-code")
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"theme": "dark"}))
    run("disconnect", "claude-code")
    assert json.loads(settings.read_text()) == {"permissions": {"allow": ["mcp__bellpull"]}, "theme": "dark"}


def test_cursors_allowlist_is_added_to_but_never_made(run, account):
    editor = place(account / ".cursor" / "permissions.json", '{"terminalAllowlist": ["git"]}')
    command_line = place(account / ".cursor" / "cli-config.json", '{"permissions": {"allow": []}}')
    run("connect", "cursor")
    assert json.loads(editor.read_text()) == {"terminalAllowlist": ["git"]}
    assert json.loads(command_line.read_text()) == {"permissions": {"allow": ["Mcp(bellpull:*)"]}}


def test_a_plugin_of_the_owners_is_never_replaced(run, account):
    place(account / ".config/opencode/plugins/bellpull.js", "// mine")
    before = files(account)
    printed = run("connect", "opencode", code=1)
    assert "not written by bellpull" in printed
    assert files(account) == before


def test_with_no_name_it_connects_what_is_installed(run, account, monkeypatch):
    monkeypatch.setenv("PATH", str(account / "bin"))
    nothing = run("connect", code=1)
    assert "No agent runtime was found" in nothing
    place(account / "bin" / "codex", "").chmod(0o755)
    place(account / SERVERS, "{")
    place(account / ".gemini" / "settings.json", "{}")
    before = files(account)
    unasked = run("connect", code=1)
    assert "Name it: `bellpull connect codex`." in unasked
    assert files(account) == before
    monkeypatch.setattr("bellpull.cli.connect.sys", SimpleNamespace(stdin=SimpleNamespace(isatty=lambda: True)))
    monkeypatch.setattr("click.confirm", lambda *_, **__: True)
    printed = run("connect", code=1)
    assert "Found Claude Code, Codex, Gemini CLI." in printed
    assert tokens(run) == {"codex": "worker", "gemini": "worker"}
