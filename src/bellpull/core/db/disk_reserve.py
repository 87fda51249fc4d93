"""Disk space that is set aside beside an SQLite database, so that the owner can still act when the disk is full."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

SIZE = 8 * 1024 * 1024
# Freed a piece at a time, since whatever filled the disk may take the rest of what is freed.
PIECE = 512 * 1024


class DiskReserve:
    def __init__(self, database: Path) -> None:
        self._path = database.with_name(f"{database.name}-reserve")

    def fill(self) -> bool:
        """Grow the file, taking at most half of the free space. Returns whether it has its full size."""
        with suppress(OSError), self._path.open("ab", buffering=0) as file:
            while file.tell() < SIZE and self._free() >= file.tell() + 4 * PIECE:
                file.write(os.urandom(PIECE))  # A file system may compress zeros to nothing.
            return file.tell() >= SIZE
        return False

    def release(self) -> bool:
        """Free one piece. Returns whether there was one."""
        with suppress(OSError):
            if size := self._path.stat().st_size:
                os.truncate(self._path, max(0, size - PIECE))
                return True
        return False

    def release_if_full(self) -> None:
        """SQLite needs some room even to open a database."""
        with suppress(OSError):
            if self._free() < PIECE // 2:
                self.release()

    def _free(self) -> int:
        return shutil.disk_usage(self._path.parent).free
