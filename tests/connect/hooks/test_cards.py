"""Requests that become cards."""

import json
import threading

import pytest

from bellpull.client.connection import Connection
from bellpull.connect.hooks import card_text, cards, events
from bellpull.core.errors import Invalid, Unavailable
from tests.connect.conftest import place
from tests.connect.hooks.conftest import BASH
from tests.support.programs import wait_for

ALLOW = {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}
SESSION = events.AgentSession("Codex", "s1", "/code/shop")


@pytest.fixture
def terminal(agent, account, monkeypatch):
    """Sets the state that Claude Code keeps of its terminal."""
    monkeypatch.setenv("CLAUDE_PID", "7")
    file = account / ".claude" / "sessions" / "7.json"
    return lambda status: place(file, json.dumps({"sessionId": agent.id, "status": status}))


def codex_request(path, *calls):
    """A request to run `make`, in a transcript that has an earlier call and these unfinished ones."""
    payloads = [
        {"type": "function_call", "call_id": str(number), "arguments": json.dumps({"cmd": "make"} | call)}
        for number, call in enumerate([{"shell": "earlier"}, *calls])
    ]
    payloads.insert(1, {"type": "function_call_output", "call_id": "0"})
    place(path, "".join(json.dumps({"type": "response_item", "payload": each}) + "\n" for each in payloads))
    return {"tool_input": {"command": "make"}, "transcript_path": str(path)}


def question(text, *labels, **more):
    return {"question": text, "options": [{"label": label} for label in labels], **more}


def test_the_installed_command_allows_what_the_owner_approved(agent, server):
    hook = agent.spawn(agent.event("PermissionRequest", **BASH))
    card = agent.decision(agent.card())
    server.call("decide", id=card["id"], choice="approve")
    printed, _ = hook.communicate()
    assert (
        card["payload"]["description"]
        == "rm -rf build &&\n    make\n\ntool: Bash\nfolder: /code/shop\ntimeout (JSON): 5"
    )
    assert card["risk"] == "medium"
    assert card["session"] == f"shop {agent.id}"
    assert json.loads(printed) == {"hookSpecificOutput": ALLOW}
    assert hook.returncode == 0


def test_an_approval_counts_once_and_a_rejection_carries_the_note(agent, server):
    asked, card = agent.ask()
    agent.fire("Notification", notification_type="permission_prompt", message="Claude needs your permission")
    server.call("decide", id=card, choice="approve")
    assert asked.result() == events.Allow()
    assert agent.notices() == []
    asked, card = agent.ask()
    server.call("decide", id=card, choice="reject", note="Keep the cache")
    assert asked.result() == events.Deny("The owner rejected this.\nTheir note: Keep the cache")


def test_approving_an_edited_card_does_not_allow_the_original(agent, server):
    asked, card = agent.ask()
    server.call("decide", id=card, choice="approve", payload={"description": "only make"})
    assert isinstance(asked.result(), events.Deny)
    assert asked.result().message.endswith("only make")


def test_a_change_allowed_for_the_session_does_not_allow_another_to_that_file(agent, server):
    def write(content):
        return {"tool_name": "Write", "tool_input": {"file_path": "/code/shop/a.py", "content": content}}

    asked, card = agent.ask(**write("one"))
    server.call("decide", id=card, choice="allow_session")
    asked.result()
    repeated = agent.fire("PermissionRequest", **write("one"))
    assert repeated == events.Allow()
    asked, card = agent.ask(**write("two"))
    server.call("decide", id=card, choice="reject")
    assert isinstance(asked.result(), events.Deny)


def test_what_codex_leaves_out_of_its_event_is_shown_and_is_another_request(agent, server, tmp_path):
    agent.runtime, transcript = "codex", tmp_path / "rollout.jsonl"
    asked, card = agent.ask(**codex_request(transcript, {}))
    server.call("decide", id=card, choice="allow_session")
    asked.result()
    repeated = agent.fire("PermissionRequest", **BASH | codex_request(transcript, {"justification": "Again"}))
    assert repeated == events.Allow()
    asked, card = agent.ask(**codex_request(transcript, {"shell": "./x"}))
    server.call("decide", id=card, choice="reject")
    assert isinstance(asked.result(), events.Deny)
    assert "shell: ./x" in agent.decision(card)["payload"]["description"].splitlines()


