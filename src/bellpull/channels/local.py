"""The channel of an installation that has configured none."""

from datetime import datetime

from bellpull.channels.terminal import TerminalChannel
from bellpull.core.interfaces.channel import SENT, Message, SendResult


class LocalChannel(TerminalChannel):
    """Prints every message, and shows it on the desktop if there is one. Either counts as sent."""

    def send(self, part: Message, *, repeat: bool, now: datetime) -> SendResult:
        printed = super().send(part, repeat=repeat, now=now)
        # Imported by the first message, so that a server starts without the desktop's libraries.
        from bellpull.channels.desktop import DesktopChannel

        desktop = DesktopChannel(self.name)
        return SENT if desktop.show(desktop.parts(part), repeat=repeat) == SENT else printed
