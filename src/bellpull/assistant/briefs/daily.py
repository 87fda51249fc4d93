"""The morning and evening briefs: when they come, what they cover, and the turn that makes one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from typing import ClassVar, Self
from zoneinfo import ZoneInfo

from sqlalchemy import func, select

from bellpull.agent.turns.kinds import Audience, TurnEnding, TurnKind, TurnPlan
from bellpull.agent.turns.models import Turn
from bellpull.assistant.briefs import calendar_and_weather, gathering, marks
from bellpull.assistant.briefs.calendar_and_weather import BriefSection
from bellpull.assistant.briefs.runs import ReportTurn, due_of, past_season, report, settle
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
from bellpull.scheduling.triggers.models import Due, Fired, Skipped

LATEST = timedelta(hours=3)
# Lets one that begins just in time be worded and sent.
GRACE = timedelta(minutes=5)
DAY = timedelta(days=1)


class DailyBriefKind(ReportTurn):
    # The day that it looks at, counted from the day on which it is due.
    days_ahead: ClassVar[int]
    results: ClassVar[str]
    # When its results begin on the day before the one that it looks at, unless the other brief has come since.
    results_from: ClassVar[time]

    def fire(self, tx: Tx, dues: Sequence[Due], now: datetime) -> Sequence[Fired]:
        return [_bar(tx, due.at, LATEST, now) or self.queue_turn(tx, "brief", due, LATEST + GRACE, now) for due in dues]


class MorningBrief(DailyBriefKind):
    name, label, defaults = "morning_brief", "Morning brief", {"time": "08:00"}
    days_ahead, results, results_from = 0, "Overnight", time(18)


class EveningBrief(DailyBriefKind):
    name, label, defaults = "evening_brief", "Evening brief", {"time": "18:30"}
    days_ahead, results, results_from = 1, "Earlier today", time(0)
    closes_the_day = True


DAILIES = {kind.name: kind for kind in (MorningBrief(), EveningBrief())}


def _bar(tx: Tx, due: datetime, latest: timedelta, now: datetime) -> Fired | None:
    if Season.load(tx).since:
        return Fired(skipped=Skipped.SEASON)
    return Fired(skipped=Skipped.LATE, note="it was over 3 hours late") if now - due > latest else None


@dataclass(frozen=True)
class BriefPeriod:
    """One brief of one day."""

    kind: DailyBriefKind
    due: datetime
    zone: ZoneInfo
    location: str | None

    @classmethod
    def of(cls, tx: Tx, name: str | None, due: datetime) -> Self:
        return cls(DAILIES[name or ""], due, owner_zone(tx), ZoneChoice.load(tx).location)

    @property
    def day(self) -> date:
        return self.due.astimezone(self.zone).date() + self.kind.days_ahead * DAY

    def look_out(self, sources: Sources, now: datetime) -> list[BriefSection]:
        return calendar_and_weather.look_out(sources, self.location, self.day, self.zone, now)

    def compose(self, tx: Tx, outside: Sequence[BriefSection], now: datetime) -> Brief:
        ahead = [*outside, gathering.reminders_on(tx, self.day, self.zone, now)]
        if self.day > now.astimezone(self.zone).date():
            ahead = [replace(section, heading=f"{section.heading} tomorrow") for section in ahead]
        since = past_season(tx, self._results_from(tx), now)
        sections = [
            *ahead,
            gathering.open_decisions(tx, self.zone, now),
            gathering.results_since(tx, self.kind.results, since, self.zone, now),
        ]
        local = self.due.astimezone(self.zone)
        return Brief(f"{self.kind.label}, {local:%A} {local.day} {local:%B}", sections)

    def _results_from(self, tx: Tx) -> datetime:
        others = unindexed(notices.c.subject).in_(DAILIES.keys() - {self.kind.name})
        lately = IS_REPORT, notices.c.sent_at.between(self.due - DAY, self.due), others
        last: datetime | None = tx.execute(select(func.max(notices.c.created_at)).where(*lately)).scalar()
        if last:
            return last + timedelta.resolution
        return wall_instant(self.day - DAY, self.kind.results_from, self.zone)


class BriefTurn(TurnKind):
    name = lane = "brief"
    audience = Audience.PLAIN
    tools = frozenset()
    seconds = 120

    def __init__(self, database: Database, sources: Sources, *, worded: bool) -> None:
        self._database = database
        self._sources = sources
        self._worded = worded

    def plan(self, turn: Turn, now: datetime) -> TurnPlan:
        with self._database.read() as tx:
            if _bar(tx, due_of(turn), LATEST + GRACE, now):
                return TurnPlan()
            edition = BriefPeriod.of(tx, turn.subject, due_of(turn))
        outside = edition.look_out(self._sources, now)
        with self._database.read() as tx:
            brief = edition.compose(tx, outside, now)
        return TurnPlan(brief.ask() if self._worded and brief.matters and brief.records else None, brief)

    def conclude(self, tx: Tx, turn: Turn, ending: TurnEnding, now: datetime) -> str:
        due = due_of(turn)
        if barred := _bar(tx, due, LATEST + GRACE - timedelta.resolution, now):
            return settle(tx, turn, barred)
        edition = BriefPeriod.of(tx, turn.subject, due)
        brief: Brief = ending.found or edition.compose(
            tx,
            calendar_and_weather.unanswered(self._sources, edition.location, ending.cause or "it was not asked"),
            now,
        )
        if not brief.matters:
            return settle(tx, turn, Fired(skipped=Skipped.NEEDLESS, note="there was nothing to say"))
        wording, note = _chosen(brief, ending)
        quiet = Pacing.load(tx).quiet_at(due, edition.zone)
        draft = report(turn, brief.title, brief.text(wording), brief.records, due + LATEST + GRACE, passes_quiet=quiet)
        marks.keep(tx, (mark for record in brief.records for mark in record.marks), now)
        return settle(tx, turn, Fired(ledger.accept(tx, draft, now).seq, note=note))


def _chosen(brief: Brief, ending: TurnEnding) -> tuple[BriefWording | None, str]:
    if ending.failure:
        return None, f"the template was used, because {ending.cause}"
    if ending.verdict is None:
        return None, "the template was used"
    if fault := brief.fault_in(ending.verdict):
        failures.note("brief")
        return None, f"the template was used, because the model's wording was refused: {fault}"
    return ending.verdict, "the model worded it"
