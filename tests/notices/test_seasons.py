import json

import pytest
from sqlalchemy import update

from bellpull.core.db.tables import documents
from bellpull.notices.models import NoticeClass
from tests.support.agent import ScriptedAgent


def test_a_season_suppresses_what_was_held_and_keeps_it_readable(world):
    world.settings(snooze={"minutes": 60})
    held = world.notify("Held")
    world.call("assistant", "season", action="enter", meaning="Writing")
    world.restart()
    world.wait(days=30)
    assert world.call("owner", "season")["meaning"] == "Writing"
    result = world.call("owner", "season", action="leave")
    assert not result["active"]
    world.wait(days=1)
    assert world.phone.texts == []
    assert world.state(held) == ("suppressed", "season")


def test_alarms_pass_a_season_and_decisions_arrive_on_return(world):
    world.call("owner", "season", action="enter")
    world.accept(NoticeClass.DECISION, "Renew the domain?")
    world.accept(NoticeClass.ALARM, "Something broke")
    world.wait(days=3)
    world.call("owner", "season", action="leave")
    assert world.times(form="%d") == ["13", "16"]


def test_a_refused_leave_changes_nothing_else(world):
    world.call("owner", "season", action="enter", meaning="Writing")
    refusal = world.refused("assistant", "season", action="leave", meaning="Over")
    assert refusal.code == "forbidden"
    assert world.call("owner", "season")["meaning"] == "Writing"


def test_only_the_owner_and_assistant_put_off_an_automatic_season(world):
    world.call("owner", "season", auto_after_days=2)
    world.wait(days=1)
    world.call("assistant", "notices")
    world.wait(days=1)
    world.notify("Busy", actor="routine")
    world.wait(days=10)
    assert world.times(form="%d %H:%M") == ["15 10:00", "16 10:00"]
    assert "bellpull season leave" in world.phone.texts[1]


def test_leaving_resets_the_clock(world):
    world.call("owner", "season", auto_after_days="1 week")
    world.wait(days=20)
    result = world.call("owner", "season", action="leave")
    assert result["starts_at"] == "2027-02-09T10:00:00-05:00"
    world.wait(days=20)
    assert world.times(form="%m-%d") == ["01-20", "02-09"]


def test_the_entry_note_is_dropped_if_the_owner_is_back_before_it_leaves(world):
    world.go("23:30")
    world.call("owner", "season", auto_after_days=1)
    world.wait(days=1, hours=1)
    assert world.call("owner", "season")["automatic"]
    world.call("owner", "season", action="leave", auto_after_days=None)
    world.wait(days=30)
    assert world.phone.texts == []
    assert world.call("owner", "season")["active"] is False


def test_with_no_entry_note_a_season_begins_in_silence(world):
    world.call("owner", "season", auto_after_days=1, entry_note=None)
    world.wait(days=2)
    assert world.phone.texts == []
    assert world.call("owner", "season")["since"] == "2027-01-14T10:00:00-05:00"


def stored_by_0_1_0(world, **fields):
    stored = {"watching": True, "owner_seen_at": world.now.isoformat()} | fields
    with world.database.write() as tx:
        tx.execute(update(documents).where(documents.c.name == "season").values(value=json.dumps(stored)))
    world.restart()


def test_a_chat_message_arms_no_season(make_world):
    world = make_world(agent=ScriptedAgent("Hello."))
    world.call("owner", "chat", text="Hello")
    world.wait(days=30)
    urgent = world.notify("Disk full", priority="urgent")
    assert world.state(urgent)[0] == "sent"
    assert world.call("owner", "season")["auto_after_days"] is None


@pytest.mark.parametrize(("chosen", "begins"), [({}, False), ({"auto_after_days": 7}, True)])
def test_an_older_home_keeps_its_automatic_season_only_if_it_was_chosen(world, chosen, begins):
    stored_by_0_1_0(world, **chosen)
    world.wait(days=30)
    assert world.call("owner", "season")["active"] is begins


def test_a_season_that_nobody_chose_ends_at_the_upgrade_and_the_owner_is_told(world):
    stored_by_0_1_0(world, since=world.now.isoformat(), automatic=True)
    world.restart()
    (told,) = world.phone.texts
    assert "It is over" in told
    assert not world.call("owner", "season")["active"]


@pytest.mark.parametrize("stored", [{"automatic": False}, {"automatic": True, "auto_after_days": 7}])
def test_a_chosen_season_outlasts_the_upgrade(world, stored):
    stored_by_0_1_0(world, since=world.now.isoformat(), **stored)
    assert world.call("owner", "season")["active"]
