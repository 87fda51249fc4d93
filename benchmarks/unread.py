"""Times the unread and priority filters, and `acknowledge`, against the plain list of notices in a long history.

python benchmarks/unread.py [NOTICES]
"""

import sqlite3
import sys
import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import history
from calls import Arguments, Site, site_at

from bellpull.notices.models import NoticeClass

NOW = datetime(2027, 1, 13, 15, tzinfo=UTC)
FILTERS: list[Arguments] = [
    {},
    {"unread": True},
    {"priority": "urgent"},
    {"unread": True, "priority": "urgent"},
    {"unread": True, "source": "agent3"},
]


def milliseconds(site: Site, operation: str, arguments: Arguments) -> float:
    """Of CPU time."""
    began = time.process_time()
    site.call(operation, arguments)
    return (time.process_time() - began) * 1000


def time_filters(site: Site, heading: str) -> None:
    times = [min(milliseconds(site, "notices", arguments) for _ in range(5)) for arguments in FILTERS]
    print(heading)
    for arguments, each in zip(FILTERS, times, strict=True):
        print(f"  notices {arguments!s:42} {each:7.1f} ms  {each / times[0]:5.1f} times the plain list")


def change(path: Path, statement: str) -> None:
    with closing(sqlite3.connect(path)) as raw, raw:
        raw.execute(statement)


def main(count: int) -> None:
    with TemporaryDirectory() as folder:
        path = Path(folder, "history.db")
        history.build(path, NOW, count, history.RECENT)
        change(path, f"UPDATE notices SET asked_class = {NoticeClass.URGENT:d} WHERE seq % 1000 = 1")
        change(path, "UPDATE notices SET acknowledged_by = NULL WHERE seq <= 5")
        with site_at(path, NOW) as site:
            time_filters(site, f"Only the oldest few of {count:,} are unread")
        change(path, "UPDATE notices SET acknowledged_by = NULL")
        with site_at(path, NOW) as site:
            time_filters(site, "All are unread")
            for arguments in ({"id": "n7"}, {"source": "agent1"}, {"all": True}):
                print(f"  acknowledge {arguments!s:38} {milliseconds(site, 'acknowledge', arguments):7.1f} ms")
            time_filters(site, "All have been marked as read")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
