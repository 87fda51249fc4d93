"""`bellpull replay`."""

from collections.abc import Iterator
from typing import Any

from click import argument, command, option

from bellpull.cli.access import invoke_either
from bellpull.cli.options import json_option
from bellpull.cli.output import local_time, show, table
from bellpull.cli.settings import read_changes


@command()
@option("--days", default="7", help="How far back to go; 7 by default.")
@option("--set", "changes", multiple=True, metavar="NAME=VALUE", help="A setting to try; may be repeated.")
@argument("more", nargs=-1, metavar="[NAME=VALUE]...")
@json_option
def replay(days: str, changes: tuple[str, ...], more: tuple[str, ...]) -> None:
    """Show what other settings would have done to your recent notices.

    It changes nothing. For example: bellpull replay --set max_per_hour=2 --set quiet_hours=10pm-9am
    """
    show(invoke_either("replay", {"days": days, "settings": read_changes([*changes, *more])}), _lines)


def _lines(result: Any) -> Iterator[str]:
    yield result["sentence"]
    if not result["notices"]:
        return
    days = [(local_time(day["day"])[:-6], str(day["was"]), str(day["would_be"])) for day in result["days"]]
    yield from ["", *table([("Interruptions", "was", "would be"), *days])]
    rows = [
        (each["id"], local_time(each["came"]), _fate(each, "was"), _fate(each, "would_be"))
        for each in result["differences"]
    ]
    if rows:
        yield from ["", f"{result['differing']} of {result['notices']} notices would differ, these most:"]
        yield from table([("", "came", "was", "would be"), *rows])


def _fate(difference: Any, side: str) -> str:
    sent_at = difference[f"{side}_sent_at"]
    return f"sent {local_time(sent_at)}" if sent_at else str(difference[side])
