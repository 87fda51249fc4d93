"""Messages printed on standard output."""

import sys
import threading
from collections.abc import Sequence
from datetime import datetime

from bellpull.channels.settings import ChannelSettings
from bellpull.core.interfaces.channel import REPEAT_NOTE, SENT, Channel, Message, SendResult, SendStatus
from bellpull.core.text.display import printable

_printing = threading.Lock()


class TerminalSettings(ChannelSettings):
    def build(self, name: str) -> "TerminalChannel":
        return TerminalChannel(name)


class TerminalChannel(Channel[Message]):
    """Markdown is made to be read as it is written, so it is not rendered."""

    local = True

    def split(self, message: Message) -> Sequence[Message]:
        return (message,)

    def send(self, part: Message, *, repeat: bool, now: datetime) -> SendResult:
        heading = " ".join(["[bellpull, urgent]" if part.urgent else "[bellpull]", *(part.title or "").split()])
        # Indented, an agent's text cannot pass for a heading or for a line of the server's log.
        lines = printable(f"{REPEAT_NOTE}\n{part.text}" if repeat else part.text).split("\n")
        block = "\n".join([printable(heading), *(f"  {line}" for line in lines), ""])
        encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
        try:
            with _printing:
                print(block.encode(encoding, "backslashreplace").decode(encoding), end="", flush=True)
        except (OSError, ValueError):
            return SendResult(SendStatus.TEMPORARY, "standard output cannot be written", unreached=True)
        return SENT
