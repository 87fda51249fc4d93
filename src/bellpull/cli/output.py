"""How commands print results and errors, and their exit codes."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, redirect_stdout
from datetime import datetime
from typing import Any, NoReturn

from bellpull.cli.options import wants_json
from bellpull.core.errors import BellpullError, Invalid, Unavailable
from bellpull.core.text.display import printable

# Exit codes. 2 is the argument parser's, for a command line that it cannot read.
REFUSED = 1
UNAVAILABLE = 3


def show(result: Any, readable: Callable[[Any], Iterable[str]]) -> None:
    """Print a result as the lines that `readable` makes of it, or as JSON under --json."""
    print(json.dumps(result) if wants_json() else printable("\n".join(readable(result))))


def sentence(result: Any) -> list[str]:
    return [result["sentence"]]


def id_and_sentence(result: Any) -> list[str]:
    return [f"{result['id']}: {result['sentence']}"]


def fail(error: BellpullError) -> NoReturn:
    """End the command with the error's message and exit code."""
    if wants_json():
        print(json.dumps(error.to_json()))
    remark(f"Error: {error.message}\n{error.hint}")
    raise SystemExit(UNAVAILABLE if isinstance(error, Unavailable) else REFUSED)


def remark(text: str) -> None:
    """Print to standard error, so that a pipe gets only the result."""
    print(printable(text), file=sys.stderr)


def aside() -> AbstractContextManager[object]:
    """Keep a prompt, or the terminal channel, off standard output, which a script may be reading."""
    return redirect_stdout(sys.stderr)


def table(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in rows]


def quoted(item: Any) -> Iterator[str]:
    """Title and text, indented so that an agent's words cannot pass for one of bellpull's own lines."""
    for line in [*filter(None, [item.get("title")]), *item["text"].splitlines()]:
        yield f"    {line}"


def local_time(moment: str) -> str:
    """A time from a result, which is already in the owner's zone."""
    return f"{datetime.fromisoformat(moment):%a %Y-%m-%d %H:%M}"


def decode(data: bytes, what: str) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Invalid(f"{what} is not UTF-8 text.", "Convert it to UTF-8.") from None
