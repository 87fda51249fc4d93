"""`bellpull status`."""

from collections.abc import Iterator
from typing import Any

import click

from bellpull.cli.access import invoke
from bellpull.cli.output import REFUSED, UNAVAILABLE, json_option, reporting, show, table
from bellpull.core.errors import Unavailable


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Show whether bellpull works. Exits 0 only if so."""
    with reporting(as_json):
        try:
            vitals = invoke("self_vitals")
        except Unavailable as error:
            down = {"ok": False, "problems": [str(error)], "checks": {}, **error.to_json()}
            show(down, as_json, lambda report: report["problems"])
            raise SystemExit(UNAVAILABLE) from None
    show(vitals, as_json, _report)
    if not vitals["ok"]:
        raise SystemExit(REFUSED)


def _report(vitals: Any) -> Iterator[str]:
    yield "bellpull is running, and all is well." if vitals["ok"] else "bellpull is running, but something is wrong:"
    yield from (f"- {problem}" for problem in vitals["problems"])
    yield ""
    yield from table(
        [[name, "ok" if check["ok"] else "PROBLEM", check["summary"]] for name, check in vitals["checks"].items()]
    )
