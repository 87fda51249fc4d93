import pytest

from bellpull.notices.models import NoticeClass


def acknowledge(world, actor="owner", **arguments):
    return world.call(actor, "acknowledge", **arguments)


def unread(world, **filters):
    return [each["text"] for each in world.call("owner", "notices", unread=True, **filters)["notices"]][::-1]


@pytest.fixture
def three(world):
    for text, source in (("a", "Build Bot"), ("b", "docs"), ("c", "Build Bot")):
        world.notify(text, actor=f"worker:{source}")
    return world


@pytest.mark.parametrize(
    ("arguments", "left"),
    [
        ({"id": "N2"}, ["a", "c"]),
        ({"ids": ["n1", "n2"]}, ["c"]),
        ({"source": "buildbot"}, ["b"]),
        ({"source": "Build Bot", "up_to": "n2"}, ["b", "c"]),
        ({"all": True}, []),
        ({"all": True, "up_to": "n2"}, ["c"]),
    ],
)
def test_notices_are_marked_as_read_and_that_can_be_undone(three, arguments, left):
    result = acknowledge(three, **arguments)
    assert unread(three) == left
    assert result["count"] == 3 - len(left)
    acknowledge(three, undo=result["undo"])
    assert unread(three) == ["a", "b", "c"]


@pytest.mark.parametrize("arguments", [{"all": True}, {"source": "Build Bot"}, {"ids": ["n1", "n3"]}])
def test_undoing_leaves_alone_what_was_read_before(three, arguments):
    acknowledge(three, id="n1")
    acknowledge(three, undo=acknowledge(three, **arguments)["undo"])
    assert unread(three) == ["b", "c"]


def test_all_never_covers_a_later_notice(three):
    acknowledge(three, all=True, up_to="n999")
    three.notify("d")
    assert unread(three) == ["d"]


def test_marking_twice_changes_nothing(three):
    acknowledge(three, all=True)
    again = acknowledge(three, id="n1")
    assert (again["count"], again["undo"]) == (0, None)


def test_cards_reminders_and_muted_or_replaced_notices_are_never_unread(world):
    world.call("owner", "set_rule", source="noisy", attention="muted")
    world.notify("Muted", actor="worker:noisy")
    world.call("worker", "ask_user", question="Which?")
    world.remind("Stretch", "in 1 minute")
    for text in ("Old", "New"):
        world.notify(text, priority="low", topic="build")
    world.accept(NoticeClass.ALARM, "Alarm")
    world.wait(minutes=2)
    assert unread(world) == ["New", "Alarm"]


def test_the_priority_filter_finds_an_urgent_notice_that_was_lowered(world):
    world.call("owner", "set_rule", source="worker", attention="digest")
    world.notify("Fire", priority="urgent")
    world.notify("Smoke")
    world.go("18:00")
    (found,) = world.call("owner", "notices", priority="urgent", unread=True)["notices"]
    assert (found["priority"], found["asked_priority"]) == ("low", "urgent")


@pytest.mark.parametrize("arguments", [{"id": "n1"}, {"source": "worker"}, {"all": True}])
@pytest.mark.parametrize("undone", [False, True])
def test_a_held_notice_that_the_owner_has_read_is_not_sent(world, arguments, undone):
    notice = world.notify("Docs built", priority="low")
    result = acknowledge(world, **arguments)
    if undone:
        acknowledge(world, undo=result["undo"])
    world.go("18:01")
    assert world.state(notice) == (("sent", None) if undone else ("withdrawn", "acknowledged"))
    assert world.times() == ["18:00"] * undone


def test_an_assistant_cannot_keep_a_notice_from_the_owner(world):
    notice = world.notify("Docs built", priority="low")
    acknowledge(world, "assistant", id=notice["id"])
    world.go("18:01")
    assert world.state(notice) == ("sent", None)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({}, "Give one of"),
        ({"id": "n1", "all": True}, "Give one of"),
        ({"id": "n1", "up_to": "n1"}, "`up_to` goes only"),
        ({"all": True, "up_to": "r1"}, "not a notice's id"),
        ({"ids": ["n1", "n9"]}, "no notice"),
        ({"id": "r9"}, "no reminder"),
        ({"id": "d1"}, "question or a request"),
        ({"undo": "undo7"}, "nothing to undo"),
    ],
)
def test_bad_arguments_mark_nothing(three, arguments, cause):
    refusal = three.refused("owner", "acknowledge", **arguments)
    assert cause in refusal.message
    assert unread(three) == ["a", "b", "c"]
