"""Reads everything that an agent could change, as records with a few plain fields each.

| Id | Kind | Fields |
|---|---|---|
| `settings` | | Those of `notification_settings`; `quiet_hours` as `23:00-07:00`, and `snooze` as its end |
| `morning_brief`, `evening_brief`, `reflection_nudge` | | `state` (`active` or `off`), `time` |
| `heartbeat` | | `state`, `every_minutes`, `start`, `end` |
| `season` | | `active`, `meaning`, `entry_note`, `auto_after_days`, `keeper_days` |
| `rest_days` | | `weekly`, `dates` |
| `r1`, `j4` | `reminder`, `job` | `text`, `times` (the next three), `paused`, and details such as `condition` |
| `rule5` | `rule` | `attention`, `source`, `session`, `kind`, `channel`, `until`, `paused` |
| `check1` | `checklist item` | `text`, `description` (of its schedule) |
| `m1` | `memory` | `text` |
| `n1` | `notice` | `text`, `source`, `unread` |
| `d1` | `decision` | `summary`, `state` |

Times are written like `Thu 14 Jan 08:30`. A field that is empty or false is left out, and is wanted as None.
"""

from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any, NamedTuple

Reader = Callable[[str, dict[str, Any]], dict[str, Any]]
_BUILT_IN = ("morning_brief", "evening_brief", "reflection_nudge", "heartbeat")


class StoredRecord(NamedTuple):
    kind: str
    fields: dict[str, Any]


def read_records(read: Reader) -> dict[str, StoredRecord]:
    """By id. `read` makes a call as the owner."""
    return {
        name: StoredRecord(kind, {key: value for key, value in fields.items() if value})
        for name, kind, fields in (*_settings(read), *_triggers(read), *_lists(read))
    }


def _settings(read: Reader) -> Iterator[tuple[str, str, dict[str, Any]]]:
    settings = read("notification_settings", {})
    quiet, snooze = settings["quiet_hours"], settings["snooze"]
    settings["quiet_hours"] = quiet and f"{quiet['start']}-{quiet['end']}"
    settings["snooze"] = snooze and _moment(snooze["until"])
    yield "settings", "settings", {key: value for key, value in settings.items() if key not in (*_BUILT_IN, "now")}
    yield "season", "season", _pick(read("season", {}), "active meaning entry_note auto_after_days keeper_days")
    yield "rest_days", "rest days", _pick(read("rest_days", {}), "weekly dates")


def _triggers(read: Reader) -> Iterator[tuple[str, str, dict[str, Any]]]:
    for trigger in read("triggers", {})["triggers"]:
        fields = dict(trigger["details"])
        if trigger["id"] in _BUILT_IN:
            fields["state"] = trigger["state"]
        else:
            fields["paused"] = trigger["state"] == "paused"
        if trigger["kind"] == "rule":
            fields["until"] = _moment(fields.get("until"))
        elif trigger["id"] not in _BUILT_IN:
            fields |= {"text": trigger["text"], "times": [_moment(each) for each in trigger["next"]]}
        yield trigger["id"], trigger["kind"], fields


def _lists(read: Reader) -> Iterator[tuple[str, str, dict[str, Any]]]:
    for item in read("heartbeat_status", {})["checklist"]:
        yield item["id"], "checklist item", _pick(item, "text description")
    for memory in read("recall", {"limit": 30})["memories"]:
        yield memory["id"], "memory", _pick(memory, "text")
    for notice in read("notices", {"limit": 30})["notices"]:
        yield notice["id"], "notice", _pick(notice, "text source unread")
    for decision in read("get_decisions", {})["decisions"]:
        yield decision["id"], "decision", _pick(decision, "summary state")


def _pick(result: dict[str, Any], names: str) -> dict[str, Any]:
    return {name: result[name] for name in names.split()}


def _moment(moment: str | None) -> str | None:
    return moment and f"{datetime.fromisoformat(moment):%a %d %b %H:%M}"
