"""The interface of a channel on which the owner can answer."""

from abc import abstractmethod
from datetime import datetime

from bellpull.core.interfaces.channel import Channel, Part, SendResult


class InteractiveChannel(Channel[Part]):
    send_only = False

    @abstractmethod
    def probe(self, now: datetime) -> SendResult:
        """Check the connection and the credentials, without sending or receiving a message."""
