"""The entry point, and the list of verbs."""

import io
import sys
from difflib import get_close_matches
from pkgutil import resolve_name

import click

# Each verb with its module, which is imported only when the verb is used.
_SECTIONS = {
    "Begin": {
        "init": "setup",
        "serve": "processes",
        "open": "page",
        "login": "login",
        "logout": "login",
        "connect": "connect",
        "disconnect": "connect",
        "channels": "admin",
        "telegram": "telegram",
        "token": "admin",
    },
    "Notices": {"notify": "notices", "run": "run", "notices": "notices", "explain": "notices"},
    "Be interrupted less": {
        "snooze": "settings",
        "settings": "settings",
        "rule": "triggers",
        "season": "settings",
        "replay": "replay",
    },
    "Reminders and schedules": {
        "remind": "reminders",
        "reminders": "reminders",
        "when": "reminders",
        "triggers": "triggers",
        "job": "jobs",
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
        "autonomy": "autonomy",
    },
    "The agent, and what it knows": {
        "chat": "chat",
        "turns": "chat",
        "memory": "memory",
        "calendar": "sources",
        "weather": "sources",
        "journal": "journal",
        "book": "books",
        "voice": "voice",
    },
    "Keep it running": {
        "status": "status",
        "service": "service",
        "watchdog": "watchdog",
        "backup": "backup",
        "restore": "backup",
    },
    "For programs": {"call": "admin", "mcp": "processes", "hook": "hook", "simulate": "processes"},
}
_VERBS = {verb: module for verbs in _SECTIONS.values() for verb, module in verbs.items()}


class _Verbs(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_VERBS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return resolve_name(f"bellpull.cli.{_VERBS[cmd_name]}:{cmd_name}") if cmd_name in _VERBS else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _VERBS and not ctx.resilient_parsing and (near := get_close_matches(args[0], _VERBS, 1)):
            ctx.fail(f"No such command {args[0]!r}. Did you mean {near[0]!r}?")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _VERBS))
        for title, verbs in _SECTIONS.items():
            found = ((verb, self.get_command(ctx, verb)) for verb in verbs)
            with formatter.section(title):
                formatter.write_dl([(verb.ljust(width), each.get_short_help_str(100)) for verb, each in found if each])


@click.group(cls=_Verbs, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="bellpull")
def bellpull() -> None:
    """The one door through which AI agents reach their owner.

    Start with `bellpull init`, then `bellpull serve`. Every command has its own --help.
    """


def main() -> None:
    sys.stdin = sys.stdin or io.TextIOWrapper(io.BytesIO())  # It is None if the caller closed it.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # Not every terminal has every character.
    bellpull(prog_name="bellpull")
