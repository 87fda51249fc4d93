"""The evening's one gentle line."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

from sqlalchemy import select

from bellpull.assistant.journal.days import today_of
from bellpull.assistant.journal.operations import NUDGE
from bellpull.assistant.journal.rest_days import RestDays
from bellpull.assistant.journal.tables import entries
from bellpull.core.callers import BELLPULL
from bellpull.core.db.database import Tx
from bellpull.core.text.times import wall_instant
from bellpull.core.zone import owner_zone
from bellpull.notices import ledger
from bellpull.notices.models import NoticeClass, NoticeDraft
from bellpull.notices.pacing import Pacing, Season
from bellpull.scheduling.triggers.builtin import BuiltIn
from bellpull.scheduling.triggers.models import Due, Fired, Skipped, Trigger, TriggerState

LINE = "If something from today is worth keeping, your journal is open."
# After this long, or at midnight, its moment has gone.
LASTS = timedelta(hours=2)


class NudgeKind(BuiltIn):
    name, label, defaults = NUDGE, "Reflection nudge", {"time": "21:00"}
    closes_the_day = True

    def fire(self, tx: Tx, dues: Sequence[Due], now: datetime) -> Sequence[Fired]:
        return [_nudge(tx, due.at, now) for due in dues]

    def switched(self, tx: Tx, trigger: Trigger, now: datetime) -> None:
        if trigger.state is TriggerState.OFF:
            ledger.withdraw(tx, NUDGE, now, "The nudge was switched off.")


def _nudge(tx: Tx, due: datetime, now: datetime) -> Fired:
    day = today_of(tx, due)
    expires_at = min(due + LASTS, wall_instant(day + timedelta(days=1), time(0), owner_zone(tx)))
    if now >= expires_at:
        return Fired(skipped=Skipped.LATE)
    if Season.load(tx).since:
        return Fired(skipped=Skipped.SEASON)
    if RestDays.load(tx).cover(day):
        return Fired(skipped=Skipped.NEEDLESS, note="it was a rest day")
    if _has_entry(tx, day):
        return Fired(skipped=Skipped.NEEDLESS, note="the day had an entry")
    draft = NoticeDraft(
        source=BELLPULL,
        notice_class=NoticeClass.NORMAL,
        kind="nudge",
        text=LINE,
        subject=NUDGE,
        expires_at=expires_at,
        passes_quiet=Pacing.load(tx).quiet_at(due, owner_zone(tx)),
    )
    return Fired(ledger.accept(tx, draft, now).seq)


def _has_entry(tx: Tx, day: date) -> bool:
    return tx.execute(select(entries.c.seq).where(entries.c.day == day).limit(1)).first() is not None
