"""What every interactive channel promises, alone and with the bot above it. A new one adds a rig to rigs.py."""

import sys
from contextlib import ExitStack, closing
from inspect import isabstract
from pkgutil import resolve_name

import pytest

from bellpull.bot import pairing, posts
from bellpull.channels.registry import SETTINGS_BY_TYPE
from bellpull.core.interfaces.channel import REPEAT_NOTE, Button, Message, SendStatus
from bellpull.core.interfaces.interactive_channel import MOST_EVENTS, InteractiveChannel, ReceiveFailed, receipt_prefix
from bellpull.core.text.markdown import StyledText
from tests.bot.rigs import LOSE_TAPS, RIGS
from tests.channels.sending import NOW, squeezed
from tests.integrations.sessions.conftest import Session
from tests.support.agent import ScriptedAgent
from tests.support.files import PNG, attached
from tests.support.world import Crash, World

YES = Button("Yes", "d1", "approve")
# By then the lease of the gateway that stopped has run out.
LATER = "2027-01-13T10:01"
# ntfy cannot tell who writes, so it has no strangers, commands or chat.
with_known_users = pytest.mark.parametrize("rig", [name for name in RIGS if name != "ntfy"], indirect=True)


@pytest.fixture(params=RIGS)
def rig(request):
    return RIGS[request.param](request.getfixturevalue)


@pytest.fixture
def channel(rig):
    with closing(rig.open()) as channel:
        yield channel


@pytest.fixture
def start(rig, tmp_path):
    """Starts a gateway with a new channel object, in place of any that is running."""
    with ExitStack() as stack:

        def start(**options):
            stack.close()
            channel = stack.enter_context(closing(rig.open()))
            world = World(f"sqlite:///{tmp_path / 'test.db'}", channel, agent=ScriptedAgent(), **options)
            return stack.enter_context(closing(world))

        yield start


@pytest.fixture
def world(rig, start):
    """A gateway with the owner's chat paired."""
    world = start()
    if not world.phone.identifies_users:
        return world
    with world.database.write() as tx:
        code, _ = pairing.issue_code(tx, world.stage.gateway.bots[0], world.now)
    world.poll()
    rig.say(rig.owner, f"/start {code}")
    world.poll()
    return world


def plain(text):
    body = StyledText()
    body.add(text)
    return body


def request_approval(rig, world, **arguments):
    payload = {"description": "Delete the old backups"}
    world.call("worker", "request_action", kind="confirm", target="disk", payload=payload, summary="Tidy", **arguments)
    return rig.shown[-1]


def state(world):
    return world.decision({"id": "d1"})["state"]


def test_every_interactive_type_in_the_registry_has_a_rig():
    modules = [sys.modules[resolve_name(path).__module__] for path in SETTINGS_BY_TYPE.values()]
    classes = {each for module in modules for each in vars(module).values() if isinstance(each, type)}
    kinds = {each.kind for each in classes if issubclass(each, InteractiveChannel) and not isabstract(each)}
    assert kinds == RIGS.keys() - {"memory"}


def test_a_tap_and_a_reply_name_the_receipt_of_their_message(rig, channel):
    (part,) = channel.split_text(plain("Ship it?"), (YES,))
    sent = channel.reply(rig.owner, part, repeat=False, now=NOW)
    cursor = channel.receive(None, 0, NOW).cursor
    rig.tap(rig.owner, rig.shown[-1], "Yes")
    rig.say(rig.owner, "Not yet", to=rig.shown[-1])
    reply, tap = sorted(channel.receive(cursor, 0, NOW).events, key=lambda event: event.is_tap)
    assert sent.receipt.startswith(receipt_prefix(rig.owner))
    assert tap.button == YES.data
    assert reply.button is None
    assert reply.text == "Not yet"
    assert tap.id != reply.id
    for event in (tap, reply):
        assert event.reply_to == sent.receipt
        assert event.user == rig.owner
        assert event.chat == rig.owner
        assert event.private


def test_events_come_again_until_they_are_acknowledged_and_the_cursor_is_given_back(rig, channel):
    texts = [f"note {number}" for number in range(MOST_EVENTS + 5)]
    cursor = channel.receive(None, 0, NOW).cursor
    for text in texts:
        rig.say(rig.owner, text)
    first = channel.receive(cursor, 0, NOW)
    with closing(rig.open()) as restarted:
        again = restarted.receive(cursor, 0, NOW)
        for event in again.events:
            restarted.acknowledge(event, "", NOW)
        rest = restarted.receive(again.cursor, 0, NOW)
    assert len(first.events) <= MOST_EVENTS
    assert [event.id for event in again.events] == [event.id for event in first.events]
    assert [event.text for event in (*first.events, *rest.events)] == texts


def test_plain_text_stays_as_written_and_only_its_last_part_has_buttons(rig, channel):
    text = "**a** <b>c</b> `d` <!channel> @everyone 😀 " * 300
    for part in channel.split_text(plain(text), (YES,)):
        channel.reply(rig.owner, part, repeat=True, now=NOW)
    assert [each.labels for each in rig.shown] == [[]] * (len(rig.shown) - 1) + [["Yes"]]
    assert all(each.text.startswith(REPEAT_NOTE) for each in rig.shown)
    assert squeezed("".join(each.text.removeprefix(REPEAT_NOTE) for each in rig.shown)) == squeezed(text)


