"""Prints messages on standard output. Also the default channel, which adds a toast."""

import sys
import threading
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from bellpull.channels.settings import ChannelSettings
from bellpull.core.interfaces.channel import REPEAT_NOTE, SENT, Channel, Message, SendResult, SendStatus
from bellpull.core.text.display import printable

_printing = threading.Lock()


class TerminalSettings(ChannelSettings):
    def build(self, name: str) -> "TerminalChannel":
        return TerminalChannel(name)


class TerminalChannel(Channel[Message]):
    local = True

    def split(self, message: Message) -> Sequence[Message]:
        return (message,)

    def send(self, part: Message, *, repeat: bool, now: datetime) -> SendResult:
        # Imported by the first message, so that a server starts without the Markdown parser.
        from bellpull.core.text.markdown import render_plain

        heading = " ".join(["[bellpull, urgent]" if part.urgent else "[bellpull]", *(part.title or "").split()])
        # Indented, an agent's text cannot pass for a heading or for a line of the server's log.
        lines = [REPEAT_NOTE] * repeat + render_plain(part.text).split("\n")
        block = "\n".join([printable(heading), *(f"  {line}" for line in lines), ""])
        encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
        try:
            with _printing:
                print(block.encode(encoding, "backslashreplace").decode(encoding), end="", flush=True)
        except (OSError, ValueError):
            return SendResult(SendStatus.TEMPORARY, "standard output cannot be written", unreached=True)
        return SENT


class LocalChannel(TerminalChannel):
    """Prints every message, and shows it on the desktop if there is one. Either counts as sent."""

    def send(self, part: Message, *, repeat: bool, now: datetime) -> SendResult:
        printed = super().send(part, repeat=repeat, now=now)
        # Imported by the first message, so that a server starts without the desktop's libraries.
        from bellpull.channels.desktop import DesktopChannel

        desktop = DesktopChannel(self.name)
        return SENT if desktop.show(desktop.parts(replace(part, buttons=())), repeat=repeat).ok else printed
