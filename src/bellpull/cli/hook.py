"""`bellpull hook`: what a connected runtime runs."""

import json
import signal
import sys
from pathlib import Path

import click

from bellpull.cli.output import remark, reporting
from bellpull.connect.hooks.events import respond
from bellpull.connect.links import adopt
from bellpull.core import failures
from bellpull.core.errors import BellpullError, Invalid


# The words are read here because a usage error exits with 2, which would block Claude Code's prompt or its stopping.
@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1, metavar="mcp|claude-code FILE")
@click.pass_context
def hook(context: click.Context, words: tuple[str, ...]) -> None:
    """Serve a runtime that `connect` has set up.

    `mcp` speaks MCP, and `claude-code` answers the event on standard input, with the token in FILE.
    """
    with reporting():
        match words:
            case ("mcp", link):
                from bellpull.cli.processes import mcp

                adopt(Path(link))
                context.invoke(mcp)
            case ("claude-code", link):
                _answer(Path(link))
            case _:
                raise Invalid("This is not a hook that bellpull knows.", "Run `bellpull connect` again.")


def _answer(path: Path) -> None:
    """Silence and exit code 0 leave Claude Code to do as it would without the hook."""
    for name in ("SIGTERM", "SIGINT", "SIGHUP"):
        if number := getattr(signal, name, None):
            signal.signal(number, lambda *_: sys.exit(0))  # Unwinding withdraws the card.
    try:
        event = sys.stdin.buffer.read()
        if (link := adopt(path)) and (reply := respond(event, link, path)):
            print(json.dumps({"hookSpecificOutput": reply}))
    except Exception as error:  # noqa: BLE001
        failures.note("hook")
        remark(f"bellpull: {error if isinstance(error, BellpullError) else type(error).__name__}")
