"""The operations that mark notices as read and reminders as done, and list the reminders that are not."""

from collections.abc import Sequence

from sqlalchemy import func, select

from bellpull.core.callers import Role
from bellpull.core.errors import Invalid, NotFound
from bellpull.core.ids import number_of
from bellpull.core.operations import Call, operation
from bellpull.core.operations.explain import text_for
from bellpull.core.operations.fields import Arguments
from bellpull.core.text.display import counted
from bellpull.inbox.operations.replies import find_notice
from bellpull.inbox.schemas import AcknowledgeArguments, Acknowledged, UndoneReminder, UndoneReminders
from bellpull.notices import deliveries, unread
from bellpull.notices.models import NoticeShape, notice_id
from bellpull.notices.sources import match_source
from bellpull.notices.tables import notices
from bellpull.scheduling.reminders import rings
from bellpull.scheduling.reminders.finishing import Finished, finish
from bellpull.scheduling.reminders.notice import PREFIX as REMINDER_PREFIX
from bellpull.scheduling.triggers.scheduler import Scheduler

_UNDO_PREFIX = "undo"
MOST_LISTED = 100
# Each edit counts toward a service's limits, so marking many notices at once closes only the newest messages.
MOST_CLOSED = 10


class AcknowledgeOperations:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler

    @operation(Role.ASSISTANT)
    def acknowledge(self, call: Call, args: AcknowledgeArguments) -> Acknowledged:
        """Mark a notice as dealt with, or a reminder's present occurrence as done, so that it rings no more.

        A series goes on. `source` and `all` leave reminders and cards as they are.
        """
        if args.undo:
            return _undo(call, args.undo)
        number = unread.begin(call.tx, call.now)
        if ids := [args.id] if args.id else args.ids:
            read, reminders = self._mark_each(call, number, ids)
        else:
            read, reminders = _mark_many(call, number, args), []
        # An agent's word is not enough to keep a notice from the owner.
        withdrawn = unread.withdraw_unsent(call.tx, number, call.now) if call.caller.is_owner else 0
        count = read + sum(each.changed for each in reminders)
        can_undo = count and not any(each.final for each in reminders)
        return Acknowledged(
            count=count,
            undo=f"{_UNDO_PREFIX}{number}" if can_undo else None,
            sentence=_sentence(read, withdrawn, reminders),
        )

    def _mark_each(self, call: Call, number: int, ids: list[str]) -> tuple[int, list[Finished]]:
        seqs, sent_in = [], []
        # For each reminder, the latest of its rings that was named, or None if the reminder itself was.
        named: dict[str, int | None] = {each.lower(): None for each in ids if number_of(each, REMINDER_PREFIX)}
        for notice in sorted(find_notice(call.tx, each) for each in ids if each.lower() not in named):
            if notice.shape is not NoticeShape.RING or not notice.subject:
                seqs.append(notice.seq)
                sent_in.append(notice.message_id)
            elif named.get(notice.subject, 0) is not None:
                named[notice.subject] = notice.seq
        read = unread.mark(call.tx, number, notices.c.seq.in_(seqs), unread.IS_UNREAD.is_(True))
        _close_messages(call, sent_in)
        return read, [finish(call, self._scheduler, each, ring, number) for each, ring in named.items()]

    @operation(Role.ASSISTANT, read_only=True)
    def undone_reminders(self, call: Call, args: Arguments) -> UndoneReminders:
        """List the reminders that have rung and are not done, newest first.

        One that does not repeat until it is done is listed for a week.
        """
        rows, zone = rings.undone(call.tx, call.now, MOST_LISTED + 1), call.zone
        listed = [
            UndoneReminder(
                id=f"{REMINDER_PREFIX}{row.trigger_seq}",
                text=text_for(call.caller, row.text),
                source=row.source,
                rang_at=row.rang_at.astimezone(zone),
                again_at=row.again_at and row.again_at.astimezone(zone),
            )
            for row in rows[:MOST_LISTED]
        ]
        return UndoneReminders(reminders=listed, more=len(rows) > MOST_LISTED)


def _close_messages(call: Call, message_ids: Sequence[str | None]) -> None:
    """Take the buttons off those of these messages that have nothing unread left, wherever they were sent."""
    for message_id in dict.fromkeys(filter(None, message_ids)) if call.caller.is_owner else ():
        members = select(func.min(notices.c.seq)).where(notices.c.message_id == message_id)
        if call.tx.execute(members.where(unread.IS_UNREAD.is_(True))).scalar() is None:
            first = notice_id(call.tx.execute(members).scalar_one())
            deliveries.amend_sent(call.tx, first, [message_id], "Marked as read.", call.now)


def _mark_many(call: Call, number: int, args: AcknowledgeArguments) -> int:
    up_to = call.tx.execute(select(func.max(notices.c.seq))).scalar() or 0
    if args.up_to:
        if (seen := number_of(args.up_to, "n")) is None:
            raise Invalid("`up_to` is not a notice's id.", "Pass the id of the newest that you saw, such as n42.")
        up_to = min(up_to, seen)
    covered = [notices.c.seq <= up_to, unread.IS_UNREAD]
    if args.source is not None:
        covered.append(notices.c.source == (match_source(call.tx, args.source) or args.source))
    newest = select(notices.c.message_id).where(*covered).order_by(notices.c.seq.desc()).limit(MOST_LISTED)
    sent_in = list(dict.fromkeys(filter(None, call.tx.execute(newest).scalars())))
    count = unread.mark_all(call.tx, number, up_to) if args.source is None else unread.mark(call.tx, number, *covered)
    _close_messages(call, sent_in[:MOST_CLOSED])
    return count


def _undo(call: Call, token: str) -> Acknowledged:
    if not unread.undo(call.tx, number_of(token, _UNDO_PREFIX) or 0, call.now):
        raise NotFound(f"There is nothing to undo under {token!r}.", "It may have been undone already.")
    call.tx.hint(rings.RINGS)
    return Acknowledged(count=0, undo=None, sentence="Undone.")


def _sentence(read: int, withdrawn: int, reminders: list[Finished]) -> str:
    words = [f"Marked {counted(read, 'notice')} as read."] if read else []
    if read and withdrawn:
        words.append(f"{withdrawn:,} that had not left will not be sent.")
    if len(reminders) == 1:
        words.append(reminders[0].sentence)
    else:
        words += [f"{each.id}: {each.sentence}" for each in reminders]
    return " ".join(words) or "Nothing there was unread."
