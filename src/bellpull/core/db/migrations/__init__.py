"""Bring a database to the schema that this release uses."""

from pathlib import Path

from sqlalchemy import inspect, text

from bellpull.core.db.database import Database, Tx
from bellpull.core.db.tables import metadata
from bellpull.core.errors import Invalid

_FOLDER = Path(__file__).parent
# Read from the file names, so that a database which is up to date does not wait for Alembic's import.
FORMATS = sorted(path.name[:4] for path in (_FOLDER / "versions").glob("0*.py"))
HEAD = FORMATS[-1]
VERSION_TABLE = "bellpull_version"


def format_of(tx: Tx) -> str | None:
    """The database's format, or None if it is new. Refuses one that is another program's or a newer release's."""
    tables = set(inspect(tx.connection).get_table_names())
    if VERSION_TABLE not in tables:
        if taken := tables & metadata.tables.keys():
            raise Invalid(
                f"The database has another program's table `{min(taken)}`.", "Give bellpull a database of its own."
            )
        return None
    current: str | None = tx.execute(text(f"SELECT version_num FROM {VERSION_TABLE}")).scalar()
    if current is not None:
        require_readable(current, "The database")
    return current


def require_readable(found: str, what: str) -> None:
    if found > HEAD:
        raise Invalid(
            f"{what} has format {found}, from a newer bellpull; this one reads up to {HEAD}.",
            "Upgrade bellpull. The database was not changed.",
        )
    if found not in FORMATS:
        raise Invalid(
            f"{what} has format {found}, which this bellpull does not know.",
            "Use the release that made it. The database was not changed.",
        )


def migrate(database: Database, target: str = HEAD) -> None:
    """Upgrade in one transaction, so that a crash or a second process starting alongside does no harm."""
    with database.write() as tx:
        if format_of(tx) == target:
            return
        from alembic import command
        from alembic.config import Config

        config = Config(attributes={"connection": tx.connection})
        config.set_main_option("script_location", str(_FOLDER).replace("%", "%%"))
        command.upgrade(config, target)
