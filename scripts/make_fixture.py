"""Keep a small database of this release in tests/fixtures, where it tests every later migration.

    python scripts/make_fixture.py

Run it for each release, and leave the files of earlier releases as they are. It fails if a table has no row; give
that table one in tests/fixtures/morning.py. It needs ntfy and Synapse, as the tests do.
"""

import logging
import sys
import tomllib
from contextlib import closing
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory

from bellpull.core.db.database import Database
from bellpull.core.db.migrations import HEAD
from bellpull.server import storage
from bellpull.server.backup import backup_file, rows

ROOT = Path(__file__).resolve().parent.parent


def main() -> None:
    version = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["version"]
    target = ROOT / "tests" / "fixtures" / f"release-{version}.jsonl"
    if target.exists():
        raise SystemExit(f"{target.name} exists. Raise the version first, or delete it if that release is not out.")
    logging.disable()  # The morning has failures on purpose.
    sys.path.insert(0, str(ROOT))
    with TemporaryDirectory() as folder:
        url = f"sqlite:///{folder}/fixture.db"
        ended = resolve_name("tests.fixtures.morning:live_through")(url, Path(folder))
        with closing(Database(url)) as database, rows.snapshot(database) as tx:
            if empty := [table.name for table in rows.layouts(HEAD) if not rows.has_any(tx, table)]:
                raise SystemExit(f"These tables have no row: {', '.join(empty)}. See tests/fixtures/morning.py.")
            header = backup_file.BackupHeader(format=HEAD, made_at=ended, live=False, founded=storage.founded(tx))
            content = b"".join(backup_file.lines(tx, header))
    if any(path.encode() in content for path in (folder, str(ROOT))):
        raise SystemExit("A path of this machine is stored in it.")
    target.write_bytes(content)
    print(f"Wrote {target.relative_to(ROOT)}: format {HEAD}, {len(content):,} bytes.")


if __name__ == "__main__":
    main()
