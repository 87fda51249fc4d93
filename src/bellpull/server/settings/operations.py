"""`notification_settings`: read the settings, and change those that are named."""

from datetime import time, timedelta
from typing import Any

from bellpull.agent.turns.budget import Budget
from bellpull.agent.turns.models import TURNS
from bellpull.core.callers import Role
from bellpull.core.db.database import Tx
from bellpull.core.db.retention import GeneralSettings
from bellpull.core.errors import Forbidden, Invalid
from bellpull.core.operations import Call, operation
from bellpull.core.zone import ZoneChoice, owner_zone
from bellpull.notices import pause_history
from bellpull.notices.active_channels import Channels, ChannelState
from bellpull.notices.channel_switches import switch_channels
from bellpull.notices.loops.holds import reroute_everything
from bellpull.notices.moments import moment_argument
from bellpull.notices.pacing import LONGEST_SNOOZE, Pacing, QuietHours, Snooze
from bellpull.scheduling.triggers import builtin, editing, store
from bellpull.scheduling.triggers.models import TriggerState
from bellpull.scheduling.triggers.scheduler import Scheduler
from bellpull.server.settings.schemas import (
    QuietHoursChange,
    QuietHoursView,
    Settings,
    SettingsChange,
    SnoozeChange,
    SnoozeView,
)


class SettingsOperations:
    def __init__(self, channels: Channels, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._channels = channels

    @operation(Role.ASSISTANT)
    def notification_settings(self, call: Call, args: SettingsChange) -> Settings:
        """Show the owner's settings, or change them. Only the fields that you give are changed.

        To mute everything for a while, give `snooze`. Details: a change applies at once to what is being held.
        """
        if changes := args.given():
            self._apply(call, changes)
            reroute_everything(call.tx, self._channels, call.now)
        return self._view(call)

    def _apply(self, call: Call, changes: dict[str, Any]) -> None:
        tx = call.tx
        if "keep_days" in changes and not call.caller.is_owner:
            raise Forbidden("Only the owner can change `keep_days`, since it deletes records.", "Ask the owner to.")
        if "max_turns_per_day" in changes and not call.caller.is_owner:
            raise Forbidden("Only the owner can change `max_turns_per_day`, since it costs money.", "Ask the owner to.")
        if "timezone" in changes:  # First, since a snooze's end may be read in it.
            ZoneChoice.load(tx).change(tx, name=changes["timezone"])
            self._scheduler.follow_zone(tx, call.now)
        if reading := {name: changes[name] for name in ("language", "date_order") if name in changes}:
            ZoneChoice.load(tx).change(tx, **reading)
        changes = as_stored(changes, Pacing.load(tx))
        if changes.get("snooze"):
            changes["snooze"] = snooze_from(changes["snooze"], call)
            pause_history.begin(tx, "snooze", call.now, changes["snooze"].until)
        elif "snooze" in changes:
            pause_history.end(tx, "snooze", call.now)
        if "channels" in changes:
            switch_channels(call, self._channels, changes["channels"])
        for name in changes.keys() & builtin.SEQS:
            trigger = editing.find_for_editing(call, self._scheduler, name)
            builtin.adjust(call, self._scheduler, trigger, **changes[name].model_dump())
        if "max_turns_per_day" in changes:
            tx.hint(TURNS)
        for document in (Pacing, GeneralSettings, ZoneChoice, Budget):
            if own := {name: value for name, value in changes.items() if name in document.model_fields}:
                document.load(tx).change(tx, **own)

    def _view(self, call: Call) -> Settings:
        tx = call.tx
        zone, pacing, off = owner_zone(tx), Pacing.load(tx), ChannelState.load(tx).off
        hours, snooze = pacing.quiet_hours, pacing.snooze_at(call.now)
        return Settings(
            timezone=zone.key,
            timezone_confirmed=ZoneChoice.load(tx).name is not None,
            quiet_hours=hours and QuietHoursView(start=f"{hours.start:%H:%M}", end=f"{hours.end:%H:%M}"),
            snooze=snooze and SnoozeView(until=snooze.until.astimezone(zone)),
            digest_slots=[f"{slot:%H:%M}" for slot in pacing.digest_slots],
            channels={channel.name: channel.name not in off for channel in self._channels.configured},
            now=call.now.astimezone(zone),
            **pacing.model_dump(exclude={"quiet_hours", "snooze", "digest_slots"}),
            **ZoneChoice.load(tx).model_dump(include={"language", "date_order", "location"}),
            **{name: _built_in(tx, self._scheduler, seq) for name, seq in builtin.SEQS.items()},
            max_turns_per_day=Budget.load(tx).max_turns_per_day,
            **GeneralSettings.load(tx).model_dump(),
        )


def as_stored(changes: dict[str, Any], current: Pacing) -> dict[str, Any]:
    """The same changes, with quiet hours and digest slots as `Pacing` holds them."""
    stored = dict(changes)
    if changes.get("quiet_hours"):
        stored["quiet_hours"] = _quiet_hours(changes["quiet_hours"], current.quiet_hours)
    if "digest_slots" in changes:
        stored["digest_slots"] = tuple(sorted(map(time.fromisoformat, set(changes["digest_slots"]))))
    return stored


def _built_in(tx: Tx, scheduler: Scheduler, seq: int) -> Any:
    trigger = store.get(tx, seq)
    assert trigger is not None
    caveat = scheduler.kind_of(trigger).caveat or None
    return {"enabled": trigger.state is TriggerState.ACTIVE, "caveat": caveat} | (trigger.details or {})


def _quiet_hours(change: QuietHoursChange, current: QuietHours | None) -> QuietHours:
    ends = (current.model_dump() if current else {}) | change.model_dump(exclude_none=True)
    if len(ends) < 2:
        raise Invalid("Quiet hours are off, so they need both a start and an end.", "Give both.")
    hours = QuietHours.model_validate(ends)
    if hours.start == hours.end:
        raise Invalid("Quiet hours would start and end at the same time.", "Turn them off, or use a season to rest.")
    return hours


def snooze_from(change: SnoozeChange, call: Call) -> Snooze:
    now, zone = call.now, owner_zone(call.tx)
    if change.until is None:
        until = now + timedelta(minutes=min(change.minutes or 0, 10**6))
    else:
        until = moment_argument("snooze.until", change.until, call)
    present = f"It is now {now.astimezone(zone):%Y-%m-%d %H:%M} in {zone.key}."
    if until <= now:
        raise Invalid("The end of the snooze is in the past.", present)
    if until > now + LONGEST_SNOOZE:
        raise Invalid("A snooze lasts 24 hours at most.", f"{present} For a longer rest, enter a season.")
    return Snooze(began=now, until=until)
