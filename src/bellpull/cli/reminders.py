"""Commands for reminders, jobs and time phrases."""

import sys
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from click import IntRange, argument, option, prompt

from bellpull.cli.access import given, invoke, invoke_all, invoke_either
from bellpull.cli.options import group_with_default, id_argument, json_command, key_option, wants_json
from bellpull.cli.output import local_time, quoted, remark, show
from bellpull.core.shorthand import split_until_done
from bellpull.core.text.display import printable
from bellpull.when import Reading, TwoReadings, WhenError, WhenReason, parse, split_sentence


def _owners_now(settings: Any) -> datetime:
    return datetime.fromisoformat(settings["now"]).astimezone(ZoneInfo(settings["timezone"]))


@json_command()
@argument("words", nargs=-1, required=True)
@option("--when", "--at", "phrase", help="The time. WORDS are then the text, exactly.")
@option("--if", "condition", help='Ring only if this is so, as in "it\'s raining". With no time, wait until it is.')
@option("--wait", is_flag=True, help="If the condition is not met at that time, wait until it is.")
@option(
    "--until-done",
    "repeat_until_done",
    metavar="LENGTH",
    help="Ring again this often, as in 15m, until `bellpull done`.",
)
@key_option
def remind(
    words: tuple[str, ...],
    phrase: str | None,
    condition: str | None,
    wait: bool,
    repeat_until_done: str | None,
    key: str | None,
) -> None:
    """Set a reminder.

    WORDS are one sentence that holds the time, as in "call the bank at 5 about the loan", or the text and the
    time as two arguments. With --if, the time may be left out.
    """
    if not (phrase or repeat_until_done) and (split := split_until_done(" ".join(words)))[1]:
        words, repeat_until_done = (split[0],), split[1]
    text = " ".join(words)
    try:
        text, phrase = (text, phrase) if phrase else _text_and_time(words)
    except WhenError as error:
        if not (condition and error.reason == WhenReason.NO_TIME):
            raise
    arguments = given(
        text=text, when=phrase, condition=condition, wait=wait or None, repeat_until_done=repeat_until_done, key=key
    )
    show(invoke("schedule_reminder", arguments), _receipt)


@json_command()
@argument("words", nargs=-1, required=True)
@option("--when", "--at", "phrase", help="The time. WORDS are then the prompt, exactly.")
@key_option
def job(words: tuple[str, ...], phrase: str | None, key: str | None) -> None:
    """Give the agent a prompt at set times.

    WORDS are one sentence that holds the time, as in "sum up my week every Friday at 5", or the prompt and
    the time as two arguments. `bellpull triggers` lists and changes jobs.
    """
    text, phrase = (" ".join(words), phrase) if phrase else _text_and_time(words)
    show(invoke("schedule_job", given(prompt=text, when=phrase, key=key)), _receipt)


def _text_and_time(words: tuple[str, ...]) -> tuple[str, str]:
    settings = invoke("notification_settings")
    # Two single words are just a sentence that the shell split.
    if len(words) == 2 and any(" " in word for word in words):
        if _is_time(words[0], settings) and not _is_time(words[1], settings):
            return words[1], words[0]
        return words[0], words[1]  # If this is no time either, the server says why.
    try:
        return split_sentence(" ".join(words), _owners_now(settings), **_conventions(settings))
    except TwoReadings as error:
        if wants_json() or not sys.stdin.isatty():
            raise
        return _ask_which(error.readings)


def _ask_which(readings: Sequence[Reading]) -> tuple[str, str]:
    for number, reading in enumerate(readings, 1):
        remark(f"{number}. {reading.description}: {printable(reading.text)}")
    chosen = readings[prompt("Which do you mean", type=IntRange(1, len(readings)), err=True) - 1]
    return chosen.text, chosen.description


def _conventions(settings: Any) -> dict[str, Any]:
    return {name: settings[name] for name in ("date_order", "language")}


def _is_time(phrase: str, settings: Any) -> bool:
    try:
        parse(phrase, _owners_now(settings), **_conventions(settings))
    except WhenError:
        return False
    return True


def _receipt(reminder: Any) -> Iterator[str]:
    yield f"{reminder['id']}: {reminder['sentence']}"
    yield from quoted(reminder)


def condition_line(trigger: Any) -> Iterator[str]:
    details = trigger["details"]
    if "condition" in details:
        terms = ("waiting until" if details.get("judging") else "waits until") if details["wait"] else "only if"
        yield f"  {terms} (judged by the {details['judge']}): {details['condition']}"


@group_with_default
def reminders() -> None:
    """List, snooze or cancel reminders."""
    show(invoke_all("list_reminders", "reminders"), _listing)


def _listing(result: Any) -> Iterator[str]:
    for reminder in result["reminders"]:
        series = f"  {reminder['description']}" if len(reminder["next"]) > 1 and reminder["description"] else ""
        yield f"{reminder['id']}  {local_time(reminder['next'][0])}{series}"
        yield from condition_line(reminder)
        yield from quoted(reminder)
    if not result["reminders"]:
        yield "No reminder is pending. Paused ones are in `bellpull triggers`."


@reminders.command()
@id_argument
@argument("phrase", nargs=-1, required=True)
def snooze(identifier: str, phrase: tuple[str, ...]) -> None:
    """Ring a reminder once more, as in 10m or "tomorrow 9am"."""
    show(invoke("snooze_reminder", {"id": identifier, "when": " ".join(phrase)}), _receipt)


@reminders.command()
@id_argument
def cancel(identifier: str) -> None:
    """Cancel a reminder or a whole series."""
    show(invoke("cancel_reminder", {"id": identifier}), _receipt)


@json_command()
@argument("phrase", nargs=-1, required=True)
@option("--count", "-n", type=IntRange(1, 1000), default=3, help="How many times to show.")
def when(phrase: tuple[str, ...], count: int) -> None:
    """Show how a time phrase is read. Nothing is set."""
    settings = invoke_either("notification_settings", {})
    now = _owners_now(settings)
    schedule = parse(" ".join(phrase), now, **_conventions(settings))
    reading = {
        "next": [moment.astimezone(now.tzinfo).isoformat() for moment in schedule.upcoming(now, count)],
        "timezone": str(schedule.zone),
        "description": schedule.description,
        "assumed": list(schedule.assumed),
    }
    times = [f"  {local_time(moment)} ({settings['timezone']})" for moment in reading["next"]]
    show(reading, lambda _: [schedule.description, *times, *schedule.assumed])
