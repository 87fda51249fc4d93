"""Commands that copy the database to a file, and back."""

from pathlib import Path
from typing import TYPE_CHECKING

from click import argument, option

from bellpull.cli.options import json_command
from bellpull.cli.output import show
from bellpull.core.clock import SystemClock
from bellpull.core.errors import Invalid
from bellpull.core.home import Home

if TYPE_CHECKING:
    from sqlalchemy import URL

_RECONNECT = "in a new home run `bellpull token revoke NAME` and `bellpull connect NAME` for each."


@json_command()
@argument("file")
def backup(file: str) -> None:
    """Save the whole database to FILE, even while bellpull runs.

    An earlier backup of the same database is replaced. config.toml, which holds your secrets, is not in it.
    """
    from bellpull.server.backup.backups import back_up

    home, path = Home.find(), _path(file)
    count = back_up(home, _database(home), path, SystemClock().now())
    lines = [
        f"Saved {count:,} rows to {path}, and read them back.",
        "config.toml is not in it; keep a copy of that too.",
    ]
    if any((links := home.connections).glob("*.json")):
        lines.append(f"Nor is {links}, with your runtimes' tokens. Copy it, or {_RECONNECT}")
    show({"file": str(path), "rows": count}, lambda _: lines)


@json_command()
@argument("file")
@option("--replace", is_flag=True, help="Restore over a database that holds data. A copy of that is kept.")
@option("--moving", is_flag=True, help="bellpull was stopped before the backup and has not run since: change nothing.")
def restore(file: str, replace: bool, moving: bool) -> None:
    """Load a backup into the configured database, SQLite or PostgreSQL.

    bellpull must be stopped. What was pending in the backup may have been done since, so it is checked, not repeated.
    """
    from bellpull.server.backup import backups

    home, path = Home.find(), _path(file)
    remarks = backups.restore(home, _database(home), path, SystemClock().now(), replace=replace, moving=moving)
    if not home.connections.exists():
        remarks.append(f"If you had connected runtimes, copy the old home's `connections` folder, or {_RECONNECT}")
    show({"file": str(path), "remarks": remarks}, lambda _: [*remarks, "Restored. `bellpull serve` carries on."])


def _path(file: str) -> Path:
    if file == "-":
        raise Invalid("A backup is read twice, so it cannot go through a pipe.", "Give a file's name.")
    return Path(file).expanduser().absolute()


def _database(home: Home) -> "str | URL":
    from bellpull.core.config.loading import load_config
    from bellpull.server.storage import database_url

    return database_url(home, load_config(home))
