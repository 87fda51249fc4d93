"""The entry point, and the list of commands."""

import io
import sys
from pkgutil import resolve_name

import click

from bellpull.cli.output import fail
from bellpull.core.errors import BellpullError

# Each command with its module, which is imported only when the command is used.
_SECTIONS = {
    "Set up": {
        "init": "setup.command",
        "serve": "processes",
        "open": "page",
        "login": "login",
        "logout": "login",
        "connect": "connect",
        "disconnect": "connect",
        "channels": "channels",
        "telegram": "pairing",
        "slack": "pairing",
        "discord": "pairing",
        "token": "tokens",
    },
    "Notices": {
        "notify": "notices",
        "run": "run",
        "notices": "notices",
        "reply": "inbox",
        "replies": "inbox",
        "done": "inbox",
        "explain": "notices",
        "files": "files",
    },
    "Be interrupted less": {
        "snooze": "settings",
        "mute": "triggers",
        "settings": "settings",
        "rule": "triggers",
        "season": "settings",
        "replay": "settings",
    },
    "Reminders and schedules": {
        "remind": "reminders",
        "reminders": "reminders",
        "when": "reminders",
        "triggers": "triggers",
        "job": "reminders",
        "brief": "briefs",
        "heartbeat": "briefs",
    },
    "Questions and approvals": {
        "pending": "decisions",
        "approve": "decisions",
        "reject": "decisions",
        "answer": "decisions",
        "retry": "decisions",
        "ask": "ask",
        "autonomy": "decisions",
        "sessions": "sessions",
    },
    "The agent, and what it knows": {
        "chat": "chat",
        "turns": "chat",
        "agent": "agent",
        "memory": "memory",
        "calendar": "calendar_and_weather",
        "weather": "calendar_and_weather",
        "journal": "journal",
        "book": "books",
        "voice": "voice",
    },
    "Keep it running": {
        "status": "status",
        "service": "service",
        "watchdog": "processes",
        "backup": "backup",
        "restore": "backup",
        "help": "main",
    },
    "For programs": {"call": "processes", "mcp": "mcp", "gate": "mcp", "hook": "hook", "simulate": "processes"},
}
_MODULES = {name: module for section in _SECTIONS.values() for name, module in section.items()}
# What `--help` lists. It must fit in 40 lines.
_EVERYDAY = {
    "Set up": ["init", "serve", "connect", "open", "status"],
    "Notices and reminders": [
        *("notify", "run", "remind", "reminders", "notices", "reply", "done", "explain"),
        *("snooze", "mute", "settings"),
    ],
    "Questions and approvals": ["ask", "pending", "approve", "reject", "answer", "sessions"],
}


class _RootGroup(click.Group):
    """Imports each command when it is needed, and reports the errors of all of them."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return resolve_name(f"bellpull.cli.{_MODULES[cmd_name]}:{cmd_name}") if cmd_name in _MODULES else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _MODULES and not ctx.resilient_parsing:
            from difflib import get_close_matches

            if near := get_close_matches(args[0], _MODULES, 1):
                ctx.fail(f"No such command {args[0]!r}. Did you mean {near[0]!r}?")
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
        except BellpullError as error:
            fail(error)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width, everything = max(map(len, _MODULES)), "help all" in ctx.meta
        for title, names in (_SECTIONS if everything else _EVERYDAY).items():
            found = ((name, self.get_command(ctx, name)) for name in names)
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), each.get_short_help_str(100)) for name, each in found if each])
        if not everything:
            formatter.write("\n`bellpull help all` lists every command.")


@click.group(cls=_RootGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="bellpull")
def bellpull() -> None:
    """Lets your AI agents notify you, ask you, and act with your approval.

    Start with `bellpull init`. Every command has its own --help.
    """


@click.command()
@click.argument("words", nargs=-1, metavar="[all|COMMAND]")
@click.pass_context
def help(context: click.Context, words: tuple[str, ...]) -> None:
    """List all commands, or show one command's help."""
    shown = context.find_root()
    if words == ("all",):
        context.meta["help all"], words = True, ()
    for word in words:
        if not isinstance(shown.command, click.Group):
            break
        name, command, _ = shown.command.resolve_command(shown, [word])
        shown = click.Context(command or shown.command, shown, name)
    click.echo(shown.get_help())


def main() -> None:
    sys.stdin = sys.stdin or io.TextIOWrapper(io.BytesIO())  # It is None if the caller closed it.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # Not every terminal has every character.
    bellpull(prog_name="bellpull")
