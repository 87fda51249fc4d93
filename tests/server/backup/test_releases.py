"""Each release's database, from `scripts/make_fixture.py`, goes through every later migration and carries on."""

import gzip
from base64 import b64decode
from contextlib import ExitStack, closing
from unittest.mock import patch

import pytest
from sqlalchemy import select

from bellpull.channels.ntfy.answers import code_of
from bellpull.channels.ntfy.stream import NtfyCursor
from bellpull.channels.registry import build_channels
from bellpull.core.config.calendar_and_weather import CalendarConfig
from bellpull.core.config.loading import Config
from bellpull.core.config.sections import VoiceConfig
from bellpull.core.home import Home
from bellpull.notices.tables import deliveries, notices
from bellpull.server.actions import configured_actions
from tests.bot.chat import Chat
from tests.fixtures.morning import BURST, CONTENTS, IN_FLIGHT, NTFY, ODD_TEXT, SESSION, TOKEN, confirm, ntfy_served_by
from tests.integrations.github.proposals import WELCOME
from tests.server.backup.conftest import RELEASES, load_release
from tests.support.agent import ScriptedAgent
from tests.support.github import github_stand_in
from tests.support.ntfy import Phone, ntfy_server
from tests.support.telegram import telegram_stand_in
from tests.support.world import World


@pytest.fixture(params=["sqlite", "postgresql"])
def blank_url(request, tmp_path):
    sqlite = request.param == "sqlite"
    return f"sqlite:///{tmp_path / 'blank.db'}" if sqlite else request.getfixturevalue("postgres").new_database()


@pytest.mark.parametrize("kept_as", ["database", "backup"])
@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_all_that_was_stored_is_whole_and_pending_work_carries_on(release, kept_as, blank_url, keeper, tmp_path):
    if kept_as == "backup":
        keeper.file.write_bytes(gzip.compress(release.read_bytes()))
        keeper.restore(blank_url, moving=True)
    else:
        load_release(release, blank_url)
    with ExitStack() as stack:
        hub, telegram = stack.enter_context(github_stand_in()), stack.enter_context(telegram_stand_in())
        hub.add_issue(1)
        (bot,) = build_channels([{name: value for name, value in telegram.entry.items() if name != "chat_id"}], {})
        channels, is_first = [stack.enter_context(closing(bot))], release == RELEASES[0]
        if not is_first:
            phone = Phone(stack.enter_context(ntfy_server(tmp_path, files=True)), "fixture")
            stack.enter_context(ntfy_served_by(phone.server.url))
            # The stored cursor goes by the clock of the machine that made it, which may be ahead of this one's.
            stack.enter_context(patch.object(NtfyCursor, "since", "all"))
            channels.append(stack.enter_context(closing(build_channels([NTFY], {})[0])))

        def actions(clock):
            return stack.enter_context(configured_actions(Config(github=hub.config), clock, Home(tmp_path)))

        outside = {"actions": actions, "agent": ScriptedAgent(answer="Here I am."), "folder": tmp_path}
        tables = {"voice": VoiceConfig(), "calendar": CalendarConfig(urls=["diary.ics"])}
        world = World(blank_url, *channels, zone=None, start="2027-01-13T15:45", **outside, **tables)
        stack.callback(world.close)
        check_what_was_stored(world)
        assert len([post for post in telegram.posts if "/why" in post.text]) == 1  # The reply that had not left.
        if not is_first:
            check_answers_and_approvals(world, phone)
        check_what_was_pending(world, Chat(world, telegram), hub)
        if not is_first:
            check_what_the_crash_cut_off(world, telegram, phone)


