"""Rewords a refusal for the command line, where the owner knows commands and options, not operations and fields."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import click

from bellpull.cli.options import wants_json
from bellpull.core.errors import BellpullError

# The operations that refusals point to, each with its command.
_COMMANDS = {
    "notices": "notices",
    "triggers": "triggers",
    "manage_trigger": "triggers",
    "schedule_job": "job",
    "recall": "memory",
    "heartbeat_status": "heartbeat",
    "notification_settings": "settings",
}
_PHRASES = {"when": "the time", "until": "the time", "query": "search words", "null": "`off`"}
_NAME = re.compile(r"`([a-z_][\w.]*)`|(?<= )([a-z]+_[a-z]+)\b")


@contextmanager
def in_command_terms() -> Iterator[None]:
    """Reword a refusal raised inside the block. `call` and --json are for programs, so they keep the API's names."""
    try:
        yield
    except BellpullError as error:
        command = click.get_current_context().command
        if command.name != "call" and not wants_json():
            error.message, error.hint = _reword(error.message, command), _reword(error.hint, command)
        raise


def _reword(text: str, command: click.Command) -> str:
    options = [each for each in command.params if isinstance(each, click.Option)]
    flags = {name: each.opts[0] for each in options for name in (each.name, each.opts[0][2:].replace("-", "_"))}
    takes_settings = command.name in ("settings", "replay")  # Their fields are the names that the owner types.

    def replace(found: re.Match[str]) -> str:
        if name := _COMMANDS.get(found[1] or found[2]):
            return f"`bellpull {name}`"
        if not found[1]:
            return found[0]
        path = found[1].rstrip(".0123456789")
        field = path.rpartition(".")[2]
        if field in flags:
            return flags[field]
        if takes_settings:
            return _PHRASES[field] if field == "null" else f"`{path.removeprefix('settings.')}`"
        if found.start() == 0:
            return _PHRASES.get(field, f"the {field.replace('_', ' ')}").capitalize()
        return _PHRASES.get(found[1], found[0])

    return _NAME.sub(replace, text)
