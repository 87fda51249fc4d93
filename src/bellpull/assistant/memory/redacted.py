"""A text argument that the audit trail stores only as a hash, since the trail outlives a deleted memory."""

import hashlib
from typing import Annotated

from pydantic import AfterValidator, PlainSerializer

from bellpull.core.operations.fields import Text


class _HashedText(str):
    """It is hashed on arrival, before the write lock is taken."""

    def __init__(self, text: str) -> None:
        self.digest = f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"


# The audit trail and a `key` see only the digest.
RedactedText = Annotated[Text, AfterValidator(_HashedText), PlainSerializer(lambda text: text.digest, return_type=str)]