def check_what_was_stored(world):
    def ask(operation, **arguments):
        return world.call("owner", operation, **arguments)

    assert ask("notification_settings")["timezone"] == "America/New_York"
    assert world.stage.gateway.credentials.identify(TOKEN, "test").source == "ci"
    assert ask("explain", id="n1")["text"] == ODD_TEXT
    assert world.state({"id": "n2"}) == ("failed", "rejected")
    again = world.notify(ODD_TEXT, actor="worker:ci", title="Build", key="build-1")
    assert again["id"] == "n1"
    assert again["duplicate"] is True
    assert ask("audit", source="ci")["entries"][-1]["operation"] == "notify_user"
    answered = world.decision({"id": "d1"})
    assert answered["choice"] == "Blue"
    assert answered["note"] == "The darker one"
    receipt = world.notify("Chatter", actor="worker:noisy")
    assert receipt["reason"] == "muted"
    assert "Look at the disk" in str(ask("heartbeat_status"))
    assert "Stretch" in str(ask("explain", id="r1"))
    for word in ("oolong", "乌龙"):
        assert [each["text"] for each in ask("recall", query=word)["memories"]] == ["Prefers oolong, 乌龙茶"]
    assert ask("remember", text="New")["id"] == "m5"  # m4 was forgotten.
    (entry,) = ask("reflections")["entries"]
    assert entry["text"] == "Walked by the river"
    assert entry["reading"] == "Walden"
    assert entry["note"] == "A kind note."
    assert ask("read_book")["page"] == 2
    assert "Paragraph 149" in ask("read_book", page=ask("list_books")["books"][0]["pages"])["text"]
    assert [event["summary"] for event in ask("calendar_week")["events"]] == ["Dentist"]  # The file itself is gone.
    assert "Prefers oolong" in str(ask("get_turn", id="t3"))


def check_what_was_pending(world, chat, hub):
    turns = {turn.text: turn.state for turn in world.turns("chat")}
    assert turns["Running at the end"] == "done"
    assert turns["Queued at the end"] == "done"
    world.settings(heartbeat={"enabled": False})
    world.decide({"id": "d2"}, "approve")
    assert [body.startswith(WELCOME) for body in hub.posted(1)] == [True]
    decided = world.decide({"id": "d3"}, "Green")
    assert decided["state"] == "answered"
    world.go("2027-01-13T16:42")
    assert chat.telegram.find("Held by the snooze")
    assert chat.telegram.find("Set aside by a fault")
    assert len(chat.telegram.voices) == 1
    world.go("2027-01-13T20:00")
    assert chat.telegram.find("nightly")
    assert chat.last.text == "Reminder\nWater the plants"


def check_answers_and_approvals(world, phone):
    """Stored since 0.2.0."""

    def ask(operation, **arguments):
        return world.call("owner", operation, **arguments)

    edited = world.decision({"id": "d4"})
    assert edited["state"] == "edited"
    assert edited["result"]["payload"]["arguments"] == {"copies": 2}
    files = [ask("read_attachment", id=each["id"]) for each in ask("list_attachments", id="d4")["attachments"]]
    assert {each["name"]: b64decode(each["content"]) for each in files} == CONTENTS
    claims = [world.call("worker:gate", "claim_call", id=each, claimant="second")["outcome"] for each in ("d5", "d6")]
    assert claims == ["taken", "claimed"]
    world.call("worker:codex", "report_session", **SESSION)
    repeated = world.call("worker:codex", "request_permission", **confirm("make test"), session="shop 1")
    assert repeated["state"] == "approved"
    for source, text, picked_up in [("by-matrix", "Answered on Matrix", True), ("by-ntfy", "Answered on ntfy", False)]:
        (reply,) = world.call(f"worker:{source}", "get_replies")["replies"]
        assert reply["text"] == text
        assert bool(reply["picked_up_at"]) is picked_up
    unread = {each["source"] for each in ask("notices", unread=True)["notices"]}
    assert "ci" in unread
    assert "nas" not in unread
    muted = world.notify("Too soon", actor="worker:chatty")
    assert muted["reason"] == "muted"
    assert "strangers' words" in str(world.call("assistant", "list_reminders"))
    with world.database.read() as tx:
        card = select(notices.c.message_id).where(notices.c.subject == "d9").scalar_subquery()
        receipt = tx.execute(select(deliveries.c.receipt).where(deliveries.c.message_id == card)).scalar_one()
    phone.type(f"{code_of(receipt)} Yes")
    world.poll()
    assert world.decision({"id": "d9"})["choice"] == "Yes"


def check_what_the_crash_cut_off(world, telegram, phone):
    """Stored since 0.2.0."""
    sent = "\n".join(post.text for post in telegram.posts if "/why" not in post.text)
    assert [sent.count(text) for text in BURST] == [int(place >= IN_FLIGHT) for place in range(len(BURST))]
    assert "Asked at the desk" in sent
    assert "Take the tablets" in sent
    (in_doubt,) = (each for each in phone.shown if "In doubt" in each.message)
    assert "repeat" in in_doubt.message
    after_its_rule = world.notify("Late enough", actor="worker:chatty")
    assert after_its_rule["status"] == "queued"
