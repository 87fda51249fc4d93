"""Writes a file so that readers, and a crash, see either all of the old content or all of the new."""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def atomic_write(path: Path, *, before_replace: Callable[[Path], object] | None = None) -> Iterator[BinaryIO]:
    """Yield a temporary file that only this account can read, flush it to disk, and rename it to `path`.

    `before_replace` gets the finished temporary file, to check it or set its mode. If that or the block raises,
    `path` is unchanged and nothing is left behind. A symbolic link at `path` is replaced, so resolve one to keep it.
    """
    handle, name = tempfile.mkstemp(dir=path.parent, prefix=".bellpull-", suffix=".part")
    draft = Path(name)
    try:
        with os.fdopen(handle, "wb") as file:
            yield file
            file.flush()
            os.fsync(handle)
        if before_replace:
            before_replace(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    with suppress(OSError):  # Windows cannot open a folder.
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
