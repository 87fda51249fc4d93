"""How each kind of message reads for a person, and what a program gets of it."""

import pytest
from sqlalchemy import update

from bellpull.core.text.markdown import render_plain
from bellpull.notices.models import NoticeClass
from bellpull.notices.tables import notices
from tests.support.world import DOWN, Crash, ScriptedChannel


@pytest.fixture
def database_url(sqlite_url):
    return sqlite_url


@pytest.fixture
def person(make_world):
    """A gateway whose channel is read by a person, and shows buttons."""
    channel = ScriptedChannel()
    channel.for_programs, channel.shows_buttons = False, True
    return make_world(channel)


def shown(world):
    message = world.phone.arrivals[-1].message
    return message.title, render_plain(message.text)


def request(world, target="shop", **arguments):
    payload = {"description": "git push --force"}
    world.call(
        "worker:bob", "request_action", kind="confirm", target=target, payload=payload, summary="Tidy", **arguments
    )


def test_an_approval_opens_with_the_command_and_ends_with_its_id(person):
    request(person)
    title, text = shown(person)
    assert title == "bob · Approval for shop"
    assert text.startswith("│ git push --force\n\nThe agent says:\n> Tidy\n\nLow risk request for `shop` from")
    assert text.endswith("an agent acting alone (d1)")


def test_a_target_of_several_words_is_quoted(person):
    request(person, target="shop, and also its backups")
    assert "On:\n│ shop, and also its backups" in shown(person)[1]


def test_yes_and_no_are_not_listed(person):
    person.call("owner:command line", "ask_user", question="Deploy?", options=["Yes", "No"])
    assert shown(person)[1] == "> Deploy?\n\nA yes-or-no question (d1)"


def test_high_risk_is_in_the_title_ahead_of_what_the_agent_wrote(person):
    request(person, target="x" * 200, risk="high")
    title, text = shown(person)
    assert title == f"bob · HIGH RISK approval for {'x' * 59}…"
    assert "x" * 200 in text


def test_a_question_opens_with_the_question(person):
    person.call("owner:command line", "ask_user", question="Which colour?", options=["Red", "Blue"])
    title, text = shown(person)
    assert title == "Question"
    assert text == "> Which colour?\n\nChoose from:\n> 1. Red\n> 2. Blue\n\nA question (d1)"


def test_without_buttons_a_card_ends_with_the_command_that_answers_it(person):
    person.phone.shows_buttons = False
    request(person)
    assert shown(person)[1].endswith("(d1)\n\n`bellpull approve d1` or `bellpull reject d1`")


@pytest.mark.parametrize(
    ("fields", "title"),
    [({}, "my_ci_"), ({"title": "Nightly"}, "my_ci_ · Nightly"), ({"kind": "needs_input"}, "my_ci_ · Needs input")],
)
def test_a_notice_has_its_source_and_matter_in_the_title(person, fields, title):
    person.notify("Build is green", actor="worker:my_ci_", **fields)
    assert shown(person) == (title, "Build is green")


def test_a_program_gets_the_senders_own_title_and_the_source_in_the_text(world):
    world.notify("Build is green", actor="worker:ci", kind="done")
    document = world.phone.arrivals[-1].message.to_json()
    assert document["title"] is None
    assert document["text"] == "ci: Build is green"


def test_a_digest_names_its_sources(person):
    person.settings(snooze={"minutes": 60})
    for source in "abcde":
        person.notify("Done", actor=f"worker:{source}")
    person.wait(hours=1)
    assert shown(person)[0] == "5 notices from a, b, c and 2 more"


def test_a_reminder_opens_with_its_text(person):
    person.remind("Take the tablets", "in 5 minutes")
    person.wait(minutes=5)
    assert shown(person) == ("Reminder", "Take the tablets")


def test_a_message_that_is_sent_again_reads_the_same(person):
    person.phone.script = [Crash]
    with pytest.raises(Crash):
        person.accept(NoticeClass.ALARM, "The disk is full", kind="alarm")
    person.downtime("10:01")
    assert person.phone.arrivals[-1].repeat
    assert shown(person) == ("bellpull · Alarm", "The disk is full")


def test_a_waiting_card_of_the_first_release_loses_its_hint_where_there_are_buttons(person):
    person.phone.script = [DOWN]
    person.call("worker:bob", "ask_user", question="Go on?")
    with person.database.write() as tx:
        tx.execute(update(notices).values(title=None, text="Question d1:\n\n> Go on?\n\n`bellpull answer d1 …`"))
    person.wait(minutes=1)
    assert shown(person) == ("bob · Decision", "Question d1:\n\n> Go on?")
