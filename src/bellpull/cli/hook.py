"""`bellpull hook`: what a connected runtime runs."""

import signal
import sys
from pathlib import Path

import click
from click import argument, command

from bellpull.cli.output import remark
from bellpull.connect.links import use_link
from bellpull.connect.runtimes.registry import RUNTIMES, load_runtime
from bellpull.core import failures
from bellpull.core.errors import BellpullError, Invalid


# The words are parsed by hand, because click's usage errors exit with 2, which runtimes take as an order to block.
@command(context_settings={"ignore_unknown_options": True})
@argument("words", nargs=-1, metavar="mcp|RUNTIME FILE")
@click.pass_context
def hook(context: click.Context, words: tuple[str, ...]) -> None:
    """Serve a runtime that `connect` has set up.

    `mcp` speaks MCP. A runtime's name answers the hook event on standard input. Both use the token in FILE.
    """
    match words:
        case ("mcp", link):
            from bellpull.cli.mcp import mcp

            use_link(Path(link))
            context.invoke(mcp)
        case (runtime, link) if runtime in RUNTIMES:
            context.exit(_answer(runtime, Path(link), awaits_reply=False))
        case (runtime, link, "--await-reply") if runtime in RUNTIMES:
            context.exit(_answer(runtime, Path(link), awaits_reply=True))
        case _:
            raise Invalid("This is not a hook that bellpull knows.", "Run `bellpull connect` again.")


def _answer(name: str, path: Path, *, awaits_reply: bool) -> int:
    """Returns the exit code. After any failure that is 0, with no output, so the runtime acts as if it had no hook."""
    for each in ("SIGTERM", "SIGINT", "SIGHUP"):
        if number := getattr(signal, each, None):
            signal.signal(number, lambda *_: sys.exit(0))  # Unwinding withdraws the card.
    try:
        from bellpull.connect.hooks import handler

        raw, runtime = sys.stdin.buffer.read(), load_runtime(name)
        if (link := use_link(path)) and (event := runtime.parse_hook(raw)):
            reply = handler.await_reply(event, path) if awaits_reply else handler.handle(event, link, path)
            output = runtime.render_reply(event, reply)
            if output.command:
                handler.pass_on_reply(output.command, event, path)
            sys.stdout.write(output.stdout)
            sys.stderr.buffer.write(output.stderr.encode())
            return output.exit_code
    except Exception as error:  # noqa: BLE001
        failures.record("hook")
        remark(f"bellpull: {error if isinstance(error, BellpullError) else type(error).__name__}")
    return 0
