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
    would_be: ReplayTotals
    days: list[ReplayDay]
    """The interruptions of each day."""
    differing: int
    differences: list[Difference]
    """Up to 20 notices: first those whose status differs, then those that moved furthest."""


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
            return _compare(history, rerun(history, pacing), period)

        return AfterCommit(finish)


def _compare(history: ReplayHistory, other: Sequence[ReplayOutcome], period: str) -> Replay:
    zone, real = ZoneInfo(history.zone), history.outcomes
    was, would_be = _totals(real, history.end), _totals(other, history.end)
    before, after = (Counter(at.astimezone(zone).date() for at in _messages(each)) for each in (real, other))
    moved = [(_distance(*pair), *pair) for pair in zip(real, other, strict=True)]
    moved = sorted((each for each in moved if each[0] > _SAME_TIME), key=lambda each: each[0], reverse=True)
    return Replay(
        sentence=_sentence(was, would_be, period) if real else "There are no notices to replay.",
        start=history.start.astimezone(zone),
        notices=len(real),
        was=was,
        would_be=would_be,
        days=[ReplayDay(day=day, was=before[day], would_be=after[day]) for day in sorted(before | after)],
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
    against = "as it was" if was.interruptions == would_be.interruptions else f"not {was.interruptions:,}"
    minutes, lost = would_be.longest_wait_minutes, would_be.never_sent - was.never_sent
    wait = counted(round(minutes / 60), "hour") if minutes >= 90 else counted(minutes, "minute")
    return (
        f"With these settings {period} would have been {counted(would_be.interruptions, 'interruption')}, {against}"
        + (f"; the longest wait, {wait}." if minutes else "." if would_be.waiting else "; nothing would have waited.")
        + (f" {counted(lost, 'more notice')} would never have been sent." if lost > 0 else "")
        + (f" {would_be.waiting:,} would still be waiting." if would_be.waiting > was.waiting else "")
    )
