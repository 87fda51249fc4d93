"""`bellpull chat` and `bellpull turns`."""

import sys
from collections.abc import Iterator
from typing import Any

from click import argument, option

from bellpull.cli.access import given, invoke, read_input
from bellpull.cli.options import json_command
from bellpull.cli.output import REFUSED, local_time, quoted, remark, show
from bellpull.core.errors import BellpullError
from bellpull.core.text.display import excerpt


@json_command()
@argument("words", nargs=-1)
@option("--reply-to", metavar="ID", help="The notice that this is about, such as n42.")
@option("--history", is_flag=True, help="Show the latest exchanges instead.")
def chat(words: tuple[str, ...], reply_to: str | None, history: bool) -> None:
    """Talk to the agent.

    With no WORDS it starts a conversation. Each reply is followed by what was really changed.
    It exits with 1 if the agent gave no reply.
    """
    if history:
        show(invoke("chat_history"), _history)
    elif words or not sys.stdin.isatty():
        if _exchange(" ".join(words) or read_input(), reply_to)["state"] != "done":
            raise SystemExit(REFUSED)
    else:
        _converse(reply_to)


def _converse(reply_to: str | None) -> None:
    remark("Ctrl-D ends the conversation.")
    while True:
        try:
            if said := input("> ").strip():
                _exchange(said, reply_to)
                reply_to = None
        except (EOFError, KeyboardInterrupt):
            return
        except BellpullError as error:
            remark(f"Error: {error}")


def _exchange(text: str, reply_to: str | None) -> Any:
    turn = invoke("chat", given(text=text, reply_to=reply_to))
    while not turn["final"]:
        turn = invoke("get_turn", {"id": turn["id"], "wait_seconds": 60})
    show(turn, _reply)
    return turn


def _reply(turn: Any) -> Iterator[str]:
    yield from quoted({"text": turn["reply"] or ""})
    yield from (f"{'☑' if each['applied'] else '☒'} {each['sentence']}" for each in turn["outcomes"])


def _history(page: Any) -> Iterator[str]:
    for turn in reversed(page["turns"]):
        yield f"{local_time(turn['at'])} > {' '.join(turn['text'].split())}"
        yield from _reply(turn)
    if not page["turns"]:
        yield "Nothing has been said yet."


@json_command()
@option("--limit", type=int, help="How many to show; 20 by default.")
@option("--before", metavar="ID", help="Only those older than this turn.")
def turns(limit: int | None, before: str | None) -> None:
    """Show when and why the agent was woken, and its budget."""
    show(invoke("list_turns", given(limit=limit, before=before)), _turn_lines)


def _turn_lines(page: Any) -> Iterator[str]:
    for turn in page["turns"]:
        cells = [turn["id"], local_time(turn["at"]), turn["purpose"], turn["state"], turn["account"]]
        yield "  ".join(filter(None, cells))
        yield f"    {excerpt(turn['text'], 100)}"
    if not (page["configured"] or page["turns"]):
        yield "No agent is configured."
    strangers = f", and {page['used_by_strangers']} for strangers" if page["used_by_strangers"] else ""
    yield f"Unprompted turns in the last 24 hours: {page['used']} of {page['max_turns_per_day']}{strangers}."
    if page["failing"]:
        yield f"The agent is failing: {page['failing']}."