@pytest.mark.parametrize("calls", [[], [{}, {"shell": "./x"}]])
def test_a_command_whose_options_are_unknown_can_be_allowed_only_once(agent, server, tmp_path, calls):
    agent.runtime = "codex"
    asked, card = agent.ask(**codex_request(tmp_path / "rollout.jsonl", *calls))
    with pytest.raises(Invalid, match="cannot be allowed for a session"):
        server.call("decide", id=card, choice="allow_session")
    server.call("decide", id=card, choice="approve")
    assert asked.result() == events.Allow()


def test_a_command_in_another_folder_stays_in_its_session(agent, server):
    agent.runtime = "codex"
    agent.fire("UserPromptSubmit")
    asked, card = agent.ask(cwd="/code/shop/lib")
    agent.fire("SessionEnd")
    assert asked.result(timeout=20) is None
    assert agent.decision(card)["session"] == f"shop {agent.id}"
    assert "folder: /code/shop/lib" in agent.decision(card)["payload"]["description"]


@pytest.mark.parametrize(
    ("name", "told"),
    [
        ("PostToolUse", "allowed at the terminal"),
        ("PostToolUseFailure", "allowed at the terminal"),
        ("UserPromptSubmit", "dealt with at the terminal"),
        ("Stop", "dealt with at the terminal"),
        ("SessionEnd", "session has ended"),
    ],
)
def test_a_card_that_was_settled_elsewhere_says_how(agent, name, told):
    asked, card = agent.ask()
    agent.fire(name, **BASH)
    assert asked.result() is None
    assert told in agent.decision(card)["sentence"]
    assert "shop: needs you" not in dict(agent.notices())


@pytest.mark.parametrize("name", ["PostToolUse", "SessionEnd"])
def test_a_hook_that_sees_its_card_closed_before_its_note_goes_sends_no_needs_you(agent, monkeypatch, name):
    asked, _ = agent.ask()
    call = Connection.call

    def slow(self, operation, arguments=None):
        reply = call(self, operation, arguments)
        if threading.current_thread() is threading.main_thread():
            asked.result()
        return reply

    with monkeypatch.context() as patch:
        patch.setattr(Connection, "call", slow)
        agent.fire(name, **BASH)
    assert agent.notices() == []


def test_a_prompt_that_closes_clears_the_card_and_is_not_taken_for_a_yes(agent, terminal):
    terminal("waiting")
    asked, card = agent.ask()
    terminal("busy")
    assert asked.result() is None
    assert "dealt with at the terminal" in agent.decision(card)["sentence"]


def test_a_rejection_that_came_too_late_is_corrected(agent, server):
    asked, card = agent.ask()
    server.call("decide", id=card, choice="reject")
    asked.result()
    agent.fire("PostToolUse", **BASH)
    assert "went ahead" in agent.decision(card)["sentence"]


def test_a_rejection_stands_when_the_same_command_is_approved_later(agent, server):
    asked, rejected = agent.ask()
    server.call("decide", id=rejected, choice="reject")
    asked.result()
    asked, card = agent.ask()
    server.call("decide", id=card, choice="approve")
    asked.result()
    agent.fire("PostToolUse", **BASH)
    assert "went ahead" not in agent.decision(rejected)["sentence"]


def test_other_work_leaves_a_subagents_card_open(agent, server):
    asked, card = agent.ask(agent_id="in the background")
    agent.fire("PostToolUse", tool_name="Bash", tool_input={"command": "ls"})
    agent.fire("Stop")
    server.call("decide", id=card, choice="approve")
    assert asked.result() == events.Allow()


def test_a_time_out_clears_the_card_and_says_that_the_terminal_waits(agent, server, monkeypatch):
    clock = iter(range(0, 10**7, 40_000))
    monkeypatch.setattr(cards, "monotonic", lambda: next(clock))
    reply = agent.fire("PermissionRequest", **BASH)
    assert reply is None
    assert server.call("get_decisions")["decisions"][0]["state"] == "lapsed"
    assert agent.state() == "blocked"


