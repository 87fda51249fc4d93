"""The evening reminder to write a journal entry, and the rest days on which it is not sent."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

from bellpull.assistant.journal import store
from bellpull.assistant.journal.days import today_of
from bellpull.assistant.journal.tables import entries
from bellpull.core.callers import BELLPULL
from bellpull.core.db.database import Tx
from bellpull.core.db.stored_state import StoredState
from bellpull.core.text.times import wall_instant
from bellpull.core.zone import owner_zone
from bellpull.notices import ledger
from bellpull.notices.models import NoticeClass, NoticeDraft
from bellpull.notices.pacing import Pacing, Season
from bellpull.scheduling.triggers.builtin import BuiltInKind
from bellpull.scheduling.triggers.models import DueTrigger, OccurrenceResult, SkipReason, Trigger, TriggerState

# The trigger's id, and the subject of its notices.
NUDGE = "reflection_nudge"
NUDGE_TEXT = "If something from today is worth keeping, your journal is open."
# It expires after this long, or at midnight.
LIFETIME = timedelta(hours=2)


class RestDays(StoredState):
    stored_as = "rest_days"

    weekdays: tuple[int, ...] = ()
    dates: tuple[date, ...] = ()

    def includes(self, day: date) -> bool:
        return day.weekday() in self.weekdays or day in self.dates


class NudgeKind(BuiltInKind):
    name, label, defaults = NUDGE, "Reflection nudge", {"time": "21:00"}
    evening_only = True

    def fire(self, tx: Tx, dues: Sequence[DueTrigger], now: datetime) -> Sequence[OccurrenceResult]:
        return [_nudge(tx, due.at, now) for due in dues]

    def switched(self, tx: Tx, trigger: Trigger, now: datetime) -> None:
        if trigger.state is TriggerState.OFF:
            ledger.withdraw(tx, NUDGE, now, "The nudge was switched off.")


def _nudge(tx: Tx, due: datetime, now: datetime) -> OccurrenceResult:
    day = today_of(tx, due)
    expires_at = min(due + LIFETIME, wall_instant(day + timedelta(days=1), time(0), owner_zone(tx)))
    if now >= expires_at:
        return OccurrenceResult(skipped=SkipReason.LATE)
    if Season.load(tx).since:
        return OccurrenceResult(skipped=SkipReason.SEASON)
    if RestDays.load(tx).includes(day):
        return OccurrenceResult(skipped=SkipReason.NEEDLESS, note="it was a rest day")
    if store.newest(tx, entries.c.day == day, limit=1):
        return OccurrenceResult(skipped=SkipReason.NEEDLESS, note="the day had an entry")
    draft = NoticeDraft(
        source=BELLPULL,
        notice_class=NoticeClass.NORMAL,
        kind="nudge",
        text=NUDGE_TEXT,
        subject=NUDGE,
        expires_at=expires_at,
        passes_quiet=Pacing.load(tx).quiet_at(due, owner_zone(tx)),
    )
    return OccurrenceResult(ledger.accept(tx, draft, now).seq)
