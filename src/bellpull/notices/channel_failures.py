"""Keeps track of failing channels, and tells the owner about a broken one."""

from datetime import datetime

from sqlalchemy import update

from bellpull.core.db.database import Tx
from bellpull.core.interfaces.channel import SendResult, SendStatus
from bellpull.notices import ledger, queue
from bellpull.notices.active_channels import ActiveChannels, ChannelState, worsened
from bellpull.notices.models import OUTBOX, NoticeShape
from bellpull.notices.tables import IS_QUEUED, Skip, notices

_GATHER = (
    update(notices).where(IS_QUEUED, ~notices.c.gathered, notices.c.shape == NoticeShape.LINE).values(gathered=True)
)


def note_attempt(tx: Tx, name: str, now: datetime) -> None:
    state = ChannelState.load(tx)
    trouble = state.troubles.get(name)
    if trouble and trouble.lapsed(now):
        state.with_trouble(tx, name, None)
    elif trouble and trouble.broken(now):
        # The next channel carries on meanwhile, in case this one hangs.
        state.with_trouble(tx, name, trouble.while_probed(now))
        tx.hint(OUTBOX)


def note_outcome(tx: Tx, name: str, outcome: SendResult, began: datetime, now: datetime) -> None:
    state = ChannelState.load(tx)
    if outcome.status not in (SendStatus.SENT, SendStatus.REJECTED):
        state.with_trouble(tx, name, worsened(state.troubles.get(name), outcome, began, now))
        tx.hint(OUTBOX)
    elif name in state.troubles:
        state.with_trouble(tx, name, None)
        ledger.withdraw(tx, _subject(name), now)
        tx.hint(OUTBOX)


def note_failed_trial(tx: Tx, name: str, now: datetime) -> None:
    state = ChannelState.load(tx)
    if trouble := state.troubles.get(name):
        state.with_trouble(tx, name, trouble.after_trial(now))


def gather_queue(tx: Tx) -> None:
    """What is queued now has had to wait, so it will leave as a digest."""
    tx.execute(_GATHER)


def raise_alarms(tx: Tx, lineup: ActiveChannels, through: str) -> None:
    """Tell the owner, once for each run of failures, about each broken channel but this one."""
    for name in lineup.delivering:
        trouble = lineup.state.troubles.get(name)
        if name == through or trouble is None or trouble.alarmed or not trouble.passed_over(lineup.now):
            continue
        ChannelState.load(tx).with_trouble(tx, name, trouble.model_copy(update={"alarmed": True}))
        text = (
            f"The channel `{name}` is broken: {trouble.cause}. Nothing is lost, and it is still being tried. "
            "Check it with `bellpull channels test`."
        )
        alarm = ledger.raise_alarm(tx, text, lineup.now, _subject(name))
        queue.skip(tx, [alarm], name, Skip.BROKEN)


def _subject(name: str) -> str:
    return f"channel {name}"
