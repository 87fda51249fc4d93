"""What the briefs and the heartbeat share: each occurrence queues a turn, which may send one report."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from bellpull.agent.turns import queue
from bellpull.agent.turns.models import Turn
from bellpull.assistant.briefs.report_items import ReportItem
from bellpull.core.callers import BELLPULL, Role
from bellpull.core.db.database import Tx
from bellpull.core.db.stored_state import StoredState
from bellpull.core.text.display import cut
from bellpull.notices import ledger
from bellpull.notices.models import NoticeClass, NoticeDraft, NoticeShape, notice_id
from bellpull.notices.pacing import Season
from bellpull.notices.seasons import SeasonFollower
from bellpull.scheduling.triggers import store
from bellpull.scheduling.triggers.builtin import SEQS, BuiltInKind
from bellpull.scheduling.triggers.models import DueTrigger, OccurrenceResult, SkipReason, Trigger, TriggerState

REFERENCE_CHARACTERS = 80


class ReportTriggerKind(BuiltInKind):
    """A built-in trigger whose work is done by a turn."""

    def queue_turn(self, tx: Tx, kind: str, due: DueTrigger, within: timedelta, now: datetime) -> OccurrenceResult:
        source, details = f"agent@{self.name}", {"due": due.at.isoformat()}
        turn = Turn(kind, Role.ROUTINE, source, self.label, self.name, details=details, expires_at=due.at + within)
        queue.enqueue(tx, turn, now)
        return OccurrenceResult()

    def switched(self, tx: Tx, trigger: Trigger, now: datetime) -> None:
        if trigger.state is TriggerState.OFF:
            for turn in queue.cancel(tx, self.name, now, "It was switched off."):
                record_result(tx, turn, OccurrenceResult(skipped=SkipReason.PAUSED, note="it was switched off"))
            ledger.withdraw(tx, self.name, now, "It was switched off.")


def due_of(turn: Turn) -> datetime:
    return datetime.fromisoformat(turn.details["due"])


def record_result(tx: Tx, turn: Turn, fired: OccurrenceResult) -> str:
    """Store the result of a turn's occurrence, and return it as a sentence."""
    store.conclude(tx, SEQS[turn.subject or ""], due_of(turn), fired)
    opening = f"Reported as {notice_id(fired.notice_seq)}" if fired.notice_seq else "Nothing was sent"
    return f"{opening}: {fired.note or fired.skipped}."


def report_draft(
    turn: Turn, title: str, text: str, items: Sequence[ReportItem], expires_at: datetime, *, passes_quiet: bool = False
) -> NoticeDraft:
    return NoticeDraft(
        source=BELLPULL,
        notice_class=NoticeClass.NORMAL,
        shape=NoticeShape.REPORT,
        kind=turn.purpose,
        subject=turn.subject,
        title=title,
        text=text,
        refs=[(item.id, cut(item.plain, REFERENCE_CHARACTERS)) for item in items],
        expires_at=expires_at,
        passes_quiet=passes_quiet,
    )


class _LastSeason(StoredState):
    stored_as = "last season"

    ended_at: datetime | None = None


class SeasonEndRecorder(SeasonFollower):
    def ended(self, tx: Tx, since: datetime, now: datetime) -> None:
        _LastSeason.load(tx).change(tx, ended_at=now)


def after_last_season(tx: Tx, since: datetime, now: datetime) -> datetime:
    """Move the start of a period forward so that it includes no part of a season."""
    return now if Season.load(tx).since else max(since, _LastSeason.load(tx).ended_at or since)
