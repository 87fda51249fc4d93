"""A feed is read in chunks."""

import tracemalloc

import pytest

from bellpull.integrations.calendar.ics import lines

EVENT = (
    "BEGIN:VEVENT\r\nSUMMARY:Tea 🔔 with\r\n  Zoë\r\n\tand Ada\r\nDESCRIPTION:{}\r\n UID:not one\r\n"
    "ATTENDEE;PARTSTAT=DECLINED:mailto:ada@home.test\r\nEND:VEVENT\r\n"
)


def feed(events):
    return f"\r\nBEGIN:VCALENDAR\r\n{events}X-WR-CALNAME:ada@home.test\r\nEND:VCALENDAR"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_it_does_not_matter_where_a_chunk_ends(encoding, monkeypatch):
    wanted = ["BEGIN:VCALENDAR", "BEGIN:VEVENT", "SUMMARY:Tea 🔔 with Zoëand Ada", "X-DECLINED:TRUE", "END:VEVENT"]
    for size in range(2, 60):
        monkeypatch.setattr(lines, "CHUNK", size)
        found = lines.extract(feed(EVENT.format("x")).encode(encoding))
        assert [line.decode() for line in found.lines()] == [*wanted, "END:VCALENDAR"]


def test_a_feed_is_never_copied_whole():
    body = feed(EVENT.format("agenda " * 1000) * 600).encode()
    tracemalloc.start()
    try:
        lines.extract(body)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < len(body) / 2
