"""An uploaded book file. A worker process parses it, so that the memory which parsing takes is freed afterwards."""

import hashlib
import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import Annotated

from pydantic import GetPydanticSchema, PlainSerializer
from pydantic_core.core_schema import no_info_after_validator_function

from bellpull.assistant.books.pagination import BookDetails
from bellpull.core.errors import Invalid, TooLarge, Unavailable

READ_SECONDS = 300
_CHUNK = 2**16


class Upload:
    """The file as Base64, which is never copied whole. It is hashed on arrival, before the write lock is taken."""

    def __init__(self, content: str) -> None:
        self._content = content
        digest = hashlib.sha256()
        for chunk in self._chunks():
            digest.update(chunk)
        self.digest = f"sha256:{digest.hexdigest()}"

    def _chunks(self) -> Iterator[bytes]:
        return (self._content[start : start + _CHUNK].encode() for start in range(0, len(self._content), _CHUNK))

    @contextmanager
    def read(self) -> Iterator[tuple[BookDetails, Iterator[str]]]:
        """Run the worker, and yield the book's details and an iterator over its pages."""
        command = [sys.executable, "-P", "-m", "bellpull.assistant.books.paginate_worker"]
        with TemporaryFile() as stdin, TemporaryFile() as lines:
            try:
                stdin.writelines(self._chunks())
                stdin.seek(0)
                subprocess.run(command, stdin=stdin, stdout=lines, timeout=READ_SECONDS, check=True)
            except (OSError, subprocess.SubprocessError):
                raise Unavailable(
                    "Reading the book failed, perhaps for lack of memory, disk space or time.",
                    "See the server's log, or import it in volumes.",
                ) from None
            lines.seek(0)
            first = json.loads(lines.readline())
            if "refusal" in first:
                raise (TooLarge if first["too_large"] else Invalid)(*first["refusal"])
            yield BookDetails(**first), map(json.loads, lines)


# Callers give a string. The audit trail and a `key` see only its digest.
RedactedFile = Annotated[
    Upload,
    GetPydanticSchema(lambda _, schema_of: no_info_after_validator_function(Upload, schema_of(str))),
    PlainSerializer(lambda upload: upload.digest, return_type=str),
]
