"""Answering on a real ntfy server, which cannot tell who taps or types."""

from contextlib import ExitStack, closing
from itertools import count

import pytest

from bellpull.bot import posts
from bellpull.channels.ntfy.channel import NtfyChannel
from bellpull.channels.registry import build_channels
from bellpull.decisions.confirm import Confirm
from bellpull.notices.models import NoticeClass
from tests.support.ntfy import Phone, ntfy_server
from tests.support.world import TIMED_OUT, World

WRONG_CODE = "bbbbbb"


@pytest.fixture
def phone(ntfy):
    return Phone(ntfy)


@pytest.fixture
def start(sqlite_url):
    """Starts a gateway with new channel objects, in place of any that is running."""
    with ExitStack() as stack:

        def start(*entries, **options):
            stack.close()
            channels = [stack.enter_context(closing(each)) for each in build_channels(entries, {})]
            return stack.enter_context(closing(World(sqlite_url, *channels, **options)))

        yield start


@pytest.fixture
def world(phone, start):
    return start(phone.entry)


def request(world, **arguments):
    payload = {"description": "rm -r old"}
    proposal = {"kind": "confirm", "target": "disk", "payload": payload, "summary": "Tidy"}
    world.call("worker", "request_action", **proposal | arguments)


def ask(world, *options):
    world.call("worker", "ask_user", question="Which colour?", options=list(options))


def outcome(world, identifier="d1"):
    decision = world.decision({"id": identifier})
    return decision["state"], decision["choice"]


def status(world):
    return world.call("owner", "self_vitals")["checks"]["ntfy"]


def test_a_tap_approves_and_the_card_is_closed_and_cleared(phone, world):
    request(world)
    card = phone.last
    assert card.title == "worker · Approval for disk"
    assert card.message.startswith("│ rm -r old\n")
    assert "bellpull approve" not in card.message
    phone.tap(card, "Approve")
    world.poll()
    assert outcome(world) == ("approved", "approve")
    assert phone.shown == [card]
    assert card.message.endswith("(d1)\n\nApproved by you.")
    assert card.labels == []
    assert card.priority == 1
    assert card.cleared


def test_a_tap_on_a_card_whose_sending_is_in_doubt_counts_once_the_card_is_sent_again(phone, world, monkeypatch):
    send = NtfyChannel.send
    with monkeypatch.context() as patch:
        patch.setattr(NtfyChannel, "send", lambda *arguments, **options: send(*arguments, **options) and TIMED_OUT)
        request(world)
    phone.tap(phone.last, "Approve")
    world.poll()
    world.wait(seconds=5)
    assert outcome(world) == ("approved", "approve")


def test_an_answer_to_no_known_message_holds_up_no_tap_while_others_keep_leaving(phone, world, monkeypatch):
    request(world)
    numbers = count()
    monkeypatch.setattr(posts, "in_flight", lambda *_: {f"message {next(numbers)}"})
    phone.type(f"{WRONG_CODE} approve")
    phone.tap(phone.last, "Approve")
    world.poll()
    world.wait(seconds=1)
    assert outcome(world) == ("approved", "approve")


def test_a_repeated_or_late_tap_decides_nothing_and_says_so_silently(phone, world):
    request(world)
    approve, reject = phone.last.actions
    for action in (approve, approve, reject):
        phone.press(action)
    world.poll()
    _, *answers = phone.shown
    assert outcome(world) == ("approved", "approve")
    assert [each.message for each in answers] == ["d1 is approved. Approved by you.\nNothing was changed."] * 2
    assert [each.priority for each in answers] == [2, 2]


def test_a_proof_holds_for_one_choice_on_one_card(phone, world):
    request(world)
    request(world, session="other", key="2")
    first, second = phone.shown
    reject = first.actions[1]
    forgeries = [
        reject["body"].replace("reject", "approve"),
        reject["body"].replace("d1:", "d2:").replace(first.code, second.code),
        f"{first.code} d1:approve",
        f"{first.code} approve",
        "é" * 50,
    ]
    for body in forgeries:
        phone.press(reject | {"body": body})
    world.poll()
    assert outcome(world) == ("open", None)
    assert outcome(world, "d2") == ("open", None)
    assert [each.message.startswith("Nothing was done.") for each in phone.shown[2:]] == [True] * len(forgeries)


def test_a_flood_of_forged_taps_gets_few_answers_and_keeps_no_real_tap_out(phone, world):
    request(world)
    approve = phone.last.actions[0]
    for number in range(30):
        phone.press(approve | {"body": f"guess {number}"})
    phone.press(approve)
    world.poll()
    assert outcome(world) == ("approved", "approve")
    assert len(phone.shown) == 11


