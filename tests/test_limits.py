"""Retention, and the reading of a book's request. `benchmarks/limits.py` tries every limit on a real server."""

import json
import tracemalloc
from contextlib import closing
from datetime import timedelta

import pytest
from sqlalchemy import event, func, insert, select

from bellpull.agent.turns import second_hand
from bellpull.bot.tables import used_buttons
from bellpull.core import clock_jumps
from bellpull.core.db import retention
from bellpull.core.db.tables import metadata
from bellpull.core.errors import Invalid, TooLarge
from bellpull.core.home import Home
from bellpull.core.json_input import read_object
from bellpull.server.backup import backups
from tests.server.backup.conftest import NOON, RELEASES
from tests.support.world import World

# Every table is in one of these, so that whoever adds one must say what keeps it from growing.
CLEANED_UP = {"keys", "audit", "notices", "messages", "amendments", "rests", "decisions", "triggers", "occurrences"}
CLEANED_UP |= {
    "turns",
    "arrivals",
    "calendar_copies",
    "telegram_outgoing",
    "telegram_prompts",
    "replies",
    "acknowledgements",
}
CLEANED_UP |= {"desk_periods", "runtime_sessions", "used_buttons", "second_hand"}
GO_WITH_PARENT = {"events", "skips", "recordings", "deliveries", "transitions", "revisions", "turn_effects"}
GO_WITH_PARENT |= {"monitors", "trigger_faults", "setbacks", "attachments", "uploads", "rings"}
GO_WITH_PARENT |= {"allowances"}
TIDY_THEMSELVES = {"leases", "sign_ins", "heartbeat_marks", "usage"}
OWNERS_OWN = {"reflections", "memories", "memory_backlog", "books", "book_pages", "tokens", "rules", "checklist"}
OWNERS_OWN |= {"documents"}


def counts(world):
    with world.database.read() as tx:
        return {name: tx.execute(select(func.count()).select_from(t)).scalar() for name, t in metadata.tables.items()}


@pytest.fixture
def aged(database_url, tmp_path):
    """A row in every table, and a retention loop that is two years ahead."""
    backups.restore(Home(tmp_path / "home"), database_url, RELEASES[-1], NOON, moving=True)
    with closing(World(database_url, zone=None)) as world:
        loop = next(loop for loop in world.stage.gateway.loops if loop.name == "retention")
        later = NOON + timedelta(days=730)
        with world.database.write() as tx:
            clock_jumps.note_time(tx, later - clock_jumps.WAIT)  # Nothing is deleted until a jump has lasted.
        yield world, loop, later


def test_each_table_has_something_that_keeps_it_from_growing():
    assert set(metadata.tables) == CLEANED_UP | GO_WITH_PARENT | TIDY_THEMSELVES | OWNERS_OWN
    for name in GO_WITH_PARENT:
        assert any(
            key.ondelete == "CASCADE" and key.column.table.name in CLEANED_UP | GO_WITH_PARENT
            for key in metadata.tables[name].foreign_keys
        )


def test_cleanups_go_in_batches_and_spare_what_is_pending_or_the_owners(aged, monkeypatch):
    world, loop, now = aged
    monkeypatch.setattr(retention, "BATCH", 1)
    for number in range(3):
        asked = world.call("worker", "ask_user", question=f"{number}?", key=f"k{number}", rest=False)
        world.decide(asked, "Yes", rest=False)
    world.call("owner", "reply", id=world.notify("Built", rest=False)["id"], text="Thanks", rest=False)
    world.call("worker", "report_session", session="shop 1", runtime="Codex", project="shop", rest=False)
    with world.database.write() as tx:
        tx.execute(insert(used_buttons), {"bot": "b", "receipt": "1:1", "button": "r1:10m", "created_at": world.now})
        second_hand.mark(tx, ["n998", "n999", "m999"])
    first = before = counts(world)
    while True:
        due, after = loop.step(now), counts(world)
        assert all(before[name] - after[name] <= 1 for name in CLEANED_UP)
        if due - now == retention.INTERVAL:
            break
        now, before = due, after
    assert [name for name in CLEANED_UP if after[name] == first[name]] == []
    assert [name for name in OWNERS_OWN if after[name] != first[name]] == ["rules"]
    assert after["rules"] == first["rules"] - 1  # The one that had an end.
    assert [after[name] for name in ("keys", "audit")] == [0, 0]
    assert [each["state"] for each in world.call("owner", "get_decisions", rest=False)["decisions"]] == ["open"] * 5
    assert [each["status"] for each in world.call("owner", "notices", rest=False)["notices"]] == ["held"] * 10


@pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)
def test_no_cleanup_or_cascade_reads_a_whole_table(aged):
    world, loop, now = aged
    statements = []
    with world.database.write() as tx:
        event.listen(tx.connection, "before_cursor_execute", lambda _c, _k, *made: statements.append(made[:2]))
    loop.step(now)
    deletes = [each for each in statements if each[0].startswith("DELETE")]
    assert len(deletes) >= len(CLEANED_UP)
    with world.database.read() as tx:
        explain = tx.connection.exec_driver_sql
        plans = [row.detail.split() for sql, values in deletes for row in explain(f"EXPLAIN QUERY PLAN {sql}", values)]
    scanned = {words[1] for words in plans if words[0] == "SCAN"} & set(metadata.tables)
    # These stay small: a row for each book, calendar, reply that has yet to leave, and card that a reply showed.
    assert scanned <= {"books", "calendar_copies", "telegram_outgoing", "telegram_prompts"}


def test_a_books_request_is_copied_once_whatever_its_title():
    request = json.dumps({"title": "Long 📚", "content": "QUFB" * 2**20}, ensure_ascii=False).encode()
    tracemalloc.start()
    try:
        found = read_object(request, "The request")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert found["title"] == "Long 📚"
    assert peak < 1.5 * len(request)
    assert read_object(b"\xef\xbb\xbf" + request, "The request") == found
    with pytest.raises(Invalid, match="not valid JSON"):
        read_object(request[:-1], "The request")


def test_a_crowd_of_small_values_does_not_pass_for_a_book():
    with pytest.raises(TooLarge, match="1 MB"):
        read_object(b'{"content": [' + b"[]," * 2**19 + b"[]]}", "The request")