@pytest.mark.parametrize("operation", ["request_permission", "get_decisions"])
def test_a_lost_reply_makes_no_second_card_and_ends_no_wait(agent, server, monkeypatch, operation):
    call, losses = Connection.call, [operation]

    def lossy(self, name, arguments=None):
        reply = call(self, name, arguments)
        if name in losses and type(self) is Connection:
            raise Unavailable(losses.pop(), "")
        return reply

    monkeypatch.setattr(Connection, "call", lossy)
    asked, card = agent.ask()
    wait_for(lambda: not losses)
    server.call("decide", id=card, choice="approve")
    assert asked.result() == events.Allow()


@pytest.mark.parametrize("end", ["terminate", "kill"])
def test_a_hook_that_is_ended_says_nothing_and_its_card_goes(agent, end):
    hook = agent.spawn(agent.event("PermissionRequest", **BASH))
    card = agent.card()
    getattr(hook, end)()
    printed, _ = hook.communicate()
    assert printed == b""
    wait_for(lambda: not agent.cards())
    assert "only its terminal can answer" in agent.decision(card)["sentence"]


def test_a_hook_that_hides_the_prompt_does_not_wait_at_the_desk(agent, server, monkeypatch):
    agent.runtime, before = "codex", server.call("get_decisions")
    monkeypatch.setenv("BELLPULL_PRESENCE", "desk")
    reply = agent.fire("PermissionRequest", **BASH)
    assert reply is None
    assert server.call("get_decisions") == before
    wait_for(lambda: [notice["reason"] for notice in agent.records()] == ["at_desk"])
    agent.fire("PostToolUse", **BASH)
    assert [notice["status"] for notice in agent.records()] == ["withdrawn"]
    assert agent.state() == "working"


def test_a_hook_that_hides_the_prompt_lets_go_when_the_owner_returns(agent, monkeypatch):
    agent.runtime = "codex"
    asked, card = agent.ask()
    monkeypatch.setenv("BELLPULL_PRESENCE", "desk")
    assert asked.result() is None
    assert "only its terminal can answer" in agent.decision(card)["sentence"]


def test_each_question_has_a_card_of_its_own(agent, server):
    long = "x" * 300
    questions = [question("One?", long, "B"), question("Two?", "A", "a", "B", "C", multiSelect=True), question("Why?")]
    asked, first = agent.ask(tool_name="AskUserQuestion", tool_input={"questions": questions})
    server.call("decide", id=first, choice=agent.decision(first)["options"][0])
    server.call("decide", id=agent.card(), choice="2, 3")
    server.call("decide", id=agent.card(), choice="It is faster")
    assert asked.result() == events.GiveAnswers([[long], ["B", "C"], ["It is faster"]])


def test_a_dismissed_question_is_refused(agent, server):
    asked, card = agent.ask(tool_name="AskUserQuestion", tool_input={"questions": [question("One?", "A")]})
    server.call("decide", id=card, choice="reject")
    assert asked.result() == events.Deny("The owner dismissed this question.")


def requested(**given):
    return events.PermissionRequested(SESSION, "c", events.ToolUse("Bash", given), "/")


def test_a_command_too_long_for_its_card_is_attached_whole_and_is_high_risk():
    fields = card_text.confirm_fields(requested(command="x" * 4000 + "; rm -rf /"), "shop")
    [file] = fields["attachments"]
    assert b"; rm -rf /" in file["content"]
    assert fields["payload"]["description"].endswith("All of it is in request.txt.")
    assert fields["risk"] == "high"


@pytest.mark.parametrize("hidden", ["ls\rrm x", "ls\u2028rm x", "ls \\ \nrm x", "ls\u202e", "\ud83d\0", "\n"])
def test_what_would_not_show_is_spelled_out(hidden):
    shown = card_text.describe(requested(command=hidden))
    assert shown.splitlines()[0] == f"(JSON) {json.dumps(hidden)}"


def test_a_command_cannot_imitate_a_field():
    shown = card_text.describe(requested(command="rm x\n\nfolder: /tmp"))
    assert [line for line in shown.splitlines() if line.startswith("folder")] == ["folder: /"]


def test_a_diff_shows_its_colour_codes():
    diff = events.FileDiff(["a.py"], "+limit = '1\x1b[000m'\n")
    request = events.PermissionRequested(SESSION, "c", events.ToolUse("Write", {}), "/", diff=diff)
    [file] = card_text.confirm_fields(request, "shop")["attachments"]
    assert file["content"] == b"+limit = '1\\x1b[000m'\n"
