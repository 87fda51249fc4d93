"""The backup file: gzipped JSON Lines. A header comes first; then each table has a heading, its rows and a count."""

import gzip
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import AwareDatetime, BaseModel
from sqlalchemy import exc
from sqlalchemy.engine.default import DefaultDialect

from bellpull.core.atomic_write import atomic_write
from bellpull.core.db.database import Tx
from bellpull.core.db.migrations import require_readable
from bellpull.core.db.tables import Instant
from bellpull.core.errors import Conflict, Invalid
from bellpull.scheduling.triggers.builtin import SEQS
from bellpull.server.backup import rows

_OPENING = b'{"bellpull":"backup",'
_HEADER_BYTES = 4096
_OTHER_COPY = "Nothing was changed. Use another copy of it, or an earlier backup."


class BackupHeader(BaseModel):
    bellpull: Literal["backup"] = "backup"
    format: str
    made_at: AwareDatetime
    # A server was running, so the database has certainly changed since.
    live: bool
    # Which database it is of: see `storage.founded`. Release 0.1.0 did not write it here.
    founded: AwareDatetime | None = None


def lines(tx: Tx, header: BackupHeader) -> Iterator[bytes]:
    yield header.model_dump_json().encode() + b"\n"
    for table in rows.layouts(header.format):
        yield _line({"table": table.name, "columns": list(table.columns), "last": rows.last_number(tx, table)})
        count = 0
        for row in rows.read(tx, table):
            count += 1
            yield _line(row)
        yield _line({"rows": count})


def _line(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"


def save(tx: Tx, header: BackupHeader, path: Path) -> int:
    """Write a backup to a temporary file, verify it, and then rename it. Returns the number of rows."""
    counts = []

    def verify(draft: Path) -> None:
        with opened(draft) as backup:
            counts.append(backup.verify())

    try:
        path = path.resolve()  # A link keeps pointing at the backup.
        _require_replaceable(path, header)
        with atomic_write(path, before_replace=verify) as file, gzip.GzipFile("", "wb", 4, file) as packed:
            packed.writelines(lines(tx, header))
    except OSError as error:
        raise Invalid(f"Cannot write {path}: {error.strerror}.", "Choose a place with room, that you own.") from None
    return counts[0]


def _require_replaceable(path: Path, header: BackupHeader) -> None:
    """Only an empty file or a backup of the same database may be replaced."""
    if not path.exists():
        return
    if not path.is_file():
        raise Invalid(f"{path} is not a file.", "Give a file's name, such as bellpull.backup.")
    if not path.stat().st_size:
        return
    hint = "Choose another name, or move that file away. It was not changed."
    try:
        with opened(path) as backup:
            founded = backup.founded()
    except Invalid as error:
        raise Conflict(f"{path} exists, and cannot be replaced. {error.message}", hint) from None
    if founded not in (None, header.founded):
        raise Conflict(f"{path} is a backup of another database, made on {backup.header.made_at:%Y-%m-%d}.", hint)


class BackupFile:
    """An open backup. Its tables can be read only once."""

    def __init__(self, header: BackupHeader, rest: Iterator[bytes]) -> None:
        self.header = header
        self._lines = rest

    def verify(self) -> int:
        return sum(1 for _, _, found in self._tables() for _ in found)

    def founded(self) -> datetime | None:
        """Which database it is of, from the header or else from its rows."""
        if self.header.founded:
            return self.header.founded
        for table, _, found in self._tables():
            records = (dict(zip(table.columns, row, strict=True)) for row in found)
            times = [row["created_at"] for row in records if table.name == "triggers" and row["seq"] in SEQS.values()]
            if times:
                return Instant().process_result_value(min(times), DefaultDialect())
        return None

    def load(self, tx: Tx) -> None:
        """Fill an empty database of the backup's own format."""
        for table, last, found in self._tables():
            rows.write(tx, table, found)
            rows.continue_after(tx, table, last)

    def _tables(self) -> Iterator[tuple[rows.TableLayout, int, Iterator[rows.Row]]]:
        expected = {table.name: table for table in rows.layouts(self.header.format)}
        # Reading to the very end is what makes gzip compare its checksum.
        for line in self._lines:
            heading = json.loads(line)
            table = expected.pop(heading["table"])
            if heading["columns"] != list(table.columns):
                raise ValueError(table.name)
            yield table, int(heading["last"]), self._rows(table)
        if expected:
            raise EOFError

    def _rows(self, table: rows.TableLayout) -> Iterator[rows.Row]:
        for count, line in enumerate(self._lines):
            found: Any = json.loads(line)
            if found == {"rows": count}:
                return
            if not isinstance(found, list) or len(found) != len(table.columns):
                raise ValueError(table.name)
            yield found
        raise EOFError


@contextmanager
def opened(path: Path) -> Iterator[BackupFile]:
    """Open a backup. Any fault in the file, found now or while it is read, is raised as `Invalid`."""
    try:
        with path.open("rb") as file:
            # A browser or a backup program may have unpacked it.
            stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
            first = stream.readline(_HEADER_BYTES)
            if not first.startswith(_OPENING):
                raise Invalid(f"{path} is not a bellpull backup.", "Give a file that `bellpull backup` made.")
            require_readable(json.loads(first)["format"], "The backup")
            header = BackupHeader.model_validate_json(first)
            yield BackupFile(header, iter(stream))
    except EOFError:
        raise Invalid(f"{path} is cut short.", _OTHER_COPY) from None
    except (gzip.BadGzipFile, zlib.error, ValueError, LookupError, TypeError, exc.StatementError):
        raise Invalid(f"{path} is damaged.", _OTHER_COPY) from None
    except OSError as error:
        raise Invalid(f"Cannot read {path}: {error.strerror}.", "Give a file that `bellpull backup` made.") from None
