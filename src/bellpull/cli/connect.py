"""`bellpull connect` and `bellpull disconnect`."""

import textwrap
from collections.abc import Callable
from pathlib import Path

import click
from click import command, option

from bellpull.cli.access import invoke_on_tokens, is_remote, server_url
from bellpull.connect.connector import Connector
from bellpull.connect.runtimes.registry import RUNTIMES, load_runtime
from bellpull.core.home import Home
from bellpull.core.text.display import printable

_UNCHANGED = "Nothing was changed."
_ROLES = {
    "worker": "It can notify you, ask questions and propose actions, and can read nothing of yours.\n"
    "If only you talk to {title}, `--role assistant` adds your reminders, settings, memory and calendar.",
    "assistant": "It can read your notices, memory and calendar, and change reminders and settings.\n"
    "So can whoever {title} listens to. If that is not you alone, choose `--role worker`.",
}


def _runtime_options(command: Callable[..., None]) -> Callable[..., None]:
    for decorate in (
        click.option("--print", "only_print", is_flag=True, help="Only show what would change."),
        click.option("--file", type=click.Path(path_type=Path), help="Its configuration, if not in the usual place."),
        click.option("--name", help="The token's name, and so the source of its notices. By default, the runtime's."),
        click.argument("runtime", type=click.Choice(list(RUNTIMES), case_sensitive=False)),
    ):
        command = decorate(command)
    return command


@command()
@_runtime_options
@option("--role", type=click.Choice(list(_ROLES)), help="By default worker, or the role that it already has.")
def connect(runtime: str, name: str | None, file: Path | None, only_print: bool, role: str | None) -> None:
    """Connect an agent runtime, such as Claude Code.

    It makes a token and adds bellpull to the runtime's configuration, with a backup. Run it again to repair
    whatever has changed.
    """
    connector = _connector(runtime, name, file)
    title, changes = connector.runtime.title, connector.additions()
    role = role or (connector.link.role if connector.link else "worker")
    _say(f"Role: {role}. {_ROLES[role].format(title=title)}", "")
    for edited in (change.file for change in changes):
        added = "\n".join(edit.describe(edited.current, connector.path) for edit in edited.edits)
        _say(f"In {edited.current.path}:", textwrap.indent(added, "    "), "")
    if only_print:
        _say(f"The token is kept in {connector.path}." if changes else "Its files are in place.", _UNCHANGED)
    elif done := connector.connect(role, invoke_on_tokens):
        _say(*done, f"Restart {title}. bellpull must be running for its calls to work.")
    else:
        _say(f"{title} is already connected. Nothing was changed.")


@command()
@_runtime_options
def disconnect(runtime: str, name: str | None, file: Path | None, only_print: bool) -> None:
    """Undo `connect`, and revoke the runtime's token."""
    connector = _connector(runtime, name, file)
    if only_print:
        would = [f"bellpull would be taken out of {each.file.current.path}." for each in connector.removals()]
        _say(*would, *([f"The token {connector.name!r} would be revoked."] if connector.link else []), _UNCHANGED)
    else:
        _say(*connector.disconnect(invoke_on_tokens) or [f"{connector.runtime.title} is not connected."])


def _connector(runtime: str, name: str | None, file: Path | None) -> Connector:
    return Connector(load_runtime(runtime), Home.find(), server_url() if is_remote() else None, name, file)


def _say(*lines: str) -> None:
    print(printable("\n".join(lines)), flush=True)
