"""The manual's examples work as written. `mkdocs build` checks the links within docs/."""

import os
import re
import shlex
import socket
import subprocess
import sys
import tomllib
from pathlib import Path

import click
import pytest

from bellpull.channels.registry import CHANNEL_TYPES, build_channels
from bellpull.cli.main import bellpull
from bellpull.client import Client
from bellpull.core.config.loading import parse_config
from bellpull.core.home import Home
from bellpull.server.simulation.run import simulate
from bellpull.server.simulation.script import read_script
from tests.support.programs import require

ROOT = Path(__file__).parent.parent
HOW_TO = ROOT / "docs" / "how-to"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]

# The `sh` blocks of these pages run against a real server, and must print these words. On such a page, an example
# that needs a person, an outside service or the user's own files goes in a `console` block, which is only parsed.
RUN_IN_A_SHELL = {
    "backup.md": "and read them back",
    "briefs.md": "Tell me if tomorrow starts before 9",
    "http.md": '"queued"',
    "journal.md": "The river was high today.",
    "monitor.md": "nightly backup",
    "pacing.md": "Writing the thesis",
    "reminders.md": "Reworded and set to every weekday",
    "scripts.md": "Queued",
    "senders.md": "97% full",
    "troubleshoot.md": "Something to explain",
}


def blocks(page, language):
    return re.findall(rf"```(?:{language})\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def pages_with(examples):
    return [pytest.param(page, id=page.relative_to(ROOT).as_posix()) for page in PAGES if examples(page)]


def commands(page):
    """The arguments of each one-line `bellpull` command in the page's examples."""
    found = []
    for line in "".join(blocks(page, "sh|console")).splitlines():
        if re.match(r"(\$ )?bellpull ", line):
            command = re.split(r" [&|>]", line.removeprefix("$ "))[0]
            found.append(shlex.split(command, comments=True)[1:])
    return found


def parse(command, arguments):
    """Check the subcommands, options and number of arguments, without running anything or looking for files."""
    context = click.Context(command, **command.context_settings)
    options, rest, _ = command.make_parser(context).parse_args(list(arguments))
    if isinstance(command, click.Group) and rest and "help" not in options:
        _, subcommand, rest = command.resolve_command(context, rest)
        parse(subcommand, rest)
    elif rest:
        raise click.UsageError(f"Surplus arguments: {rest}")


@pytest.mark.parametrize("page", pages_with(commands))
def test_every_command_and_option_exists(page):
    for arguments in commands(page):
        parse(bellpull, arguments)


@pytest.mark.parametrize("line", ["notfy hello", "notify --loud hello", "token burn ci", "explain n1 n2"])
def test_a_wrong_command_would_be_noticed(line):
    with pytest.raises(click.UsageError):
        parse(bellpull, line.split())


@pytest.mark.parametrize(("name", "expected"), RUN_IN_A_SHELL.items(), ids=RUN_IN_A_SHELL)
def test_the_shell_examples_run(served, tmp_path, name, expected):
    require("curl")
    served.call("notify_user", text="Something to explain")
    script = "".join(blocks(HOW_TO / name, "sh")).replace("http://127.0.0.1:8742", served.url)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environ = served.environ | {"PATH": path, "HOME": str(tmp_path)}
    done = subprocess.run([require("sh"), "-exc", script], env=environ, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert expected in done.stdout


def test_the_python_examples_run(served, monkeypatch, capsys):
    answers = [{"choice": "Oregon"}, {"choice": "approve", "payload": {"arguments": {"files": ["a.log"]}}}]
    get_decisions = Client.get_decisions

    def answer_then_get(client, *, ids, **options):
        served.call("decide", id=ids[0], **answers.pop(0))
        return get_decisions(client, ids=ids, **options)

    monkeypatch.setattr(Client, "get_decisions", answer_then_get)
    monkeypatch.setenv("BELLPULL_HOME", str(served.home.path))
    exec("".join(blocks(HOW_TO / "python.md", "python")), {})
    receipt, answer, approval, error = capsys.readouterr().out.splitlines()
    assert receipt.startswith("queued ")
    assert answer == "Deploying to Oregon"
    assert approval == "Deleting only ['a.log']"
    assert error.startswith("invalid ")


@pytest.mark.parametrize("page", pages_with(lambda page: blocks(page, "toml")))
def test_the_configuration_examples_are_accepted(page, tmp_path):
    for block in blocks(page, "toml"):
        parse_config(block, Home(tmp_path))


def test_the_channel_examples_cover_every_type_and_build_without_the_network(monkeypatch):
    used = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address, **_: used.append(address))
    monkeypatch.setattr(socket.socket, "connect", lambda *address: used.append(address))
    entries = tomllib.loads("".join(blocks(HOW_TO / "channels.md", "toml")))["channels"]
    channels = build_channels(entries, {})
    assert len(channels) == len(entries)
    assert {entry["type"] for entry in entries} == set(CHANNEL_TYPES)
    assert used == []


def test_the_simulation_example_runs():
    [script] = blocks(ROOT / "CONTRIBUTING.md", "jsonl")
    *_, last = simulate(read_script(script))
    assert last["result"]["status"] == "sent"


@pytest.mark.parametrize("page", sorted(ROOT.glob("*.md")), ids=lambda page: page.name)
def test_links_outside_the_site_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([\w/.-]*)(?:#([\w-]+))?\)", page.read_text(encoding="utf-8")):
        target = ROOT / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