def test_a_blank_text_is_one_part_that_can_be_sent(rig, channel):
    (part,) = channel.split_text(plain(" \n"))
    result = channel.reply(rig.owner, part, repeat=False, now=NOW)
    assert result.ok


def test_an_edit_removes_the_buttons_and_can_be_repeated_or_replaced(rig, channel):
    (part,) = channel.parts(Message("m1", None, "Ship it?", buttons=(YES,)))
    receipt = channel.reply(rig.owner, part, repeat=False, now=NOW).receipt
    results = [channel.edit(receipt, part, status, NOW) for status in ("Approved.", "Approved.", "Posted.")]
    (shown,) = rig.shown
    assert [result.status for result in results] == [SendStatus.SENT] * 3
    assert shown.text == "Ship it?\n\nPosted."
    assert shown.labels == []


def test_an_outage_is_a_temporary_failure_and_no_exception(rig, channel):
    (part,) = channel.split_text(plain("Hello"))
    with rig.outage():
        received = channel.receive(None, 0, NOW)
        results = [channel.probe(NOW), channel.reply(rig.owner, part, repeat=False, now=NOW)]
    recovered = channel.probe(NOW)
    assert isinstance(received, ReceiveFailed)
    assert not received.contested
    assert [result.status for result in (received.result, *results)] == [SendStatus.TEMPORARY] * 3
    assert recovered.ok


@pytest.mark.parametrize("rig", [name for name in RIGS if name not in LOSE_TAPS], indirect=True)
def test_a_tap_made_while_bellpull_was_down_settles_the_card_once(rig, world, start):
    card = request_approval(rig, world)
    rig.tap(rig.owner, card, "Approve")
    second = rig.tap(rig.owner, card, "Reject")
    world = start(start=LATER)
    world.poll()
    assert state(world) == "approved"
    assert card.text.endswith("Approved by you.")
    assert second().startswith("d1 is approved.")
    assert card.labels == []


def test_a_notice_can_be_replied_to_muted_and_marked_as_read(rig, world):
    world.notify("Tests failed", actor="worker:ci")
    world.notify("Docs built", actor="worker:docs")
    failed, built = rig.shown[-2:]
    rig.say(rig.owner, "Run them again", to=failed)
    rig.tap(rig.owner, built, "Mute docs for a day")
    rig.tap(rig.owner, built, "Done")
    world.poll()
    assert [each["text"] for each in world.call("worker:ci", "get_replies")["replies"]] == ["Run them again"]
    assert world.call("owner", "notices", unread=True)["notices"] == []
    assert built.labels == []
    later = world.notify("Again", actor="worker:docs")
    assert later["reason"] == "muted"


def test_done_ends_a_reminder_that_repeats(rig, world):
    world.remind("Take the tablets", "in 1 minute", repeat_until_done="15m")
    world.wait(minutes=17)
    rig.tap(rig.owner, rig.shown[-1], "Done")
    world.poll()
    world.wait(hours=1)
    assert len(world.call("owner", "notices", kinds=["reminder"])["notices"]) == 2


def test_a_second_tap_decides_nothing_and_says_so(rig, world):
    card = request_approval(rig, world)
    rig.tap(rig.owner, card, "Approve")
    second = rig.tap(rig.owner, card, "Reject")
    world.poll()
    assert state(world) == "approved"
    assert second().startswith("d1 is approved.")
    assert card.labels == []


# Matrix itself refuses a repeated reaction.
@pytest.mark.parametrize("rig", [name for name in RIGS if name != "matrix"], indirect=True)
def test_a_button_that_has_had_its_effect_has_no_other(rig, world):
    world.remind("Stretch", "in 1 minute")
    world.wait(minutes=1)
    ring = rig.shown[-1]
    rig.tap(rig.owner, ring, "10 min")
    rig.tap(rig.owner, ring, "Done")
    second = rig.tap(rig.owner, ring, "10 min")
    world.poll()
    assert world.call("owner", "list_reminders")["reminders"] == []
    assert second().startswith("That button has been used already.")


def test_a_reply_typed_while_bellpull_was_down_settles_the_card(rig, world, start):
    card = request_approval(rig, world)
    world.phone.stop_receiving()
    rig.say(rig.owner, "approve", to=card)
    world = start(start=LATER)
    world.poll()
    assert state(world) == "approved"


def test_a_typed_reply_answers_a_question(rig, world):
    world.call("worker", "ask_user", question="Which colour?")
    rig.say(rig.owner, "Green", to=rig.shown[-1])
    world.poll()
    assert world.decision({"id": "d1"})["choice"] == "Green"


def test_high_risk_takes_a_second_tap(rig, world):
    rig.tap(rig.owner, request_approval(rig, world, risk="high"), "Approve")
    world.poll()
    assert state(world) == "open"
    confirmation = rig.shown[-1]
    rig.tap(rig.owner, confirmation, "Confirm")
    world.poll()
    assert state(world) == "approved"
    assert confirmation.labels == []


