"""Check that each calendar in a folder gives the week that the folder's expected.json lists, however it was saved.

Usage: check_calendars.py FOLDER
"""

import json
import sys
import tempfile
from collections.abc import Callable
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from bellpull.core.db.database import Database
from bellpull.core.db.migrations import migrate
from bellpull.integrations.calendar.calendars import Calendars

FORMS: dict[str, Callable[[str], bytes]] = {
    "as exported": str.encode,
    "with a byte-order mark": lambda text: text.encode("utf-8-sig"),
    "with bare line feeds": lambda text: "\n".join(text.splitlines()).encode(),
    "with carriage returns": lambda text: "\r".join(text.splitlines()).encode(),
    "with blank lines": lambda text: "\r\n\r\n".join(["", *text.splitlines(), ""]).encode(),
    "as UTF-16": lambda text: text.encode("utf-16"),
}


def miss(path: Path, zone: ZoneInfo, week: dict[str, Any], database: Database) -> str | None:
    start, end = (datetime.fromisoformat(week["window"][edge]).astimezone(zone) for edge in ("start", "end"))
    agenda = Calendars([str(path)], Path(), database).agenda(
        start.date(), (end.date() - start.date()).days, zone, start
    )
    found = sorted(
        (f"{each.start.astimezone(UTC):%FT%TZ}" if isinstance(each.start, datetime) else str(each.start), each.summary)
        for each in agenda.events
    )
    wanted = sorted((each["start"], each["summary"]) for each in week["events"])
    faults = [*agenda.problems, *agenda.unreadable_reasons]
    return f"wanted {wanted}, found {found} {faults}" if found != wanted or faults else None


def main(folder: Path) -> int:
    cases = json.loads((folder / "expected.json").read_bytes())["files"]
    missed = set()
    with tempfile.TemporaryDirectory() as scratch, closing(Database(f"sqlite:///{scratch}/copies.db")) as database:
        migrate(database)
        path = Path(scratch, "saved.ics")
        for case in cases:
            for form, save in FORMS.items():
                path.write_bytes(save((folder / case["file"]).read_bytes().decode("utf-8-sig")))
                for week in filter(None, (case, case.get("control"))):
                    if fault := miss(path, ZoneInfo(case["tz"]), week, database):
                        missed.add(case["file"])
                        print(f"{case['file']} {form}: {fault}")
    print(f"{len(cases) - len(missed)} of {len(cases)} calendars gave their week in all {len(FORMS)} forms.")
    return 1 if missed or not cases else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
