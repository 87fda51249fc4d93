"""Commands that change when notices arrive, and `replay`, which tries a change out."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from click import argument, option

from bellpull.cli.access import given, invoke, invoke_either
from bellpull.cli.options import json_command
from bellpull.cli.output import local_time, show, table
from bellpull.core.errors import Invalid
from bellpull.core.shorthand import OFF_WORDS, probably_means_evening, read_snooze, read_times

_BUILT_IN = ("morning_brief", "evening_brief", "reflection_nudge", "heartbeat")


@json_command()
@argument("length", nargs=-1)
def snooze(length: tuple[str, ...]) -> None:
    """Hold agents' notices for up to a day.

    LENGTH is like 2h, 45m, 5pm or "until 8:30", or off. Without it, the snooze is shown.
    """
    change = {"snooze": read_snooze(" ".join(length))} if length else {}
    show(invoke("notification_settings", change), _snooze_line)


def _snooze_line(current: Any) -> list[str]:
    if current["snooze"] is None:
        return ["Not snoozed."]
    return [f"Snoozed until {local_time(current['snooze']['until'])} ({current['timezone']})."]


@json_command()
@argument("changes", nargs=-1, metavar="[NAME=VALUE]...")
def settings(changes: tuple[str, ...]) -> None:
    """Show the settings, or change some.

    For example: bellpull settings quiet_hours=11pm-8:30 max_per_hour=off channels.ntfy=on
    """
    show(invoke("notification_settings", read_changes(changes)), _settings_table)


def read_changes(words: Sequence[str]) -> dict[str, Any]:
    pairs: list[list[str]] = []
    for word in words:
        name, equals, value = word.partition("=")
        if (equals and name) or not pairs:
            pairs.append([name, value])
        else:  # `name value`, `name = value`, or a value that the shell split at its spaces.
            pairs[-1][1] += " " + word.removeprefix("=")
    changes: dict[str, Any] = {}
    for path, value in pairs:
        name, _, part = path.strip().partition(".")
        name, value = name.lower().replace("-", "_"), value.strip()
        if not value:
            raise Invalid(f"`{path}` has no value.", "Write NAME=VALUE, as in quiet_hours=11pm-8:30.")
        if name in changes and not (part and isinstance(changes[name], dict)):
            raise Invalid(f"`{name}` is given twice.", "Give each setting once.")
        changes[name] = changes.get(name, {}) | {part: value} if part else _value(name, value)
    return changes


def _value(name: str, text: str) -> Any:
    if name in _BUILT_IN:
        switch = text.lower() in ("on", *OFF_WORDS) or name == "heartbeat"
        return {"enabled": False if text.lower() in OFF_WORDS else text} if switch else {"enabled": True, "time": text}
    if text.lower() in OFF_WORDS or (name, text.lower()) == ("keep_days", "forever"):
        return 0 if name == "merge_minutes" else None
    if name == "snooze":
        return read_snooze(text)
    if name == "digest_slots":
        return read_times(text)
    if name == "quiet_hours":
        ends = re.split(r"(?i)\s*(?:[-–—]|\bto\b|\buntil\b)\s*", text)
        if len(ends) != 2:
            raise Invalid("`quiet_hours` needs a start and an end.", "Write it like quiet_hours=11pm-8:30, or off.")
        if probably_means_evening(*ends):
            raise Invalid(
                f"{text} would be quiet for most of the day.",
                "Say am or pm, as in quiet_hours=11pm-7am, or 23:00-07:00.",
            )
        return {"start": ends[0], "end": ends[1]}
    return text


def _settings_table(current: Any) -> list[str]:
    hours, snoozed = current["quiet_hours"], current["snooze"]
    shown = {name: value for name, value in current.items() if name not in ("timezone_confirmed", "now", "channels")}
    shown |= {
        "timezone": current["timezone"] + ("" if current["timezone_confirmed"] else " (this machine's, not confirmed)"),
        "quiet_hours": hours and f"{hours['start']}-{hours['end']}",
        "snooze": snoozed and f"until {local_time(snoozed['until'])}",
        "digest_slots": ", ".join(current["digest_slots"]),
        "keep_days": current["keep_days"] or "forever",
    }
    shown |= {name: current[name] or "none" for name in ("location", "language", "date_order")}
    for name in _BUILT_IN:
        times = current[name].get("time") or "every {every_minutes} minutes, {start}-{end}".format(**current[name])
        shown[name] = f"{'on' if current[name]['enabled'] else 'off'} ({times})"
    if current["escalate_minutes"] and sum(current["channels"].values()) < 2:
        shown["escalate_minutes"] = f"{current['escalate_minutes']} (needs a second channel; `bellpull init` adds one)"
    shown |= {f"channels.{name}": "on" if on else None for name, on in current["channels"].items()}
    return table([(name, "off" if value is None else str(value)) for name, value in shown.items()])


@json_command()
@argument("action", required=False, type=str.lower, metavar="[enter|leave]")
@option("--meaning", help="What the rest is for, or none.")
@option("--entry-note", help="What is sent when one begins by itself, or none.")
@option("--auto-after-days", help="Begin after this many days of silence, or never.")
def season(action: str | None, **options: str | None) -> None:
    """Show, enter or leave a long rest.

    During a season, agents' notices are recorded but never sent.
    """
    changes = {name: None if value.lower() in OFF_WORDS else value for name, value in given(**options).items()}
    show(invoke("season", changes | given(action=action)), _season_lines)


def _season_lines(current: Any) -> Iterator[str]:
    if current["active"]:
        yield f"In a season since {local_time(current['since'])}. `bellpull season leave` ends it."
        if current["meaning"]:
            yield f"Meaning: {current['meaning']}"
    elif current["starts_at"]:
        yield f"Not in a season. One begins after {current['auto_after_days']} days without a sign of you."
    else:
        yield "Not in a season, and none will begin by itself."


@json_command()
@option("--days", default="7", help="How far back to go; 7 by default.")
@option("--set", "changes", multiple=True, metavar="NAME=VALUE", help="A setting to try; may be repeated.")
@argument("more", nargs=-1, metavar="[NAME=VALUE]...")
def replay(days: str, changes: tuple[str, ...], more: tuple[str, ...]) -> None:
    """Show what other settings would have done to your recent notices.

    It changes nothing. For example: bellpull replay --set max_per_hour=2 --set quiet_hours=10pm-9am
    """
    show(invoke_either("replay", {"days": days, "settings": read_changes([*changes, *more])}), _replay_lines)


def _replay_lines(result: Any) -> Iterator[str]:
    yield result["sentence"]
    if not result["notices"]:
        return
    days = [
        (local_time(day["day"])[:-6], *(str(day[run]) for run in ("was", "as_set", "would_be")))
        for day in result["days"]
    ]
    yield from ["", *table([("Interruptions", "was", "as now set", "would be"), *days])]
    rows = [
        (each["id"], local_time(each["came"]), _replayed_status(each, "was"), _replayed_status(each, "would_be"))
        for each in result["differences"]
    ]
    if rows:
        yield from ["", f"{result['differing']} of {result['notices']} notices would differ, these most:"]
        yield from table([("", "came", "was", "would be"), *rows])


def _replayed_status(difference: Any, side: str) -> str:
    sent_at = difference[f"{side}_sent_at"]
    return f"sent {local_time(sent_at)}" if sent_at else str(difference[side])
