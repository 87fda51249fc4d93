"""The turns that check a reminder's condition: by the weather, or by asking the agent."""

from datetime import datetime, timedelta
from enum import Enum, auto
from typing import Literal

from pydantic import BaseModel
from sqlalchemy import func, select

from bellpull.agent.turns import budget
from bellpull.agent.turns.kinds import Audience, Prompt, TurnEnding, TurnKind, TurnPlan, as_data
from bellpull.agent.turns.models import Turn, TurnFailure
from bellpull.agent.turns.tables import turns
from bellpull.core.db.database import Database, Tx
from bellpull.core.errors import Invalid, Unavailable
from bellpull.core.interfaces.calendar_and_weather import WEATHER_CREDIT, Weather
from bellpull.core.text.masking import excerpt_safely
from bellpull.core.zone import ZoneChoice, owner_zone
from bellpull.scheduling.reminders import conditions
from bellpull.scheduling.reminders.conditions import ConditionFinding
from bellpull.scheduling.reminders.weather_words import read_weather
from bellpull.scheduling.triggers import store
from bellpull.scheduling.triggers.occurrences import WAIT, awaits_condition

REASON_CHARACTERS = 300
# An expiry that is noticed later than this passed while bellpull was not running.
_MISSED_AFTER = timedelta(seconds=30)
_INSTRUCTIONS = """\
Your owner set a reminder that is to ring only if a condition is met. Find out whether it is met right now. \
Change nothing and send nothing: bellpull does the ringing.
Your whole reply must be one JSON object and nothing else: \
{"verdict": "met" | "not_met" | "unsure", "reason": "one short sentence for the owner"}.
Never guess. If you have no way to find out, the verdict is "unsure"."""


class ConditionResult(BaseModel):
    verdict: Literal["met", "not_met", "unsure"]
    reason: str


class _PutOff(Enum):
    QUIET_HOURS = auto()
    BUDGET = auto()


class _Check(TurnKind):
    seconds = 75

    def __init__(self, database: Database) -> None:
        self._database = database

    def plan(self, turn: Turn, now: datetime) -> TurnPlan:
        with self._database.read() as tx:
            quiet = turn.details[WAIT] and conditions.outside_quiet(tx, now) > now
        return TurnPlan(found=_PutOff.QUIET_HOURS) if quiet else self._plan_check(turn, now)

    def _plan_check(self, turn: Turn, now: datetime) -> TurnPlan:
        with self._database.read() as tx:
            reminder = store.get(tx, turn.details["reminder"])
        about = as_data("the reminder's text", reminder.text if reminder else "")
        return TurnPlan(Prompt(_INSTRUCTIONS, f"The condition: {turn.text}\n\n{about}", verdict=ConditionResult))

    def conclude(self, tx: Tx, turn: Turn, ending: TurnEnding, now: datetime) -> str | None:
        reminder = store.get(tx, turn.details["reminder"])
        if reminder is None or not awaits_condition(reminder):
            return None
        missed = ending.failure is TurnFailure.EXPIRED and turn.expires_at and now > turn.expires_at + _MISSED_AFTER
        if missed or ending.found is _PutOff.QUIET_HOURS:
            conditions.check(tx, reminder, now, now, turn.attempt)
            return "It is checked afresh." if missed else "It waits for the end of quiet hours."
        if ending.found is _PutOff.BUDGET:
            conditions.check_later(tx, reminder, turn, now)
            return "It is put off, to leave some of the budget for other work."
        finding = _finding(ending)
        reason = excerpt_safely(finding.reason, REASON_CHARACTERS).rstrip(".。") or "no reason was given"
        return conditions.apply_finding(tx, reminder, turn, finding._replace(reason=reason), now)


def _finding(ending: TurnEnding) -> ConditionFinding:
    if ending.failure:
        return ConditionFinding(None, ending.cause)
    if isinstance(ending.found, ConditionFinding):
        return ending.found
    # JSON can spell characters that a database cannot hold.
    reason = "".join(each for each in ending.verdict.reason if each.isprintable() or each.isspace())
    if ending.verdict.verdict == "unsure":
        return ConditionFinding(None, f"the agent was unsure: {reason}")
    return ConditionFinding(ending.verdict.verdict == "met", reason, "Judged by the agent.")


class AgentCheck(_Check):
    name = lane = conditions.AGENT
    # It only reads, so that whatever is sent is sent by bellpull.
    tools = frozenset({"list_reminders", "calendar_week", "weather", "recall", "reflections_today", "self_vitals"})


class WaitingCheck(AgentCheck):
    """A later check of a waiting one. These have a lane of their own, and together half of the budget at most."""

    name = lane = conditions.WAITING

    def _plan_check(self, turn: Turn, now: datetime) -> TurnPlan:
        recent = turns.c.asked_at > now - budget.WINDOW
        with self._database.read() as tx:
            share = (budget.Budget.load(tx).max_turns_per_day + 1) // 2
            used = tx.execute(select(func.count()).where(recent, turns.c.purpose == self.name)).scalar_one()
            checked = tx.execute(select(turns.c.seq).where(recent, turns.c.subject == turn.subject).limit(1)).first()
        if used < share:
            return super()._plan_check(turn, now)
        return TurnPlan(
            found=_PutOff.BUDGET
            if checked
            else ConditionFinding(None, "waiting reminders have used half of the daily budget")
        )


class WeatherCheck(_Check):
    name = lane = conditions.WEATHER
    audience = Audience.NOBODY
    tools = frozenset()

    def __init__(self, database: Database, weather: Weather | None) -> None:
        super().__init__(database)
        self._weather = weather

    def _plan_check(self, turn: Turn, now: datetime) -> TurnPlan:
        return TurnPlan(found=self._find(turn.text, now))

    def _find(self, phrase: str, now: datetime) -> ConditionFinding:
        with self._database.read() as tx:
            location, zone = ZoneChoice.load(tx).location, owner_zone(tx)
        condition, today = read_weather(phrase), now.astimezone(zone).date()
        assert condition is not None
        if not (location and self._weather):
            return ConditionFinding(None, "the weather service is switched off" if location else "no location is set")
        try:
            forecast = self._weather.forecast(location, zone, now)
        except (Invalid, Unavailable) as error:
            return ConditionFinding(None, error.message)
        met = condition.met_by(forecast, today)
        if met is None:
            return ConditionFinding(None, "the weather service left that out")
        return ConditionFinding(met, f"{forecast.place}: {condition.evidence(forecast, today)}", f"{WEATHER_CREDIT}.")
