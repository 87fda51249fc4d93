"""Notices about a turn's end, and the replies to them."""

import pytest

from bellpull.connect.hooks import events, handler, turn_ends
from tests.support.programs import wait_for

SERVER = {"background_tasks": [{"status": "running", "description": "npm run dev"}]}


def fire_cursor(agent, name, **fields):
    agent.runtime = "cursor"
    return agent.pool.submit(agent.fire, name, conversation_id=agent.id, workspace_roots=["/code/shop"], **fields)


def pick_ups(agent):
    return [reply["picked_up_at"] for reply in agent.records()[0]["replies"]]


@pytest.fixture(autouse=True)
def _no_script(monkeypatch):
    monkeypatch.setattr("bellpull.connect.runtimes.cursor.started_with", lambda *_: False)


def test_finishing_is_told_once_however_short_the_turn(agent, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", "/code/shop")
    agent.fire("UserPromptSubmit")
    agent.fire("Stop", cwd="/code/shop/src", last_assistant_message="Tests pass \ud83d")
    agent.fire("Notification", notification_type="idle_prompt", message="Claude is waiting for your input")
    assert agent.notices() == [("shop: finished", "Tests pass ?")]
    assert agent.state() == "finished"


def test_a_failure_is_told_with_its_cause(agent):
    agent.fire(
        "StopFailure", error="unknown", last_assistant_message='API Error: 400 {"error":{"message":"No credit"}}'
    )
    assert agent.notices() == [("shop: failed", "No credit")]
    assert agent.state() == "failed"


def test_needs_you_is_paced_as_a_card_and_goes_when_a_tool_has_run(agent):
    agent.fire("Notification", notification_type="elicitation_dialog", message="Sign in")
    assert [notice["priority"] for notice in agent.records()] == ["decision"]
    assert agent.state() == "blocked"
    agent.fire("PostToolUse", tool_name="Read", tool_input={})
    assert agent.state() == "working"


def test_background_work_puts_off_the_notice_until_the_session_ends(agent):
    agent.fire("Stop", last_assistant_message="Started", **SERVER)
    assert agent.notices() == []
    assert agent.state() == "working"
    agent.fire("SessionEnd")
    assert agent.notices() == [("shop: finished", "Started")]


def test_background_work_that_never_ends_is_told_of_at_last(agent, monkeypatch):
    monkeypatch.setattr(turn_ends, "BACKGROUND_SECONDS", 0)
    agent.fire("Stop", last_assistant_message="Started", **SERVER)
    waiting = agent.await_reply(**SERVER)
    agent.reply("Stop it")
    assert waiting.result() == events.NextPrompt("Stop it")
    assert agent.notices() == [("shop: waits for background work", "Still running: npm run dev\n\nStarted")]


@pytest.mark.parametrize(("entry_point", "status"), [("cli", "withdrawn"), ("sdk-cli", "held")])
def test_closing_a_session_at_the_desk_withdraws_its_notice_unless_a_script_ran_it(
    agent, monkeypatch, entry_point, status
):
    monkeypatch.setenv("BELLPULL_PRESENCE", "desk")
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", entry_point)
    agent.fire("Stop")
    agent.fire("SessionEnd")
    assert [notice["status"] for notice in agent.records()] == [status]


def test_a_reply_is_a_prompt_once_even_in_a_resumed_session(agent):
    agent.fire("Stop", last_assistant_message="One")
    agent.reply("Deploy")
    assert agent.await_reply().result() == events.NextPrompt("Deploy")
    agent.fire("SessionEnd")
    agent.fire("Stop", last_assistant_message="Two")
    agent.reply("Tag it")
    assert agent.await_reply().result() == events.NextPrompt("Tag it")


def test_a_reply_from_before_the_latest_prompt_is_left_out(agent, monkeypatch):
    monkeypatch.setattr(turn_ends, "SKEW", turn_ends.SKEW * 0)
    agent.fire("Stop", last_assistant_message="One")
    agent.reply("Stale")
    wait_for(lambda: agent.records()[-1]["status"] != "queued")
    agent.fire("UserPromptSubmit")
    agent.fire("Stop", last_assistant_message="Two")
    agent.reply("Fresh")
    assert agent.await_reply().result() == events.NextPrompt("Fresh")
    assert agent.notices()[-1] == (
        "shop: reply not delivered",
        "You have given it another prompt since you wrote: Stale",
    )
    assert agent.records()[-1]["priority"] == "low"


def test_a_reply_outlasts_a_prompt_that_the_runtime_gave_itself(agent, monkeypatch):
    monkeypatch.setattr(turn_ends, "SKEW", turn_ends.SKEW * 0)
    agent.fire("Stop", last_assistant_message="One")
    agent.reply("Deploy")
    agent.fire("UserPromptSubmit", prompt="<task-notification>The build has ended")
    agent.fire("Stop", last_assistant_message="Two")
    assert agent.await_reply().result(timeout=20) == events.NextPrompt("Deploy")


@pytest.mark.parametrize("name", ["UserPromptSubmit", "SessionEnd"])
def test_the_wait_for_a_reply_ends_when_the_session_goes_on(agent, name):
    waiting = agent.await_reply()
    wait_for(lambda: any(agent.path.parent.rglob("awaiting-reply")))
    agent.fire(name)
    assert waiting.result() is None


def test_a_hook_that_holds_the_terminal_takes_the_reply_itself(agent):
    fire_cursor(agent, "afterAgentResponse", text="Built").result()
    waiting = fire_cursor(agent, "stop", status="completed")
    agent.reply("Deploy")
    assert waiting.result() == events.NextPrompt("Deploy")
    assert agent.notices() == [("shop: finished", "Built")]
    assert agent.state() == "working"


def test_a_hook_that_holds_the_terminal_lets_go_when_the_owner_returns(agent, monkeypatch):
    waiting = fire_cursor(agent, "stop", status="completed")
    wait_for(lambda: any(agent.path.parent.rglob("awaiting-reply")))
    monkeypatch.setenv("BELLPULL_PRESENCE", "desk")
    assert waiting.result() is None


def test_a_reply_that_cannot_be_passed_on_is_told_of(agent):
    handler.pass_on_reply(["false"], agent.parse("Stop"), agent.path)
    assert [title for title, _ in agent.notices()] == ["shop: reply not delivered"]


def test_a_reply_that_comes_as_the_runtime_exits_is_not_picked_up(agent, monkeypatch):
    running = iter([True, False, False])
    monkeypatch.setattr(turn_ends, "POLL_SECONDS", 20)
    monkeypatch.setattr(turn_ends, "is_running", lambda _: next(running))
    agent.fire("Stop", last_assistant_message="One")
    waiting = agent.await_reply()
    wait_for(lambda: any(agent.path.parent.rglob("awaiting-reply")))
    agent.reply("Deploy")
    assert waiting.result() is None
    assert pick_ups(agent) == [None]


def test_a_reply_that_becomes_a_prompt_is_picked_up(agent):
    agent.fire("Stop", last_assistant_message="One")
    agent.reply("Deploy")
    agent.await_reply().result()
    assert pick_ups(agent) != [None]


def test_news_of_a_reply_that_opencode_did_not_take_outlasts_the_session(agent, monkeypatch):
    monkeypatch.setenv("BELLPULL_PRESENCE", "desk")
    agent.runtime = "opencode"
    for name in ("chat.message", "reply.undelivered", "dispose"):
        agent.fire(name)
    assert agent.notices() == [
        ("shop: reply not delivered", "Your reply did not reach OpenCode. Type it at the terminal.")
    ]
    assert agent.records()[0]["status"] != "withdrawn"


@pytest.mark.parametrize("message", ["\x1b[31m", "\u200b"])
def test_a_last_message_that_shows_nothing_still_tells_of_the_end(agent, message):
    agent.fire("Stop", last_assistant_message=message)
    assert agent.notices() == [("shop: finished", "Claude Code has finished.")]
