"""The morning and evening briefs: their triggers, the period that each covers, and the turn that writes one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from typing import ClassVar, Self
from zoneinfo import ZoneInfo

from sqlalchemy import func, select

from bellpull.agent.turns.kinds import Audience, TurnEnding, TurnKind, TurnPlan
from bellpull.agent.turns.models import Turn
from bellpull.assistant.briefs import gathering, marks
from bellpull.assistant.briefs.calendar_and_weather import BriefSection, failed_sections, fetch_sections
from bellpull.assistant.briefs.runs import ReportTriggerKind, after_last_season, due_of, record_result, report_draft
from bellpull.assistant.briefs.tables import unindexed
from bellpull.assistant.briefs.wording import Brief, BriefWording
from bellpull.core import failures
from bellpull.core.db.database import Database, Tx
from bellpull.core.interfaces.calendar_and_weather import Sources
from bellpull.core.text.times import wall_instant
from bellpull.core.zone import ZoneChoice, owner_zone
from bellpull.notices import ledger
from bellpull.notices.pacing import Pacing, Season
from bellpull.notices.tables import IS_REPORT, notices
from bellpull.scheduling.triggers.models import DueTrigger, OccurrenceResult, SkipReason

LATEST = timedelta(hours=3)
# Extra time, so that a brief which starts just before `LATEST` can still be worded and sent.
GRACE = timedelta(minutes=5)
DAY = timedelta(days=1)


class DailyBriefKind(ReportTriggerKind):
    # The day that it covers: 0 for the day on which it is due, 1 for the next.
    days_ahead: ClassVar[int]
    results_heading: ClassVar[str]
    # Results are listed from this time on the day before the covered one, or from the other brief if one was sent.
    results_from: ClassVar[time]

    def fire(self, tx: Tx, dues: Sequence[DueTrigger], now: datetime) -> Sequence[OccurrenceResult]:
        return [
            _skip_reason(tx, due.at, LATEST, now) or self.queue_turn(tx, "brief", due, LATEST + GRACE, now)
            for due in dues
        ]


class MorningBrief(DailyBriefKind):
    name, label, defaults = "morning_brief", "Morning brief", {"time": "08:00"}
    days_ahead, results_heading, results_from = 0, "Overnight", time(18)


class EveningBrief(DailyBriefKind):
    name, label, defaults = "evening_brief", "Evening brief", {"time": "18:30"}
    days_ahead, results_heading, results_from = 1, "Earlier today", time(0)
    evening_only = True


DAILY_BRIEFS = {kind.name: kind for kind in (MorningBrief(), EveningBrief())}


def _skip_reason(tx: Tx, due: datetime, latest: timedelta, now: datetime) -> OccurrenceResult | None:
    if Season.load(tx).since:
        return OccurrenceResult(skipped=SkipReason.SEASON)
    return OccurrenceResult(skipped=SkipReason.LATE, note="it was over 3 hours late") if now - due > latest else None


@dataclass(frozen=True)
class BriefPeriod:
    """One brief of one day."""

    kind: DailyBriefKind
    due: datetime
    zone: ZoneInfo
    location: str | None

    @classmethod
    def of(cls, tx: Tx, name: str | None, due: datetime) -> Self:
        return cls(DAILY_BRIEFS[name or ""], due, owner_zone(tx), ZoneChoice.load(tx).location)

    @property
    def day(self) -> date:
        return self.due.astimezone(self.zone).date() + self.kind.days_ahead * DAY

    def fetch_sections(self, sources: Sources, now: datetime) -> list[BriefSection]:
        return fetch_sections(sources, self.location, self.day, self.zone, now)

    def compose(self, tx: Tx, fetched: Sequence[BriefSection], now: datetime) -> Brief:
        ahead = [*fetched, gathering.reminders_on(tx, self.day, self.zone, now)]
        if self.day > now.astimezone(self.zone).date():
            ahead = [replace(section, heading=f"{section.heading} tomorrow") for section in ahead]
        since = after_last_season(tx, self._results_from(tx), now)
        sections = [
            *ahead,
            gathering.open_decisions(tx, self.zone, now),
            gathering.results_since(tx, self.kind.results_heading, since, self.zone, now),
        ]
        local = self.due.astimezone(self.zone)
        return Brief(f"{self.kind.label}, {local:%A} {local.day} {local:%B}", sections)

    def _results_from(self, tx: Tx) -> datetime:
        others = unindexed(notices.c.subject).in_(DAILY_BRIEFS.keys() - {self.kind.name})
        recent = IS_REPORT, notices.c.sent_at.between(self.due - DAY, self.due), others
        last: datetime | None = tx.execute(select(func.max(notices.c.created_at)).where(*recent)).scalar()
        if last:
            return last + timedelta.resolution
        return wall_instant(self.day - DAY, self.kind.results_from, self.zone)


class BriefTurn(TurnKind):
    name = lane = "brief"
    audience = Audience.PLAIN
    tools = frozenset()
    seconds = 120

    def __init__(self, database: Database, sources: Sources, *, use_model: bool) -> None:
        self._database = database
        self._sources = sources
        self._use_model = use_model

    def plan(self, turn: Turn, now: datetime) -> TurnPlan:
        with self._database.read() as tx:
            if _skip_reason(tx, due_of(turn), LATEST + GRACE, now):
                return TurnPlan()
            period = BriefPeriod.of(tx, turn.subject, due_of(turn))
        fetched = period.fetch_sections(self._sources, now)
        with self._database.read() as tx:
            brief = period.compose(tx, fetched, now)
        return TurnPlan(brief.prompt() if self._use_model and brief.worth_sending and brief.items else None, brief)

    def conclude(self, tx: Tx, turn: Turn, ending: TurnEnding, now: datetime) -> str:
        due = due_of(turn)
        if skipped := _skip_reason(tx, due, LATEST + GRACE - timedelta.resolution, now):
            return record_result(tx, turn, skipped)
        period = BriefPeriod.of(tx, turn.subject, due)
        cause = ending.cause or "it was not asked"
        brief: Brief = ending.found or period.compose(tx, failed_sections(self._sources, period.location, cause), now)
        if not brief.worth_sending:
            return record_result(
                tx, turn, OccurrenceResult(skipped=SkipReason.NEEDLESS, note="there was nothing to say")
            )
        wording, note = _choose_wording(brief, ending)
        quiet = Pacing.load(tx).quiet_at(due, period.zone)
        draft = report_draft(
            turn, brief.title, brief.text(wording), brief.items, due + LATEST + GRACE, passes_quiet=quiet
        )
        marks.save(tx, (mark for item in brief.items for mark in item.marks), now)
        return record_result(tx, turn, OccurrenceResult(ledger.accept(tx, draft, now).seq, note=note))


def _choose_wording(brief: Brief, ending: TurnEnding) -> tuple[BriefWording | None, str]:
    """The model's wording if it is usable, or None for the template; and a note that says which and why."""
    if ending.failure:
        return None, f"the template was used, because {ending.cause}"
    if ending.verdict is None:
        return None, "the template was used"
    if problem := brief.problem_with(ending.verdict):
        failures.record("brief")
        return None, f"the template was used, because the model's wording was refused: {problem}"
    return ending.verdict, "the model worded it"
