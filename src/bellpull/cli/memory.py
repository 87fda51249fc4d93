"""Commands for what the agent remembers."""

from collections.abc import Iterator
from typing import Any

from click import argument, option

from bellpull.cli.access import given, invoke
from bellpull.cli.options import group_with_default, id_argument, key_option
from bellpull.cli.output import local_time, quoted, sentence, show


@group_with_default
def memory() -> None:
    """List, search, add to or delete from the agent's memory."""
    show(invoke("recall"), _listing)


@memory.command()
@argument("words", nargs=-1)
@option("--tag", "tags", multiple=True, help="Only those with this tag. May be repeated.")
@option("--before", metavar="ID", help="Without WORDS: only those older than this one.")
@option("--limit", "-n", type=int, help="How many to show.")
def search(words: tuple[str, ...], tags: tuple[str, ...], before: str | None, limit: int | None) -> None:
    """Show the best matches for WORDS, or without them the newest."""
    query = " ".join(words) or None
    show(invoke("recall", given(query=query, tags=tags or None, before=before, limit=limit)), _listing)


def _listing(result: Any) -> Iterator[str]:
    for each in result["memories"]:
        yield "  ".join([each["id"], local_time(each["at"]), each["source"], *(f"#{tag}" for tag in each["tags"])])
        yield from quoted(each)
    if result["more"]:
        yield "There are more; see `bellpull memory search --help`."
    elif not result["memories"]:
        yield "Nothing was found."


@memory.command()
@argument("words", nargs=-1, required=True)
@option("--tag", "tags", multiple=True, help="May be repeated.")
@key_option
def add(words: tuple[str, ...], tags: tuple[str, ...], key: str | None) -> None:
    """Remember something."""
    made = invoke("remember", given(text=" ".join(words), tags=tags or None, key=key))
    show(made, sentence)


@memory.command()
@id_argument
def forget(identifier: str) -> None:
    """Delete a memory."""
    show(invoke("forget", {"id": identifier}), sentence)
