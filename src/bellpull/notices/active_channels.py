"""The channels in order of preference, their failures, and which of them may send now."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from bellpull.core.clock import SKEW
from bellpull.core.db.database import Tx
from bellpull.core.db.stored_state import StoredState
from bellpull.core.errors import Invalid
from bellpull.core.interfaces.channel import ATTEMPT_SECONDS, Channel, SendResult, SendStatus
from bellpull.core.loops import earliest
from bellpull.core.retry import Backoff, back_off
from bellpull.core.text.names import folded

FIRST_RETRY = timedelta(seconds=2)
SLOWEST_RETRY = timedelta(minutes=1)
# The longest wait when attempts get no answer. It is longer, since the message may be arriving each time.
SLOWEST_REPEAT = timedelta(minutes=10)
# A channel that has failed for this long counts as broken, and the next one takes over.
BROKEN_AFTER = timedelta(minutes=2)
# After a failure that took this long, untried notices go before the retry.
SLOW = timedelta(seconds=3)
# A trial is a message with only some of the waiting notices. This many may follow a failed retry at once.
TRIALS = 3


class ChannelFailure(Backoff):
    """A channel's failures in a row."""

    first_wait, longest_wait = FIRST_RETRY, SLOWEST_RETRY

    gone: bool = False
    rate_limited: bool = False
    alarmed: bool = False
    # Set if the last retry may have failed because of its content: when it began, whether it was slow, trials left.
    suspect_at: datetime | None = None
    slow: bool = False
    trials: int = 0

    def broken(self, now: datetime) -> bool:
        return self.gone or self.alarmed or now >= self.since + BROKEN_AFTER

    def is_skipped(self, now: datetime) -> bool:
        """Whether later channels get the messages. A broken one is still tried first whenever its wait ends."""
        return self.broken(now) and self.waiting(now)

    def is_stale(self, now: datetime) -> bool:
        """Whether nothing was tried for so long that the next failure starts a new count."""
        return not self.alarmed and not self.failed_at - SKEW <= now <= self.retry_at + BROKEN_AFTER

    def after_trial(self, now: datetime) -> "ChannelFailure":
        """A failed trial does not count as a failure of the channel."""
        return self.model_copy(
            update={"trials": max(self.trials - 1, 0), "retry_at": max(self.retry_at, now + FIRST_RETRY)}
        )

    def during_attempt(self, now: datetime) -> "ChannelFailure":
        return self.model_copy(update={"failed_at": now, "retry_at": now + timedelta(seconds=ATTEMPT_SECONDS)})


def longest_wait(*, in_doubt: bool) -> timedelta:
    return SLOWEST_REPEAT if in_doubt else SLOWEST_RETRY


def after_failed_send(
    before: ChannelFailure | None, result: SendResult, began: datetime, now: datetime
) -> ChannelFailure:
    """The channel's record after one more failed attempt. A rate limit is waited out, and not counted."""
    before = before or ChannelFailure(since=began, failed_at=now, retry_at=now)
    limited, gone = result.status is SendStatus.RATE_LIMITED, result.status is SendStatus.GONE
    longest = longest_wait(in_doubt=result.status is SendStatus.UNKNOWN)
    backoff = SLOWEST_RETRY if gone else back_off(FIRST_RETRY, before.failures, longest)
    suspect = result.may_be_message_fault
    slow = suspect and now - began >= SLOW
    changes = {
        "failed_at": now,
        "retry_at": now + (max(result.wait, timedelta(seconds=1)) if limited else backoff),
        "cause": result.detail,
        "failures": before.failures + (not limited),
        "gone": gone,
        "rate_limited": limited,
        "suspect_at": began if suspect else None,
        "slow": slow,
        # One quick failure is most often chance.
        "trials": TRIALS if slow or (suspect and before.failures) else 0,
    }
    return before.model_copy(update=changes)


