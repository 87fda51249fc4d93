"""Each source's storage is limited, and a full disk leaves the owner in charge."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import func, select

from bellpull.core import limits
from bellpull.core.db import disk_reserve
from bellpull.core.db.database import Database
from bellpull.core.db.tables import metadata
from bellpull.core.errors import BellpullError
from bellpull.core.operations import audit, quota

LIMIT = 300_000
LONG = "é" * 2000
CALLS = {
    "notify_user": lambda n: {"text": f"{n} {LONG}", "key": f"k{n}"},
    "ask_user": lambda n: {"question": f"{n} {LONG}"},
    "request_action": lambda n: {
        "kind": "confirm",
        "target": f"{n}",
        "summary": "Go",
        "payload": {"description": LONG},
    },
    "schedule_reminder": lambda n: {"text": f"{n} {LONG}", "when": "in 3 days"},
    "remember": lambda n: {"text": f"{n} {LONG}"},
}


@pytest.fixture(autouse=True)
def _small_allowance(monkeypatch):
    monkeypatch.setattr(limits, "STORED_BYTES", LIMIT)


def fill(world, operation="notify_user", actor="assistant:looping"):
    for number in range(90):
        try:
            world.call(actor, operation, rest=False, **CALLS[operation](number))
        except BellpullError as refusal:
            world.stage.rest()
            return refusal
    pytest.fail("It was never refused.")


def alarms(world):
    return [each["text"] for each in world.call("owner", "notices", kinds=["alarm"])["notices"]]


def rows(world):
    with world.database.read() as tx:
        return sum(tx.execute(select(func.count()).select_from(each)).scalar() for each in metadata.tables.values())


@pytest.mark.parametrize("operation", CALLS)
def test_a_source_is_refused_past_its_allowance_and_the_owner_hears_once(world, operation):
    refusal = fill(world, operation)
    world.refused("assistant:looping", "notify_user", text="More")
    other = world.notify("Mine", actor="worker:other")
    [alarm] = alarms(world)
    assert refusal.code == "rate_limited"
    assert "has stored" in refusal.message
    assert "bellpull token allow 'looping'" in alarm
    assert other["id"]


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
@pytest.mark.parametrize("operation", CALLS)
def test_the_count_is_no_less_than_what_the_database_grew_by(world, database_url, operation):
    def size():
        with closing(sqlite3.connect(database_url.removeprefix("sqlite:///"))) as file:
            return file.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size").fetchone()[0]

    world.settings(max_per_hour=None)
    before = size()
    fill(world, operation)
    assert size() - before < LIMIT * 1.25


def test_refusals_and_reads_stop_adding_rows(world):
    def pester(times):
        for number in range(times):
            world.refused("assistant:looping", "notify_user", text="More")
            world.refused("assistant:looping", "no_such_thing")
            world.call("assistant:looping", "notices", search=f"word{number}", rest=False)

    fill(world)
    pester(15)
    before = rows(world)
    pester(5)
    assert rows(world) == before


def test_a_full_source_can_still_repeat_a_key_and_take_a_card_back(world):
    card = world.call("assistant:looping", "ask_user", question="Now?")
    fill(world)
    again = world.call("assistant:looping", "notify_user", **CALLS["notify_user"](0))
    withdrawn = world.call("assistant:looping", "withdraw_decision", id=card["id"])
    assert again["duplicate"] is True
    assert withdrawn["state"] == "lapsed"


def test_a_script_with_the_owners_credential_is_limited_and_the_owner_is_not(world):
    refusal = fill(world, actor="owner:command line")
    reminder = world.remind("Stop the script", "in 1 hour")
    assert refusal.code == "rate_limited"
    assert reminder["id"]


def test_room_comes_back_when_the_owner_allows_it(world):
    fill(world)
    world.call("owner", "reset_storage", source="Looping")
    receipt = world.notify("Again", actor="assistant:looping")
    assert receipt["id"]


def test_room_comes_back_when_old_records_are_deleted(world):
    fill(world)
    world.wait(days=1)
    with world.database.write() as tx:
        audit.delete_old(tx, world.now, 500)
    receipt = world.notify("Again", actor="assistant:looping")
    assert receipt["id"]


def test_polls_and_check_ins_cost_almost_nothing(world):
    card = world.call("worker", "ask_user", question="Now?")
    for _ in range(200):
        world.call("worker", "get_decisions", ids=[card["id"]], rest=False)
        world.call("worker", "check_in", name="backup", every="1h", rest=False)
    with world.database.read() as tx:
        assert quota.used(tx, "worker") < 5000


@pytest.fixture
def full(world, monkeypatch):
    """SQLite's own refusal, from a page limit that is lifted once some of the reserve has been freed."""
    world.call("owner", "create_token", name="looping")
    path = Path(f"{world.database._engine.url.database}-reserve")
    with world.database.serving():
        begin = Database._begin

    def begin_without_room(self):
        connection = begin(self)
        if path.stat().st_size == disk_reserve.SIZE:
            connection.exec_driver_sql("PRAGMA max_page_count = 1")
            connection.exec_driver_sql("CREATE TABLE filler AS SELECT zeroblob(1000000)")
        return connection

    monkeypatch.setattr(Database, "_begin", begin_without_room)
    yield path
    monkeypatch.undo()


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_on_a_full_disk_the_owner_reads_and_revokes_and_agents_are_refused(world, full):
    refusals = [world.refused(actor, "notify_user", text="More") for actor in ("worker:looping", "owner")]
    listed = world.call("owner", "list_tokens", rest=False)["tokens"]
    untouched = full.stat().st_size
    world.call("owner", "revoke_token", name="looping", rest=False)
    assert [each.code for each in refusals] == ["unavailable"] * 2
    assert [each["name"] for each in listed] == ["looping"]
    assert untouched == disk_reserve.SIZE
    assert world.call("owner", "list_tokens", rest=False)["tokens"] == []
    assert full.stat().st_size == disk_reserve.SIZE
