import json
import stat
import sys

import pytest

from bellpull.connect.config_files.files import ConfigFile
from bellpull.connect.links import Link, link_path
from bellpull.connect.runtimes.registry import RUNTIMES

SAMPLES = {
    "claude-code": '{\n  "mcpServers": {\n    "db": {"env": {"KEY": "hunter2"}}\n  }\n}\n',
    "claude-desktop": '{"key": "hunter2", "mcpServers": {}}',
    "openclaw": "{\n  // mine\n  gateway: {token: 'hunter2'},\n}\n",
    "hermes": "# mine\nkey: hunter2\n",
    "nanobot": '{"tools": {"mcp_servers": {"db": {"command": "hunter2"}}}}',
}


def place(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def tokens(run):
    return {token["name"]: token["role"] for token in json.loads(run("token", "list", "--json"))["tokens"]}


@pytest.mark.parametrize("name", RUNTIMES)
def test_connecting_twice_and_disconnecting(run, home, account, name):
    runtime = RUNTIMES[name]
    path = place(runtime.locate(), SAMPLES[name])
    said = run("connect", name)
    link = Link.read(link_path(home, name))
    assert runtime.server.link_in(ConfigFile.read(path, runtime.syntax)) == link_path(home, name)
    assert "--role assistant" in said
    assert "hunter2" not in said
    assert link.token not in said
    assert stat.S_IMODE(link_path(home, name).stat().st_mode) == 0o600
    [backup] = account.rglob("*.bak")
    assert backup.read_text() == SAMPLES[name]
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    connected = files(account)
    assert not any(link.token.encode() in content for content in connected.values())

    assert "Nothing was changed" in run("connect", name)
    assert files(account) == connected
    assert Link.read(link_path(home, name)) == link
    assert tokens(run) == {name: "worker"}

    run("disconnect", name)
    assert {each: text for each, text in files(account).items() if each.suffix != ".bak"} == {path: backup.read_bytes()}
    assert tokens(run) == {}
    assert not link_path(home, name).exists()
    assert "not connected" in run("disconnect", name)


def test_print_makes_nothing(run, account, monkeypatch):
    monkeypatch.setenv("BELLPULL_HOME", str(account / "unmade"))
    assert "PermissionRequest" in run("connect", "claude-code", "--print")
    run("disconnect", "claude-code", "--print")
    assert list(account.iterdir()) == []


def test_a_changed_role_or_a_revoked_token_is_put_right(run, home):
    run("connect", "hermes")
    run("connect", "hermes", "--role", "assistant")
    first = Link.read(link_path(home, "hermes"))
    run("token", "revoke", "hermes")
    run("connect", "hermes")
    assert tokens(run) == {"hermes": "assistant"}
    assert Link.read(link_path(home, "hermes")).token != first.token


def test_the_owners_own_token_of_that_name_is_never_revoked(run, account):
    run("token", "create", "Hermes")
    assert "--name" in run("connect", "hermes", code=1)
    assert files(account) == {}
    run("connect", "hermes", "--name", "laptop")
    run("disconnect", "hermes")
    assert tokens(run) == {"Hermes": "worker"}


def test_two_files_of_one_runtime_do_not_share_a_token(run, account):
    run("connect", "nanobot")
    assert "--name" in run("connect", "nanobot", "--file", account / "second.json", code=1)
    run("connect", "nanobot", "--file", account / "second.json", "--name", "second")
    run("disconnect", "nanobot")
    assert tokens(run) == {"second": "worker"}


def test_disconnecting_keeps_what_the_owner_had_and_has_added(run):
    own = {"hooks": [{"type": "command", "command": "say done"}]}
    servers = place(RUNTIMES["claude-code"].locate(), '{"mcpServers": {"bellpull": {"command": "by hand"}}}')
    settings = place(RUNTIMES["claude-code"].locate_hooks(), json.dumps({"hooks": {"Stop": [own]}}))
    run("connect", "claude-code")
    servers.write_text(json.dumps(json.loads(servers.read_text()) | {"starts": 2}))
    hooks = json.loads(settings.read_text())["hooks"]
    assert hooks["Stop"][0] == own
    assert len(hooks["Stop"]) == 2
    hooks["Notification"][0]["hooks"] += own["hooks"]
    settings.write_text(json.dumps({"hooks": hooks}))
    run("disconnect", "claude-code")
    assert json.loads(servers.read_text()) == {"mcpServers": {"bellpull": {"command": "by hand"}}, "starts": 2}
    assert json.loads(settings.read_text()) == {"hooks": {"Stop": [own], "Notification": [own]}}


def test_a_moved_installation_is_followed_without_a_second_hook(run, account, monkeypatch):
    run("connect", "claude-code")
    monkeypatch.setattr(sys, "executable", "/moved/python")
    run("connect", "claude-code")
    [group] = json.loads(RUNTIMES["claude-code"].locate_hooks().read_text())["hooks"]["Stop"]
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
    place(RUNTIMES["claude-code"].locate_hooks(), settings)
    before = files(account)
    assert "settings.json" in run("connect", "claude-code", code=1)
    assert files(account) == before
    assert tokens(run) == {}


def test_a_late_failure_leaves_no_token_and_no_change(run, account, home):
    place(RUNTIMES["claude-code"].locate(), "{}")
    before = files(account)
    (home.path / "connections").symlink_to(home.path / "nowhere")
    assert "Cannot write" in run("connect", "claude-code", code=1)
    assert files(account) == before
    assert tokens(run) == {}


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
    assert RUNTIMES[name].locate() == account / expected


def test_hermes_active_profile_is_the_one_connected(account):
    place(account / ".hermes" / "active_profile", "work\n")
    assert RUNTIMES["hermes"].locate() == account / ".hermes/profiles/work/config.yaml"
