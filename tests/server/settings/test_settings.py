from unittest.mock import ANY

from sqlalchemy import func, select

from bellpull.core.db import retention
from bellpull.core.db.tables import metadata
from bellpull.notices.models import NoticeClass


def test_the_defaults(world):
    assert world.settings() == {
        "timezone": "America/New_York",
        "timezone_confirmed": True,
        "quiet_hours": {"start": "23:00", "end": "08:00"},
        "snooze": None,
        "max_per_hour": 6,
        "max_urgent_per_hour": 3,
        "max_decisions_per_hour": 12,
        "merge_minutes": 10,
        "escalate_minutes": None,
        "digest_slots": ["08:00", "18:00"],
        "channels": {"phone": True},
        "location": None,
        "language": None,
        "date_order": None,
        "keep_days": 365,
        "morning_brief": {"enabled": False, "time": "08:00"},
        "evening_brief": {"enabled": False, "time": "18:30"},
        "reflection_nudge": {"enabled": False, "time": "21:00"},
        "heartbeat": {"enabled": False, "every_minutes": 30, "start": "09:00", "end": "22:00", "caveat": ANY},
        "max_turns_per_day": 50,
        "now": "2027-01-13T10:00:00-05:00",
    }


def test_only_the_given_fields_change_and_they_survive_a_restart(world):
    before = world.settings(max_per_hour=None)
    world.settings(quiet_hours={"end": "8:30"}, digest_slots=["6pm", "noon", "18:00"], merge_minutes="1h")
    world.restart()
    assert world.settings() == before | {
        "quiet_hours": {"start": "23:00", "end": "08:30"},
        "digest_slots": ["12:00", "18:00"],
        "merge_minutes": 60,
    }


def test_one_bad_field_is_named_and_changes_nothing(world):
    before = world.settings()
    for change, cause in [
        ({"timezone": "Europe/Berln"}, "did you mean Europe/Berlin?"),
        ({"timezone": None}, "`timezone`"),
        ({"max_per_hour": 0}, "`max_per_hour`"),
        ({"max_per_hour": 2.5}, "`max_per_hour`"),
        ({"max_per_hour": False}, "`max_per_hour`"),
        ({"quiet_hours": {"start": "25:00"}}, "`quiet_hours.start`"),
        ({"quiet_hours": {"start": "8am"}}, "same time"),
        ({"quiet_hours": {}}, "`quiet_hours`"),
        ({"digest_slots": []}, "`digest_slots`"),
        ({"snooze": {}}, "either `minutes` or `until`"),
        ({"snooze": {"minutes": 5, "until": "5pm"}}, "either `minutes` or `until`"),
        ({"snooze": {"minutes": "25h"}}, "24 hours"),
        ({"snooze": {"minutes": 10**30}}, "24 hours"),
        ({"location": "200, 500"}, "latitude"),
        ({"snooze": {"until": "2027-01-14T10:01-05:00"}}, "24 hours"),
        ({"snooze": {"until": "2027-01-13T09:00"}}, "in the past"),
        ({"channels": {"pager": False}}, "no channel named 'pager'"),
    ]:
        error = world.refused("owner", "notification_settings", **{"location": "Oslo", "timezone": "UTC"} | change)
        assert error.code == "invalid", error
        assert cause in error.message, error
    assert world.settings() == before


def test_a_snooze_ends_by_itself_and_is_read_in_a_zone_set_with_it(world):
    settings = world.settings(timezone="Europe/Berlin", snooze={"until": "5pm"})
    assert settings["snooze"] == {"until": "2027-01-13T17:00:00+01:00"}
    world.wait(hours=1)
    assert world.settings()["snooze"] is None


def test_only_the_owner_can_shorten_the_record(world):
    error = world.refused("assistant", "notification_settings", keep_days=7)
    assert error.code == "forbidden"


def test_old_finished_records_are_deleted_and_unsent_ones_never(world, monkeypatch):
    monkeypatch.setattr(retention, "BATCH", 2)
    world.settings(keep_days=30)
    for number in range(5):
        world.notify(f"Sent {number}", key=str(number))
    world.call("owner", "season", action="enter")
    world.accept(NoticeClass.DECISION, "Still open")
    world.wait(days=29)
    assert len(world.call("owner", "notices")["notices"]) == 6
    world.wait(days=2)
    with world.database.read() as tx:
        counts = {name: tx.execute(select(func.count()).select_from(t)).scalar() for name, t in metadata.tables.items()}
    assert [counts[name] for name in ("notices", "events", "messages", "keys", "audit")] == [1, 1, 0, 0, 1]
