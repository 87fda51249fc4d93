"""`bellpull ask`: a question from a shell script."""

import signal
from contextlib import suppress
from typing import Any

from click import argument, option

from bellpull.cli.access import given, invoke
from bellpull.cli.options import attach_option, json_command, wants_json
from bellpull.cli.output import REFUSED, remark, show
from bellpull.cli.waiting import POLL_SECONDS, UNANSWERED, poll
from bellpull.core.errors import BellpullError

_YES = ("yes", "y", "approve", "ok", "okay")
_NO = ("no", "n", "reject")


@json_command()
@argument("question", nargs=-1, required=True)
@option("--option", "-o", "options", multiple=True, help="An answer to choose from; may be repeated.")
@option("--free", is_flag=True, help="Ask for an answer in free text.")
@option("--timeout", "--expires", "expires_at", help="Give up after this, as in 10m or 5pm.")
@option("--key", help="Run again with the same key to wait for the same question.")
@option("--session", help="The piece of work that waits for the answer.")
@attach_option
def ask(
    question: tuple[str, ...],
    options: tuple[str, ...],
    free: bool,
    **details: object,
) -> None:
    """Ask a question from a script, and wait for your answer.

    It prints the answer. Without --option or --free it asks for yes or no, and only a yes exits with 0. Otherwise
    any answer but no or reject does. A no or a dismissal exits with 1, and no answer in time with 4.
    """
    offered = list(options) or (None if free else ["Yes", "No"])
    arguments = given(question=" ".join(question), options=offered, **details)
    asked = invoke("ask_user", arguments)
    remark(f"{asked['id']}: {asked['sentence']}")
    decision = _wait(asked, withdraw=details["key"] is None)
    if decision["state"] != "answered":
        remark(f"{decision['id']}: {decision['sentence']}")
    if wants_json() or decision["state"] == "answered":
        show(decision, lambda _: [decision["choice"]])
    if decision["state"] not in ("answered", "rejected"):
        raise SystemExit(UNANSWERED)
    word = decision["choice"].lower().rstrip(".!")
    if decision["state"] == "rejected" or (word in _NO if options or free else word not in _YES):
        raise SystemExit(REFUSED)


def _wait(decision: Any, *, withdraw: bool) -> Any:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        while not decision["final"]:
            (decision,) = poll("get_decisions", {"ids": [decision["id"]], "wait_seconds": POLL_SECONDS})["decisions"]
    except KeyboardInterrupt:
        # Nothing would read the answer, so take the question off the owner's phone.
        if withdraw:
            with suppress(BellpullError):
                invoke("withdraw_decision", {"id": decision["id"]})
        raise SystemExit(UNANSWERED) from None
    return decision
