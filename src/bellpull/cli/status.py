"""`bellpull status`."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from bellpull.cli.access import invoke
from bellpull.cli.options import json_command
from bellpull.cli.output import REFUSED, UNAVAILABLE, show, table
from bellpull.core.errors import BellpullError, Unavailable
from bellpull.core.text.display import excerpt

MOST_REMINDERS = 5


@json_command()
def status() -> None:
    """Check that bellpull works, and exit with 0 only if it does."""
    try:
        vitals = invoke("self_vitals")
    except Unavailable as error:
        down = {"ok": False, "problems": [str(error)], "checks": {}, **error.to_json()}
        show(down, lambda report: report["problems"])
        raise SystemExit(UNAVAILABLE) from None
    show(vitals, _report)
    if not vitals["ok"]:
        raise SystemExit(REFUSED)


def _report(vitals: Any) -> Iterator[str]:
    yield "bellpull is running, and all is well." if vitals["ok"] else "bellpull is running, but something is wrong:"
    yield from (f"- {problem}" for problem in vitals["problems"])
    yield ""
    yield from table(
        [[name, "ok" if check["ok"] else "PROBLEM", check["summary"]] for name, check in vitals["checks"].items()]
    )
    # A worker may not read reminders, nor can anyone while the database is down. Neither must spoil the report.
    with suppress(BellpullError):
        yield from _undone(invoke("undone_reminders"))


def _undone(result: Any) -> Iterator[str]:
    if reminders := result["reminders"]:
        yield ""
        yield f"Reminders that are not done: {'over ' * result['more']}{len(reminders)}. See `bellpull done`."
        yield from (f"  {each['id']}  {excerpt(each['text'], 100)}" for each in reminders[:MOST_REMINDERS])
