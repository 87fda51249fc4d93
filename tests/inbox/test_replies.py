import pytest

from bellpull.core.callers import Caller, Grant, Role
from bellpull.core.operations import Call
from bellpull.inbox.operations.replies import ReplyOperations
from bellpull.inbox.schemas import GetRepliesArguments
from bellpull.notices.models import NoticeClass
from tests.support.agent import ScriptedAgent, attempt, calls, fail

NOT_PICKED_UP = "has not picked up your reply"


def reply(world, notice, text="Run it again", **arguments):
    return world.call("owner", "reply", id=notice["id"], text=text, **arguments)


def texts(world, actor="worker:ci", **arguments):
    return [each["text"] for each in world.call(actor, "get_replies", **arguments)["replies"]]


def test_only_the_source_reads_a_reply(world):
    notice = world.notify("Failed", actor="worker:ci")
    reply(world, notice)
    for other in ("worker:docs", "assistant", "owner"):
        assert texts(world, other) == []
    assert "Run it again" not in str(world.call("assistant", "notices"))
    assert "Run it again" not in str(world.call("assistant", "explain", id=notice["id"]))
    assert texts(world) == ["Run it again"]


def test_the_owner_sees_a_reply_and_when_it_was_picked_up(world):
    notice = world.notify("Failed", actor="worker:ci")
    reply(world, notice)
    world.wait(minutes=1)
    texts(world)
    (listed,) = world.call("owner", "notices")["notices"]
    assert not listed["unread"]
    assert listed["replies"][0]["picked_up_at"] == "2027-01-13T10:01:00-05:00"
    story = [each["sentence"] for each in world.explain(notice)["story"]]
    assert story[-3:] == ["You replied: Run it again", "Marked as read.", "ci picked the reply up."]


def test_replies_are_filtered_by_session_notice_and_cursor(world):
    one, two = (world.notify(name, actor="worker:ci", session=name) for name in ("one", "two"))
    first = reply(world, one, "a")
    reply(world, two, "b")
    reply(world, one, "c")
    assert texts(world) == ["a", "b", "c"]
    assert texts(world, session="one") == ["a", "c"]
    assert texts(world, notice=two["id"]) == ["b"]
    assert texts(world, session="one", after=first["id"]) == ["c"]


def test_reading_does_not_use_a_reply_up(world):
    notice = world.notify("Failed", actor="worker:ci")
    reply(world, notice)
    world.wait(days=3)
    texts(world)
    world.restart()
    assert texts(world) == ["Run it again"]
    world.wait(days=1)
    assert texts(world) == []
    assert texts(world, after="reply0") == ["Run it again"]
    assert texts(world, notice=notice["id"]) == ["Run it again"]


def test_a_long_poll_ends_with_the_reply_and_picks_it_up(world):
    notice = world.notify("Failed", actor="worker:ci")
    catalogue, caller = world.stage.gateway.catalogue, Caller(Role.WORKER, "ci", "test")
    waiting = catalogue.begin(caller, "get_replies", {"wait_seconds": 60})
    _, final_before = catalogue.recheck(caller, waiting)
    reply(world, notice)
    result, final = catalogue.recheck(caller, waiting)
    world.wait(minutes=5)
    assert waiting.seconds == 60
    assert not final_before
    assert final
    assert result.replies[0].text == "Run it again"
    assert len(world.phone.texts) == 1


def test_the_owner_is_told_once_when_nobody_picks_a_reply_up(world):
    reply(world, world.notify("Failed", actor="worker:ci"))
    world.restart()
    world.wait(hours=1)
    assert world.times() == ["10:00", "10:02"]
    assert NOT_PICKED_UP in world.phone.texts[1]
    assert texts(world) == ["Run it again"]


def test_a_key_makes_a_reply_safe_to_repeat(world):
    notice = world.notify("Failed", actor="worker:ci")
    reply(world, notice, key="k")
    again = reply(world, notice, key="k")
    assert again["duplicate"]
    assert texts(world) == ["Run it again"]


