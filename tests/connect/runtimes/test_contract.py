"""What every runtime must do. A new one needs a line in CONFIGS and, if it has hooks, its samples in HOOKS."""

import json
import re
import signal
import stat
import subprocess
import sys

import pytest
from click.testing import CliRunner

from bellpull.cli.main import bellpull
from bellpull.connect.config_files.edits import FileEdits
from bellpull.connect.config_files.files import ConfigFile
from bellpull.connect.config_files.hook_entries import HookEntries, HookEntry
from bellpull.connect.hooks.events import HookOutput
from bellpull.connect.links import Link, link_path
from bellpull.connect.runtimes.registry import RUNTIMES, load_runtime
from tests.connect.conftest import files, place, tokens
from tests.connect.runtimes import claude_code, codex, cursor, gemini, opencode

# A configuration as its owner might have it, with a secret.
CONFIGS = {
    "claude-code": '{\n  "mcpServers": {\n    "db": {"env": {"KEY": "hunter2"}}\n  }\n}\n',
    "codex": '# mine\nmodel = "m"\n\n[mcp_servers.db]\nenv = { KEY = "hunter2" }  # secret\n\n[tui]\ntheme = "dark"\n',
    "gemini": '{\n  // mine\n  "key": "hunter2"\n}\n',
    "opencode": '{\n  "key": "hunter2",\n}\n',
    "cursor": '{"key": "hunter2"}',
    "claude-desktop": '{"key": "hunter2", "mcpServers": {}}',
    "openclaw": "{\n  // mine\n  gateway: {token: 'hunter2'},\n}\n",
    "hermes": "# mine\nkey: hunter2\n",
    "nanobot": '{"tools": {"mcp_servers": {"db": {"command": "hunter2"}}}}',
}
# Each module has EVENTS (input, event), IGNORED (input) and REPLIES (event, reply, printed JSON).
HOOKS = {"claude-code": claude_code, "codex": codex, "gemini": gemini, "opencode": opencode, "cursor": cursor}


def samples(kind):
    return [(load_runtime(name), sample) for name, module in HOOKS.items() for sample in getattr(module, kind)]


@pytest.fixture(params=RUNTIMES)
def runtime(request):
    return load_runtime(request.param)


@pytest.fixture
def hook(home, monkeypatch):
    """Run a runtime's hook in this process, with a server that cannot be reached."""
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr("bellpull.connect.presence.reporting._start_watcher", lambda *_: None)

    def hook(runtime, raw):
        path = link_path(home, runtime.name)
        Link(runtime.name, "worker", "bp_unused", "", "http://127.0.0.1:9", {}).write(path)
        restored = dict.fromkeys(("BELLPULL_URL", "BELLPULL_TOKEN"))
        return CliRunner().invoke(bellpull, ["hook", runtime.name, str(path)], input=raw, env=restored)

    return hook


@pytest.mark.parametrize("name", RUNTIMES)
def test_it_is_registered_under_its_own_name(name):
    assert load_runtime(name).name == name


def test_connecting_twice_and_disconnecting(run, home, account, runtime):
    name = runtime.name
    path = place(runtime.config_path(), CONFIGS[name])
    said = run("connect", name)
    link = Link.read(link_path(home, name))
    assert runtime.server_entry.link_in(ConfigFile.read(path, runtime.syntax)) == link_path(home, name)
    assert "--role assistant" in said
    assert "hunter2" not in said
    assert link.token not in said
    assert stat.S_IMODE(link_path(home, name).stat().st_mode) == 0o600
    [backup] = account.rglob("*.bak")
    assert backup.read_text() == CONFIGS[name]
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600
    connected = files(account)
    assert not any(link.token.encode() in content for content in connected.values())

    again = run("connect", name)
    assert "Nothing was changed" in again
    assert files(account) == connected
    assert Link.read(link_path(home, name)) == link
    assert tokens(run) == {name: "worker"}

    run("disconnect", name)
    assert {each: text for each, text in files(account).items() if each.suffix != ".bak"} == {path: backup.read_bytes()}
    assert tokens(run) == {}
    assert not link_path(home, name).exists()
    again = run("disconnect", name)
    assert "not connected" in again


