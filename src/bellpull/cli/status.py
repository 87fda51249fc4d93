"""`bellpull status`."""

from collections.abc import Iterator
from typing import Any

from bellpull.cli.access import invoke
from bellpull.cli.options import json_command
from bellpull.cli.output import REFUSED, UNAVAILABLE, show, table
from bellpull.core.errors import Unavailable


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
