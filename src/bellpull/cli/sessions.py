"""`bellpull sessions`."""

from collections.abc import Iterator
from typing import Any

from click import option

from bellpull.cli.access import invoke
from bellpull.cli.options import json_command
from bellpull.cli.output import local_time, sentence, show, table
from bellpull.core.text.display import excerpt


@json_command()
@option("--ended", is_flag=True, help="Also those that have ended.")
@option("--revoke", metavar="ID", help="Take back what you allowed for a session on this card.")
def sessions(ended: bool, revoke: str | None) -> None:
    """List what each coding agent is doing, and is allowed."""
    if revoke is None:
        show(invoke("list_sessions", {"ended": ended}), _report)
    else:
        show(invoke("revoke_allowance", {"id": revoke}), sentence)


def _report(result: Any) -> Iterator[str]:
    found = result["sessions"]
    for session, line in zip(found, table([_row(each) for each in found]), strict=True):
        yield line
        for allowance in session["allowances"]:
            yield f"    allowed for this session ({allowance['id']}):"
            yield from (f"    │ {each}" for each in allowance["description"].splitlines())
    if any(each["allowances"] for each in found):
        yield from ("", "`bellpull sessions --revoke ID` takes one back.")
    if not found:
        yield "No coding agent is running. `bellpull connect` connects one."


def _row(session: Any) -> list[str]:
    cards = f"({', '.join(session['cards'])})" if session["cards"] else ""
    state = f"{session['state']} since {local_time(session['since'])}"
    return [session["runtime"], session["project"], state, f"{excerpt(session['detail'] or '', 80)} {cards}".strip()]
