"""Commands for the Telegram chats that are the owner's."""

from collections.abc import Iterator
from typing import Any

from click import UsageError, argument, group, option

from bellpull.cli.access import given, invoke
from bellpull.cli.options import JsonGroup
from bellpull.cli.output import local_time, show, table


@group(cls=JsonGroup)
def telegram() -> None:
    """Pair, list and unpair your Telegram chats."""


@telegram.command()
@argument("channel", required=False)
@option("--take-waiting", is_flag=True, help="Pair even though messages wait for the bot. Nothing else will get them.")
def pair(channel: str | None, take_waiting: bool) -> None:
    """Print a link that makes a private chat yours.

    From then on bellpull reads the bot's messages, so no other program can. CHANNEL is needed only if there are
    several bots.
    """
    show(invoke("pair_telegram", given(channel=channel, take_waiting=take_waiting)), _link)


def _link(link: Any) -> list[str]:
    return [
        link["url"],
        f"Open this and press Start. It works once, until {local_time(link['expires_at'])}.",
        link["group_advice"],
    ]


@telegram.command("list")
def list_chats() -> None:
    """List the paired chats, and whether each bot is receiving."""
    show(invoke("list_telegram_chats"), _listing)


@telegram.command()
@argument("chat_id", type=int, required=False)
@option("--all", "everything", is_flag=True, help="Unpair every chat, and cancel any unused link.")
def unpair(chat_id: int | None, everything: bool) -> None:
    """Stop treating a chat as yours."""
    if everything == (chat_id is not None):
        raise UsageError("Give either a CHAT_ID, from `bellpull telegram list`, or --all.")
    show(invoke("unpair_telegram", given(chat_id=chat_id)), _listing)


def _listing(result: Any) -> Iterator[str]:
    for bot in result["bots"]:
        problem = f" ({bot['problem']})" if bot["problem"] else ""
        yield f"{bot['channel']}: {'receiving' if bot['receiving'] else 'only sending'}{problem}"
        rows = [
            (str(chat["chat_id"]), chat["name"] or "", local_time(at) if (at := chat["paired_at"]) else "configured")
            for chat in bot["chats"]
        ]
        yield from (f"  {line}" for line in table(rows) or ["No chat is paired."])
        if bot["link_expires_at"]:
            yield f"  A link is live until {local_time(bot['link_expires_at'])}."
    if not result["bots"]:
        yield "No Telegram channel is configured. `bellpull init --channel telegram` adds one."
