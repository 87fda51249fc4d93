"""Cost follows the work at hand, not the length of history. It is counted in SQLite's steps, so nothing is timed."""

from collections import Counter
from datetime import UTC, datetime

import pytest
from sqlalchemy import Engine, event

from bellpull.notices.operations import reading
from benchmarks.calls import cases, site_at
from benchmarks.history import RECENT, build

NOW = datetime(2027, 1, 13, 10, tzinfo=UTC)


def shorten(monkeypatch, **reaches):
    for name, value in reaches.items():
        monkeypatch.setattr(reading, name, value)


def steps_with(path, size):
    """The steps, in tens, of starting, of polling and of each call."""
    build(path, NOW, size, size)
    steps, doing = Counter(), "start"

    def count_steps(connection, _record):
        connection.set_progress_handler(lambda: steps.update([doing]), 10)

    event.listen(Engine, "connect", count_steps)
    try:
        with site_at(path, NOW) as site:
            doing = "poll"
            for loop in site.stage.gateway.loops:
                loop.step(NOW)
            for case in cases():
                doing = None
                call = site.prepare(case)
                doing = case
                call()
    finally:
        event.remove(Engine, "connect", count_steps)
    return steps


def test_no_call_or_loop_reads_more_of_a_longer_history(tmp_path, monkeypatch):
    # So that both histories are longer than a scanning call reads.
    shorten(monkeypatch, FIRST_SCAN=20, MOST_MATCHES_COUNTED=50, LONGEST_SCAN=80)
    short, long = (steps_with(tmp_path / f"{size}.db", size) for size in (RECENT, 8 * RECENT))
    assert short["start"]
    assert short["notices"]
    # Starting reads one index entry for each series.
    allowed = {name: count * (2.5 if name == "start" else 1.3) + 20 for name, count in short.items()}
    assert {name: (short[name], count) for name, count in long.items() if name and count > allowed.get(name, 20)} == {}


def test_filters_find_a_rare_notice_behind_more_common_ones_than_a_call_scans(world, monkeypatch):
    shorten(monkeypatch, FIRST_SCAN=1, MOST_MATCHES_COUNTED=2, LONGEST_SCAN=3)
    world.settings(max_per_hour=None)
    rare = world.notify("Rare", actor="worker:backup", kind="failed")
    for number in range(6):
        world.notify(f"Common {number}")
    for filters in ({"kinds": ["failed"], "status": "sent", "since": "1h"}, {"source": "backup", "status": "sent"}):
        page = world.call("owner", "notices", **filters)
        assert [each["id"] for each in page["notices"]] == [rare["id"]]
        assert page["more"] is False


@pytest.mark.parametrize("times", [{}, {"since": "1h"}])
def test_common_filters_page_through_every_match_once(world, monkeypatch, times):
    shorten(monkeypatch, FIRST_SCAN=1, MOST_MATCHES_COUNTED=2, LONGEST_SCAN=3)
    world.settings(max_per_hour=None)
    ids = [
        world.notify(f"Item {n}", actor=f"worker:w{n % 2}", kind="info" if n % 3 else "done")["id"] for n in range(19)
    ]
    found, page = [], {"cursor": None, "more": True}
    while page["more"]:
        page = world.call("owner", "notices", kinds=["done"], source="w0", before=page["cursor"], **times)
        found += [each["id"] for each in page["notices"]]
    assert found == ids[::-6]
