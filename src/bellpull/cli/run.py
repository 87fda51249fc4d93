"""`bellpull run`."""

import re
import signal
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
from click import argument, command, option

from bellpull.cli.access import connection
from bellpull.cli.notices import send
from bellpull.cli.options import attach_option
from bellpull.cli.output import remark
from bellpull.cli.output_capture import run_captured
from bellpull.client.files import with_encoded_files
from bellpull.core.clock import monotonic
from bellpull.core.errors import BellpullError
from bellpull.core.text.display import printable
from bellpull.core.text.masking import cut_safely

LINE_CHARACTERS = 200
NOTIFY_SECONDS = 10
_SEQUENCES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))")


@command(context_settings={"allow_interspersed_args": False})
@option("--name", help="What to call it. Otherwise its first plain words, since options may hold secrets.")
@option("--lines", type=click.IntRange(0, 50), default=10, help="How many last lines to send; 10 by default.")
@option("--priority", "-p", type=click.Choice(["low", "normal", "urgent"], False), default="normal")
@option("--only-failures", is_flag=True, help="Say nothing if it succeeds.")
@attach_option
@argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
def run(
    command: tuple[str, ...],
    name: str | None,
    lines: int,
    priority: str,
    only_failures: bool,
    attachments: list[Path] | None,
) -> None:
    """Run a command, and tell you when it is done or has failed.

    Its output and exit code pass through, even if bellpull is down. For example: bellpull run -- make test
    """
    began = monotonic()
    try:
        code, tail = run_captured(command)
    except OSError as error:
        code, tail = 127 if isinstance(error, FileNotFoundError) else 126, f"{command[0]}: {error.strerror}"
        remark(tail)
    # No notice after Ctrl-C: whoever pressed it already knows.
    if code not in (-signal.SIGINT, 128 + signal.SIGINT) and (code or not only_failures):
        label = cut_safely(_tidy(name or "").strip() or _plain_words(command), 150)
        notice = {
            "title": f"{label} {'failed' if code else 'is done'}",
            "text": _report(code, monotonic() - began, _last_lines(tail, lines)),
            "kind": "failed" if code else "done",
            "priority": priority,
        }
        try:
            # As a worker: a scheduled command does not show that the owner is present.
            receipt = send(connection(owner=False, timeout=NOTIFY_SECONDS), _with_files(notice, attachments or []))
            if receipt["id"] is None:
                remark(receipt["sentence"])
        except BellpullError as error:
            remark(f"bellpull could not report this: {error}")
    raise SystemExit(128 - code if code < 0 else code)


def _with_files(notice: dict[str, Any], paths: list[Path]) -> dict[str, Any]:
    """A command that fails may not write its files, and the owner must still hear of it."""
    for path in paths:
        try:
            notice = dict(with_encoded_files(notice | {"attachments": [*notice.get("attachments", ()), path]}))
        except BellpullError as error:
            remark(error.message)
            notice = notice | {"text": f"{notice['text']}\n\nA file was left out. {_tidy(error.message)}"}
    return notice


def _tidy(text: str) -> str:
    return printable(_SEQUENCES.sub("", text).encode(errors="replace").decode())


def _plain_words(command: Sequence[str]) -> str:
    words = [_tidy(Path(command[0]).name)]
    for word in command[1:3]:
        if not re.fullmatch(r"[^\W\d][\w./-]{0,23}", word):
            break
        words.append(word)
    return " ".join(words)


def _last_lines(output: str, count: int) -> list[str]:
    # A progress bar writes over its line, and only its last state is kept.
    shown = (_tidy(line.rstrip("\r").rpartition("\r")[2]).rstrip() for line in output.split("\n"))
    return [cut_safely(line, LINE_CHARACTERS) for line in list(filter(None, shown))[-count:]] if count else []


def _report(code: int, seconds: float, lines: Sequence[str]) -> str:
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    took = f"{hours} h {minutes} min" if hours else f"{minutes} min {rest} s" if minutes else f"{rest} s"
    ending = f"Ended by signal {-code}" if code < 0 else f"Exit code {code}" if code else "Finished"
    output = "\n".join(lines)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", output))])
    return f"{ending} after {took}." + (f"\n\n{fence}\n{output}\n{fence}" if lines else "")
