import pytest

from bellpull.core.interfaces.attachment import FileSupport
from bellpull.core.interfaces.channel import REPEAT_NOTE, SENT
from tests.support.files import attached
from tests.support.world import DOWN, REJECTED, TIMED_OUT, Crash, ScriptedChannel


@pytest.fixture
def world(make_world):
    world = make_world(ScriptedChannel(), ScriptedChannel("desk", local=True), ScriptedChannel("pager"))
    world.pager = world.channels[2]
    world.settings(escalate_minutes=10)
    return world


def ask(world, **arguments):
    return world.call("worker", "ask_user", question="Which?", **arguments)


def urgent(world, **arguments):
    return world.notify("Fire", priority="urgent", **arguments)


@pytest.mark.parametrize("send", [ask, urgent])
def test_what_is_not_dealt_with_goes_once_to_the_next_remote_channel(world, send):
    send(world)
    world.restart()
    world.wait(hours=3)
    assert world.times(world.pager) == ["10:10"]
    assert world.pager.arrivals[0].message == world.phone.arrivals[0].message
    assert "went through pager too" in world.explain({"id": "n1"})["story"][-1]["sentence"]


@pytest.mark.parametrize(
    ("send", "operation", "arguments"),
    [
        (ask, "decide", {"id": "d1", "choice": "This"}),
        (ask, "withdraw_decision", {"id": "d1"}),
        (urgent, "acknowledge", {"id": "n1"}),
        (urgent, "acknowledge", {"all": True}),
        (urgent, "reply", {"id": "n1", "text": "Coming"}),
        (urgent, "set_rule", {"attention": "muted", "until": "1d"}),
        (urgent, "season", {"action": "enter"}),
        (urgent, "notification_settings", {"escalate_minutes": None}),
        (urgent, "notification_settings", {"channels": {"pager": False}}),
    ],
)
def test_it_is_called_off(world, send, operation, arguments):
    send(world)
    world.wait(minutes=9)
    world.call("owner", operation, **arguments)
    world.wait(hours=3)
    assert world.pager.texts == []


def test_a_file_that_is_tried_again_says_that_it_may_be_a_repeat(world):
    captions = []
    world.pager.files = FileSupport(100)
    world.pager.send_file = lambda _file, caption, _now: (
        captions.append(caption) or (SENT if captions[1:] else TIMED_OUT)
    )
    urgent(world, attachments=[attached("a.log", b"One")])
    world.wait(minutes=10)
    assert [caption.startswith(REPEAT_NOTE) for caption in captions] == [False, True]


def test_a_file_of_its_own_goes_ahead_of_the_text(world):
    sent = []
    world.pager.files = FileSupport(100)
    world.pager.send_file = lambda file, _caption, _now: sent.append((file.name, len(world.pager.texts))) or SENT
    urgent(world, attachments=[attached("a.log", b"One"), attached("b.log", b"Two")])
    world.wait(minutes=10)
    assert sent == [("a.log", 0), ("b.log", 0)]
    assert [each.repeat for each in world.pager.arrivals] == [False]


def test_nothing_else_escalates(world):
    world.notify("Built")
    world.remind("Stretch", "in 1 minute")
    urgent(world, expires_at="5m")
    world.wait(hours=3)
    assert world.pager.texts == []


def test_switching_it_on_leaves_earlier_messages_alone(world):
    world.settings(escalate_minutes=None)
    urgent(world)
    world.settings(escalate_minutes=10)
    world.wait(hours=3)
    assert world.pager.texts == []


def test_a_snooze_puts_an_urgent_one_off(world):
    urgent(world)
    world.settings(snooze={"minutes": 60})
    world.wait(hours=3)
    assert world.times(world.pager) == ["11:00"]


def test_a_card_stays_silent_in_quiet_hours(world):
    world.go("22:55")
    ask(world)
    world.wait(minutes=15)
    assert world.pager.arrivals[0].message.silent


def test_it_is_tried_again_after_a_failure_or_a_crash(world):
    world.pager.script = [DOWN, Crash]
    urgent(world)
    with pytest.raises(Crash):
        world.wait(hours=1)
    world.restart()
    world.wait(hours=1)
    assert world.times(world.pager) == ["10:11", "10:13"]
    assert world.pager.arrivals[1].repeat


@pytest.mark.parametrize(("answer", "tries"), [(DOWN, 8), (REJECTED, 1)])
def test_giving_up_is_on_record(world, answer, tries):
    world.pager.answer = answer
    notice = urgent(world)
    world.wait(days=1)
    assert len(world.pager.attempts) == tries
    assert "could not go through pager" in world.explain(notice)["story"][-1]["sentence"]


def test_with_one_channel_the_owner_can_see_why_nothing_escalates(make_world):
    world = make_world()
    world.settings(escalate_minutes=10)
    urgent(world)
    world.wait(minutes=10)
    assert "there is no second channel" in world.explain({"id": "n1"})["story"][-1]["sentence"]
    assert "needs a second channel" in world.call("owner", "self_vitals")["checks"]["channels"]["summary"]


@pytest.mark.parametrize(("script", "names"), [([], ["build.log"]), ([REJECTED], [])])
def test_its_files_come_along_and_never_keep_the_text_away(world, script, names):
    world.pager.files, world.pager.script = FileSupport(100, embedded=4), list(script)
    urgent(world, attachments=[attached("build.log", b"Fine")])
    world.wait(minutes=10)
    (arrival,) = world.pager.arrivals
    assert [file.name for file in arrival.message.attachments] == names
    assert ("on bellpull's page" in arrival.text) == (not names)