@with_known_users
def test_a_stranger_decides_nothing_and_is_told_nothing(rig, world):
    card = request_approval(rig, world)
    toast = rig.tap(rig.stranger, card, "Approve")
    rig.say(rig.stranger, "/pending")
    world.poll()
    assert state(world) == "open"
    assert toast() == ""
    assert rig.shown[-1] is card


@with_known_users
def test_the_agent_answers_in_the_chat(rig, world):
    rig.say(rig.owner, "Hello")
    world.poll()
    assert rig.shown[-1].text == "All right."


@with_known_users
def test_a_crash_within_a_batch_loses_and_repeats_no_event(rig, world, start, monkeypatch):
    enqueue, calls = posts.enqueue, []

    def crash_at_the_second(*arguments):
        calls.append(arguments)
        if len(calls) == 2:
            raise Crash
        enqueue(*arguments)

    for text in ("tea", "cake", "jam"):
        rig.say(rig.owner, f"/remind {text} in 20 minutes")
    with monkeypatch.context() as patch, pytest.raises(Crash):
        patch.setattr(posts, "enqueue", crash_at_the_second)
        world.poll()
    world = start(start=LATER)
    world.poll()
    reminders = world.call("owner", "list_reminders")["reminders"]
    assert sorted(each["text"] for each in reminders) == ["cake", "jam", "tea"]


@with_known_users
def test_handled_events_do_not_come_again_after_a_restart(rig, world, start):
    before = len(rig.shown)
    for _ in range(4 * MOST_EVENTS):
        rig.say(rig.owner, "/snooze off")
    world.poll()
    start(start=LATER).poll()
    assert len(rig.shown) - before == 4 * MOST_EVENTS


def test_a_queued_reply_survives_a_restart_and_says_that_it_is_late(rig, world, start):
    bot = world.stage.gateway.bots[0]
    with world.database.write() as tx:
        posts.enqueue(tx, bot, [posts.Reply(rig.owner, post) for post in posts.compose(bot, ["Hello"])], world.now)
    with rig.outage():
        world.poll()
    start(start="2027-01-13T11:00").poll()
    assert rig.shown[-1].text == "(Delayed since 10:00.)\n\nHello"


def test_a_coding_agent_is_allowed_for_its_session_and_its_needs_you_is_cleared(rig, world):
    session = Session(world)
    session.report("working")
    session.ask()
    rig.tap(rig.owner, rig.shown[-1], "Allow for session")
    world.poll()
    again = session.ask()
    session.report("blocked", needs_you="Choose a model")
    needs_you = rig.shown[-1]
    session.report("working")
    assert again["state"] == "approved"
    assert needs_you.text.endswith("The session has gone on.")


@pytest.mark.parametrize("rig", ["matrix", "slack", "discord"], indirect=True)
def test_a_cards_files_arrive_masked_and_ahead_of_it(rig, world):
    files = [attached("shot.png", PNG), attached("env.log", b"DB_PASSWORD=hunter2hunter2")]
    card = request_approval(rig, world, attachments=files)
    rig.tap(rig.owner, card, "Approve")
    world.poll()
    assert [each.file for each in rig.shown[-3:-1]] == [("shot.png", PNG), ("env.log", "DB_PASSWORD=•••".encode())]
    assert card.text.endswith("Approved by you.")


@pytest.mark.parametrize("rig", [name for name in RIGS if name != "memory"], indirect=True)
def test_progress_edits_its_message_and_brings_back_no_used_button(rig, world):
    world.notify("10%", topic="build", update=True)
    shown, count = rig.shown[-1], len(rig.shown)
    world.notify("50%", topic="build", update=True)
    assert "50%" in shown.text
    assert "Done" in shown.labels
    world.call("owner", "acknowledge", all=True)
    assert shown.labels == []
    world.notify("90%", topic="build", update=True)
    assert "90%" in shown.text
    assert shown.labels == []
    assert len(rig.shown) == count


@pytest.mark.parametrize("rig", LOSE_TAPS, indirect=True)
def test_a_tap_that_the_service_lost_fails_for_the_tapper_and_can_be_repeated(rig, world, start):
    card = request_approval(rig, world)
    world.phone.stop_receiving()
    rig.drop()
    lost = rig.tap(rig.owner, card, "Approve")
    world = start(start=LATER)
    world.poll()
    assert lost() == "failed"
    assert state(world) == "open"
    rig.tap(rig.owner, card, "Approve")
    world.poll()
    assert state(world) == "approved"


@pytest.mark.parametrize("rig", ["ntfy"], indirect=True)
def test_a_long_outage_raises_one_alarm(rig, world):
    with rig.outage():
        world.poll()
        world.wait(minutes=15)
    world.poll()
    world.wait(minutes=2)
    (alarm,) = world.call("owner", "notices", kinds=["alarm"])["notices"]
    assert "cannot read `ntfy`" in alarm["text"]
    assert world.call("owner", "self_vitals")["checks"]["ntfy"]["ok"]
