"""The base of Slack and Discord, which push events down a socket and do not keep them for a bot that is away.

An event stays here until it is acknowledged. The cursor is the time of the latest message, and each new connection
first reads what the owner wrote since then from the chat's history. A tap leaves no such trace, but without a
connection the service tells whoever tapped that it failed.
"""

import threading
from abc import abstractmethod
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta
from importlib.util import find_spec
from itertools import islice
from typing import Any, ClassVar, NamedTuple

from bellpull.channels.chat.base import ChatChannel
from bellpull.channels.chat.calls import NO_CHAT, CallFailed, ChatAttempt
from bellpull.channels.chat.socket_thread import DROPPED, Listen, SocketThread
from bellpull.core.errors import Unavailable, missing_extra
from bellpull.core.interfaces.channel import ATTEMPT_SECONDS, SendResult, SendStatus
from bellpull.core.interfaces.interactive_channel import MOST_EVENTS, ChatLink, Incoming, Received
from bellpull.core.retry import back_off

HISTORY = timedelta(days=7)
FIRST_RECONNECT = timedelta(seconds=2)
SLOWEST_RECONNECT = timedelta(minutes=5)
# Slack repeats an event for some minutes, even if it has since been read from the history.
REMEMBERED_EVENTS = 1000
_NOT_OPENED = SendResult(SendStatus.TEMPORARY, "the socket could not be opened", unreached=True)


class SocketEvent(NamedTuple):
    event: Incoming
    # What the socket delivered, by which the service is answered. None for a message from the history.
    payload: Any = None


def require_libraries(channel: type["SocketChannel"]) -> None:
    if not all(map(find_spec, channel.libraries)):
        raise missing_extra(channel.kind.title(), channel.kind)


