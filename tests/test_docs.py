"""The manual's examples run as written."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from bellpull.core.config.loading import parse_config
from bellpull.core.home import Home
from bellpull.server.simulation.run import simulate
from bellpull.server.simulation.script import read_script
from tests.support.programs import require

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page, language):
    blocks = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)
    assert blocks
    return blocks


def shell(served, blocks):
    script = "\n".join(blocks).replace("http://127.0.0.1:8742", served.url)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        [require("sh"), "-ec", script], env=served.environ | {"PATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_pacing_commands(served):
    served.call("notify_user", text="Something to explain")
    assert "Meaning: Writing the thesis" in shell(served, examples("pacing.md", "sh"))


def test_the_reminder_commands(served):
    assert "Reworded and set to every weekday" in shell(served, examples("reminders.md", "sh"))


def test_the_agents_examples(served, monkeypatch, capsys):
    require("curl")
    assert json.loads(shell(served, examples("agents.md", "sh")))["status"] == "queued"
    monkeypatch.setenv("BELLPULL_HOME", str(served.home.path))
    exec(examples("agents.md", "python")[0])
    assert capsys.readouterr().out.startswith("queued ")


def test_the_simulation_example():
    assert list(simulate(read_script(examples("simulation.md", "jsonl")[0])))[-1]["result"]["status"] == "sent"


def test_the_configuration_examples(tmp_path):
    assert all(
        parse_config(block, Home(tmp_path)).server.port == 8742
        for block in [*examples("running.md", "toml"), *examples("github.md", "toml")]
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\(([\w/.]+\.md)(?:#([\w-]+))?\)", page.read_text(encoding="utf-8")):
        headings = re.findall(r"^#+ (.+)", (page.parent / name).read_text(encoding="utf-8"), re.MULTILINE)
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