class ChannelState(StoredState):
    stored_as = "channels"

    off: frozenset[str] = frozenset()
    troubles: dict[str, ChannelFailure] = {}  # noqa: RUF012 - pydantic copies it
    # For each channel with rows in `setbacks`: how many failures in a row were blamed on the message.
    excused: dict[str, int] = {}  # noqa: RUF012
    # The channels whose messages cannot be read, and about which the owner has had an alarm.
    unreadable: frozenset[str] = frozenset()
    # When the owner was last told of a notice that was set aside.
    aside_alarm_at: datetime | None = None

    def set_failure(self, tx: Tx, name: str, failure: ChannelFailure | None) -> None:
        others = {key: value for key, value in self.troubles.items() if key != name}
        self.change(tx, troubles=others | ({name: failure} if failure else {}))


@dataclass(frozen=True)
class ActiveChannels:
    """The channels that are switched on, at one moment."""

    names: tuple[str, ...]
    # Local fallbacks. They show a notice once, while it goes on waiting for a remote channel.
    previewing: frozenset[str]
    state: ChannelState
    now: datetime
    # The channels that send voice messages.
    playing: frozenset[str] = frozenset()
    by_name: Mapping[str, Channel[Any]] = field(default_factory=dict)

    @property
    def delivering(self) -> tuple[str, ...]:
        return tuple(name for name in self.names if name not in self.previewing)

    @property
    def outage(self) -> str | None:
        """Why a new notice would have to wait, if no channel can take it now."""
        causes = []
        for name in self.delivering:
            failure = self.failure(name)
            if failure is None:
                return None
            causes.append(f"{name}: {failure.cause}.")
            if not failure.broken(self.now):
                break
        return " ".join(causes)

    def failure(self, name: str) -> ChannelFailure | None:
        failure = self.state.troubles.get(name)
        return None if failure is None or (failure.is_stale(self.now) and not failure.gone) else failure

    def is_available(self, name: str | None) -> bool:
        failure = self.state.troubles.get(name or "")
        return name in self.delivering and not (failure and failure.is_skipped(self.now))

    def may_try_other_messages(self, name: str) -> bool:
        """Whether a channel that is backing off may try other messages meanwhile, because no other has taken over."""
        failure = self.state.troubles.get(name)
        taken_over = not self.is_available(name) and any(map(self.is_available, self.delivering))
        return bool(failure and failure.suspect_at) and name in self.delivering and not taken_over

    def ahead_of(self, name: str) -> tuple[str, ...]:
        """The earlier channels, each of which must skip a notice before this one may take it."""
        return tuple(other for other in self.names[: self.names.index(name)] if self.is_available(other))

    def next_failover_at(self, name: str) -> datetime | None:
        """When another channel that is failing will count as broken."""
        failures = (self.failure(other) for other in self.delivering if other != name)
        return earliest(
            failure.since + BROKEN_AFTER for failure in failures if failure and not failure.broken(self.now)
        )


class Channels:
    """The configured channels, and the local one that is used when none of them is on."""

    def __init__(self, configured: Sequence[Channel[Any]], default: Channel[Any]) -> None:
        self.configured = tuple(configured)
        self.default = default
        self.all = (*self.configured, default)

    def named(self, name: str) -> Channel[Any]:
        """A configured channel, by its name however it is typed. An exact match wins."""
        for channel in sorted(self.configured, key=lambda each: each.name != name):
            if folded(channel.name) == folded(name):
                return channel
        known = ", ".join(channel.name for channel in self.configured)
        hint = f"The channels are: {known}." if known else "None is configured; `bellpull init` adds one."
        raise Invalid(f"There is no channel named {name!r}.", hint)

    def active(self, tx: Tx, now: datetime) -> ActiveChannels:
        state = ChannelState.load(tx)
        on = [channel for channel in self.configured if channel.name not in state.off] or [self.default]
        any_remote = any(not channel.local for channel in on)
        previewing = frozenset(channel.name for channel in on[1:] if channel.local and any_remote)
        playing = frozenset(channel.name for channel in on if channel.sends_voice)
        by_name = {channel.name: channel for channel in on}
        return ActiveChannels(tuple(by_name), previewing, state, now, playing, by_name)

    def caveat(self, tx: Tx) -> str:
        """A sentence for receipts, while no channel is on."""
        if not ChannelState.load(tx).off.issuperset(channel.name for channel in self.configured):
            return ""
        return "No channel is on, so it shows only on the server's desktop and terminal."
