"""The channels in order of preference, how each is faring, and so whose turn it is."""

from collections.abc import Sequence
from dataclasses import dataclass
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
# A message that gets no answer may be arriving each time.
SLOWEST_REPEAT = timedelta(minutes=10)
PATIENCE = timedelta(minutes=2)
# A failure that took this long is not tried again before what waits behind it.
SLOW = timedelta(seconds=3)
# How many smaller messages may be tried straight after a retry has failed.
TRIALS = 3


class ChannelFailure(Backoff):
    """A channel's failures in a row."""

    first_wait, longest_wait = FIRST_RETRY, SLOWEST_RETRY

    gone: bool = False
    rate_limited: bool = False
    alarmed: bool = False
    # If the last retry may have failed because of its message: when it began, whether it was slow, and the trials left.
    suspect_at: datetime | None = None
    slow: bool = False
    trials: int = 0

    @property
    def detail(self) -> str:
        return self.cause

    def broken(self, now: datetime) -> bool:
        return self.gone or self.alarmed or now >= self.since + PATIENCE

    def passed_over(self, now: datetime) -> bool:
        """A broken channel still gets first refusal each time its wait ends; that is how recovery is noticed."""
        return self.broken(now) and self.waiting(now)

    def lapsed(self, now: datetime) -> bool:
        """Nothing was tried for so long that the next failure starts a new run."""
        return not self.alarmed and not self.failed_at - SKEW <= now <= self.retry_at + PATIENCE

    def after_trial(self, now: datetime) -> "ChannelFailure":
        """A trial that fails is no further failure of the channel."""
        return self.model_copy(
            update={"trials": max(self.trials - 1, 0), "retry_at": max(self.retry_at, now + FIRST_RETRY)}
        )

    def while_probed(self, now: datetime) -> "ChannelFailure":
        return self.model_copy(update={"failed_at": now, "retry_at": now + timedelta(seconds=ATTEMPT_SECONDS)})


def worsened(before: ChannelFailure | None, outcome: SendResult, began: datetime, now: datetime) -> ChannelFailure:
    before = before or ChannelFailure(since=began, failed_at=now, retry_at=now)
    limited, gone = outcome.status is SendStatus.RATE_LIMITED, outcome.status is SendStatus.GONE
    longest = SLOWEST_REPEAT if outcome.status is SendStatus.UNKNOWN else SLOWEST_RETRY
    backoff = SLOWEST_RETRY if gone else back_off(FIRST_RETRY, before.failures, longest)
    suspect = outcome.may_be_the_message
    slow = suspect and now - began >= SLOW
    changes = {
        "failed_at": now,
        "retry_at": now + (max(outcome.wait, timedelta(seconds=1)) if limited else backoff),
        "cause": outcome.detail,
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
    # For each channel that has setbacks: how many failures in a row were put down to the message.
    excused: dict[str, int] = {}  # noqa: RUF012
    aside_alarm_at: datetime | None = None

    def with_trouble(self, tx: Tx, name: str, trouble: ChannelFailure | None) -> None:
        others = {key: value for key, value in self.troubles.items() if key != name}
        self.change(tx, troubles=others | ({name: trouble} if trouble else {}))


@dataclass(frozen=True)
class ActiveChannels:
    """The channels that are switched on, at one moment."""

    names: tuple[str, ...]
    # Local fallbacks. They show a notice once, and it goes on waiting for a channel that reaches further.
    previewing: frozenset[str]
    state: ChannelState
    now: datetime
    # Those that take voice messages.
    playing: frozenset[str] = frozenset()

    @property
    def delivering(self) -> tuple[str, ...]:
        return tuple(name for name in self.names if name not in self.previewing)

    @property
    def outage(self) -> str | None:
        """What a new notice would have to wait for, if no channel can take it now."""
        causes = []
        for name in self.delivering:
            trouble = self.trouble(name)
            if trouble is None:
                return None
            causes.append(f"{name}: {trouble.cause}.")
            if not trouble.broken(self.now):
                break
        return " ".join(causes)

    def trouble(self, name: str) -> ChannelFailure | None:
        trouble = self.state.troubles.get(name)
        return None if trouble is None or (trouble.lapsed(self.now) and not trouble.gone) else trouble

    def in_play(self, name: str | None) -> bool:
        trouble = self.state.troubles.get(name or "")
        return name in self.delivering and not (trouble and trouble.passed_over(self.now))

    def may_cut_wait(self, name: str) -> bool:
        """Whether a channel that is backing off may try other messages meanwhile, as no other has taken over."""
        trouble = self.state.troubles.get(name)
        taken_over = not self.in_play(name) and any(map(self.in_play, self.delivering))
        return bool(trouble and trouble.suspect_at) and name in self.delivering and not taken_over

    def ahead_of(self, name: str) -> tuple[str, ...]:
        """The channels that must have turned a notice down before this one may take it."""
        return tuple(other for other in self.names[: self.names.index(name)] if self.in_play(other))

    def patience_ends(self, name: str) -> datetime | None:
        """When another channel that is failing will count as broken."""
        troubles = (self.trouble(other) for other in self.delivering if other != name)
        return earliest(trouble.since + PATIENCE for trouble in troubles if trouble and not trouble.broken(self.now))


class Channels:
    """The configured channels, and the one that stands in when none is on."""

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

    def lineup(self, tx: Tx, now: datetime) -> ActiveChannels:
        state = ChannelState.load(tx)
        on = [channel for channel in self.configured if channel.name not in state.off] or [self.default]
        reaches_further = any(not channel.local for channel in on)
        previewing = frozenset(channel.name for channel in on[1:] if channel.local and reaches_further)
        playing = frozenset(channel.name for channel in on if channel.sends_voice)
        return ActiveChannels(tuple(channel.name for channel in on), previewing, state, now, playing)

    def caveat(self, tx: Tx, now: datetime) -> str:
        """What a receipt adds while nothing reaches further than this machine."""
        if self.lineup(tx, now).names != (self.default.name,):
            return ""
        return "No channel is on, so it shows only on the server's desktop and terminal."