@pytest.mark.parametrize("name", HOOKS)
def test_disconnecting_leaves_no_file_where_there_was_none(run, account, name):
    run("connect", name)
    run("disconnect", name)
    assert files(account) == {}


@pytest.mark.parametrize("is_installed", [True, False])
def test_geminis_hook_refuses_nothing_once_bellpull_is_uninstalled(run, account, monkeypatch, is_installed):
    program = place(account / "python", "#!/bin/sh\necho $5")
    program.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(program))
    run("connect", "gemini")
    [group] = json.loads(load_runtime("gemini").config_path().read_text())["hooks"]["BeforeAgent"]
    if not is_installed:
        program.unlink()
    done = subprocess.run(["sh", "-c", group["hooks"][0]["command"]], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout) == ((0, "gemini\n") if is_installed else (1, ""))


def test_it_edits_the_given_file_first_and_no_file_twice(runtime, account):
    paths = [file.current.path for file in runtime.config_edits(account / "chosen")]
    assert paths[0] == account / "chosen"
    assert len(set(paths)) == len(paths)


def test_two_edits_of_one_file_come_and_go_together(run, account, monkeypatch):
    def both(self, config):
        return [FileEdits(config, self.syntax, [self.server_entry, HookEntries(self.name, [HookEntry("Stop", {})])])]

    nanobot = load_runtime("nanobot")
    monkeypatch.setattr(type(nanobot), "config_edits", both)
    path = place(nanobot.config_path(), '{"mine": 1}')
    run("connect", "nanobot")
    assert list(json.loads(path.read_text())) == ["mine", "tools", "hooks"]
    run("disconnect", "nanobot")
    assert path.read_text() == '{"mine": 1}'


def test_it_has_hook_samples_exactly_if_it_installs_hooks(runtime, run):
    plan = run("connect", runtime.name, "--print")
    assert bool(re.search(f"bellpull hook {runtime.name} ", plan)) == (runtime.name in HOOKS)


@pytest.mark.parametrize(("runtime", "sample"), samples("EVENTS"))
def test_its_input_becomes_a_neutral_event(runtime, sample):
    given, event = sample
    assert runtime.parse_hook(json.dumps(given).encode()) == event


@pytest.mark.parametrize(("runtime", "given"), samples("IGNORED"))
def test_an_unknown_event_is_ignored(runtime, given):
    assert runtime.parse_hook(json.dumps(given).encode()) is None


@pytest.mark.parametrize(("runtime", "sample"), samples("REPLIES"))
def test_a_reply_is_printed_in_its_own_format(runtime, sample):
    event, reply, printed = sample
    output = runtime.render_reply(event, reply)
    assert json.loads(output.stdout) == printed
    assert output.exit_code == 0


@pytest.mark.parametrize(("runtime", "sample"), samples("EVENTS"))
def test_no_reply_allows_and_blocks_nothing(runtime, sample):
    assert runtime.render_reply(sample[1], None) == HookOutput("", 0)


@pytest.mark.parametrize("raw", [b"", b"\xff", b"[]", b"{}", b'{"session_id": null, "hook_event_name": "Stop"}'])
def test_bad_input_allows_and_blocks_nothing(runtime, hook, raw):
    done = hook(runtime, raw)
    assert done.exit_code == 0
    assert done.stdout == ""


@pytest.mark.parametrize(("runtime", "sample"), samples("EVENTS"))
def test_a_stopped_bellpull_allows_and_blocks_nothing(runtime, hook, sample):
    done = hook(runtime, json.dumps(sample[0]))
    assert done.exit_code == 0
    assert done.stdout == ""


@pytest.mark.parametrize("name", HOOKS)
def test_its_hook_loads_no_heavy_library(name):
    imports = "import sys, bellpull.connect.hooks.handler, bellpull.cli.hook as hook"
    code = f"{imports}; hook.load_runtime({name!r}); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pydantic", "sqlalchemy", "mcp", "httpx2", "yaml", "json5", "tomlkit"} & set(loaded)
