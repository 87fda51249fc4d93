"""The `attachments` argument. Files come as bytes: the server never reads a path that a caller names."""

import hashlib
import re
import unicodedata
from base64 import b64decode
from typing import Annotated

from pydantic import AfterValidator, GetPydanticSchema, PlainSerializer
from pydantic_core.core_schema import no_info_after_validator_function

from bellpull.core.attachment_limits import require_few_and_small
from bellpull.core.operations.fields import Arguments, Creating, Label


class FileContent:
    """Decoded and hashed on arrival, before the write lock is taken."""

    def __init__(self, encoded: str) -> None:
        try:
            # The `base64` program breaks its output into lines.
            self.data = b64decode(encoded.encode().translate(None, b"\r\n"), validate=True)
        except ValueError:
            raise ValueError("it is not Base64; give the file's bytes in Base64, not its path or text") from None
        self.digest = f"sha256:{hashlib.sha256(self.data).hexdigest()}"


def _file_name(given: str) -> str:
    """Without its folders, and without the characters that could disguise its ending."""
    name = "".join(each for each in re.split(r"[/\\]", given)[-1] if unicodedata.category(each) not in ("Cc", "Cf"))
    if not name.strip(". "):
        raise ValueError("it must be a file's name, such as build.log")
    return name


class File(Arguments):
    name: Annotated[Label, AfterValidator(_file_name)]
    # The audit trail and a `key` see only its digest.
    content: Annotated[
        FileContent,
        GetPydanticSchema(lambda _, schema_of: no_info_after_validator_function(FileContent, schema_of(str))),
        PlainSerializer(lambda content: content.digest, return_type=str),
    ]
    """Base64."""


def _within_limits(files: list[File] | None) -> list[File] | None:
    require_few_and_small([len(file.content.data) for file in files or ()])
    return files


class Attaching(Creating):
    """The input of an operation that takes files."""

    attachments: Annotated[list[File] | None, AfterValidator(_within_limits)] = None
    """Up to 4 files, 10 MB in all."""

    @property
    def files(self) -> list[File]:
        return self.attachments or []
