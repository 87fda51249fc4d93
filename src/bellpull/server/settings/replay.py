"""`replay`: what other settings would have done to the owner's own recent days."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime, timedelta
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import Field

from bellpull.core.callers import Role
from bellpull.core.db.database import Database
from bellpull.core.operations import AfterCommit, Call, operation
from bellpull.core.operations.fields import DAYS, Arguments, Result
from bellpull.core.text.display import counted
from bellpull.notices.models import UNSENT, NoticeStatus, notice_id
from bellpull.notices.pacing import Pacing
from bellpull.server.settings.operations import as_stored
from bellpull.server.settings.replaying import ReplayHistory, ReplayOutcome, read_history, rerun
from bellpull.server.settings.schemas import PacingChange

# Replaying a notice takes a few milliseconds.
MOST_NOTICES = 3_000
MOST_CHANGES = 20
_SAME_TIME = timedelta(minutes=2)


class ReplayArguments(Arguments):
    days: Annotated[int, Field(ge=1, le=90), DAYS] = 7
    """How far back to go."""
    settings: PacingChange = PacingChange()
    """What to change, as for notification_settings. The rest is as it now is."""


class ReplayTotals(Result):
    interruptions: int
    """Messages, each of which may be a digest."""
    longest_wait_minutes: int
    """Among the notices that were sent or still wait."""
    waiting: int
    never_sent: int
    """Suppressed, expired, withdrawn or failed."""


class ReplayDay(Result):
    day: date
    was: int
    as_set: int
    would_be: int


class Difference(Result):
    id: str
    came: datetime
    was: NoticeStatus
    was_sent_at: datetime | None
    would_be: NoticeStatus
    would_be_sent_at: datetime | None


class Replay(Result):
    sentence: str
    start: datetime
    """Later than was asked for if there were over 3,000 notices."""
    notices: int
    was: ReplayTotals
    as_set: ReplayTotals
    """Under your present settings and rules. Only the difference from this is the work of `settings`."""
    would_be: ReplayTotals
    days: list[ReplayDay]
    """The interruptions of each day."""
    differing: int
    differences: list[Difference]
    """Up to 20 notices that `settings` would change: those whose status differs, then those that move furthest."""


class ReplayOperations:
    def __init__(self, database: Database) -> None:
        self._database = database

    @operation(Role.OWNER, read_only=True)
    def replay(self, call: Call, args: ReplayArguments) -> AfterCommit[Replay]:
        """Run the recent notices again under other settings, and compare with what happened. It changes nothing."""
        current, start = Pacing.load(call.tx), call.now - timedelta(days=args.days)
        pacing = current.model_copy(update=as_stored(args.settings.given(), current))

        def finish() -> Replay:
            with self._database.read() as tx:
                history = read_history(tx, start, call.now, MOST_NOTICES)
            period = {1: "the last day", 7: "last week"}.get(args.days, f"the last {args.days} days")
            period = period if history.start == start else f"the latest {MOST_NOTICES:,} notices"
            other = rerun(history, pacing)
            return _compare(history, None if pacing == current else rerun(history, current), other, period)

        return AfterCommit(finish)


def _compare(
    history: ReplayHistory, unchanged: Sequence[ReplayOutcome] | None, other: Sequence[ReplayOutcome], period: str
) -> Replay:
    """`unchanged` is the replay under the present settings, if `other` was run under different ones."""
    zone, real = ZoneInfo(history.zone), history.outcomes
    runs = real, unchanged or other, other
    was, as_set, would_be = (_totals(each, history.end) for each in runs)
    before, present, after = (Counter(at.astimezone(zone).date() for at in _messages(each)) for each in runs)
    moved = [(_distance(base, two), one, two) for one, base, two in zip(real, unchanged or real, other, strict=True)]
    sentence = _sentence(as_set if unchanged else was, would_be, period)
    if unchanged and as_set.interruptions != was.interruptions:
        sentence += f" That is against your present settings and rules; at the time there were {was.interruptions:,}."
    moved = sorted((each for each in moved if each[0] > _SAME_TIME), key=lambda each: each[0], reverse=True)
    return Replay(
        sentence=sentence if real else "There are no notices to replay.",
        start=history.start.astimezone(zone),
        notices=len(real),
        was=was,
        as_set=as_set,
        would_be=would_be,
        days=[
            ReplayDay(day=day, was=before[day], as_set=present[day], would_be=after[day])
            for day in sorted(before | present | after)
        ],
        differing=len(moved),
        differences=[
            Difference(
                id=notice_id(one.seq),
                came=one.created_at.astimezone(zone),
                was=one.status,
                was_sent_at=one.sent_at and one.sent_at.astimezone(zone),
                would_be=two.status,
                would_be_sent_at=two.sent_at and two.sent_at.astimezone(zone),
            )
            for _, one, two in moved[:MOST_CHANGES]
        ],
    )


def _messages(outcomes: Sequence[ReplayOutcome]) -> list[datetime]:
    """When each message was sent. Notices that left in one digest count once."""
    return list({each.message_id or each.seq: each.sent_at for each in outcomes if each.sent_at}.values())


def _totals(outcomes: Sequence[ReplayOutcome], end: datetime) -> ReplayTotals:
    waits = [(each.sent_at or end) - each.created_at for each in outcomes if each.sent_at or each.status in UNSENT]
    return ReplayTotals(
        interruptions=len(_messages(outcomes)),
        longest_wait_minutes=round(max(waits, default=timedelta(0)) / timedelta(minutes=1)),
        waiting=sum(each.status in UNSENT for each in outcomes),
        never_sent=len(outcomes) - len(waits),
    )


def _distance(one: ReplayOutcome, two: ReplayOutcome) -> timedelta:
    """How far a notice moved in the replay. A changed status counts as the furthest."""
    if one.sent_at and two.sent_at:
        return abs(one.sent_at - two.sent_at)
    return timedelta(0) if one.status is two.status else timedelta.max


def _sentence(was: ReplayTotals, would_be: ReplayTotals, period: str) -> str:
    against = "the same" if was.interruptions == would_be.interruptions else f"not {was.interruptions:,}"
    minutes, lost = would_be.longest_wait_minutes, would_be.never_sent - was.never_sent
    wait = counted(round(minutes / 60), "hour") if minutes >= 90 else counted(minutes, "minute")
    return (
        f"With these settings {period} would have been {counted(would_be.interruptions, 'interruption')}, {against}"
        + (f"; the longest wait, {wait}." if minutes else "." if would_be.waiting else "; nothing would have waited.")
        + (f" {counted(lost, 'more notice')} would never have been sent." if lost > 0 else "")
        + (f" {would_be.waiting:,} would still be waiting." if would_be.waiting > was.waiting else "")
    )
