"""The limits on a call's files, which the client checks before it sends them and the server checks again."""

from collections.abc import Sequence

from bellpull.core import limits
from bellpull.core.errors import TooLarge


def require_few_and_small(sizes: Sequence[int]) -> None:
    if len(sizes) > limits.ATTACHMENTS:
        raise TooLarge(
            f"There are {len(sizes):,} attachments; the limit is {limits.ATTACHMENTS}.", "Put them in one archive."
        )
    if sum(sizes) > limits.ATTACHMENT_BYTES:
        raise TooLarge(
            f"The attachments are over the limit of 10 MB in all ({limits.ATTACHMENT_BYTES:,} bytes).",
            "Send the part that matters, such as the end of a log.",
        )
