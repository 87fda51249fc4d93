"""Commands that send, list and explain notices."""

import shutil
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from click import IntRange, argument, option

from bellpull.cli.access import connection, given, invoke, own_token, text_or_input
from bellpull.cli.options import attach_option, id_argument, json_command, key_option
from bellpull.cli.output import local_time, quoted, remark, show, table
from bellpull.cli.waiting import read_wait, wait_for_reply
from bellpull.cli.wording import in_command_terms
from bellpull.client.connection import Connection
from bellpull.client.notifying import notify_or_keep
from bellpull.core.errors import Unavailable
from bellpull.core.text.display import excerpt, printable
from bellpull.core.turn_tokens import is_turn_token


@json_command()
@argument("text", nargs=-1)
@option("--title", "-t", help="One line of plain text.")
@option("--priority", "-p", type=str.lower, metavar="low|normal|urgent", help="Low waits for a digest.")
@option("--kind", help="A label such as done or failed.")
@option("--session", help="One session's notices in quick succession are merged.")
@option("--task", help="The task that this is about.")
@option("--topic", help="A newer notice on this topic replaces one that still waits.")
@option("--update", is_flag=True, default=None, help="For progress: silently edit the topic's sent message.")
@option("--expires", "--expires-at", "expires_at", help="Do not send it after this, as in 2h or 5pm.")
@attach_option
@option("--wait-reply", metavar="LENGTH", help="Wait this long for your reply, and print it. With none, exit with 4.")
@key_option
def notify(text: tuple[str, ...], wait_reply: str | None, **options: object) -> None:
    """Send yourself a notice.

    TEXT is Markdown. Without it, or with -, it is read from standard input.
    If the server cannot be reached within 5 seconds, the notice is kept and sent later.
    """
    seconds = read_wait(wait_reply) if wait_reply else None
    words = text_or_input(text, 'bellpull notify "Backup finished"')
    receipt = send(connection(), given(text=words, **options))
    line = f"{receipt['id'] or receipt['status']}: {receipt['sentence']}"
    if seconds is None:
        show(receipt, lambda _: [line])
        return
    remark(line)
    if not receipt["id"]:
        raise Unavailable("The notice has not reached bellpull, so no reply can be waited for.", "Start the server.")
    show(wait_for_reply({"notice": receipt["id"]}, seconds)["replies"][0], lambda first: [first["text"]])


def send(server: Connection, notice: dict[str, Any]) -> Any:
    """A turn's notice is never spooled, since its token would have ended by the time it was sent."""
    with in_command_terms():
        return server.call("notify_user", notice) if is_turn_token(own_token()) else notify_or_keep(server, notice)


@json_command()
@option("--limit", "-n", type=IntRange(min=1), default=20, help="How many to show.")
@option(
    "--status", type=str.lower, metavar="TEXT", help="queued, held, sent, suppressed, withdrawn, expired or failed."
)
@option("--kind", "kinds", multiple=True, help="Only this kind; may be repeated.")
@option("--session", help="Only this session's.")
@option("--source", help="Only this source's.")
@option("--priority", "-p", type=str.lower, metavar="TEXT", help="Only those sent as low, normal, urgent or alarm.")
@option("--unread", is_flag=True, default=None, help="Only those that you have not dealt with.")
@option("--search", help="Only those that hold each of these words.")
@option("--since", help="From this time on, as in 12h, 8:30 or 'yesterday 9pm'.")
@option("--until", help="Before this time.")
@option("--before", help="Older than the notice with this id.")
@option("--full", is_flag=True, help="Print each whole text, in place of one line.")
def notices(limit: int, kinds: tuple[str, ...], before: str | None, full: bool, **options: object) -> None:
    """List notices, sent or not, newest first."""
    filters = given(kinds=list(kinds) or None, **options)
    found: list[Any] = []
    while True:
        page = invoke("notices", filters | given(before=before, limit=min(limit - len(found), 30)))
        found += page["notices"]
        if not page["more"] or len(found) >= limit:
            break
        before = page["cursor"]
    show(page | {"notices": found}, lambda page: _listing(page, full))


def _listing(page: Any, full: bool) -> Iterator[str]:
    if page["framing"]:
        yield page["framing"]
    when = local_time if full else lambda at: f"{datetime.fromisoformat(at):%b %d %H:%M}"
    rows = [(each["id"], when(each["at"]), each["source"], _status(each, full), "|") for each in page["notices"]]
    for line, notice in zip(table(rows), page["notices"], strict=True):
        if full:
            yield from (line.rstrip("| "), *quoted(notice))
        else:
            room = max(shutil.get_terminal_size((160, 0)).columns - len(line) - 1, 20)
            yield f"{line} {excerpt(printable(': '.join(filter(None, [notice['title'], notice['text']]))), room)}"
    if not page["notices"]:
        yield "No notices."
    elif page["more"]:
        yield f"For older ones, add: --before {page['notices'][-1]['id']}"


def _status(notice: Any, full: bool) -> str:
    status: str = notice["status"]
    if notice["reason"] not in (None, status):
        status += f" ({notice['reason'].replace('_', ' ')})"
    if full and notice["until"]:
        return f"{status} until {local_time(notice['until'])}"
    return f"{status} through {notice['channel']}" if full and notice["channel"] else status


@json_command()
@id_argument
def explain(identifier: str) -> None:
    """Show what happened to a notice, reminder or request, and why."""
    show(invoke("explain", {"id": identifier}), _story)


def _story(story: Any) -> Iterator[str]:
    if story["framing"]:
        yield story["framing"]
    yield f"{story['id']}  {story['status']}"
    yield from quoted(story)
    for event in story["story"]:
        yield f"{local_time(event['at'])}  {event['sentence']}"
