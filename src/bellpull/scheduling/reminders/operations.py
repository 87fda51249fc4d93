"""Setting, snoozing, cancelling and listing reminders."""

import re
from datetime import timedelta

from bellpull.agent.turns.budget import Budget
from bellpull.core.callers import Role
from bellpull.core.errors import Conflict, Invalid
from bellpull.core.operations import Call, operation
from bellpull.core.text.display import counted
from bellpull.core.text.times import read_duration
from bellpull.core.zone import zone_caveat
from bellpull.notices import ledger
from bellpull.notices.active_channels import Channels
from bellpull.scheduling.reminders import conditions, rings
from bellpull.scheduling.reminders.condition_changes import ConditionJudges, with_condition
from bellpull.scheduling.reminders.kind import ReminderKind
from bellpull.scheduling.reminders.pending import pending
from bellpull.scheduling.reminders.schemas import (
    NewReminder,
    PreviewArguments,
    Reminder,
    ReminderId,
    ReminderPage,
    ReminderPreview,
    ScheduleArguments,
    SnoozeArguments,
)
from bellpull.scheduling.reminders.weather_words import read_weather
from bellpull.scheduling.triggers import cadence, editing, rewinding, store
from bellpull.scheduling.triggers.models import Trigger, TriggerAction, TriggerState
from bellpull.scheduling.triggers.scheduler import Scheduler
from bellpull.scheduling.triggers.schemas import PageArguments
from bellpull.scheduling.triggers.views import SHOWN_TIMES, next_due_sentence, shown_schedule, view
from bellpull.when import Schedule


