"""The options and decorators that many commands share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click


def _remember_json(context: click.Context, _option: click.Parameter, given: bool) -> None:
    if given:
        context.meta["json"] = True


def wants_json() -> bool:
    """Whether the running command was given --json."""
    return "json" in click.get_current_context().meta


def json_flag(meaning: str) -> Callable[[Callable[..., None]], Callable[..., None]]:
    return click.option("--json", is_flag=True, expose_value=False, callback=_remember_json, help=meaning)


json_option = json_flag("Print JSON, for scripts.")
key_option = click.option("--key", help="Makes it safe to run the command twice.")
id_argument = click.argument("identifier", metavar="ID")


def group_with_default(default: Callable[..., None]) -> click.Group:
    """A group of commands whose own function runs only when no subcommand is given."""

    @wraps(default)
    def run(**options: Any) -> None:
        if click.get_current_context().invoked_subcommand is None:
            default(**options)

    return click.group(invoke_without_command=True)(run)
