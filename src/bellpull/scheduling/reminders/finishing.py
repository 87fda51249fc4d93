"""Marks a reminder's present occurrence as done."""

from typing import NamedTuple

from sqlalchemy import select

from bellpull.core.db.database import Tx
from bellpull.core.operations import Call
from bellpull.notices import unread
from bellpull.notices.tables import notices
from bellpull.scheduling.reminders import rings
from bellpull.scheduling.reminders.kind import ReminderKind
from bellpull.scheduling.triggers import editing, store
from bellpull.scheduling.triggers.models import Trigger, TriggerAction, TriggerState
from bellpull.scheduling.triggers.occurrences import awaits_condition, ended_if_finished
from bellpull.scheduling.triggers.scheduler import Scheduler
from bellpull.scheduling.triggers.tables import revisions


class Finished(NamedTuple):
    id: str
    sentence: str
    changed: bool
    # A ring that was still to come has been cancelled, which cannot be undone.
    final: bool = False


def finish(call: Call, scheduler: Scheduler, public_id: str, ring_seq: int | None, acknowledgement: int) -> Finished:
    """`ring_seq` is the notice that the owner answered, if any. An earlier occurrence's leaves the present one open."""
    trigger = editing.find_for_editing(call, scheduler, public_id, ReminderKind.name)
    finished = _finish(call, scheduler, trigger, ring_seq, acknowledgement)
    if finished.changed:
        rings.close_messages(call.tx, trigger, finished.sentence, call.now)
    return finished


def _finish(call: Call, scheduler: Scheduler, trigger: Trigger, ring_seq: int | None, acknowledgement: int) -> Finished:
    tx, public_id = call.tx, scheduler.id_of(trigger)
    present = rings.present(tx, trigger)
    if present and ring_seq and ring_seq < present.first_seq and rings.is_repeating(tx, trigger):
        return Finished(public_id, "That was an earlier ring. Its latest is still not done.", False)
    marked = bool(present and unread.mark(tx, acknowledgement, notices.c.seq == present.notice_seq))
    if trigger.state is not TriggerState.ACTIVE:
        return Finished(public_id, "Done.", marked)
    if trigger.recurring and trigger.extra_at and present is None:
        dropped = ended_if_finished(trigger._replace(extra_at=None), call.now)
        store.revise(tx, dropped, call.now, f"Marked as done by {call.caller.source}, which ended its snooze.")
        return Finished(public_id, "Done. Its snooze will not ring, and the series goes on.", True, final=True)
    if not trigger.recurring and (awaits_condition(trigger) or _was_snoozed_last(tx, trigger)):
        editing.switch(call, scheduler, trigger, TriggerAction.CANCEL)
        return Finished(public_id, "Done. It will not ring again.", True, final=True)
    if present is None and ring_seq is None:
        return Finished(public_id, "It has not rung yet, so it still will. Cancel it if it should not.", False)
    if trigger.recurring:
        snooze = ", and its snooze will still ring" if trigger.extra_at else ""
        return Finished(public_id, f"Done. The series goes on{snooze}.", marked)
    return Finished(public_id, "Done. It has been edited since this ring, and will ring as edited.", marked)


def _was_snoozed_last(tx: Tx, trigger: Trigger) -> bool:
    latest = revisions.c.trigger_seq == trigger.seq, revisions.c.version == trigger.version
    return bool(tx.execute(select(revisions.c.is_snooze).where(*latest)).scalar())
