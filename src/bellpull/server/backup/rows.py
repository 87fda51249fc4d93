"""Reads and writes whole tables as JSON values, in SQLite or PostgreSQL and in any format version."""

from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from sqlalchemy import JSON, URL, Boolean, Date, Integer, LargeBinary, inspect, text
from sqlalchemy.types import TypeEngine

from bellpull.assistant.memory.tables import SEARCH_INDEX
from bellpull.core.db.database import Database, Tx
from bellpull.core.db.migrations import VERSION_TABLE, migrate

Row = list[Any]
_Converters = dict[type[TypeEngine[Any]], Callable[[Any], Any]]

_OUT: _Converters = {Boolean: bool, Date: str, LargeBinary: lambda data: b64encode(data).decode()}
_IN: _Converters = {LargeBinary: b64decode}
_BATCH_ROWS, _BATCH_CHARACTERS = 500, 2**21


class TableLayout(NamedTuple):
    name: str
    columns: dict[str, TypeEngine[Any]]
    # The column that may number its rows.
    serial: str | None


@contextmanager
def scratch(version: str, parent: Path | None = None) -> Iterator[Database]:
    """An empty, throwaway database of that format."""
    with TemporaryDirectory(prefix="scratch-", dir=parent) as folder:
        url = URL.create("sqlite", database=str(Path(folder, "scratch.db")))
        with closing(Database(url, durable=False)) as database:
            migrate(database, version)
            yield database


@cache
def layouts(version: str) -> tuple[TableLayout, ...]:
    """Every table of a format, parents first. They are found by running the migrations, so none can be missed."""
    found = []
    with scratch(version) as database, database.read() as tx:
        schema = inspect(tx.connection)
        for name, _ in schema.get_sorted_table_and_fkc_names():
            # The database fills the full-text index by itself.
            if name and name != VERSION_TABLE and not name.startswith(SEARCH_INDEX):
                columns = {column["name"]: column["type"] for column in schema.get_columns(name)}
                key = schema.get_pk_constraint(name)["constrained_columns"]
                numbered = len(key) == 1 and isinstance(columns[key[0]], Integer)
                found.append(TableLayout(name, dict(sorted(columns.items())), key[0] if numbered else None))
    return tuple(found)


def is_sqlite(tx: Tx) -> bool:
    return tx.connection.dialect.name == "sqlite"


def lift_timeouts(tx: Tx) -> None:
    """Lift the limits that are meant for a server's short transactions."""
    if not is_sqlite(tx):
        tx.execute(text("SET LOCAL idle_in_transaction_session_timeout = 0"))
        tx.execute(text("SET LOCAL statement_timeout = 0"))


@contextmanager
def snapshot(database: Database) -> Iterator[Tx]:
    """A transaction whose reads all see one moment, and that blocks no writer."""
    with database.read() as tx:
        tx.execute(text("BEGIN" if is_sqlite(tx) else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"))
        lift_timeouts(tx)
        yield tx


def read(tx: Tx, table: TableLayout) -> Iterator[Row]:
    # JSON travels as its text, which keeps a JSON null apart from no value.
    names = (
        f'CAST("{name}" AS TEXT)' if isinstance(kind, JSON) else f'"{name}"' for name, kind in table.columns.items()
    )
    bulky = any(isinstance(kind, LargeBinary) for kind in table.columns.values())
    query = text(f'SELECT {", ".join(names)} FROM "{table.name}"').execution_options(yield_per=1 if bulky else 200)
    with tx.execute(query) as result:
        yield from _converted(result, table, _OUT)


def write(tx: Tx, table: TableLayout, rows: Iterable[Row]) -> None:
    names = ", ".join(f'"{name}"' for name in table.columns)
    slots = ", ".join(["?" if is_sqlite(tx) else "%s"] * len(table.columns))
    for batch in _batches(_converted(rows, table, _IN)):
        tx.connection.exec_driver_sql(f'INSERT INTO "{table.name}" ({names}) VALUES ({slots})', batch)


def has_any(tx: Tx, table: TableLayout) -> bool:
    return tx.execute(text(f'SELECT 1 FROM "{table.name}" LIMIT 1')).first() is not None


def clear(tx: Tx, table: TableLayout) -> None:
    tx.execute(text(f'DELETE FROM "{table.name}"'))


def last_number(tx: Tx, table: TableLayout) -> int:
    """The highest number that a row has ever had, deleted ones included."""
    if table.serial is None:
        return 0
    counter = (
        "SELECT seq FROM sqlite_sequence WHERE name = :name"
        if is_sqlite(tx)
        else "SELECT pg_sequence_last_value(pg_get_serial_sequence(:name, :serial))"
    )
    counted = tx.execute(text(counter), {"name": table.name, "serial": table.serial}).scalar()
    highest = tx.execute(text(f'SELECT max("{table.serial}") FROM "{table.name}"')).scalar()
    return max(counted or 0, highest or 0, 0)


def continue_after(tx: Tx, table: TableLayout, number: int) -> None:
    """Make the table's next row number follow `number`."""
    if table.serial is None or number < 1:
        return
    values = {"name": table.name, "serial": table.serial, "number": number}
    if is_sqlite(tx):
        tx.execute(text("DELETE FROM sqlite_sequence WHERE name = :name"), values)
        tx.execute(text("INSERT INTO sqlite_sequence (name, seq) VALUES (:name, :number)"), values)
    else:
        tx.execute(text("SELECT setval(pg_get_serial_sequence(:name, :serial), :number)"), values)


def _converted(rows: Iterable[Iterable[Any]], table: TableLayout, converters: _Converters) -> Iterator[Row]:
    steps = [
        (place, convert)
        for place, kind in enumerate(table.columns.values())
        for base, convert in converters.items()
        if isinstance(kind, base)
    ]
    for row in map(list, rows):
        for place, convert in steps:
            if row[place] is not None:
                row[place] = convert(row[place])
        yield row


def _batches(rows: Iterable[Row]) -> Iterator[list[tuple[Any, ...]]]:
    batch, size = [], 0
    for row in rows:
        batch.append(tuple(row))
        size += sum(len(value) for value in row if isinstance(value, str | bytes))
        if len(batch) >= _BATCH_ROWS or size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
