"""Records channels' failures and recoveries, and tells the owner about a broken channel."""

from datetime import datetime

from sqlalchemy import update

from bellpull.core.db.database import Tx
from bellpull.core.interfaces.channel import SendResult, SendStatus
from bellpull.notices import ledger, queue
from bellpull.notices.active_channels import ActiveChannels, ChannelState, after_failed_send
from bellpull.notices.models import OUTBOX, NoticeShape
from bellpull.notices.tables import IS_QUEUED, Skip, notices

_GATHER = (
    update(notices).where(IS_QUEUED, ~notices.c.gathered, notices.c.shape == NoticeShape.LINE).values(gathered=True)
)


def note_attempt(tx: Tx, name: str, now: datetime) -> None:
    """Record that an attempt is starting."""
    state = ChannelState.load(tx)
    failure = state.troubles.get(name)
    if failure and failure.is_stale(now):
        state.set_failure(tx, name, None)
    elif failure and failure.broken(now):
        # The next channel carries on meanwhile, in case this one hangs.
        state.set_failure(tx, name, failure.during_attempt(now))
        tx.hint(OUTBOX)


def note_result(tx: Tx, name: str, result: SendResult, began: datetime, now: datetime) -> None:
    state = ChannelState.load(tx)
    if result.status not in (SendStatus.SENT, SendStatus.REJECTED):
        state.set_failure(tx, name, after_failed_send(state.troubles.get(name), result, began, now))
        tx.hint(OUTBOX)
    elif name in state.troubles:
        state.set_failure(tx, name, None)
        ledger.withdraw(tx, _subject(name), now)
        tx.hint(OUTBOX)


def note_inconclusive(tx: Tx, name: str, now: datetime) -> None:
    """An attempt has ended without showing whether the channel works, so the next may follow at once."""
    state = ChannelState.load(tx)
    if failure := state.troubles.get(name):
        state.set_failure(tx, name, failure.model_copy(update={"retry_at": now}))


def note_failed_trial(tx: Tx, name: str, now: datetime) -> None:
    state = ChannelState.load(tx)
    if failure := state.troubles.get(name):
        state.set_failure(tx, name, failure.after_trial(now))


def gather_queue(tx: Tx) -> None:
    """Mark everything that is queued as delayed, so that it is sent as one digest."""
    tx.execute(_GATHER)


def raise_alarms(tx: Tx, active: ActiveChannels, through: str) -> None:
    """Raise one alarm for each outage of a channel, except that of `through`, which is about to send."""
    for name in active.delivering:
        failure = active.state.troubles.get(name)
        if name == through or failure is None or failure.alarmed or not failure.is_skipped(active.now):
            continue
        ChannelState.load(tx).set_failure(tx, name, failure.model_copy(update={"alarmed": True}))
        if name in active.state.unreadable:
            continue
        text = (
            f"The channel `{name}` is broken: {failure.cause}. Nothing is lost, and it is still being tried. "
            "Check it with `bellpull channels test`."
        )
        alarm = ledger.raise_alarm(tx, text, active.now, _subject(name))
        queue.skip(tx, [alarm], name, Skip.BROKEN)


def note_unreadable(tx: Tx, name: str, cause: str, now: datetime) -> None:
    """Raise an alarm about a channel whose messages cannot be read, unless this outage has had one."""
    state = ChannelState.load(tx)
    sending = state.troubles.get(name)
    if name in state.unreadable or (sending and sending.alarmed):
        return
    state.change(tx, unreadable=state.unreadable | {name})
    text = (
        f"bellpull cannot read `{name}`: {cause}. Taps and replies there do nothing for now, and it is still being "
        "tried. `bellpull pending` shows what waits for you."
    )
    ledger.raise_alarm(tx, text, now, f"reading {name}")


def note_readable(tx: Tx, name: str, now: datetime) -> None:
    state = ChannelState.load(tx)
    if name in state.unreadable:
        state.change(tx, unreadable=state.unreadable - {name})
        ledger.withdraw(tx, f"reading {name}", now)


def _subject(name: str) -> str:
    return f"channel {name}"
