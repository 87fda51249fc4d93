"""Asks the person who runs `init`."""

import sys
from collections.abc import Callable
from typing import TypeVar

import click

from bellpull.cli.output import REFUSED, aside, remark
from bellpull.core.errors import Invalid

T = TypeVar("T")


def prompt(question: str, default: str | None = None, *, secret: bool = False) -> str:
    """With no more input to read, the command ends."""
    try:
        hidden = secret and sys.stdin.isatty()
        with aside():
            return str(click.prompt(question, default, show_default=bool(default), hide_input=hidden)).strip()
    except click.Abort:
        remark("\nNo channel was added. To set up without questions, give --timezone, --channel and --url.")
        raise SystemExit(REFUSED) from None


def until_valid(attempt: Callable[[], T], *, again: bool = True) -> T:
    """At a terminal, show what was invalid and make the attempt again."""
    while True:
        try:
            return attempt()
        except Invalid as error:
            if not (again and sys.stdin.isatty()):
                raise
            remark(str(error))
