"""The options and decorators that many commands share."""

from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import Any

import click

key_option = click.option("--key", help="Makes it safe to run the command twice.")
attach_option = click.option(
    "--attach",
    "attachments",
    multiple=True,
    metavar="PATH",
    callback=lambda _context, _option, paths: [Path(path).expanduser() for path in paths] or None,
    help="A file to send with it; up to 4, of 10 MB in all.",
)
id_argument = click.argument("identifier", metavar="ID")


class JsonCommand(click.Command):
    """A command that takes --json. `show` then prints JSON, and so does an error."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.params.append(_json_option())


class JsonGroup(click.Group):
    """A group whose commands take --json."""

    command_class = JsonCommand


json_command = partial(click.command, cls=JsonCommand)


def wants_json() -> bool:
    """Whether the running command was given --json."""
    return "json" in click.get_current_context().meta


def _json_option() -> click.Option:
    def remember(context: click.Context, _option: click.Parameter, given: bool) -> None:
        if given:
            context.meta["json"] = True

    return click.Option(
        ["--json"], is_flag=True, expose_value=False, callback=remember, help="Print JSON, for scripts."
    )


def group_with_default(default: Callable[..., None]) -> click.Group:
    """A `JsonGroup` whose own function runs only when no subcommand is given."""

    @wraps(default)
    def run(**options: Any) -> None:
        if click.get_current_context().invoked_subcommand is None:
            default(**options)

    group = click.group(cls=JsonGroup, invoke_without_command=True)(run)
    group.params.append(_json_option())
    return group