class ReminderOperations:
    def __init__(self, scheduler: Scheduler, channels: Channels, judges: ConditionJudges) -> None:
        self._judges = judges
        self._scheduler = scheduler
        self._channels = channels

    def _recall(self, call: Call, public_id: str) -> NewReminder:
        trigger = self._find(call, public_id)
        return NewReminder(**vars(self._receipt(call, trigger, f"It was set before, and is {trigger.state}.")))

    @operation(Role.ASSISTANT, recall=_recall)
    def schedule_reminder(self, call: Call, args: ScheduleArguments) -> NewReminder:
        """Remind the owner of something at a time, once or repeatedly. Confirm the times that the result gives.

        Details: it rings in quiet hours and seasons too, and late rather than never.
        """
        schedule = editing.read_phrase(call, args.when) if args.when else None
        blank = store.blank(call, ReminderKind.name, args.text)._replace(
            passes_snooze=editing.current_snooze_start(call)
        )
        blank = rewinding.with_phrase(call, blank, args.when)
        if args.repeat_until_done:
            blank = blank.with_details({rings.REPEAT: args.repeat_until_done})
        if args.condition:
            return self._set_condition(call, blank, schedule, args.condition, args.wait or not schedule)
        assert schedule is not None
        trigger = store.create(call, blank.with_schedule(schedule, call.now), f"Set to {schedule.description}")
        opening = f"Set to ring {schedule.description}." if schedule.recurring else "Set."
        return NewReminder(**vars(self._receipt(call, trigger, opening, schedule.assumed)))

    def _set_condition(
        self, call: Call, blank: Trigger, schedule: Schedule | None, condition: str, wait: bool
    ) -> NewReminder:
        weather = read_weather(condition)
        blank = with_condition(call, blank, condition, wait)
        start = conditions.outside_quiet(call.tx, call.now)
        timed = blank.with_schedule(schedule, call.now) if schedule else blank._replace(next_at=start)
        if wait:
            since = f"{'Starting' if schedule.recurring else 'From'} {schedule.description}" if schedule else "From now"
            terms = f"{since}, it waits until this is so, checking outside quiet hours: {condition}"
        else:
            assert schedule is not None
            terms = f"It rings {schedule.description} only if this is so: {condition}"
        trigger = store.create(call, timed, f"Set to {schedule.description if schedule else 'wait'}, with a condition,")
        words = [f"Set. {terms.rstrip('.')}.", self._judges.describe(call, trigger)]
        if schedule and not weather:
            words.append(cadence.budget_caveat(schedule, call.now, Budget.load(call.tx).max_turns_per_day))
        assumed = (*(schedule.assumed if schedule else ()), *(weather.assumed if weather else ()))
        return NewReminder(**vars(self._receipt(call, trigger, " ".join(filter(None, words)), assumed)))

    @operation(Role.ASSISTANT)
    def snooze_reminder(self, call: Call, args: SnoozeArguments) -> Reminder:
        """Ring a reminder once more, whether or not it has rung. A pending one-off moves; a series never shifts."""
        trigger = self._find(call, args.id)
        if trigger.state in (TriggerState.PAUSED, TriggerState.CANCELLED):
            hint = "Resume it first." if trigger.state is TriggerState.PAUSED else "Set a new reminder."
            raise Conflict(f"{args.id} is {trigger.state}, so it would not ring.", hint)
        schedule = editing.read_phrase(call, _from_now(args.when))
        if schedule.recurring:
            raise Invalid("A snooze takes one time, not a series.", "To change the series, edit the reminder.")
        if trigger.ended_at:
            store.require_room(call)
        if not (trigger.recurring and conditions.waits(trigger)):
            trigger = conditions.cancel_check(call.tx, trigger, call.now, "snoozed")
        snoozed, passes = trigger._replace(state=TriggerState.ACTIVE, ended_at=None), editing.current_snooze_start(call)
        if trigger.recurring:
            snoozed = snoozed._replace(extra_at=schedule.upcoming(call.now, 1)[0], extra_passes_snooze=passes)
        else:
            snoozed = snoozed.with_schedule(schedule, call.now)._replace(passes_snooze=passes)
            if trigger.ended_at:  # Its condition has been checked already.
                repeat = trigger.detail(rings.REPEAT)
                snoozed = snoozed._replace(details={rings.REPEAT: repeat} if repeat else None)
            snoozed = rewinding.with_phrase(call, snoozed, _from_now(args.when))
        ledger.withdraw(call.tx, self._scheduler.id_of(trigger), call.now, "The reminder was snoozed.")
        sentence = f"Snoozed to {schedule.description} by {call.caller.source}."
        revised = store.revise(call.tx, snoozed, call.now, sentence, is_snooze=True)
        instead = ", in place of its earlier snooze" if trigger.extra_at else ""
        opening = f"It will also ring {schedule.description}{instead}." if trigger.recurring else ""
        if conditions.condition_of(trigger):
            judged = not trigger.recurring and not trigger.ended_at
            opening += " Its condition still applies." if judged else " That ring does not depend on its condition."
        receipt = self._receipt(call, revised, f"Snoozed. {opening.strip()}".strip(), schedule.assumed)
        rings.forget(call.tx, trigger, receipt.sentence, call.now)
        return receipt

    @operation(Role.ASSISTANT)
    def cancel_reminder(self, call: Call, args: ReminderId) -> Reminder:
        """Cancel a reminder or a whole series. Details: any ring of it that is still held is withdrawn."""
        trigger = self._find(call, args.id)
        if trigger.state is not TriggerState.CANCELLED:
            trigger = editing.switch(call, self._scheduler, trigger, TriggerAction.CANCEL)
        return self._receipt(call, trigger, "Cancelled.")

    @operation(Role.ROUTINE, read_only=True)
    def list_reminders(self, call: Call, args: PageArguments) -> ReminderPage:
        """List the pending reminders, soonest first. Paused ones are in `triggers`."""
        found = pending(call.tx, args.position(2), args.limit + 1)
        page = found[: args.limit]
        return ReminderPage(
            reminders=[view(call, self._scheduler, trigger) for _, trigger in page],
            cursor=".".join(map(str, page[-1][0])) if len(found) > args.limit else None,
        )

    def _find(self, call: Call, public_id: str) -> Trigger:
        return editing.find_for_editing(call, self._scheduler, public_id, ReminderKind.name)

    def _receipt(self, call: Call, trigger: Trigger, opening: str, assumed: tuple[str, ...] = ()) -> Reminder:
        shown = view(call, self._scheduler, trigger)
        words = [opening, next_due_sentence(self._scheduler, shown), *assumed]
        if shown.next and (minutes := trigger.detail(rings.REPEAT)):
            every = counted(minutes, "minute") if minutes % 60 else counted(minutes // 60, "hour")
            words.append(f"Until it is done, it rings again after {every}, up to {rings.MOST_REPEATS} times.")
        if shown.next:
            words += [self._channels.caveat(call.tx), zone_caveat(call.tx, for_owner=call.caller.is_owner)]
        return Reminder(**vars(shown), assumed=list(assumed), sentence=" ".join(filter(None, words)))


def _from_now(when: str) -> str:
    """Turn a bare length, such as `10m` or `for an hour`, into a time phrase."""
    try:
        length = read_duration(when) if re.search("[a-z]", when, re.IGNORECASE) else None
    except ValueError:
        return when
    # Days and longer follow the wall clock, so they are left for `parse`.
    return f"in {length.total_seconds():.0f} seconds" if length and length < timedelta(days=1) else when


class PreviewOperations:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler

    @operation(Role.OWNER, read_only=True)
    def preview_reminder(self, call: Call, args: PreviewArguments) -> ReminderPreview:
        """Show how a time phrase and a condition would be read. It stores nothing."""
        edited = self._scheduler.find(call.tx, args.id) if args.id else None
        schedule = shown_schedule(call, edited) if edited else None
        if args.when and not (schedule and args.when == schedule.description):
            schedule = editing.read_phrase(call, args.when, schedule)
        weather = read_weather(args.condition) if args.condition else None
        assumed = [
            *(schedule.assumed if schedule else ()),
            *(weather.assumed if weather else ()),
            zone_caveat(call.tx, for_owner=call.caller.is_owner),
        ]
        return ReminderPreview(
            description=schedule.description if schedule else None,
            timezone=str(call.zone),
            next=[at.astimezone(call.zone) for at in schedule.upcoming(call.now, SHOWN_TIMES)] if schedule else [],
            assumed=list(filter(None, assumed)),
            by_weather=weather is not None,
        )
