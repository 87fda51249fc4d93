"""Sends the watchdog's latest alert through the channels, with no server and no database."""

import logging
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from datetime import datetime, timedelta
from typing import Any

from pydantic import AliasChoices, Field

from bellpull.channels.registry import default_channel
from bellpull.core import failures
from bellpull.core.clock import Clock
from bellpull.core.interfaces.channel import Channel, Message, NoticeRef, SendStatus, send_whole
from bellpull.core.interfaces.interactive_channel import InteractiveChannel, PairingStatus
from bellpull.core.retry import Backoff
from bellpull.core.status_files import Destinations, StatusFile
from bellpull.core.text.times import is_within
from bellpull.watchdog.outages import ServerChange
from bellpull.watchdog.state_files import StateFiles
from bellpull.watchdog.wording import Alert

log = logging.getLogger(__name__)

OpenChannels = Callable[[], Sequence[Channel[Any]]]


class AlertFailure(Backoff):
    first_wait = timedelta(seconds=2)
    longest_wait = timedelta(minutes=1)


class AlertDelivery(StatusFile):
    """The progress of one alert. The second alias of a field is its name in the files of 0.1.0."""

    alert_id: str = Field(default="", validation_alias=AliasChoices("alert_id", "letter"))
    delivered: bool = False
    # The channels on which it may have arrived, and the local ones on which it was shown.
    doubtful: frozenset[str] = frozenset()
    shown: frozenset[str] = frozenset()
    # By channel.
    failing: dict[str, AlertFailure] = Field(default={}, validation_alias=AliasChoices("failing", "setbacks"))


class AlertSender:
    def __init__(self, files: StateFiles, open_channels: OpenChannels, clock: Clock) -> None:
        self._files, self._open_channels, self._clock = files, open_channels, clock
        self._delivery = files.read("delivery", AlertDelivery) or AlertDelivery()

    @property
    def problem(self) -> str | None:
        state = self._delivery
        causes = "; ".join(f"{name}: {failure.cause}" for name, failure in state.failing.items())
        return f"No channel has taken its message yet ({causes})." if causes and not state.delivered else None

    def save(self) -> None:
        self._files.write("delivery", self._delivery)

    def is_unsent(self, alert: Alert) -> bool:
        return self._delivery.alert_id != alert.id or not self._delivery.delivered

    def deliver(self, alert: Alert, destinations: Destinations) -> None:
        """Try each channel that is not waiting, in order of preference, until one takes the alert."""
        if not self.is_unsent(alert):
            return
        if self._delivery.alert_id != alert.id:
            self._delivery = AlertDelivery(alert_id=alert.id, failing=self._delivery.failing)
        message = _message(alert, destinations, self._clock.now())
        with ExitStack() as stack:
            configured = [stack.enter_context(closing(channel)) for channel in self._open_channels()]
            on = [channel for channel in configured if channel.name not in destinations.off] or [default_channel()]
            reaches_further = any(not channel.local for channel in on)
            for channel in on:
                if isinstance(channel, InteractiveChannel):
                    _set_paired_chat(channel, destinations)
                if message.silent and channel.always_rings:
                    continue
                if channel.name in self._delivery.shown or not self._attempt(channel, message):
                    continue
                # A local fallback reaches nobody who is away, so the others are still tried.
                if channel.local and reaches_further and channel is not on[0]:
                    self._record(shown=self._delivery.shown | {channel.name})
                else:
                    self._record(delivered=True)
                    log.info("Sent through %s: %s", channel.name, alert.title)
                    return

    def _attempt(self, channel: Channel[Any], message: Message) -> bool:
        name, doubtful, before = channel.name, self._delivery.doubtful, self._delivery.failing.get(channel.name)
        if before and before.waiting(self._clock.now()):
            return False
        self._record(doubtful=doubtful | {name})  # In case this process dies with the request in flight.
        result = send_whole(channel, message, self._clock.now(), repeat=bool(doubtful))
        others = {key: failure for key, failure in self._delivery.failing.items() if key != name}
        if result.ok:
            self._delivery = self._delivery.model_copy(update={"doubtful": doubtful, "failing": others})
            return True
        failures.record("watchdog")
        if before is None or before.cause != result.detail:
            log.warning("Channel %s did not take the message: %s", name, result.detail)
        failure = AlertFailure.after_failure(before, result.detail, self._clock.now(), result.wait)
        self._record(
            doubtful=doubtful | {name} if result.status is SendStatus.UNKNOWN else doubtful,
            failing=others | {name: failure},
        )
        return False

    def _record(self, **changes: object) -> None:
        self._delivery = self._delivery.model_copy(update=changes)
        self.save()


def _set_paired_chat(channel: InteractiveChannel[Any], destinations: Destinations) -> None:
    chat = destinations.chats.get(channel.bot_id)
    channel.pairing_status = lambda _now: PairingStatus(str(chat) if chat else None)


def _message(alert: Alert, destinations: Destinations, now: datetime) -> Message:
    hours = destinations.quiet_hours
    silent = hours is not None and is_within(now.astimezone(destinations.zone).time(), *hours)
    kind = "recovery" if alert.news is ServerChange.RECOVERED else "alarm"
    return Message(alert.id, alert.title, alert.text, silent, notices=(NoticeRef(alert.id, kind, "watchdog"),))
