"""Verbs with which the owner answers."""

from collections.abc import Iterator
from typing import Any

from click import UsageError, argument, command, option

from bellpull.cli.access import given, invoke, list_decisions, own_token
from bellpull.cli.output import REFUSED, json_option, local_time, quoted, remark, reporting, show
from bellpull.core.errors import Conflict
from bellpull.core.json_input import read_object
from bellpull.core.shorthand import read_answer

# How long `approve` stays to tell how the action went.
OUTCOME_SECONDS = 20

identifier_argument = argument("identifier", metavar="ID")
note_option = option("--note", help="Passed on to the agent.")


@command()
@json_option
def pending(as_json: bool) -> None:
    """List the questions and requests that wait for you."""
    with reporting(as_json):
        found = [*list_decisions("open"), *list_decisions("unknown")]
        show({"decisions": found}, as_json, lambda _: _cards(found[::-1]))


def _cards(decisions: list[Any]) -> Iterator[str]:
    for decision in decisions:
        state = f"until {local_time(decision['expires_at'])}" if decision["state"] == "open" else decision["sentence"]
        yield f"{decision['id']}  {decision['source']}  {decision['kind']}  {state}"
        yield from quoted(invoke("explain", {"id": decision["id"]}))
    if not decisions and own_token():
        yield "Nothing is waiting that BELLPULL_TOKEN may see. An agent's token sees only its own requests."
    elif not decisions:
        yield "Nothing is waiting for you."


def _decide(identifier: str, choice: str, as_json: bool, states: tuple[str, ...] = ("open",), **details: Any) -> None:
    (decision,) = invoke("get_decisions", {"ids": [identifier]})["decisions"]
    if decision["replaced_by"]:
        remark("\n".join(_cards(invoke("get_decisions", {"ids": [decision["replaced_by"]]})["decisions"])))
    if decision["state"] not in states:
        raise Conflict(f"{identifier} is {decision['state']}. {decision['sentence']}", "Nothing was changed.")
    decision = invoke("decide", given(id=identifier, choice=choice, **details))
    if not decision["final"]:
        (decision,) = invoke("get_decisions", {"ids": [identifier], "wait_seconds": OUTCOME_SECONDS})["decisions"]
    show(decision, as_json, lambda _: [f"{decision['id']}: {decision['sentence']}"])
    if decision["state"] in ("failed", "unknown") and choice != "reject":
        raise SystemExit(REFUSED)


@command()
@identifier_argument
@note_option
@option("--body", help="Post this text instead of the draft.")
@option("--payload", help="Any other edit, as a JSON object. A `confirm` that is changed ends as `edited`.")
@json_option
def approve(identifier: str, note: str | None, body: str | None, payload: str | None, as_json: bool) -> None:
    """Approve a request, as drafted or edited."""
    with reporting(as_json):
        edits = ({} if payload is None else read_object(payload, "--payload")) | given(body=body)
        _decide(identifier, "approve", as_json, note=note, payload=edits or None)


@command()
@argument("identifier", metavar="[ID]", required=False)
@argument("words", nargs=-1, metavar="[NOTE]")
@option("--source", metavar="NAME", help="In place of ID: every open card from this source.")
@note_option
@json_option
def reject(identifier: str | None, words: tuple[str, ...], source: str | None, note: str | None, as_json: bool) -> None:
    """Reject a request, or dismiss a question."""
    if (identifier is None) == (source is None):
        raise UsageError("Give either an ID, from `bellpull pending`, or --source. With --source, a note takes --note.")
    note = " ".join(filter(None, [*words, note])) or None
    with reporting(as_json):
        if identifier is None:
            show(invoke("dismiss_decisions", given(source=source, note=note)), as_json, lambda done: [done["sentence"]])
        else:
            _decide(identifier, "reject", as_json, ("open", "approved", "unknown"), note=note)


@command()
@identifier_argument
@argument("words", nargs=-1, required=True, metavar="ANSWER")
@note_option
@json_option
def answer(identifier: str, words: tuple[str, ...], note: str | None, as_json: bool) -> None:
    """Answer a question: an option, its number, or your own words."""
    with reporting(as_json):
        choice, options = " ".join(words), invoke("get_decisions", {"ids": [identifier]})["decisions"][0]["options"]
        _decide(identifier, read_answer(choice, options), as_json, note=note)


@command()
@identifier_argument
@json_option
def retry(identifier: str, as_json: bool) -> None:
    """Try an action again that failed or is unknown."""
    with reporting(as_json):
        _decide(identifier, "retry", as_json, ("failed", "unknown"))
