"""Health checks for notices."""

from collections.abc import Callable
from datetime import datetime, timedelta

from sqlalchemy import func, select

from bellpull.core.checks import MOST_COUNTED, Check, CheckContext, count_of
from bellpull.core.db.database import Tx
from bellpull.core.text.display import counted
from bellpull.notices.active_channels import BROKEN_AFTER, ChannelFailure, Channels
from bellpull.notices.daily_quota import EDITS_SHARE, DailyQuotas
from bellpull.notices.models import NoticeStatus, notice_id
from bellpull.notices.pacing import Pacing
from bellpull.notices.tables import IS_BEING_SPOKEN, IS_HELD_BY_CARD_CAP, IS_QUEUED, events, notices, setbacks

STUCK = timedelta(minutes=5)
MOST_NAMED = 10
_QUEUE = (
    select(notices.c.seq)
    .where(IS_QUEUED, ~IS_BEING_SPOKEN)
    .order_by(notices.c.notice_class, notices.c.seq)
    .limit(MOST_COUNTED)
    .subquery()
)
_SET_ASIDE = (
    select(notices.c.seq, setbacks.c.channel)
    .where(setbacks.c.notice_seq == notices.c.seq, setbacks.c.aside, IS_QUEUED)
    .order_by(notices.c.seq)
    .limit(MOST_COUNTED)
)


def check_outbox(awake_for: Callable[[datetime], timedelta], tx: Tx, context: CheckContext) -> Check:
    """Reports a stuck queue. A hold is no fault, so a notice's wait counts from when its last hold ended."""
    row = tx.execute(select(func.count().label("queued"), func.min(_QUEUE.c.seq).label("oldest"))).one()
    queued, oldest = row.queued, row.oldest
    accepted = tx.execute(select(func.max(notices.c.seq))).scalar() or 0
    figures: dict[str, int | float] = {"queued": queued, "oldest_unsent_seconds": 0, "accepted": accepted}
    capped = figures["cards_held"] = count_of(tx, select(notices.c.seq).where(IS_HELD_BY_CARD_CAP))
    unseen = (
        f"The hourly cap is holding back {counted(capped, 'card')} that you have not seen. "
        "`bellpull pending` lists them, and each answer frees a place."
    )
    problems = [unseen] if capped else []
    if not queued:
        summary = f"{counted(capped, 'card')} held" if capped else "nothing waits to leave"
        return Check(summary=summary, problems=problems, figures=figures)
    its = events.c.notice_seq == oldest
    held = tx.execute(select(func.max(events.c.seq)).where(its, events.c.status != NoticeStatus.QUEUED)).scalar() or 0
    freed = tx.execute(select(func.min(events.c.at)).where(its, events.c.seq > held)).scalar() or context.now
    figures["oldest_unsent_seconds"] = max(int((context.now - freed).total_seconds()), 0)
    problem = (
        f"The oldest unsent message has waited {context.since(freed)} to leave, with {queued:,} in the queue. "
        "Nothing is lost; `bellpull channels test` shows what is in the way."
    )
    stuck = min(context.now - freed, awake_for(context.now)) > STUCK
    return Check(
        summary=f"{queued:,} waiting to leave", problems=[*problems, problem] if stuck else problems, figures=figures
    )


def _describe_failure(name: str, failure: ChannelFailure, context: CheckContext) -> str:
    cause = context.detail(failure.cause)
    # With nothing to send it is not tried, so it may have recovered long ago.
    if context.now > failure.retry_at + BROKEN_AFTER:
        return (
            f"The channel {name} failed when it was last tried, {context.since(failure.failed_at)} ago{cause}. "
            "`bellpull channels test` shows whether it works again."
        )
    return (
        f"The channel {name} has been failing for {context.since(failure.since)}{cause}. "
        "It is still tried; put it right, then run `bellpull channels test`."
    )


def check_channels(channels: Channels, tx: Tx, context: CheckContext) -> Check:
    active = channels.active(tx, context.now)
    failures = {name: failure for name in active.delivering if (failure := active.failure(name))}
    # A short wait that the service asked for is no fault.
    failing = {name: each for name, each in failures.items() if not each.rate_limited or each.broken(context.now)}
    problems = [_describe_failure(name, failure, context) for name, failure in failing.items()]
    if aside := tx.execute(_SET_ASIDE).all():
        ids = ", ".join(f"{notice_id(row.seq)} on {row.channel}" for row in aside[:MOST_NAMED])
        problems.append(
            f"{counted(len(aside), 'notice')} had to be set aside{context.detail(ids)}, since the channel fails on "
            "each while it takes others. Each is still tried; `bellpull explain` shows its text and the cause."
        )
    only_local = active.names == (channels.default.name,)
    working = f"{len(active.delivering) - len(failing)} of {len(active.delivering)} without trouble"
    if Pacing.load(tx).escalate_minutes and sum(not each.local for each in active.by_name.values()) < 2:
        working += "; `escalate_minutes` needs a second channel"
    quotas = DailyQuotas.load(tx)
    for name, use in quotas.by_channel.items():
        if quotas.stopped_until(name, EDITS_SHARE, context.now):
            working += f"; {name} has used {use.used} of today's {use.quota} messages"
    return Check(
        summary="none is on, so messages show only on this machine" if only_local else working,
        problems=problems,
        figures={name: int(name in failing) for name in active.delivering},
    )
