"""`bellpull connect` and `bellpull disconnect`."""

import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from bellpull.cli.access import invoke, invoke_at_home, is_remote, server_url
from bellpull.cli.output import reporting
from bellpull.connect.connector import Connector
from bellpull.connect.runtimes.registry import RUNTIMES
from bellpull.core.home import Home
from bellpull.core.text.display import printable

_ONLY_SHOWN = "Nothing was changed."
_ROLES = {
    "worker": "It can notify you, ask questions and propose actions, and can read nothing of yours.\n"
    "If only you talk to {title}, `--role assistant` adds your reminders, settings, memory and calendar.",
    "assistant": "It can read your notices, memory and calendar, and change reminders and settings.\n"
    "So can whoever {title} listens to. If that is not you alone, choose `--role worker`.",
}


def _shared(command: Callable[..., None]) -> Callable[..., None]:
    for decorate in (
        click.option("--print", "only_print", is_flag=True, help="Only show what would change."),
        click.option("--file", type=click.Path(path_type=Path), help="Its configuration, if not in the usual place."),
        click.option("--name", help="The token's name, and so the source of its notices. By default, the runtime's."),
        click.argument("runtime", type=click.Choice(list(RUNTIMES), case_sensitive=False)),
    ):
        command = decorate(command)
    return command


@click.command()
@_shared
@click.option("--role", type=click.Choice(list(_ROLES)), help="By default worker, or the role that it already has.")
def connect(runtime: str, name: str | None, file: Path | None, only_print: bool, role: str | None) -> None:
    """Plug bellpull into an agent runtime.

    It makes a token and adds bellpull to the runtime's configuration, with a backup. Running it again puts right
    whatever has changed.
    """
    with reporting():
        connector = _connector(runtime, name, file)
        title, edits = connector.runtime.title, connector.additions()
        role = role or (connector.link.role if connector.link else "worker")
        _say(f"Role: {role}. {_ROLES[role].format(title=title)}", "")
        for edit in edits:
            change = edit.entry.describe(edit.before, connector.path)
            _say(f"In {edit.before.path}:", textwrap.indent(change, "    "), "")
        if only_print:
            _say(f"The token is kept in {connector.path}." if edits else "Its files are in place.", _ONLY_SHOWN)
        elif done := connector.connect(role, _manage):
            _say(*done, f"Restart {title}. bellpull must be running for its calls to work.")
        else:
            _say(f"{title} is already connected. Nothing was changed.")


@click.command()
@_shared
def disconnect(runtime: str, name: str | None, file: Path | None, only_print: bool) -> None:
    """Undo `connect`, and revoke the runtime's token."""
    with reporting():
        connector = _connector(runtime, name, file)
        if only_print:
            would = [f"bellpull would be taken out of {edit.before.path}." for edit in connector.removals()]
            _say(*would, *([f"The token {connector.name!r} would be revoked."] if connector.link else []), _ONLY_SHOWN)
        else:
            _say(*connector.disconnect(_manage) or [f"{connector.runtime.title} is not connected."])


def _connector(runtime: str, name: str | None, file: Path | None) -> Connector:
    return Connector(runtime, Home.find(), server_url() if is_remote() else None, name, file)


def _manage(operation: str, arguments: dict[str, Any]) -> Any:
    return (invoke if is_remote() else invoke_at_home)(operation, arguments)


def _say(*lines: str) -> None:
    print(printable("\n".join(lines)), flush=True)
