"""The real command and a real bellpull, between a host and a server that both speak raw lines."""

import json
import subprocess
import sys
from base64 import b64decode
from pathlib import Path

import psutil
import pytest

from bellpull.connect.gate.server import default_name
from tests.support.installation import COMMAND
from tests.support.programs import wait_for


class Host:
    def __init__(self, environ, log, options):
        self.log = log
        behind = [sys.executable, str(Path(__file__).with_name("scripted_server.py")), str(log)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen([*COMMAND, "gate", *options, "--", *behind], env=environ, **pipes)

    def write(self, line):
        self.process.stdin.write(line.encode() + b"\n")
        self.process.stdin.flush()

    def say(self, **message):
        self.write(json.dumps({"jsonrpc": "2.0"} | message))

    def call(self, number=1, name="send", arguments=None, **params):
        self.say(
            id=number, method="tools/call", params={"name": name, "arguments": arguments or {"to": "ada"}} | params
        )

    def read(self):
        return json.loads(self.process.stdout.readline())

    def text(self):
        return "\n".join(part["text"] for part in self.read()["result"]["content"])

    def replies_so_far(self):
        """All that arrives before the server's answer to a ping."""
        self.say(id="last", method="ping")
        replies = []
        while (reply := self.read()).get("id") != "last":
            replies.append(reply)
        return replies

    def received(self):
        return [json.loads(line) for line in self.log.read_text().splitlines()] if self.log.exists() else []

    def ran(self):
        return [each["params"]["arguments"] for each in self.received() if each.get("method") == "tools/call"]


@pytest.fixture
def start(server, tmp_path):
    hosts = []

    def start(*options, **environ):
        hosts.append(Host(server.environ | environ, tmp_path / "received", options))
        return hosts[-1]

    yield start
    for host in hosts:
        with host.process:
            host.process.terminate()


def approve(server, card, **more):
    server.call("decide", id=card["id"], choice="approve", **more)


@pytest.mark.parametrize("gates", [1, 2])
def test_one_approval_runs_one_of_two_identical_calls(server, start, next_card, gates):
    hosts = [start() for _ in range(gates)]

    def requests():
        rows = server.call("audit", limit=200)["entries"]
        return sum(row["operation"] == "request_call" and row["seq"] > before for row in rows)

    before = server.call("audit", limit=1)["entries"][0]["seq"]
    hosts[0].call(1)
    hosts[-1].call(2)
    wait_for(lambda: requests() == 2)
    approve(server, next_card())
    refusal, result = sorted([hosts[0].text(), hosts[-1].text()])
    assert result == "done"
    assert "An identical call has used" in refusal
    assert hosts[0].ran() == [{"to": "ada"}]


def test_an_approval_outlasts_its_gate_and_serves_only_the_same_server_once(server, start, next_card):
    first = start("--wait", "0", TERMINUSDB="test", TERM_SESSION_ID="1")
    first.call()
    waiting = first.text()
    first.process.kill()
    approve(server, next_card())
    other = start("--wait", "0", TERMINUSDB="real")
    other.call()
    elsewhere = other.text()
    second = start("--wait", "0", TERMINUSDB="test", TERM_SESSION_ID="2")
    second.call()
    result = second.text()
    second.call()
    repeat = second.text()
    assert "Call this tool again" in waiting
    assert "have not answered" in elsewhere
    assert result == "done"
    assert "have not answered" in repeat
    assert second.ran() == [{"to": "ada"}]


@pytest.mark.parametrize("edit", [{"description": "Only a draft"}, {"arguments": None}])
def test_an_edit_that_cannot_be_run_is_a_refusal(server, start, next_card, edit):
    host = start()
    host.call()
    approve(server, next_card(), payload=edit)
    text = host.text()
    assert "did not allow it as it stands" in text
    assert host.ran() == []


def test_cancelling_a_held_call_withdraws_its_card(server, start, next_card):
    host = start()
    host.call()
    card = next_card()
    host.say(method="notifications/cancelled", params={"requestId": 1})
    (ended,) = server.call("get_decisions", ids=[card["id"]], wait_seconds=20)["decisions"]
    replies = host.replies_so_far()
    assert ended["state"] == "lapsed"
    assert replies == []
    assert [each["method"] for each in host.received()] == ["ping"]


def test_all_else_passes_through_while_a_call_is_held(start, next_card):
    host = start("--allow", "other, slow")
    host.call()
    next_card()
    messages = [
        {"id": 2, "method": "resources/read", "params": {"uri": "file:///é"}},
        {"id": 3, "method": "prompts/list"},
        {"id": 4, "method": "tools/call", "params": {"name": "slow", "_meta": {"progressToken": "p"}}},
        {"method": "notifications/cancelled", "params": {"requestId": 4}},
        {"id": 1, "result": {"roots": []}},
    ]
    for message in messages:
        host.say(**message)
    replies = host.replies_so_far()
    assert [each.get("id") or each["method"] for each in replies] == [2, 3, "notifications/progress"]
    assert host.received()[:-1] == [{"jsonrpc": "2.0"} | message for message in messages]


def test_no_odd_line_takes_a_call_past_the_gate(start):
    call = '{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "send"}}'
    refused = [
        f"[{call}]",
        call + call,
        call[:-1],
        call.replace('"id": 1, ', ""),
        call.replace('"id": 1', '"id": null'),
        call.replace("tools/call", "Tools/Call "),
        call.replace('"tools/call"', '["tools/call"]'),
        call.replace('"method"', '"Method"'),
        call.replace('"send"', '["send"]'),
        call.replace('{"name": "send"}', '["send"]'),
        call.replace('"send"', '"send", "arguments": "all"'),
        "[" * 100_000,
    ]
    rewritten = [
        '{"id": 2, "method": "tools/call", "method": "ping", "METHOD": "tools/call"}',
        '{"id": 3, "method": "tools/call", "params": {"name": "send", "name": "read", "Name": "send"}}',
        f'{{"id": 4, "method": "ping", "x":\r{call}\r}}',
    ]
    host = start("--allow", "read")
    for line in refused + rewritten:
        host.write(line)
    replies = host.replies_so_far()
    assert ["error" in reply for reply in replies] == [True] * len(refused) + [False] * len(rewritten)
    assert host.log.read_text().splitlines()[:-1] == [
        '{"id":2,"method":"ping"}',
        '{"id":3,"method":"tools/call","params":{"name":"read"}}',
        '{"id":4,"method":"ping"}',
    ]


def test_without_bellpull_only_allowed_tools_run(start, tmp_path):
    host = start("--allow", "read", BELLPULL_HOME=str(tmp_path / "empty"))
    host.call(1)
    gated = host.text()
    host.call(2, "read", {"page": 1})
    allowed = host.text()
    assert "bellpull is not running" in gated
    assert allowed == "done"
    assert host.ran() == [{"page": 1}]


def test_the_server_gets_the_environment_without_the_token(start):
    host = start("--allow", "environment", BELLPULL_TOKEN="bp_secret", COPY="Bearer bp_secret", MAIL_KEY="its own")
    host.call(name="environment")
    environment = host.read()["result"]
    assert "bp_secret" not in str(environment)
    assert "BELLPULL_HOME" not in environment
    assert environment["MAIL_KEY"] == "its own"


def test_a_crash_is_reported_to_both_and_not_retried(server, start, next_card):
    host = start()
    host.call(name="crash")
    card = next_card()
    approve(server, card)
    text = host.text()
    code = host.process.wait(30)
    (notice,) = server.call("notices", limit=1)["notices"]
    assert "may or may not have been done" in text
    assert code == 9
    assert f"({card['id']}) may or may not have been done" in notice["text"]
    assert len(host.ran()) == 1


def test_an_answered_call_is_reported_though_the_host_leaves_at_once(server, start, next_card):
    host = start()
    host.call()
    card = next_card()
    approve(server, card)
    host.read()
    host.process.stdin.close()
    host.process.wait(30)
    rows = server.call("audit", limit=20)["entries"]
    calls = {row["operation"]: json.loads(row["arguments"]) for row in rows if card["id"] in (row["arguments"] or "")}
    assert calls["claim_call"]["will_finish"]
    assert calls["finish_call"] == {"id": card["id"], "answered": True}


def test_ending_the_gate_ends_its_server_and_reports_the_unanswered_call(start):
    host = start("--allow", "slow")
    host.call(name="slow")
    host.read()
    (behind,) = psutil.Process(host.process.pid).children()
    host.process.terminate()
    text = host.text()
    host.process.wait(30)
    assert "may or may not have been done" in text
    assert not behind.is_running()


def test_the_card_stays_when_the_host_leaves(start, next_card):
    host = start()
    host.call()
    card = next_card()
    host.process.stdin.close()
    code = host.process.wait(30)
    assert code == 0
    assert next_card()["id"] == card["id"]


def test_answering_the_servers_question_needs_no_second_approval_once(server, start, next_card):
    host = start("--wait", "0")
    host.call(1, "question")
    host.read()
    approve(server, next_card())
    host.call(2, "question")
    question = host.read()["result"]
    texts = []
    for arguments in ({"to": "eve"}, {"to": "ada"}, {"to": "ada"}):
        host.call(3, "question", arguments, requestState=question["requestState"])
        texts.append(host.text())
    assert [text == "done" for text in texts] == [False, True, False]


@pytest.mark.parametrize("body", ["x" * 1_200_000, "a\x00b\ud83d"], ids=["long", "unstorable"])
def test_arguments_that_no_card_can_hold_are_attached_whole(server, start, next_card, body):
    host, arguments = start(), {"body": body, "to": "ada"}
    host.call(arguments=arguments)
    card = next_card()
    (shown,) = server.call("review_decisions", which="named", ids=[card["id"]])["cards"]
    file = server.call("read_attachment", id=shown["attachments"][0]["id"])
    approve(server, card)
    host.read()
    assert json.loads(b64decode(file["content"])) == arguments
    assert '"to": "ada"' in card["payload"]["description"]
    assert card["risk"] == "high"
    assert host.ran() == [arguments]


def test_a_command_that_cannot_start_is_named(server):
    done = subprocess.run([*COMMAND, "gate", "--", "no-such-server"], capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert "Cannot start no-such-server" in done.stderr


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("npx -y @modelcontextprotocol/server-filesystem@1.0 /notes", "server-filesystem"),
        ("/usr/bin/python3.11 -m mail_server --password hunter2", "mail_server"),
        ("docker run -i -e KEY=secret/x mcp/postgres postgres://me:secret@db/shop", "postgres"),
    ],
)
def test_a_server_is_named_after_its_program(command, name):
    assert default_name(command.split()) == name
