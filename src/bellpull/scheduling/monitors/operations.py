"""The operation by which an outside agent shows that it is alive."""

import re
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from sqlalchemy import insert, select

from bellpull.core.callers import Role
from bellpull.core.checks import exact_duration
from bellpull.core.errors import Forbidden, Invalid, RateLimited
from bellpull.core.operations import Call, operation
from bellpull.core.text.times import read_duration
from bellpull.core.zone import ZoneChoice
from bellpull.scheduling.monitors.kind import MonitorKind
from bellpull.scheduling.monitors.schemas import CheckedIn, CheckInArguments
from bellpull.scheduling.monitors.tables import monitors
from bellpull.scheduling.triggers import store
from bellpull.when import WhenError, parse

MONITORS_PER_TOKEN = 10
SHORTEST, LONGEST = timedelta(minutes=1), timedelta(days=366)
_HINT = "Write it like 15m, 2 hours, daily or every Monday."
_SAMPLE, _HOUR = 200, timedelta(hours=1)


class MonitorOperations:
    def __init__(self, kind: MonitorKind) -> None:
        self._kind = kind

    @operation(Role.WORKER)
    def check_in(self, call: Call, args: CheckInArguments) -> CheckedIn:
        """For recurring work only: say that you are alive. Call again within `every`, or the owner gets an alarm.

        Details: there is one alarm. The first call starts a monitor, which stands until the owner cancels it.
        """
        if call.caller.grant and call.caller.grant.target:
            raise Forbidden("This turn ends with its task, so it cannot check in again.", "Go on without it.")
        every, source, name = (
            _read_period(args.every, call.now, ZoneChoice.load(call.tx).language),
            call.caller.source,
            args.name.casefold(),
        )
        rows = call.tx.execute(select(monitors).where(monitors.c.source == source))
        known = {row.name: row.trigger_seq for row in rows}
        trigger = store.get(call.tx, known[name]) if name in known else None
        if trigger is None:
            if len(known) >= MONITORS_PER_TOKEN:
                raise RateLimited(
                    f"This token has {MONITORS_PER_TOKEN} monitors, which is the limit.",
                    f"Use one of their names ({', '.join(sorted(known))}), or ask the owner to cancel one.",
                )
            trigger = store.create(call, store.blank(call, self._kind.name, args.name), "Started")
            call.tx.execute(insert(monitors), {"trigger_seq": trigger.seq, "source": source, "name": name})
        trigger = self._kind.check_in(call.tx, trigger, every, call.now)
        alarm_at = trigger.next_at and trigger.next_at.astimezone(call.zone)
        ending = (
            f"Check in again within {exact_duration(every)}; "
            f"the owner is alarmed at {alarm_at:%a %Y-%m-%d %H:%M} otherwise."
            if alarm_at
            else "The owner has paused this monitor, so it raises no alarm."
        )
        return CheckedIn(
            id=self._kind.id_of(trigger),
            name=trigger.text,
            every=exact_duration(every),
            state=trigger.state,
            alarm_at=alarm_at,
            sentence=f"Checked in. {ending}",
        )


def _read_period(words: str, now: datetime, language: str | None = None) -> timedelta:
    try:
        every = read_duration(re.sub(r"(?i)^(?:every|each) ", "", words))
    except ValueError:
        every = _longest_gap(words, now, language)
    if not SHORTEST <= every <= LONGEST:
        raise Invalid(f"`every` must be from one minute to one year, and {words!r} is not.", _HINT)
    return timedelta(seconds=round(every.total_seconds()))


def _longest_gap(words: str, now: datetime, language: str | None) -> timedelta:
    """The longest gap in a series. It does not depend on when it is asked, since the agent may be in any zone."""
    # Begun on the 31st, `monthly` would leave out the shorter months.
    start = now.astimezone(UTC)
    start = start.replace(day=min(start.day, 28))
    for phrase in (words, f"every {words}"):
        try:
            series = parse(phrase, start, language=language)
        except WhenError:
            continue
        if len(times := series.upcoming(now, _SAMPLE)) < 2:
            continue
        # The sample of a frequent series ends before the weekend, so the week is searched for its longest pause.
        hours = (now + count * _HOUR for count in range(1, 8 * 24))
        waits = [(after - at, at) for at in hours if at > times[-1] - _HOUR for after in series.upcoming(at, 1)]
        around = series.upcoming(max(waits)[1] - _HOUR, _SAMPLE) if waits else []
        return max(later - earlier for earlier, later in (*pairwise(times), *pairwise(around)))
    raise Invalid(f"`every`: {words!r} is neither a length of time nor a series.", _HINT)