def test_a_new_token_with_an_old_name_reads_nothing_of_the_old_one(world):
    reply(world, world.notify("Failed", actor="worker:ci"))
    world.wait(seconds=1)
    world.call("owner", "create_token", name="ci")
    assert texts(world) == []


def test_a_turn_on_a_target_reads_only_that_targets_replies(world):
    for target in ("a/b#1", "a/b#2"):
        reply(world, world.notify(target, actor="worker:intake", session=target), f"On {target}")
    operations = ReplyOperations(world.database, has_agent=False)
    with world.database.write() as tx:
        call = Call(tx, world.now, Caller(Role.WORKER, "intake", "test", Grant(1, "a/b#1")))
        found = operations.get_replies(call, GetRepliesArguments(session="a/b#2")).present
    assert [each.text for each in found.replies] == ["On a/b#1"]


@pytest.mark.parametrize(
    ("identifier", "cause"),
    [
        ("n9", "no notice"),
        ("r1", "no notice"),
        ("d1", "d1 is a question"),
        ("n1", "d1 is a question"),
        ("n2", "nobody"),
    ],
)
def test_a_reply_that_nobody_could_read_is_refused(world, identifier, cause):
    world.call("worker", "ask_user", question="Which?")
    world.accept(NoticeClass.ALARM, "The disk is full")
    refusal = world.refused("owner", "reply", id=identifier, text="Yes")
    assert cause in refusal.message


def run_job(make_world, *script):
    world = make_world(agent=ScriptedAgent(*script))
    world.call("owner", "schedule_job", prompt="Check the backups", when="in 1 minute")
    world.wait(minutes=1)
    return world


def test_a_reply_to_a_turns_notice_starts_a_follow_up_with_the_same_role(make_world):
    world = run_job(make_world, calls("notify_user", text="Two are stale"))
    reply(world, {"id": "n1"}, "Delete them")
    world.wait(minutes=5)
    job, follow_up = world.turns()
    assert (follow_up.role, follow_up.source) == (job.role, job.source)
    for words in ("Delete them", "Two are stale", "Check the backups"):
        assert words in world.agent.shown
    assert len(world.phone.texts) == 2
    assert "All right." in world.phone.texts[1]


def test_a_sessions_next_message_after_a_reply_is_not_paced(world):
    world.settings(max_per_hour=1)
    notice = world.notify("Failed", actor="worker:ci", session="s")
    world.wait(minutes=1)
    reply(world, notice)
    texts(world)
    world.wait(minutes=1)
    answer, chatter = (world.notify(text, actor="worker:ci", session="s") for text in ("Passed", "And so on"))
    assert world.state(answer) == ("sent", None)
    assert world.state(chatter) == ("held", "merge_window")
    assert world.call("owner", "replay")["differing"] == 0


def test_a_follow_up_that_keeps_failing_is_reported(make_world):
    world = run_job(make_world, calls("notify_user", text="Two are stale"), fail, fail, fail)
    reply(world, {"id": "n1"})
    world.wait(hours=3)
    assert any("did not finish acting on your answer to n1" in text for text in world.phone.texts)


def test_a_turn_that_reads_its_reply_itself_needs_no_follow_up(make_world):
    def act(request):
        attempt(request, "notify_user", text="Two are stale")
        world.call("owner", "reply", id="n1", text="Delete them", rest=False)
        attempt(request, "get_replies")
        return "Done."

    world = make_world(agent=ScriptedAgent(act))
    world.call("owner", "schedule_job", prompt="Check the backups", when="in 1 minute")
    world.wait(minutes=5)
    assert [turn.state for turn in world.turns()] == ["done", "cancelled"]


def test_a_reply_to_bellpulls_own_notice_goes_to_the_agent_whose_answer_is_sent(make_world):
    world = make_world(agent=ScriptedAgent("Old logs fill it."))
    reply(world, world.accept(NoticeClass.ALARM, "The disk is full"), "With what?")
    assert "The disk is full" in world.agent.shown
    assert "Old logs fill it." in world.phone.texts[-1]
