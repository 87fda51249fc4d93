"""Puts the bot's reactions below a message, so that the owner answers with one tap."""

import threading
from collections.abc import Sequence
from datetime import datetime

from bellpull.channels.chat.calls import CallFailed, ChatAttempt
from bellpull.channels.matrix.api import MatrixApi
from bellpull.core.interfaces.channel import SendStatus

MOST_RETRIES = 20


class ReactionSender:
    """The message names its reactions, so it can be answered even if these never arrive."""

    def __init__(self, api: MatrixApi) -> None:
        self._api = api
        self._retry: threading.Timer | None = None

    def offer(self, attempt: ChatAttempt, room: str, message: str, keys: Sequence[str], retries: int = 0) -> None:
        """Those that a rate limit stops follow later, unless a newer message's are stopped too."""
        for number, key in enumerate(keys):
            relation = {"rel_type": "m.annotation", "event_id": message, "key": key}
            try:
                self._api.send(attempt, room, {"m.relates_to": relation}, "m.reaction")
            except CallFailed as failure:
                if failure.result.status is SendStatus.RATE_LIMITED and retries < MOST_RETRIES:
                    self.cancel()
                    arguments = (attempt.now, room, message, keys[number:], retries + 1)
                    self._retry = retry = threading.Timer(failure.result.wait.total_seconds(), self._resume, arguments)
                    retry.daemon = True
                    retry.start()
                return

    def cancel(self) -> None:
        if self._retry:
            self._retry.cancel()

    def _resume(self, now: datetime, room: str, message: str, keys: Sequence[str], retries: int) -> None:
        self.offer(ChatAttempt(now), room, message, keys, retries)
