"""Asking and answering from the command line, and long polls against the real server."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from bellpull.client import Client
from tests.support.installation import COMMAND
from tests.support.programs import wait_for

CONFIRM = {"kind": "confirm", "target": "shell", "payload": {"description": "Drop the tables"}, "summary": "Clean up"}


@contextmanager
def asking(served, *arguments):
    """Yields the running command and its question's id."""
    options = {"env": served.environ, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*COMMAND, "ask", *arguments], **options) as process:
        try:
            yield process, process.stderr.readline().partition(":")[0]
        finally:
            process.kill()


def test_ask_waits_prints_the_answer_and_exits_by_it(served):
    owner = {"BELLPULL_TOKEN": served.token("me", "owner")}
    for arguments, command, printed, code in [
        ([], ["answer", "yes"], "Yes\n", 0),
        ([], ["approve"], "approve\n", 0),
        ([], ["answer", "2"], "No\n", 1),
        ([], ["answer", "only", "on", "Monday"], "only on Monday\n", 1),
        ([], ["reject", "not", "now"], "", 1),
        (["-o", "Approve", "-o", "Reject"], ["reject"], "Reject\n", 1),
        (["-o", "Dublin", "-o", "Oregon"], ["answer", "2"], "Oregon\n", 0),
    ]:
        with asking(served, "Deploy?", *arguments) as (process, identifier):
            decided = served.in_terminal(command[0], identifier, *command[1:], **owner)
            assert decided.returncode == 0
            assert process.stdout.read() == printed
            assert process.wait() == code
    done = served.run("ask", "Anyone?", "--timeout", "1s")
    assert done.returncode == 4


def test_ask_outlasts_a_restart_and_withdraws_its_question_when_stopped(served):
    with asking(served, "Deploy?") as (process, identifier):
        served.kill()
        served.start()
        served.call("decide", id=identifier, choice="Yes")
        assert process.wait() == 0
    with asking(served, "Deploy?") as (process, identifier):
        wait_for(lambda: any(identifier in entry["arguments"] for entry in served.call("audit", limit=200)["entries"]))
        process.terminate()
        assert process.wait() == 4
    assert served.call("get_decisions", ids=[identifier])["decisions"][0]["state"] == "lapsed"


def test_the_local_credential_decides_only_in_a_terminal_after_showing_the_card(served):
    identifier = served.call("request_action", **CONFIRM)["id"]
    assert "│ Drop the tables" in served.output("pending")
    done = served.run("retry", identifier)
    assert "is open" in done.stderr
    for arguments in (["approve", identifier], ["call", "decide", json.dumps({"id": identifier, "choice": "approve"})]):
        done = served.run(*arguments, stdin="y\n")
        assert "needs a terminal" in done.stderr
    done = served.in_terminal("approve", identifier)
    assert done.stdout == f"{identifier}: Approved by you.\n"
    assert "│ Drop the tables" in done.stderr
    assert served.output("pending") == "Nothing is waiting for you.\n"
    assert served.output("autonomy").splitlines()[1].split()[1:6] == ["confirm", "command", "line", "0", "1"]


def test_a_cards_diff_is_shown_before_the_yes(served):
    files = [{"name": "change.diff", "content": b"+SIZE = 1\n"}, {"name": "log.txt", "content": b"Built"}]
    identifier = served.call("request_action", **CONFIRM, attachments=files)["id"]
    done = served.in_terminal("approve", identifier)
    assert "│ +SIZE = 1" in done.stderr
    assert f"log.txt (`bellpull files {identifier} 2`)" in done.stderr


def test_long_polls_hold_no_thread_and_all_end_with_the_answer(served):
    # Together they wait more often than the server has worker threads, and each stays within a token's limit.
    agents = [Client(served.url, served.token(name)) for name in ("one", "two")]
    asked = [(agent, agent.ask_user(question="Which?")["id"]) for agent in agents]
    brief = agents[0].get_decisions(ids=[asked[0][1]], wait_seconds=0.05)
    assert brief["decisions"][0]["state"] == "open"
    with ThreadPoolExecutor(60) as pool:
        # Each waits for another length, since a poll that is repeated exactly is audited only once.
        polls = [
            pool.submit(agent.get_decisions, ids=[each], wait_seconds=300 - number)
            for number, (agent, each) in enumerate(asked * 30)
        ]
        try:
            wait_for(lambda: str(served.call("audit", limit=200)).count("get_decisions") == 61)
        finally:
            for _, each in asked:
                served.call("decide", id=each, choice="This")
        assert {poll.result(timeout=60)["decisions"][0]["choice"] for poll in polls} == {"This"}


def test_a_long_poll_does_not_keep_the_server_from_stopping(served):
    identifier = served.call("ask_user", question="Which?")["id"]
    with ThreadPoolExecutor() as pool:
        poll = pool.submit(served.call, "get_decisions", ids=[identifier], wait_seconds=300)
        wait_for(lambda: "get_decisions" in str(served.call("audit")))
        served.process.terminate()
        assert poll.result(timeout=60)["decisions"][0]["state"] == "open"
    assert served.process.wait() == 0


def test_pending_does_not_give_the_all_clear_under_an_agents_token(served):
    Client(served.url, served.token("one", "worker")).request_action(**CONFIRM)
    assert "sees only its own" in served.output("pending", BELLPULL_TOKEN=served.token("another", "worker"))


def test_pending_names_a_cards_files_to_the_owner_only(served):
    agent = served.token("helper", "assistant")
    files = [{"name": "plan.txt", "content": "U3RlcCAx"}]
    card = served.output("call", "request_action", json.dumps(CONFIRM | {"attachments": files}), BELLPULL_TOKEN=agent)
    for_owner, for_agent = served.output("pending"), served.output("pending", BELLPULL_TOKEN=agent)
    assert f"Attached: plan.txt (`bellpull files {json.loads(card)['id']} 1`)" in for_owner
    assert "Clean up" in for_agent
    assert "Attached" not in for_agent


def test_a_worker_lists_its_own_open_requests(served):
    worker = served.token("builder", "worker")
    served.output("call", "request_action", json.dumps(CONFIRM), BELLPULL_TOKEN=worker)
    listed = served.output("pending", BELLPULL_TOKEN=worker)
    assert "Clean up" in listed
