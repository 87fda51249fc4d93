"""Commands for the journal."""

from collections.abc import Iterator
from datetime import date
from typing import Any

from click import argument, option

from bellpull.cli.access import given, invoke, read_input
from bellpull.cli.books import reading_position
from bellpull.cli.options import group_with_default, id_argument, key_option
from bellpull.cli.output import id_and_sentence, quoted, sentence, show


@group_with_default
@option("--date", "day", help="Only this day's.")
@option("--after", metavar="CURSOR", help="Continue an earlier listing.")
@option("--limit", "-n", type=int, help="How many to show.")
def journal(day: str | None, after: str | None, limit: int | None) -> None:
    """Read or write the journal."""
    show(invoke("reflections", given(date=day, after=after, limit=limit)), _listing)


def _listing(result: Any) -> Iterator[str]:
    if result["book"]:
        yield from (f"Reading {reading_position(result['book'])}", "")
    for entry in result["entries"]:
        reading = f"  after reading {entry['reading']}" if entry["reading"] else ""
        yield f"{entry['id']}  {date.fromisoformat(entry['date']):%a %Y-%m-%d}{reading}"
        yield from quoted(entry)
        yield from _note(entry)
    if result["cursor"]:
        yield f'For older entries, add --after "{result["cursor"]}"'
    elif not result["entries"]:
        yield "Nothing is written here. Add an entry with `bellpull journal write`."


def _note(entry: Any) -> Iterator[str]:
    if entry["note"]:
        yield "  The agent's note:"
        yield from quoted({"text": entry["note"]})
    failure, pending = entry["note_failure"], entry["note_state"] == "pending"
    if failure:
        then = "It will be tried again." if pending else f"Try again with `bellpull journal note {entry['id']}`."
        yield f"  The note failed: {failure}. {then}"
    elif pending:
        yield "  The agent is writing a note."


def _text(words: tuple[str, ...]) -> str:
    return read_input().replace("\r\n", "\n").strip() if words == ("-",) else " ".join(words)


@journal.command()
@argument("words", nargs=-1)
@option("--date", "day", help="Such as yesterday. Today if it is left out.")
@option("--reading", help="What you read.")
@key_option
def write(words: tuple[str, ...], day: str | None, reading: str | None, key: str | None) -> None:
    """Save an entry. Without WORDS it is read from standard input."""
    entry = given(text=_text(words or ("-",)), date=day, reading=reading, key=key)
    show(invoke("write_reflection", entry), id_and_sentence)


@journal.command()
@id_argument
@argument("words", nargs=-1)
@option("--date", "day", help="Move it to this day.")
@option("--reading", help='What you read; "" clears it.')
def edit(identifier: str, words: tuple[str, ...], day: str | None, reading: str | None) -> None:
    """Change an entry. WORDS replace its text; - reads them from standard input."""
    changes = given(id=identifier, text=_text(words) if words else None, date=day)
    changes |= {} if reading is None else {"reading": reading or None}
    show(invoke("edit_reflection", changes), id_and_sentence)


@journal.command()
@id_argument
def note(identifier: str) -> None:
    """Have the agent write an entry's note again."""
    show(invoke("rewrite_note", {"id": identifier}), sentence)


@journal.command()
@id_argument
def delete(identifier: str) -> None:
    """Delete an entry, its note and their copies in memory."""
    show(invoke("delete_reflection", {"id": identifier}), sentence)


@journal.command()
@argument("words", nargs=-1)
@option("--remove", is_flag=True, help="Take this rest day away.")
def rest(words: tuple[str, ...], remove: bool) -> None:
    """Show the rest days, or add one such as Sundays or "24 December"."""
    change = {"remove" if remove else "add": [" ".join(words)]} if words or remove else {}
    show(invoke("rest_days", change), sentence)
