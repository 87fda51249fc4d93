"""Arguments that the audit trail must not copy, since it outlives what is deleted."""

import hashlib
from typing import Annotated

from pydantic import AfterValidator, PlainSerializer

from bellpull.core.operations.fields import Text


class _Sealed(str):
    """Its digest is worked out on arrival, before the write lock is taken."""

    def __init__(self, text: str) -> None:
        self.digest = f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"


def _digest(text: _Sealed) -> str:
    return text.digest


# The trail and a `key` see only the digest.
SealedText = Annotated[Text, AfterValidator(_Sealed), PlainSerializer(_digest)]
