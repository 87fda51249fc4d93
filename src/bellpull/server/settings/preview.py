"""`preview_settings`: what a change of the time zone, a snooze or fewer days of records would do."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import ColumnElement, func, select

from bellpull.core.callers import Role
from bellpull.core.db.retention import GeneralSettings
from bellpull.core.operations import Call, operation
from bellpull.core.operations.fields import Result
from bellpull.core.text.display import counted, excerpt
from bellpull.core.text.times import spell_moment
from bellpull.decisions.tables import decisions
from bellpull.notices.pacing import Pacing
from bellpull.notices.tables import notices
from bellpull.scheduling.reminders.notice import KIND as REMINDER
from bellpull.scheduling.triggers import store
from bellpull.scheduling.triggers.models import Trigger, TriggerState
from bellpull.scheduling.triggers.occurrences import moved_to_zone
from bellpull.scheduling.triggers.tables import TRIGGER_ROWS, triggers
from bellpull.server.settings.operations import snooze_from
from bellpull.server.settings.schemas import SettingsChange

MOST_NAMED = 8
# Counting old records stops here.
MOST_COUNTED = 10_000


class SettingsPreview(Result):
    effects: list[str]
    """A sentence for each thing that would be moved, held or deleted."""


class SettingsPreviewOperations:
    @operation(Role.OWNER, read_only=True)
    def preview_settings(self, call: Call, args: SettingsChange) -> SettingsPreview:
        """Show what a new `timezone`, a `snooze` or fewer `keep_days` would move, hold or delete. It stores nothing."""
        changes, effects = args.given(), []
        if changes.get("timezone", call.zone.key) != call.zone.key:
            effects += _zone_effects(call, ZoneInfo(args.timezone))
        if args.snooze:
            effects += _snooze_effects(call, snooze_from(args.snooze, call).until)
        if args.keep_days:
            effects += _retention_effects(call, args.keep_days)
        return SettingsPreview(effects=effects)


def _zone_effects(call: Call, zone: ZoneInfo) -> list[str]:
    if call.now.astimezone(zone).utcoffset() == call.now.astimezone(call.zone).utcoffset():
        return []
    lines = []
    for trigger in _soonest(call):
        moved = moved_to_zone(trigger, zone, call.now) if trigger.recurring else trigger
        if trigger.due_at and moved.due_at:
            before, after = spell_moment(trigger.due_at, call.zone), spell_moment(max(moved.due_at, call.now), zone)
            same = moved.due_at == trigger.due_at
            change = f"stays at {before}, which is {after}" if same else f"moves from {before} to {after}"
            lines.append(f"{_name(trigger)} {change}.")
    clocks = "Quiet hours and digests" if Pacing.load(call.tx).quiet_hours else "Digests"
    return [f"{clocks} follow the clock in {zone.key}, where it is {call.now.astimezone(zone):%H:%M}.", *_first(lines)]


def _snooze_effects(call: Call, until: datetime) -> list[str]:
    end, held = spell_moment(until, call.zone), _soonest(call, triggers.c.kind == REMINDER, triggers.c.due_at < until)
    return _first(
        [
            f"{_name(each)}, due {spell_moment(each.due_at, call.zone)}, is held until {end}."
            for each in held
            if each.due_at
        ]
    )


def _retention_effects(call: Call, days: int) -> list[str]:
    present, edge = GeneralSettings.load(call.tx).keep_days, call.now - timedelta(days=days)
    if present is not None and days >= present:
        return []
    amounts = []
    for table, noun in ((notices, "notice"), (decisions, "decision")):
        old = select(table.c.seq).where(table.c.created_at < edge).limit(MOST_COUNTED + 1).subquery()
        count = call.tx.execute(select(func.count()).select_from(old)).scalar_one()
        amounts.append(("over " if count > MOST_COUNTED else "") + counted(min(count, MOST_COUNTED), noun))
    return [
        f"Records older than {days} days are deleted for good, the audit trail included. "
        f"Today that is {' and '.join(amounts)}."
    ]


def _soonest(call: Call, *conditions: ColumnElement[bool]) -> list[Trigger]:
    due = triggers.c.due_at.is_not(None), triggers.c.state == TriggerState.ACTIVE
    query = TRIGGER_ROWS.where(*due, *conditions).order_by(triggers.c.due_at, triggers.c.seq)
    return store.load(call.tx, query.limit(MOST_NAMED + 1))


def _name(trigger: Trigger) -> str:
    return f"“{excerpt(trigger.text, 60)}”"


def _first(lines: Sequence[str]) -> list[str]:
    return [*lines[:MOST_NAMED], *(["There are more, due later."] if len(lines) > MOST_NAMED else [])]
