"""Commands that reply to notices, read replies, and mark notices and reminders as done."""

from collections.abc import Iterator
from typing import Any

from click import UsageError, argument, option

from bellpull.cli.access import given, invoke, text_or_input
from bellpull.cli.options import id_argument, json_command, key_option
from bellpull.cli.output import local_time, quoted, sentence, show
from bellpull.cli.waiting import read_wait, wait_for_reply


@json_command()
@id_argument
@argument("text", nargs=-1)
@key_option
def reply(identifier: str, text: tuple[str, ...], key: str | None) -> None:
    """Answer a notice. Only its sender can read the answer.

    Without TEXT, or with -, it is read from standard input.
    """
    words = text_or_input(text, f'bellpull reply {identifier} "Run it again"')
    show(invoke("reply", given(id=identifier, text=words, key=key)), sentence)


@json_command()
@argument("notice", required=False, metavar="[ID]")
@option("--session", help="Only those to this session's notices.")
@option("--after", help="Only those after the reply with this id.")
@option("--wait", help="If there is none, wait this long for one, as in 10m. It then exits with 4 if none came.")
def replies(wait: str | None, **filters: str | None) -> None:
    """Read the replies to the notices that you sent, or to the one with this ID."""
    arguments = given(**filters)
    show(wait_for_reply(arguments, read_wait(wait)) if wait else invoke("get_replies", arguments), _listing)


def _listing(result: Any) -> Iterator[str]:
    for each in result["replies"]:
        yield f"{each['id']}  {local_time(each['at'])}  to {each['notice']}"
        yield from quoted(each)
    if not result["replies"]:
        yield "No replies."


@json_command()
@argument("identifiers", nargs=-1, metavar="[ID]...")
@option("--source", help="Every unread notice of this source.")
@option("--all", "everything", is_flag=True, help="Every unread notice. Reminders stay as they are.")
@option("--undo", metavar="CODE", help="Take back the command that printed this code.")
def done(identifiers: tuple[str, ...], everything: bool, **options: str | None) -> None:
    """Mark reminders as done, or notices as read.

    Without an ID, it lists the reminders that have rung and are not done.
    """
    if identifiers == ("all",):
        identifiers, everything = (), True
    arguments = given(ids=list(identifiers) or None, all=everything or None, **options)
    if len(arguments) > 1:
        raise UsageError("Give only one of IDs, --source, --all and --undo.")
    if arguments:
        show(invoke("acknowledge", arguments), _receipt)
    else:
        show(invoke("undone_reminders"), _undone)


def _receipt(result: Any) -> Iterator[str]:
    yield result["sentence"]
    if result["undo"]:
        yield f"To take it back: bellpull done --undo {result['undo']}"


def _undone(result: Any) -> Iterator[str]:
    for each in result["reminders"]:
        again = f", and rings again {local_time(each['again_at'])}" if each["again_at"] else ""
        yield f"{each['id']}  rang {local_time(each['rang_at'])}{again}"
        yield from quoted(each)
    if result["reminders"]:
        yield f"To finish one: bellpull done {result['reminders'][0]['id']}"
    else:
        yield "No reminder waits to be done. `bellpull notices --unread` lists the notices that do."
