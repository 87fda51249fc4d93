"""`bellpull chat` and `bellpull turns`."""

import sys
from collections.abc import Iterator
from typing import Any

import click

from bellpull.cli.access import given, invoke, read_input
from bellpull.cli.output import REFUSED, json_option, local_time, quoted, remark, reporting, show
from bellpull.core.errors import BellpullError
from bellpull.core.text.display import excerpt


@click.command()
@click.argument("words", nargs=-1)
@click.option("--reply-to", metavar="ID", help="The notice that this is about, such as n42.")
@click.option("--history", is_flag=True, help="Show the latest exchanges instead.")
@json_option
def chat(words: tuple[str, ...], reply_to: str | None, history: bool, as_json: bool) -> None:
    """Talk to the agent: one message, or a conversation if you give none.

    Under each reply stands what was really changed. It exits with 1 if the agent gave no reply.
    """
    with reporting(as_json):
        if history:
            show(invoke("chat_history"), as_json, _history)
        elif words or not sys.stdin.isatty():
            if _exchange(" ".join(words) or read_input(), reply_to, as_json)["state"] != "done":
                raise SystemExit(REFUSED)
        else:
            _converse(reply_to, as_json)


def _converse(reply_to: str | None, as_json: bool) -> None:
    remark("Ctrl-D ends the conversation.")
    while True:
        try:
            if said := input("> ").strip():
                _exchange(said, reply_to, as_json)
                reply_to = None
        except (EOFError, KeyboardInterrupt):
            return
        except BellpullError as error:
            remark(f"Error: {error}")


def _exchange(text: str, reply_to: str | None, as_json: bool) -> Any:
    turn = invoke("chat", given(text=text, reply_to=reply_to))
    while not turn["final"]:
        turn = invoke("get_turn", {"id": turn["id"], "wait_seconds": 60})
    show(turn, as_json, _reply)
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


@click.command()
@click.option("--limit", type=int, help="How many to show; at first 20.")
@click.option("--before", metavar="ID", help="Only those older than this turn.")
@json_option
def turns(limit: int | None, before: str | None, as_json: bool) -> None:
    """Show when and why the agent was woken, and its budget."""
    with reporting(as_json):
        show(invoke("list_turns", given(limit=limit, before=before)), as_json, _record)


def _record(page: Any) -> Iterator[str]:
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
