"""Turns the fields of the settings forms into arguments, and saves them."""

from collections.abc import Mapping
from typing import Any

from bellpull.core.errors import Invalid
from bellpull.core.shorthand import OFF_WORDS, probably_means_evening, read_times
from bellpull.server.web.refusals import FormError
from bellpull.server.web.request import PageRequest
from bellpull.server.web.tab import FormResult, ask_first

NOTHING_CHANGED = "Nothing was changed."
# A field's name is the path of its argument to `notification_settings`.
LABELS = {
    "snooze": "Snooze",
    "snooze.minutes": "Snooze",
    "snooze.until": "That time",
    "quiet_hours": "Quiet hours",
    "quiet_hours.start": "Quiet from",
    "quiet_hours.end": "Quiet until",
    "start": "a start",
    "end": "an end",
    "digest_slots": "Digests at",
    "max_per_hour": "Messages an hour",
    "max_urgent_per_hour": "Urgent an hour",
    "max_decisions_per_hour": "Decisions an hour",
    "merge_minutes": "Merge window",
    "escalate_minutes": "Escalate after",
    "morning_brief.enabled": "Morning brief",
    "morning_brief.time": "Time of the morning brief",
    "evening_brief.enabled": "Evening brief",
    "evening_brief.time": "Time of the evening brief",
    "reflection_nudge.enabled": "Journal nudge",
    "reflection_nudge.time": "Time of the journal nudge",
    "heartbeat.enabled": "Heartbeat",
    "heartbeat.every_minutes": "Minutes apart",
    "heartbeat.start": "Active from",
    "heartbeat.end": "Active until",
    "max_turns_per_day": "Turns a day",
    "timezone": "Time zone",
    "location": "Location",
    "language": "Language of times",
    "date_order": "Order of dates",
    "keep_days": "Days to keep records",
}
_MAY_BE_OFF = (
    "max_per_hour",
    "max_urgent_per_hour",
    "max_decisions_per_hour",
    "escalate_minutes",
    "location",
    "language",
    "date_order",
    "keep_days",
)


def change_settings(request: PageRequest, changes: Mapping[str, Any], button: str) -> FormResult | None:
    """Save the changes. If they would move, hold or delete something, first return what, with that button."""
    if question := ask_first(request, request.read("preview_settings", **changes)["effects"], button):
        return question
    request.call("notification_settings", **changes)
    return None


def or_off(text: str) -> str | None:
    """None for a blank field, or for a word such as `off`."""
    return None if text.lower() in ("", "forever", "for ever", *OFF_WORDS) else text


def setting_changes(request: PageRequest, fields: Mapping[str, str]) -> dict[str, Any]:
    """These of the form's fields, as arguments to `notification_settings`."""
    changes: dict[str, Any] = {}
    for path, text in fields.items():
        name, _, part = path.partition(".")
        changes[name] = changes.get(name, {}) | {part: _value(part, text)} if part else _value(name, text)
    if "quiet_hours" in changes:
        changes["quiet_hours"] = _quiet_hours(request, changes["quiet_hours"])
    return changes


def _value(name: str, text: str) -> Any:
    if name == "enabled":
        return bool(text)
    if name == "digest_slots":
        return read_times(text)
    if name == "merge_minutes":
        return or_off(text) or 0
    return or_off(text) if name in _MAY_BE_OFF else text


def _quiet_hours(request: PageRequest, given: dict[str, str]) -> dict[str, str] | None:
    start, end = (or_off(request.field(f"quiet_hours.{each}").strip()) for each in ("start", "end"))
    if not (start or end):
        return None
    if not (start and end):
        half = Invalid("Quiet hours need both a start and an end.", "For none, leave both blank.")
        raise FormError(half, field="quiet_hours.end" if start else "quiet_hours.start")
    if "quiet_hours.start" in request.touched() and probably_means_evening(start, end):
        long = Invalid(f"{start} to {end} would be quiet for most of the day.", "Say am or pm, as in 11pm.")
        raise FormError(long, field="quiet_hours.start")
    return given
