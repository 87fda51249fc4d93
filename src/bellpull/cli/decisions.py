"""Commands for the owner's questions and approvals."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from click import IntRange, UsageError, argument, option

from bellpull.cli.access import attached, given, invoke, list_decisions, own_token
from bellpull.cli.options import id_argument, json_command
from bellpull.cli.output import REFUSED, id_and_sentence, local_time, quoted, remark, sentence, show, table
from bellpull.core.errors import Conflict, Forbidden
from bellpull.core.json_input import read_object
from bellpull.core.shorthand import read_answer

# How long `approve` waits for the action's result.
OUTCOME_SECONDS = 20

note_option = option("--note", help="Passed on to the agent.")


@json_command()
def pending() -> None:
    """List the questions and requests that wait for you."""
    found = [*list_decisions("open"), *list_decisions("unknown")]
    show({"decisions": found}, lambda _: _cards(found[::-1]))


def _cards(decisions: list[Any]) -> Iterator[str]:
    for decision in decisions:
        state = f"until {local_time(decision['expires_at'])}" if decision["state"] == "open" else decision["sentence"]
        yield f"{decision['id']}  {decision['source']}  {decision['kind']}  {state}"
        try:
            yield from quoted(invoke("explain", {"id": decision["id"]}))
        except Forbidden:  # A worker may list its requests, but not read their cards.
            yield from quoted({"text": decision["summary"]})
        with suppress(Forbidden):  # Only the owner sees files.
            yield from (f"  {line}" for line in attached(decision["id"], with_diffs=False))
    if not decisions and own_token():
        yield "Nothing is waiting that BELLPULL_TOKEN may see. An agent's token sees only its own requests."
    elif not decisions:
        yield "Nothing is waiting for you."


def _decide(identifier: str, choice: str, states: tuple[str, ...] = ("open",), **details: Any) -> None:
    (decision,) = invoke("get_decisions", {"ids": [identifier]})["decisions"]
    if decision["replaced_by"]:
        remark("\n".join(_cards(invoke("get_decisions", {"ids": [decision["replaced_by"]]})["decisions"])))
    if decision["state"] not in states:
        raise Conflict(f"{identifier} is {decision['state']}. {decision['sentence']}", "Nothing was changed.")
    decision = invoke("decide", given(id=identifier, choice=choice, **details))
    if not decision["final"]:
        (decision,) = invoke("get_decisions", {"ids": [identifier], "wait_seconds": OUTCOME_SECONDS})["decisions"]
    show(decision, id_and_sentence)
    if decision["state"] in ("failed", "unknown") and choice != "reject":
        raise SystemExit(REFUSED)


@json_command()
@id_argument
@note_option
@option("--body", help="Post this text instead of the draft.")
@option("--payload", help="Any other edit, as a JSON object. A `confirm` that is changed ends as `edited`.")
@option("--for-session", is_flag=True, help="Also allow this exact command for the rest of the agent's session.")
def approve(identifier: str, note: str | None, body: str | None, payload: str | None, for_session: bool) -> None:
    """Approve a request, as drafted or edited."""
    edits = ({} if payload is None else read_object(payload, "--payload")) | given(body=body)
    if edits and for_session:
        raise UsageError("--for-session allows the command as it stands, so it takes no edit.")
    _decide(identifier, "allow_session" if for_session else "approve", note=note, payload=edits or None)


@json_command()
@argument("identifier", metavar="[ID]", required=False)
@argument("words", nargs=-1, metavar="[NOTE]")
@option("--source", metavar="NAME", help="In place of ID: every open card from this source.")
@note_option
def reject(identifier: str | None, words: tuple[str, ...], source: str | None, note: str | None) -> None:
    """Reject a request, or dismiss a question."""
    if (identifier is None) == (source is None):
        raise UsageError("Give either an ID, from `bellpull pending`, or --source. With --source, a note takes --note.")
    note = " ".join(filter(None, [*words, note])) or None
    if identifier is None:
        show(invoke("dismiss_decisions", given(source=source, note=note)), sentence)
    else:
        _decide(identifier, "reject", ("open", "approved", "unknown", "failed"), note=note)


@json_command()
@id_argument
@argument("words", nargs=-1, required=True, metavar="ANSWER")
@note_option
def answer(identifier: str, words: tuple[str, ...], note: str | None) -> None:
    """Answer a question: an option, its number, or your own words."""
    choice, options = " ".join(words), invoke("get_decisions", {"ids": [identifier]})["decisions"][0]["options"]
    _decide(identifier, read_answer(choice, options), note=note)


@json_command()
@id_argument
def retry(identifier: str) -> None:
    """Try an action again that failed, or whose result is unknown."""
    _decide(identifier, "retry", ("failed", "unknown"))


@json_command()
@option("--weeks", type=IntRange(1, 520), default=12, help="How many weeks to cover.")
def autonomy(weeks: int) -> None:
    """Show how you decided past requests, to judge what may run unasked."""
    show(invoke("autonomy", {"weeks": weeks}), _autonomy_report)


def _autonomy_report(result: Any) -> list[str]:
    rows = result["weeks"]
    if not rows:
        return ["No action has been requested in that time."]
    columns = [name for name in rows[0] if name != "passed_but_unwanted"]
    lines = table(
        [[name.replace("_", " ") for name in columns], *([str(row[name]) for name in columns] for row in rows)]
    )
    passed, stopped, unwanted = (
        sum(row[name] for row in rows) for name in ("checks_passed", "checks_stopped", "passed_but_unwanted")
    )
    if passed or stopped:
        lines += ["", f"The checks would have passed {passed} of these cards and stopped {stopped}."]
        lines += [f"Of those that they would have passed, you edited or rejected {unwanted}."]
    return lines
