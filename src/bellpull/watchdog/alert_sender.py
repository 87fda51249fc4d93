"""Gets the watchdog's latest letter to the owner, through the channels alone."""

import logging
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from datetime import datetime, timedelta
from typing import Any

from bellpull.channels.registry import default_channel
from bellpull.core import failures
from bellpull.core.clock import SKEW, Clock
from bellpull.core.interfaces.bot_channel import BotChannel, TelegramPairing
from bellpull.core.interfaces.channel import Channel, Message, NoticeRef, SendStatus, send_whole
from bellpull.core.retry import back_off
from bellpull.core.status_files import Destinations, StatusFile
from bellpull.core.text.times import is_within
from bellpull.watchdog.outages import ServerChange
from bellpull.watchdog.state_files import StateFiles
from bellpull.watchdog.wording import Alert

log = logging.getLogger(__name__)

FIRST_RETRY = timedelta(seconds=2)
SLOWEST_RETRY = timedelta(minutes=1)

OpenChannels = Callable[[], Sequence[Channel[Any]]]


class AlertFailure(StatusFile):
    at: datetime
    until: datetime
    failures: int
    detail: str

    def waiting(self, now: datetime) -> bool:
        return self.at - SKEW <= now < self.until


class AlertDelivery(StatusFile):
    """How far one letter has got."""

    letter: str = ""
    delivered: bool = False
    # The channels on which it may have arrived, and the local ones on which it was shown.
    doubtful: frozenset[str] = frozenset()
    shown: frozenset[str] = frozenset()
    setbacks: dict[str, AlertFailure] = {}  # noqa: RUF012 - pydantic copies it


class AlertSender:
    def __init__(self, notebook: StateFiles, open_channels: OpenChannels, clock: Clock) -> None:
        self._notebook, self._open_channels, self._clock = notebook, open_channels, clock
        self._round = notebook.read("delivery", AlertDelivery) or AlertDelivery()

    @property
    def trouble(self) -> str | None:
        state = self._round
        causes = "; ".join(f"{name}: {setback.detail}" for name, setback in state.setbacks.items())
        return f"No channel has taken its message yet ({causes})." if causes and not state.delivered else None

    def save(self) -> None:
        self._notebook.write("delivery", self._round)

    def owes(self, letter: Alert) -> bool:
        return self._round.letter != letter.id or not self._round.delivered

    def deliver(self, letter: Alert, destinations: Destinations) -> None:
        """Try each channel that is not waiting, in order of preference, until one takes the letter."""
        if not self.owes(letter):
            return
        if self._round.letter != letter.id:
            self._round = AlertDelivery(letter=letter.id, setbacks=self._round.setbacks)
        message = _message(letter, destinations, self._clock.now())
        with ExitStack() as stack:
            configured = [stack.enter_context(closing(channel)) for channel in self._open_channels()]
            on = [channel for channel in configured if channel.name not in destinations.off] or [default_channel()]
            reaches_further = any(not channel.local for channel in on)
            for channel in on:
                if isinstance(channel, BotChannel):
                    _pair(channel, destinations)
                if channel.name in self._round.shown or not self._attempt(channel, message):
                    continue
                # A local fallback reaches nobody who is away, so the others are still tried.
                if channel.local and reaches_further and channel is not on[0]:
                    self._record(shown=self._round.shown | {channel.name})
                else:
                    self._record(delivered=True)
                    log.info("Sent through %s: %s", channel.name, letter.title)
                    return

    def _attempt(self, channel: Channel[Any], message: Message) -> bool:
        name, doubtful, before = channel.name, self._round.doubtful, self._round.setbacks.get(channel.name)
        if before and before.waiting(self._clock.now()):
            return False
        self._record(doubtful=doubtful | {name})  # In case this process dies with the request in flight.
        outcome = send_whole(channel, message, self._clock.now(), repeat=bool(doubtful))
        others = {key: setback for key, setback in self._round.setbacks.items() if key != name}
        if outcome.status is SendStatus.SENT:
            self._round = self._round.model_copy(update={"doubtful": doubtful, "setbacks": others})
            return True
        failures.note("watchdog")
        if before is None or before.detail != outcome.detail:
            log.warning("Channel %s did not take the message: %s", name, outcome.detail)
        now, count = self._clock.now(), before.failures if before else 0
        wait = max(outcome.wait, back_off(FIRST_RETRY, count, SLOWEST_RETRY))
        setback = AlertFailure(at=now, until=now + wait, failures=count + 1, detail=outcome.detail)
        self._record(
            doubtful=doubtful | {name} if outcome.status is SendStatus.UNKNOWN else doubtful,
            setbacks=others | {name: setback},
        )
        return False

    def _record(self, **changes: object) -> None:
        self._round = self._round.model_copy(update=changes)
        self.save()


def _pair(channel: BotChannel[Any], destinations: Destinations) -> None:
    channel.reach = lambda _now: TelegramPairing(destinations.chats.get(channel.bot))


def _message(letter: Alert, destinations: Destinations, now: datetime) -> Message:
    hours = destinations.quiet_hours
    silent = hours is not None and is_within(now.astimezone(destinations.zone).time(), *hours)
    kind = "recovery" if letter.news is ServerChange.RECOVERED else "alarm"
    return Message(letter.id, letter.title, letter.text, silent, notices=(NoticeRef(letter.id, kind, "watchdog"),))
