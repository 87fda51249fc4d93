"""Each release's database, from `scripts/make_fixture.py`, goes through every later migration and carries on."""

import gzip
from contextlib import ExitStack, closing

import pytest

from bellpull.channels.registry import build_channels
from bellpull.core.config.calendar_and_weather import CalendarConfig
from bellpull.core.config.loading import Config
from bellpull.core.config.sections import VoiceConfig
from bellpull.core.home import Home
from bellpull.server.actions import configured_actions
from tests.bot.chat import Chat
from tests.fixtures.morning import ODD_TEXT, TOKEN
from tests.integrations.github.proposals import WELCOME
from tests.server.backup.conftest import RELEASES, load_release
from tests.support.agent import ScriptedAgent
from tests.support.github import github_stand_in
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
        stack.enter_context(closing(bot))

        def actions(clock):
            return stack.enter_context(configured_actions(Config(github=hub.config), clock, Home(tmp_path)))

        outside = {"actions": actions, "agent": ScriptedAgent(answer="Here I am."), "folder": tmp_path}
        tables = {"voice": VoiceConfig(), "calendar": CalendarConfig(urls=["diary.ics"])}
        world = World(blank_url, bot, zone=None, start="2027-01-13T15:45", **outside, **tables)
        stack.callback(world.close)
        check_what_was_stored(world)
        check_what_was_pending(world, Chat(world, telegram), hub)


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
    assert [world.call("owner", "get_turn", id=turn)["state"] for turn in ("t5", "t6")] == ["done", "done"]
    assert len(chat.telegram.posts) == 1  # The reply that had not left.
    world.settings(heartbeat={"enabled": False})
    world.decide({"id": "d2"}, "approve")
    assert [body.startswith(WELCOME) for body in hub.posted(1)] == [True]
    decided = world.decide({"id": "d3"}, "Green")
    assert decided["state"] == "answered"
    world.go("2027-01-13T16:41")
    assert chat.telegram.find("Held by the snooze")
    assert chat.telegram.find("Set aside by a fault")
    assert len(chat.telegram.voices) == 1
    world.go("2027-01-13T20:00")
    assert chat.telegram.find("nightly")
    assert chat.last.text == "Reminder\nWater the plants"
