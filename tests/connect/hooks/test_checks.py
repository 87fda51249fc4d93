"""`connect --check`, against the running server."""

import json

import pytest


@pytest.fixture
def connect(server, account):
    def connect(*words):
        return server.run("connect", "gemini", *words, HOME=str(account))

    yield connect
    server.output("disconnect", "gemini", HOME=str(account))


def verdicts(done):
    return dict(line.split()[:2] for line in done.stdout.splitlines()[1:])


def test_each_part_is_tried_and_each_fault_has_its_remedy(connect, server, account):
    unconnected = connect("--check")
    assert "Run `bellpull connect gemini`" in unconnected.stdout
    assert unconnected.returncode == 1

    connect()
    working = connect("--check")
    assert verdicts(working) == dict.fromkeys(["entry", "token", "hooks", "presence", "channel"], "ok")
    assert "You cannot answer there" in working.stdout
    assert working.returncode == 0

    path = account / ".gemini" / "settings.json"
    settings = json.loads(path.read_text())
    settings["mcpServers"]["bellpull"]["command"] = "/moved/python"
    path.write_text(json.dumps(settings | {"hooksConfig": {"enabled": False}}))
    server.call("revoke_token", name="gemini")
    broken = connect("--check")
    assert [part for part, verdict in verdicts(broken).items() if verdict == "PROBLEM"] == ["entry", "token", "hooks"]
    assert "`hooksConfig`" in broken.stdout
    assert broken.returncode == 1
