import json
import os
import shutil

import pytest
from click.testing import CliRunner

from bellpull.cli.main import bellpull
from bellpull.core.home import Home


@pytest.fixture(autouse=True)
def account(tmp_path, monkeypatch):
    """An empty account, so that no test can find a real runtime's files."""
    for name in list(os.environ):
        if name.startswith(("CLAUDE", "CODEX", "GEMINI", "OPENCLAW", "HERMES", "NANOBOT", "XDG_")) or name.endswith(
            "APPDATA"
        ):
            monkeypatch.delenv(name)
    folder = tmp_path / "an account"
    folder.mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    return folder


@pytest.fixture
def home(tmp_path, sqlite_template, monkeypatch):
    home = Home(tmp_path / "home")
    home.create()
    shutil.copy(sqlite_template, home.database)
    monkeypatch.setenv("BELLPULL_HOME", str(home.path))
    return home


@pytest.fixture
def run(home):
    def run(*words, code=0):
        done = CliRunner().invoke(bellpull, [str(word) for word in words], catch_exceptions=False)
        assert done.exit_code == code, done.output
        return done.output

    return run


def place(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def tokens(run):
    return {token["name"]: token["role"] for token in json.loads(run("token", "list", "--json"))["tokens"]}
