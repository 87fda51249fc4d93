"""`bellpull connect` and `bellpull disconnect`."""

import sys
import textwrap
from collections.abc import Callable
from functools import cache
from pathlib import Path

import click
from click import argument, command, option

from bellpull.cli.access import invoke, invoke_on_tokens, is_remote, server_url
from bellpull.cli.output import REFUSED, remark, table
from bellpull.connect.checks import check_connection
from bellpull.connect.connector import Connector
from bellpull.connect.runtimes.base import Runtime
from bellpull.connect.runtimes.registry import RUNTIMES, load_runtime
from bellpull.core.errors import BellpullError, Invalid, NotFound
from bellpull.core.home import Home
from bellpull.core.text.display import printable

_UNCHANGED = "Nothing was changed."
_ROLES = {
    "worker": "It can notify you, ask questions and propose actions, and can read nothing of yours.\n"
    "If only you talk to {title}, `--role assistant` adds your reminders, settings, memory and calendar.",
    "assistant": "It can read your notices, memory and calendar, and change reminders and settings.\n"
    "So can whoever {title} listens to. If that is not you alone, choose `--role worker`.",
}
_NAMES = click.Choice(list(RUNTIMES), case_sensitive=False)


def _runtime_options(command: Callable[..., None]) -> Callable[..., None]:
    for decorate in (
        click.option("--print", "only_print", is_flag=True, help="Only show what would change."),
        click.option("--file", type=click.Path(path_type=Path), help="Its configuration, if not in the usual place."),
        click.option("--name", help="The token's name, and so the source of its notices. By default, the runtime's."),
    ):
        command = decorate(command)
    return command


@command()
@argument("runtime", type=_NAMES, required=False)
@_runtime_options
@option("--role", type=click.Choice(list(_ROLES)), help="By default worker, or the role that it already has.")
@option("--check", is_flag=True, help="Only try the entry, token, hooks and channel. It sends a test message.")
def connect(
    runtime: str | None, name: str | None, file: Path | None, only_print: bool, role: str | None, check: bool
) -> None:
    """Connect an agent runtime, such as Claude Code, or each one that is installed.

    It makes a token and adds bellpull to the runtime's configuration, with a backup. Run it again to repair
    whatever has changed.
    """
    if check and (only_print or role):
        raise click.UsageError("--check changes nothing, so it takes neither --print nor --role.")
    if runtime is None and (name or file or role):
        raise click.UsageError("--name, --file and --role are for one runtime, so name it.")
    if check:
        _check([_connector(runtime, name, file)] if runtime else _connected())
    elif runtime:
        _connect(_connector(runtime, name, file), role, only_print=only_print)
    else:
        _connect_installed(only_print=only_print)


def _connect(connector: Connector, role: str | None, *, only_print: bool) -> None:
    runtime, changes = connector.runtime, connector.additions()
    role = role or (connector.link.role if connector.link else "worker")
    _say(f"Role: {role}. {_ROLES[role].format(title=runtime.title)}", "")
    for edited in (change.file for change in changes):
        added = "\n".join(edit.describe(edited.current, connector.path) for edit in edited.edits)
        _say(f"In {edited.current.path}:", textwrap.indent(added, "    "), "")
    if only_print:
        _say(f"The token is kept in {connector.path}." if changes else "Its files are in place.", _UNCHANGED)
    elif done := connector.connect(role, invoke_on_tokens):
        _say(*done, f"Restart {runtime.title}. {runtime.next_step}".strip())
        _say(f"bellpull must be running. `bellpull connect {runtime.name} --check` tries each part.")
    else:
        _say(f"{runtime.title} is already connected. Nothing was changed.")


def _installed() -> list[Runtime]:
    return [runtime for runtime in map(load_runtime, RUNTIMES) if runtime.is_installed()]


def _connect_installed(*, only_print: bool) -> None:
    """One runtime's unusable file does not keep the others from being connected."""
    found, all_worked = _installed(), True
    if not found:
        raise NotFound("No agent runtime was found for this account.", f"Name one of: {', '.join(RUNTIMES)}.")
    _say(f"Found {', '.join(runtime.title for runtime in found)}.")
    for runtime in found:
        _say("", f"== {runtime.title} ==")
        try:
            connector = _connector(runtime.name, None, None)
            if only_print or connector.link or _is_wanted(runtime):
                _connect(connector, None, only_print=only_print)
        except BellpullError as error:
            remark(f"Error: {error.message}\n{error.hint}")
            all_worked = False
    if not all_worked:
        raise SystemExit(REFUSED)


def _is_wanted(runtime: Runtime) -> bool:
    if not sys.stdin.isatty():
        raise Invalid(
            f"{runtime.title} was not connected, since there is no terminal at which to ask you.",
            f"Name it: `bellpull connect {runtime.name}`.",
        )
    return click.confirm("Connect it?", default=True)


def _connected() -> list[Connector]:
    if found := [each for runtime in _installed() if (each := _connector(runtime.name, None, None)).link]:
        return found
    raise NotFound("No agent runtime is connected.", "Run `bellpull connect`.")


def _check(connectors: list[Connector]) -> None:
    # The channels are the same for every runtime, so one test message is enough.
    test_channels, all_work = cache(lambda: invoke("test_channels")), True
    for connector in connectors:
        checks = list(check_connection(connector, test_channels))
        rows = [[check.part, "ok" if check.ok else "PROBLEM", check.sentence] for check in checks]
        _say(f"{connector.runtime.title}:", *(f"  {line}" for line in table(rows)))
        all_work &= all(check.ok for check in checks)
    if not all_work:
        raise SystemExit(REFUSED)


@command()
@argument("runtime", type=_NAMES)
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