def test_a_reminders_button_works_once_even_after_a_restart(phone, world, start):
    world.remind("Stretch", "in 1 minute")
    world.wait(minutes=1)
    snooze = phone.tap(phone.last, "10 min")
    world.poll()
    world = start(phone.entry, start="2027-01-13T10:05")
    phone.press(snooze)
    world.poll()
    (reminder,) = world.call("owner", "list_reminders")["reminders"]
    assert reminder["next"][0].startswith("2027-01-13T10:11")
    assert phone.last.message.startswith("That button has been used already.")


@pytest.mark.parametrize("form", ["{} Sea green", "{}: Sea green\n", " “{}” Sea green"])
def test_a_typed_answer_starts_with_the_code_as_a_keyboard_writes_it(phone, world, form):
    ask(world)
    phone.type(form.format(phone.last.code.capitalize()))
    world.poll()
    assert outcome(world) == ("answered", "Sea green")


@pytest.mark.parametrize("text", ["Red", "d1 Red", f"{WRONG_CODE} Red", "/snooze 2h"])
def test_text_without_the_code_decides_nothing_and_says_how(phone, world, text):
    ask(world, "Red")
    phone.type(text)
    world.poll()
    assert outcome(world) == ("open", None)
    assert world.settings()["snooze"] is None
    assert phone.last.message == "Nothing was done. To answer a message, start with the code on its last line."


def test_wrong_codes_stop_typed_answers_for_a_while_but_not_buttons(phone, world, start):
    ask(world, "Red")
    request(world)
    question, card = phone.shown
    for _ in range(4):
        phone.type(f"{WRONG_CODE} Red")
    world.poll()
    world = start(phone.entry, start="2027-01-13T10:01")
    phone.type(f"{question.code} Red")
    phone.tap(card, "Approve")
    world.poll()
    assert outcome(world) == ("open", None)
    assert outcome(world, "d2") == ("approved", "approve")
    assert "typed answers are off for 60 seconds" in phone.last.message
    world.wait(minutes=1)
    phone.type(f"{question.code} Red")
    world.poll()
    assert outcome(world) == ("answered", "Red")


def test_an_agents_text_that_comes_back_from_the_topic_is_no_answer(phone, world):
    ask(world)
    world.notify(f"{phone.last.code} Green")
    world.poll()
    assert outcome(world) == ("open", None)
    assert len(phone.shown) == 2


def test_an_alarm_offers_no_reply(phone, world):
    world.accept(NoticeClass.ALARM, "The disk is full", kind="alarm")
    assert phone.last.message == "The disk is full"


def test_three_options_are_three_buttons(phone, world):
    ask(world, "Red", "Green", "Blue")
    assert phone.last.labels == ["Red", "Green", "Blue"]


def test_further_options_come_on_request_and_close_with_the_card(phone, world):
    ask(world, *"ABCDEFG")
    phone.tap(phone.last, "More…")
    world.poll()
    assert [each.labels for each in phone.shown] == [["A", "B", "More…"], ["C", "D", "E"], ["F", "G", "Dismiss"]]
    assert [each.priority for each in phone.shown] == [3, 3, 2]
    assert phone.last.message.startswith("More choices for d1:\n│ 6. F\n")
    phone.tap(phone.last, "G")
    world.poll()
    assert outcome(world) == ("answered", "G")
    assert [each.cleared for each in phone.shown] == [True] * 3


def test_high_risk_is_confirmed_only_on_the_second_message(phone, world):
    request(world, risk="high")
    card = phone.last
    phone.tap(card, "Approve")
    phone.tap(card, "Approve")
    phone.type(f"{card.code} confirm")
    world.poll()
    assert outcome(world) == ("open", None)
    assert phone.last.priority == 3
    assert phone.last.message.startswith("This is high risk, and not approved yet:\n│ rm -r old\n")
    phone.type(f"{phone.last.code} confirm")
    world.poll()
    assert outcome(world) == ("approved", "approve")


def test_of_two_channels_that_answer_at_once_one_decides_and_the_other_is_told(ntfy, phone, start):
    other = Phone(ntfy)
    world = start(phone.entry, other.entry)
    world.settings(escalate_minutes=5)
    ask(world, "Red", "Blue")
    world.wait(minutes=5)
    phone.tap(phone.last, "Red")
    other.tap(other.last, "Blue")
    world.poll()
    (card,), (copy, answer) = phone.shown, other.shown
    assert outcome(world) == ("answered", "Red")
    assert answer.message == "d1 is answered. Answered: Red\nNothing was changed."
    assert card.cleared
    assert copy.cleared


