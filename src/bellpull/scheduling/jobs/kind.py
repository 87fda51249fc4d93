"""What a job does when it is due, and the agent turn that runs it."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import select

from bellpull.agent.turns import budget, queue
from bellpull.agent.turns.kinds import Prompt, TurnEnding, TurnKind, TurnPlan
from bellpull.agent.turns.models import Turn, TurnFailure, TurnState
from bellpull.core.callers import BELLPULL, Role
from bellpull.core.db.database import Database, Tx
from bellpull.core.text.times import show_moment
from bellpull.core.zone import owner_zone
from bellpull.notices import ledger
from bellpull.notices.models import NoticeClass, NoticeDraft
from bellpull.notices.pacing import Pacing, Season
from bellpull.notices.seasons import SeasonFollower
from bellpull.scheduling.triggers import cadence, store
from bellpull.scheduling.triggers.models import (
    DueTrigger,
    OccurrenceResult,
    SkipReason,
    Trigger,
    TriggerAction,
    TriggerKind,
    TriggerState,
)
from bellpull.scheduling.triggers.tables import TRIGGER_ROWS, occurrences, triggers
from bellpull.when import Schedule

# In `details`: the owner has been told that it fails, so further failures are only recorded.
FAILURE_TOLD = "_told"
# How long a run may stay queued: enough for a used-up budget to renew.
LONGEST_WAIT = budget.WINDOW + timedelta(hours=1)

_NO_AGENT = "No agent is configured, so it will not run until `[agent]` is set in config.toml."
_SUPERSEDED = OccurrenceResult(skipped=SkipReason.SUPERSEDED, note="it had not started when the next run came due")
_RESTING = OccurrenceResult(skipped=SkipReason.SEASON)
_INSTRUCTIONS = """\
You are carrying out one run of a job that your owner scheduled. This run was due {due}.
Its schedule ({schedule}) exists already. Words such as "each Monday" in the task describe that schedule: \
do the task once, now, and schedule nothing.
Nobody reads your reply. Only what you send with notify_user reaches the owner, so send one complete message \
if there is something to tell, and none if there is not."""


class JobKind(TriggerKind):
    name, prefix = "job", "j"
    editable = True

    def __init__(self, has_agent: bool) -> None:
        self.caveat = "" if has_agent else _NO_AGENT

    def actions(self, tx: Tx, trigger: Trigger) -> list[TriggerAction]:
        if trigger.state is TriggerState.DONE and queue.unfinished(tx, self.id_of(trigger)):
            return [TriggerAction.CANCEL]
        return super().actions(tx, trigger)

    def check_schedule(self, schedule: Schedule, now: datetime) -> None:
        cadence.require_gaps(schedule, now)

    def fire(self, tx: Tx, dues: Sequence[DueTrigger], now: datetime) -> Sequence[OccurrenceResult]:
        return [self._queue(tx, trigger, at, now) for trigger, at in dues]

    def _queue(self, tx: Tx, job: Trigger, at: datetime, now: datetime) -> OccurrenceResult:
        if Season.load(tx).since:
            return _RESTING
        # An edit, a move or a change of the clocks can bring two runs together.
        if job.last_due and abs(at - job.last_due) < cadence.LEAST_GAP:
            return OccurrenceResult(
                skipped=SkipReason.NEEDLESS, note="the run before it was due under 15 minutes earlier"
            )
        job_id, schedule = self.id_of(job), job.load_schedule()
        assert schedule is not None
        for turn in queue.unfinished(tx, job_id):
            if turn.state is TurnState.QUEUED:
                queue.change(tx, turn, state=TurnState.CANCELLED, account="A later run took its place.", ended_at=now)
                store.conclude(tx, job.seq, _due(turn), _SUPERSEDED)
        run = Turn(
            JobRun.name,
            Role.ROUTINE,
            f"{job_id}@job",
            job.text,
            subject=job_id,
            details={"job": job.seq, "due": at.isoformat()},
            passes_quiet=cadence.has_chosen_times(schedule) and Pacing.load(tx).quiet_at(at, owner_zone(tx)),
            expires_at=now + LONGEST_WAIT,
        )
        return OccurrenceResult(note=f"its run, {queue.enqueue(tx, run, now).id}, has not finished yet")

    def switched(self, tx: Tx, trigger: Trigger, now: datetime) -> None:
        if trigger.state is TriggerState.ACTIVE:
            return
        why = SkipReason.PAUSED if trigger.state is TriggerState.PAUSED else SkipReason.NEEDLESS
        for turn in queue.cancel(tx, self.id_of(trigger), now, f"The job was {trigger.state}."):
            stopped = OccurrenceResult(skipped=why, note=f"it was {trigger.state} before its run had finished")
            store.conclude(tx, trigger.seq, _due(turn), stopped)


class RunAfterSeason(SeasonFollower):
    """A one-off job has no later occurrence, so one that a season skipped is due when the season ends."""

    def ended(self, tx: Tx, since: datetime, now: datetime) -> None:
        rested = select(occurrences.c.trigger_seq).where(
            occurrences.c.skipped == SkipReason.SEASON, occurrences.c.recorded_at >= since
        )
        one_offs = triggers.c.kind == JobKind.name, ~triggers.c.recurring, triggers.c.state == TriggerState.DONE
        for job in store.load(tx, TRIGGER_ROWS.where(*one_offs, triggers.c.seq.in_(rested))):
            due = job._replace(state=TriggerState.ACTIVE, ended_at=None, next_at=now, last_due=None)
            store.revise(tx, due, now, "Due again, because the season in which it rested has ended.")


class JobRun(TurnKind):
    name = lane = "job"
    waits_for_budget = reports = True

    def __init__(self, database: Database) -> None:
        self._database = database

    def plan(self, turn: Turn, now: datetime) -> TurnPlan:
        with self._database.read() as tx:
            job, zone, resting = store.get(tx, turn.details["job"]), owner_zone(tx), Season.load(tx).since
            superseded = job is not None and _is_superseded(tx, job, turn, now)
        if resting:
            return TurnPlan(found=_RESTING)
        if job is None or superseded:
            return TurnPlan(found=_SUPERSEDED)
        schedule = job.load_schedule()
        assert schedule is not None
        due = f"{_due(turn).astimezone(zone):%A %Y-%m-%d %H:%M}"
        return TurnPlan(Prompt(_INSTRUCTIONS.format(due=due, schedule=schedule.description), job.text))

    def conclude(self, tx: Tx, turn: Turn, ending: TurnEnding, now: datetime) -> str | None:
        job = store.get(tx, turn.details["job"])
        if job is None:
            return None
        replaced = ending.failure is TurnFailure.EXPIRED and _is_superseded(tx, job, turn, now)
        if skipped := _SUPERSEDED if replaced else ending.found:
            store.conclude(tx, job.seq, _due(turn), skipped)
            return "It rests during a season." if skipped is _RESTING else "A later run took its place."
        sent = [each.created_id for each in ending.effects if each.operation == "notify_user" and each.created_id]
        told = f"wrote {', '.join(dict.fromkeys(sent))}" if sent else "sent nothing"
        if ending.failure:
            fired = OccurrenceResult(
                skipped=SkipReason.FAILED, note=f"its run, {turn.id}, failed ({ending.cause}) and {told}"
            )
            self._report_failure(tx, job, turn, ending.cause, now)
        else:
            fired = OccurrenceResult(note=f"the agent ran as {turn.id} and {told}")
            store.annotate(tx, job, **{FAILURE_TOLD: None})
        store.conclude(tx, job.seq, _due(turn), fired)
        return None

    def _report_failure(self, tx: Tx, job: Trigger, turn: Turn, cause: str, now: datetime) -> None:
        """Tell the owner of the first failure in a row, unless it is a series and the agent's alarm has been raised."""
        outage = budget.Budget.load(tx).outages.get(budget.OWN)
        if job.detail(FAILURE_TOLD) or (not job.ended_at and outage and outage.failures >= budget.ALARM_AFTER):
            return
        store.annotate(tx, job, **{FAILURE_TOLD: True})
        ending = "It will not run again." if job.ended_at else "Further failures in a row are only recorded."
        text = (
            f"The job {turn.subject}, due {show_moment(_due(turn), now, owner_zone(tx))}, failed: {cause}. {ending} "
            f"See `bellpull explain {turn.subject}`."
        )
        ledger.accept(tx, NoticeDraft(source=BELLPULL, notice_class=NoticeClass.NORMAL, kind="failed", text=text), now)


def _is_superseded(tx: Tx, job: Trigger, turn: Turn, now: datetime) -> bool:
    """Whether a later run has come due. After downtime the scheduler may or may not have recorded it yet."""
    return bool(job.due_at and job.due_at <= now) or store.came_due_since(tx, job.seq, _due(turn) + cadence.LEAST_GAP)


def _due(turn: Turn) -> datetime:
    return datetime.fromisoformat(turn.details["due"])