class SocketChannel(ChatChannel):
    pairs = True
    # The modules that the channel's extra installs.
    libraries: ClassVar[tuple[str, ...]]

    def __init__(self, name: str, *, bot_id: str) -> None:
        require_libraries(type(self))
        super().__init__(name, bot_id=bot_id)
        self._changed = threading.Condition()
        self._socket: SocketThread | None = None
        self._caught_up = False
        self._stops = 0
        # How many connections in a row have ended soon after they were opened.
        self._drops = 0
        self._pending: dict[str, SocketEvent] = {}
        self._acknowledged: deque[str] = deque(maxlen=REMEMBERED_EVENTS)
        self._conversations: dict[str, str] = {}

    def poll(self, attempt: ChatAttempt, cursor: str | None, wait: float) -> Received:
        since = datetime.fromisoformat(cursor) if cursor else attempt.now
        socket = self._socket or self._connect(attempt)
        if cursor and not self._caught_up:
            self._catch_up(attempt, max(since, attempt.now - HISTORY))
        self._caught_up = True
        with self._changed:
            self._changed.wait_for(lambda: self._pending or socket.failure, wait)
            events = [each.event for each in islice(self._pending.values(), MOST_EVENTS)]
        if socket.failure and not events:
            self._after_drop(socket, socket.failure)
        return Received(events, max([since, *(each.sent_at for each in events if each.sent_at)]).isoformat())

    def acknowledge(self, event: Incoming, text: str, now: datetime) -> None:
        with self._changed:
            pending = self._pending.pop(event.id, None)
            self._acknowledged.append(event.id)
        if pending and pending.payload:
            self._confirm(pending.payload)
            if event.is_tap:
                with suppress(CallFailed):
                    self.answer_tap(ChatAttempt(now), pending.payload, text)

    def stop_receiving(self) -> None:
        with self._changed:
            socket, self._socket = self._socket, None
            self._stops += 1
        if socket:
            socket.close()
        with self._changed:
            self._pending.clear()

    def pairing_link(self, now: datetime, is_ours: Callable[[Incoming], bool] | None) -> ChatLink:
        if not (result := self.probe(now)).ok:
            raise Unavailable(f"The bot cannot be paired: {result.detail}.", "Put that right and try again.")
        return ChatLink(self.chat_address())

    def conversation(self, attempt: ChatAttempt, user: str) -> str:
        """The service's id for the bot's direct messages with a user."""
        if user not in self._conversations:
            self._conversations[user] = self.open_conversation(attempt, user)
        return self._conversations[user]

    def _connect(self, attempt: ChatAttempt) -> SocketThread:
        stops, listen = self._stops, self.prepare_socket(attempt)
        with self._changed:
            # A socket that nobody reads would take events from the process that now has the lease.
            if stops != self._stops:
                raise CallFailed(DROPPED)
            self._caught_up = False
            self._socket = socket = SocketThread(listen, self._changed, self._deliver)
            self._changed.wait_for(lambda: socket.opened_at or socket.failure, ATTEMPT_SECONDS)
        if socket.opened_at is None:
            known = socket.failure if socket.failure and socket.failure.result is not DROPPED else None
            self._after_drop(socket, known or CallFailed(_NOT_OPENED))
        return socket

    def _after_drop(self, socket: SocketThread, failure: CallFailed) -> None:
        """Raise unless the next poll may reconnect at once, as after a service's routine renewal of a socket."""
        socket.close()
        if self._socket is not socket:  # `stop_receiving` closed it.
            raise failure
        self._socket = None
        self._drops = 0 if socket.is_stable else 1 if socket.was_stable else self._drops + 1
        if failure.result.status is not SendStatus.TEMPORARY or failure.contested:
            raise failure
        if self._drops:
            # The receiver's own back-off starts afresh after each poll that succeeds, so this asks for a wait.
            wait = back_off(FIRST_RECONNECT, self._drops - 1, SLOWEST_RECONNECT)
            raise CallFailed(replace(failure.result, status=SendStatus.RATE_LIMITED, wait=wait))

    def _catch_up(self, attempt: ChatAttempt, since: datetime) -> None:
        missed: list[Incoming] = []
        for user in self.pairing_status(attempt.now).owners:
            try:
                missed += (each for each in self.history(attempt, user, since) if (each.sent_at or since) > since)
            except CallFailed as failure:
                if failure.result != NO_CHAT:
                    raise
        missed.sort(key=lambda each: each.sent_at or attempt.now)
        with self._changed:
            earlier = {each.id: SocketEvent(each) for each in missed if each.id not in self._acknowledged}
            self._pending = earlier | self._pending

    def _deliver(self, payload: Any) -> bool:
        """Runs in the socket's thread. Returns whether the payload is kept, to be acknowledged later."""
        event = self.read_event(payload)
        with self._changed:
            if event is None or event.id in self._acknowledged:
                return False
            self._pending[event.id] = SocketEvent(event, payload)
            self._changed.notify_all()
        return True

    def _confirm(self, payload: Any) -> None:
        if (socket := self._socket) and (text := self.confirmation(payload)):
            socket.send(text)

    def confirmation(self, payload: Any) -> str | None:
        """What to write to the socket, if anything, so that the service does not repeat an event."""
        return None

    @abstractmethod
    def chat_address(self) -> str:
        """A link that opens the bot's direct messages."""

    @abstractmethod
    def open_conversation(self, attempt: ChatAttempt, user: str) -> str:
        """Ask the service for the id that `conversation` returns."""

    @abstractmethod
    def prepare_socket(self, attempt: ChatAttempt) -> Listen:
        """Ask the service where to connect. Only this imports the client library."""

    @abstractmethod
    def read_event(self, payload: Any) -> Incoming | None:
        """None for anything but someone's direct message or tap."""

    @abstractmethod
    def history(self, attempt: ChatAttempt, user: str, since: datetime) -> Iterable[Incoming]:
        """The user's direct messages since then, and perhaps earlier ones, in any order."""

    @abstractmethod
    def answer_tap(self, attempt: ChatAttempt, payload: Any, text: str) -> None:
        """Show `text`, which may be empty, to whoever tapped."""