def test_a_tap_on_a_card_that_was_redrafted_decides_nothing_and_the_new_card_works(phone, start, monkeypatch):
    monkeypatch.setattr(Confirm, "redrafts", "confirm")
    world = start(phone.entry)
    request(world, summary="First")
    stale = phone.last.actions[0]
    request(world, summary="Second")
    phone.press(stale)
    world.poll()
    _, second, answer = phone.shown
    assert "d2 replaced it" in answer.message
    assert outcome(world, "d2") == ("open", None)
    phone.tap(second, "Approve")
    world.poll()
    assert outcome(world, "d2") == ("approved", "approve")
    assert phone.shown[1].cleared


def test_without_receive_it_only_sends_and_status_says_how_to_change_that(phone, start):
    world = start({"type": "ntfy", "url": phone.entry["url"]})
    ask(world, "Red")
    card = phone.last
    assert card.labels == []
    assert card.message.endswith("`bellpull answer d1 …`")
    assert status(world)["ok"]
    assert "`receive = true`" in status(world)["summary"]
    world.decide({"id": "d1"}, "Red")
    assert phone.last.cleared


def test_a_closed_server_is_told_what_to_allow_and_no_button_holds_the_login(start, tmp_path):
    with ntfy_server(tmp_path, private=True) as server:
        server.add_user("me", "s3cret", role="user")
        server.allow("me", "agents", "read-write")
        phone = Phone(server, "agents", auth=("me", "s3cret"))
        world = start(phone.entry | {"url": phone.entry["url"].replace("//", "//me:s3cret@")})
        request(world)
        (problem,) = status(world)["problems"]
        assert "ntfy access everyone TOPIC-answers write-only" in problem
        server.allow("everyone", "agents-answers", "write-only")
        server.allow("me", "agents-answers", "deny")
        world.wait(minutes=2)
        (problem,) = status(world)["problems"]
        assert "read both TOPIC and TOPIC-answers" in problem
        server.allow("me", "agents-answers", "read-only")
        world.wait(minutes=2)
        assert "s3cret" not in repr(phone.last)
        phone.tap(phone.last, "Approve")
        world.poll()
        assert outcome(world) == ("approved", "approve")
        assert status(world)["ok"]
        assert phone.last.cleared


def test_a_notice_takes_a_typed_reply_and_then_each_of_its_buttons(phone, world):
    world.notify("Tests failed")
    notice = phone.last
    done, mute = notice.actions
    phone.type(f"{notice.code} run them again")
    world.poll()
    phone.press(mute)
    phone.press(done)
    world.poll()
    (reply,) = world.call("worker", "get_replies")["replies"]
    assert reply["text"] == "run them again"
    assert world.call("owner", "notices", unread=True)["notices"] == []
    later = world.notify("Tests failed again")
    assert later["reason"] == "muted"


def test_the_sources_of_a_digest_that_do_not_fit_can_be_chosen_for_a_reply(phone, world):
    world.settings(snooze={"minutes": 1})
    for source in "abcd":
        world.notify("Finished", actor=f"worker:{source}")
    world.wait(minutes=1)
    phone.type(f"{phone.last.code} go on")
    for label in ("More…", "a"):
        world.poll()
        phone.tap(phone.last, label)
    world.poll()
    (reply,) = world.call("worker:a", "get_replies")["replies"]
    assert reply["text"] == "go on"


def test_done_clears_every_ring_of_that_occurrence_and_no_other(phone, make_world):
    with closing(build_channels([phone.entry], {})[0]) as channel:
        world = make_world(channel)
        world.remind("Tablets", "every hour", repeat_until_done="25m")
        world.wait(minutes=145)
        phone.tap(phone.shown[0], "Done")
        world.poll()
        assert [each.cleared for each in phone.shown] == [True, False, False, False, False]
        phone.tap(phone.last, "Done")
        world.poll()
    assert [each.cleared for each in phone.shown] == [True, False, False, True, True]


def test_more_on_a_settled_card_says_what_became_of_it(phone, world):
    ask(world, *"ABCDE")
    more = phone.last.actions[-1]
    world.decide({"id": "d1"}, "A")
    phone.press(more)
    world.poll()
    assert phone.last.message == "d1 is answered. Answered: A\nNothing was changed."


def test_a_tap_counts_toward_the_daily_quota(phone, world):
    world.phone.daily_quota = 8
    ask(world, "A", "B")
    phone.tap(phone.last, "A")
    world.poll()
    assert "has used 4 of" in world.call("owner", "self_vitals")["checks"]["channels"]["summary"]
