"""The command back end, with real processes."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from bellpull.agent.backends.command import FAILURE_FILE
from bellpull.agent.backends.configured import configured_agents
from bellpull.agent.backends.interface import AgentFailed
from bellpull.client import Client
from bellpull.core.config.agent import AgentConfig
from bellpull.core.errors import Unauthorized
from tests.support.programs import wait_for
from tests.support.requests import Judged, request_for


@pytest.fixture
def run(tmp_path):
    def run(script, request=None, **keys):
        config = AgentConfig(command=["sh", "-c", script] if isinstance(script, str) else script, **keys)
        return configured_agents(config, tmp_path).owners.run(request or request_for())

    return run


def gone(pid):
    try:
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_all_that_is_asked_is_on_standard_input(run):
    given = run("cat", request_for("喝茶 $(date) 🍵", history=[("Hi", "Hello")], verdict=Judged))
    places = [given.index(part) for part in ("Be brief.", "not_met", "Hi", "Hello", "喝茶 $(date) 🍵")]
    assert places == sorted(places)
    assert "bellpull call" not in given


def test_the_reply_is_standard_output_as_plain_text(run):
    reply = run(r"echo noise >&2; printf '\357\273\277\033[1mYes\033[0m\r\n\377'")
    assert reply == "Yes\n\ufffd"


def test_it_sees_only_the_listed_variables(run, monkeypatch):
    hidden = ("TELEGRAM_BOT_TOKEN", "GITHUB_TOKEN", "BELLPULL_AGENT__API_KEY", "BELLPULL_TOKEN", "OPENAI_API_KEY")
    for name in hidden:
        monkeypatch.setenv(name, "hidden")
    monkeypatch.setenv("ITS_OWN_KEY", "wanted")
    request = request_for(url="http://127.0.0.1:1", token="bp_turn")
    seen = dict(line.split("=", 1) for line in run(["env"], request, env=["ITS_OWN_KEY"]).splitlines())
    assert "hidden" not in seen.values()
    assert {name: value for name, value in seen.items() if name.startswith(("BELLPULL", "ITS"))} == {
        "BELLPULL_URL": "http://127.0.0.1:1",
        "BELLPULL_TOKEN": "bp_turn",
        "ITS_OWN_KEY": "wanted",
    }


def test_bellpull_is_found_on_the_short_path_of_a_service(run, monkeypatch):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    reply = run("command -v bellpull")
    assert reply.strip().endswith("/bellpull")


def test_each_turn_has_an_empty_folder_unless_one_is_named(run, tmp_path):
    first, second = (run("ls -A; touch left; pwd").strip() for _ in range(2))
    assert len({first, second, str(tmp_path)}) == 3
    assert "left" not in second
    (tmp_path / "desk").mkdir()
    reply = run("pwd -P", folder="desk")
    assert reply.strip() == str((tmp_path / "desk").resolve())


def test_it_need_not_read_its_input_and_may_fill_standard_error(run):
    reply = run("head -c 3000000 /dev/zero >&2; echo Yes", request_for("x" * 1_000_000))
    assert reply == "Yes\n"


def test_a_flood_is_stopped(run):
    with pytest.raises(AgentFailed, match="printed more than"):
        run(["yes"])


def test_what_a_failing_command_printed_stays_in_a_private_file(run, tmp_path):
    with pytest.raises(AgentFailed, match=f"exited with 3 .*{FAILURE_FILE}") as failed:
        run("echo Please log in; echo bad key sk-secret >&2; exit 3")
    assert "sk-secret" not in str(failed.value)
    kept = tmp_path / FAILURE_FILE
    assert "Please log in" in kept.read_text()
    assert "sk-secret" in kept.read_text()
    assert kept.stat().st_mode & 0o077 == 0


def test_a_program_that_cannot_start_is_named(run, tmp_path):
    with pytest.raises(AgentFailed, match="was not found"):
        run(["./agent"])
    (tmp_path / "agent").write_bytes(b"#!/bin/sh\r\necho Yes\r\n")
    (tmp_path / "agent").chmod(0o700)
    with pytest.raises(AgentFailed, match=r"could not be started.*#!"):
        run(["./agent"])


def test_a_child_that_holds_the_pipe_is_ended_and_the_reply_kept(run):
    child = run("sleep 600 & echo $!")
    wait_for(lambda: gone(child))


def test_the_whole_group_is_killed_when_the_turn_is_over(run, tmp_path):
    request, noted = request_for(), tmp_path / "pids"
    with ThreadPoolExecutor() as pool:
        ending = pool.submit(run, "trap '' TERM; sleep 600 & echo $$ $! > pids; wait", request, folder=tmp_path)
        pids = wait_for(lambda: noted.exists() and noted.read_text().split())
        request.over.set()
        assert "was stopped" in str(ending.exception(30))
    wait_for(lambda: all(map(gone, pids)))


def test_a_command_calls_the_real_server_with_its_turns_authority_alone(run, installation, sink, tmp_path):
    script = f"""
        cat > {tmp_path}/prompt
        bellpull call schedule_reminder '{{"text": "Tea", "when": "in 2 hours"}}' >&2
        echo $BELLPULL_TOKEN
    """
    installation.configure({"type": "webhook", "url": sink.url}, tables={"agent": {"command": ["sh", "-c", script]}})
    installation.start()
    token = installation.call("chat", text="Tea in two hours", wait_seconds=60)["reply"]
    assert [each["text"] for each in installation.call("list_reminders")["reminders"]] == ["Tea"]
    assert "- schedule_reminder {" in (tmp_path / "prompt").read_text()
    assert token.startswith("bp_")
    with pytest.raises(Unauthorized):
        Client(installation.url, token).call("list_reminders")

    # With no tools it is refused even where it finds the home, and the owner's credential in it.
    call = f"BELLPULL_HOME={installation.home.path} {sys.executable} -m bellpull call list_reminders --json; true"
    reply = run(call)
    assert json.loads(reply)["error"]["code"] == "unauthorized"


def test_leading_reasoning_is_no_part_of_the_reply(run):
    reply = run("echo '<think>Hm.</think>Yes.'")
    assert reply == "Yes.\n"
    reply = run("echo '<think>Hm, and'")
    assert reply == ""
