"""Scheduling a job."""

from bellpull.agent.turns.budget import Budget
from bellpull.core.callers import Role
from bellpull.core.operations import Call, operation
from bellpull.core.zone import zone_caveat
from bellpull.notices.pacing import Season
from bellpull.scheduling.jobs.kind import FAILURE_TOLD, JobKind
from bellpull.scheduling.jobs.schemas import JobArguments, NewJob
from bellpull.scheduling.triggers import cadence, editing, rewinding, store
from bellpull.scheduling.triggers.models import Trigger
from bellpull.scheduling.triggers.scheduler import Scheduler
from bellpull.scheduling.triggers.views import next_due_sentence, view

_RESTING = "Jobs rest during a season, so it will not run until this one ends."


class JobOperations:
    def __init__(self, scheduler: Scheduler, has_agent: bool) -> None:
        self._scheduler = scheduler
        self._has_agent = has_agent

    def _recall(self, call: Call, public_id: str) -> NewJob:
        job = editing.find_for_editing(call, self._scheduler, public_id, JobKind.name)
        return self._receipt(call, job, f"It was scheduled before, and is {job.state}.")

    @operation(Role.ASSISTANT, recall=_recall)
    def schedule_job(self, call: Call, args: JobArguments) -> NewJob:
        """Have the agent woken with a prompt, once or repeatedly. For fixed words, use schedule_reminder.

        Details: only what it sends by notify_user reaches the owner. Change or cancel a job with manage_trigger.
        """
        schedule = editing.read_phrase(call, args.when)
        cadence.require_gaps(schedule, call.now)
        blank = store.blank(call, JobKind.name, args.prompt)._replace(
            details=None if self._has_agent else {FAILURE_TOLD: True}
        )
        blank = rewinding.with_phrase(call, blank, args.when)
        job = store.create(call, blank.with_schedule(schedule, call.now), f"Set to {schedule.description}")
        return self._receipt(call, job, f"Job set to run {schedule.description}.", schedule.assumed)

    def _receipt(self, call: Call, job: Trigger, opening: str, assumed: tuple[str, ...] = ()) -> NewJob:
        shown, schedule = view(call, self._scheduler, job), job.load_schedule()
        words = [opening, next_due_sentence(self._scheduler, shown), *assumed]
        if shown.next and schedule:
            words += [
                _RESTING if Season.load(call.tx).since else "",
                cadence.budget_caveat(schedule, call.now, Budget.load(call.tx).max_turns_per_day),
                zone_caveat(call.tx, for_owner=call.caller.is_owner),
            ]
        return NewJob(**vars(shown), assumed=list(assumed), sentence=" ".join(filter(None, words)))
