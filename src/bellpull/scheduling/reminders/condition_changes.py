"""Gives a reminder a condition, changes it, or takes it away."""

from dataclasses import dataclass

from bellpull.agent.turns import queue
from bellpull.core.errors import Invalid
from bellpull.core.operations import Call
from bellpull.core.shorthand import OFF_WORDS
from bellpull.core.zone import ZoneChoice
from bellpull.scheduling.reminders import conditions
from bellpull.scheduling.reminders.notice import reminder_id
from bellpull.scheduling.reminders.weather_words import read_weather
from bellpull.scheduling.triggers.models import Trigger, TriggerState
from bellpull.scheduling.triggers.occurrences import CONDITION, OPEN, WAIT

_TERMS = (CONDITION, WAIT, conditions.JUDGE)


@dataclass(frozen=True)
class ConditionJudges:
    """What this installation can check a condition with."""

    has_agent: bool
    has_weather: bool

    def describe(self, call: Call, trigger: Trigger) -> str:
        """A sentence that says who checks this reminder's condition, or that nobody can."""
        by_weather = trigger.detail(conditions.JUDGE) == conditions.WEATHER
        if by_weather and self.has_weather:
            return f"bellpull judges that by Open-Meteo's weather for {ZoneChoice.load(call.tx).location}."
        if self.has_agent and not by_weather:
            return "The agent judges that."
        lack = "The weather service is switched off" if by_weather else "No agent is configured to judge that"
        return f"{lack}, so it will ring and say that it could not check."


def with_condition(call: Call, trigger: Trigger, condition: str, wait: bool) -> Trigger:
    by_weather = read_weather(condition) is not None
    if by_weather and not ZoneChoice.load(call.tx).location:
        whose = "your" if call.caller.is_owner else "the owner's"
        how = "Run" if call.caller.is_owner else "Set `location` in notification_settings, or run"
        raise Invalid(
            f"A reminder that depends on the weather needs {whose} location, and none is set.",
            f"{how} `bellpull settings location=PLACE`.",
        )
    judge = conditions.WEATHER if by_weather else "agent"
    return trigger.with_details({CONDITION: condition, WAIT: wait, conditions.JUDGE: judge})


def edit_condition(call: Call, trigger: Trigger, condition: str | None, wait: bool | None) -> Trigger:
    """The reminder to store. None keeps what it has. A check that is under way starts again on the new terms."""
    current = conditions.condition_of(trigger)
    if condition and condition.lower() in OFF_WORDS:
        return _without_condition(call, trigger) if current else trigger
    if not (condition := condition or current):
        if wait:
            raise Invalid("Only a reminder with a condition can wait.", "Give a condition too.")
        return trigger
    wait = conditions.waits(trigger) if wait is None else wait
    if not (wait or trigger.schedule):
        raise Invalid("It has no time, so it can only wait for its condition.", "Give it a time too.")
    if (condition, wait) == (current, conditions.waits(trigger)):
        return trigger
    edited = with_condition(call, trigger, condition, wait)
    if trigger.detail(OPEN) and trigger.state is TriggerState.ACTIVE:
        queue.cancel(call.tx, reminder_id(trigger), call.now, "The reminder's condition was changed.")
        conditions.check(call.tx, edited, call.now, call.now)
    return edited


def _without_condition(call: Call, trigger: Trigger) -> Trigger:
    if not trigger.schedule or (trigger.detail(OPEN) and not trigger.recurring):
        raise Invalid("Without its condition it would have no time left to ring at.", "Give it a new time too.")
    trigger = conditions.cancel_check(call.tx, trigger, call.now, "freed of its condition")
    kept = {name: value for name, value in (trigger.details or {}).items() if name not in _TERMS}
    return trigger._replace(details=kept or None)
