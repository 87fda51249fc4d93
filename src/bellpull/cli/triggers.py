"""`bellpull triggers` and `bellpull rule`."""

from collections.abc import Iterator
from typing import Any

from click import Choice, UsageError, argument, option

from bellpull.cli.access import given, invoke, invoke_all
from bellpull.cli.options import group_with_default, id_argument, json_command
from bellpull.cli.output import REFUSED, id_and_sentence, local_time, quoted, show
from bellpull.cli.reminders import condition_line
from bellpull.core.shorthand import OFF_WORDS, mute_rule_ids, read_mute


@group_with_default
def triggers() -> None:
    """List and change reminders, jobs, rules and built-in triggers."""
    show(invoke_all("triggers", "triggers"), _listing)


def _listing(result: Any) -> Iterator[str]:
    for trigger in result["triggers"]:
        soon = [f"next {local_time(moment)}" for moment in trigger["next"][:1] if trigger["kind"] != "rule"]
        kind = "job" if trigger["kind"] == "job" else None
        facts = [trigger["id"], kind, trigger["state"], f"v{trigger['version']}", trigger["description"], *soon]
        yield "  ".join(filter(None, facts))
        if trigger["caveat"] and trigger["next"]:
            yield f"  {trigger['caveat']}"
        yield from condition_line(trigger)
        if not _built_in(trigger):
            yield from quoted(trigger)
    if all(map(_built_in, result["triggers"])):
        yield "No reminders, jobs or rules. `bellpull remind`, `bellpull job` and `bellpull rule` make them."


def _built_in(trigger: Any) -> bool:
    return bool(trigger["id"] == trigger["kind"])


def _change(changes: list[dict[str, Any]]) -> None:
    result = invoke("manage_trigger", {"changes": changes})
    show(result, lambda _: [outcome["sentence"] for outcome in result["outcomes"]])
    if not all(outcome["applied"] for outcome in result["outcomes"]):
        raise SystemExit(REFUSED)


def _add_switch(action: str, summary: str) -> None:
    @triggers.command(action, help=summary)
    @argument("identifiers", nargs=-1, required=True, metavar="ID...")
    def switch(identifiers: tuple[str, ...]) -> None:
        if len(identifiers) > 5:
            raise UsageError("Give at most five IDs at a time.")
        _change([{"id": identifier, "action": action} for identifier in identifiers])


_add_switch("pause", "Pause up to five. Occurrences during a pause are skipped.")
_add_switch("resume", "Resume up to five.")
_add_switch("cancel", "Cancel up to five.")
_add_switch("enable", "Switch on built-in ones, such as morning_brief.")
_add_switch("disable", "Switch off built-in ones.")


@triggers.command()
@id_argument
@option("--text", help="The new text.")
@option("--when", help="The new time or series.")
@option("--if", "condition", help="A reminder's new condition, or none.")
@option("--wait/--no-wait", default=None, help="Whether it waits until the condition is met.")
def edit(identifier: str, **changes: str | bool | None) -> None:
    """Change a reminder's or job's text or time, or a reminder's condition."""
    if not given(**changes):
        raise UsageError("Give --text, --when, --if or --wait.")
    _change([given(id=identifier, action="edit", **changes)])


@triggers.command("set-time")
@id_argument
@argument("time", nargs=-1, required=True)
def set_time(identifier: str, time: tuple[str, ...]) -> None:
    """Move a daily built-in one, such as morning_brief, to a time such as 7:30."""
    _change([{"id": identifier, "action": "set_time", "time": " ".join(time)}])


@json_command()
@argument("attention", required=False, type=Choice(["always", "digest", "muted"], case_sensitive=False))
@option("--source", help="Only notices from the token of this name.")
@option("--session", help="Only notices of this session.")
@option("--kind", help="Only notices of this kind.")
@option("--channel", help="Send them through this channel.")
@option("--until", "--for", help="When the rule ends, as in 2h or 5pm.")
def rule(**fields: str | None) -> None:
    """Always send some notices, keep them for a digest, mute them, or choose their channel."""
    if not (fields["attention"] or fields["channel"]):
        raise UsageError("Give always, digest or muted, a --channel, or both.")
    show(invoke("set_rule", given(**fields)), id_and_sentence)


@json_command()
@argument("words", nargs=-1, required=True, metavar="SOURCE [LENGTH]")
def mute(words: tuple[str, ...]) -> None:
    """Mute one source's notices for a while.

    LENGTH is like 2h, 1w or "until 5pm", or forever, or off. Without it, a day. Questions and requests still come.
    """
    source, until = read_mute(words)
    if until in OFF_WORDS:
        ids = mute_rule_ids(invoke_all("triggers", "triggers")["triggers"], source)
        result = invoke("manage_trigger", {"changes": [{"id": each, "action": "cancel"} for each in ids]})
        show(result, lambda _: [f"{source} is no longer muted."])
    else:
        show(invoke("set_rule", given(attention="muted", source=source, until=until)), id_and_sentence)
