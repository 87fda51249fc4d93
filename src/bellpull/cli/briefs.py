"""Commands for the briefs and the heartbeat."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from click import Choice, argument, option

from bellpull.cli.access import given, invoke
from bellpull.cli.options import group_with_default, id_argument
from bellpull.cli.output import local_time, quoted, sentence, show
from bellpull.core.text.times import could_be_am_or_pm, read_clock

_BRIEFS = ("morning", "evening")
_which = argument("which", type=Choice(_BRIEFS, case_sensitive=False), required=False)


@group_with_default
@option("--evening", is_flag=True, help="Show the evening's, which is about tomorrow.")
def brief(evening: bool) -> None:
    """Show today's brief, or switch the daily briefs on and off."""
    show(invoke("brief", {"which": _BRIEFS[evening]}), _rendered)


def _rendered(result: Any) -> list[str]:
    from bellpull.core.text.markdown import render_plain  # Listing the commands imports this module.

    return [result["title"], "", render_plain(result["text"])]


def _set_briefs(names: tuple[str, ...], **change: Any) -> None:
    settings = invoke("notification_settings", {f"{name}_brief": change for name in names})
    states = {name: settings[f"{name}_brief"] for name in _BRIEFS}
    lines = [
        f"{name.capitalize()} brief: {'on' if state['enabled'] else 'off'}, set for {state['time']}"
        f" ({settings['timezone']})."
        for name, state in states.items()
    ]
    show(states, lambda _: lines)


def _with_pm(which: str | None, clock: str) -> str:
    """Read an evening brief's `6:30` as pm. Text that is not a time passes through, for the server to refuse."""
    with suppress(ValueError):
        if which == "evening" and could_be_am_or_pm(clock):
            return f"{clock} pm"
    return clock


@brief.command("on")
@_which
@option("--at", help="Its time of day, such as 7:30 or 6pm.")
def brief_on(which: str | None, at: str | None) -> None:
    """Send a brief every day: the morning's, unless you name the other."""
    _set_briefs((which or "morning",), **given(enabled=True, time=at and _with_pm(which, at)))


@brief.command("off")
@_which
def brief_off(which: str | None) -> None:
    """Stop one brief, or both."""
    _set_briefs((which,) if which else _BRIEFS, enabled=False)


@brief.command("time")
@argument("which", type=Choice(_BRIEFS, case_sensitive=False))
@argument("clock", nargs=-1, required=True, metavar="TIME")
def brief_time(which: str, clock: tuple[str, ...]) -> None:
    """Move a brief to a time such as 7:30 or 6pm."""
    _set_briefs((which,), time=_with_pm(which, " ".join(clock)))


@group_with_default
def heartbeat() -> None:
    """Show or switch the heartbeat, and edit its checklist."""
    _set_heartbeat()


def _set_heartbeat(**change: Any) -> None:
    if change:
        invoke("notification_settings", {"heartbeat": change})
    show(invoke("heartbeat_status"), _status)


def _status(status: Any) -> Iterator[str]:
    yield status["sentence"]
    yield (
        f"Today: {status['judgements_today']} of {status['max_judgements']} judgements, "
        f"{status['messages_today']} of {status['max_messages']} messages."
    )
    for item in status["checklist"]:
        yield f"{item['id']}  {item['description']}" + (f"  due {local_time(item['due'])}" if item["due"] else "")
        yield from quoted(item)
    if not status["checklist"]:
        yield "The checklist is empty. `bellpull heartbeat add` adds to it."


@heartbeat.command("on")
@option("--every", "every_minutes", help="How often it checks, such as 30m or 2h.")
@option("--start", help="When its active hours begin.")
@option("--end", help="When they end.")
def heartbeat_on(**timing: str | None) -> None:
    """Switch it on, or change its hours."""
    start, end = timing["start"], timing["end"]
    with suppress(ValueError):
        # "9 to 5" does not run through the night.
        if end and could_be_am_or_pm(end) and read_clock(end) <= read_clock(start or "9:00") < read_clock("noon"):
            timing["end"] = f"{end} pm"
    _set_heartbeat(**given(enabled=True, **timing))


@heartbeat.command("off")
def heartbeat_off() -> None:
    """Switch it off. The checklist is kept."""
    _set_heartbeat(enabled=False)


@heartbeat.command()
@argument("words", nargs=-1, required=True)
@option("--when", help='Its schedule, such as "every weekday at 17:00". Left out, it is daily.')
def add(words: tuple[str, ...], when: str | None) -> None:
    """Add something for the agent to look into."""
    item = invoke("add_checklist_item", given(text=" ".join(words), when=when))
    show(item, lambda _: [item["sentence"], *quoted(item)])


@heartbeat.command()
@id_argument
def remove(identifier: str) -> None:
    """Take an item off the checklist."""
    show(invoke("remove_checklist_item", {"id": identifier}), sentence)
