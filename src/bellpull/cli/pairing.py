"""Commands for the chats that are the owner's, in a group for each service."""

from collections.abc import Callable, Iterator
from typing import Any

from click import Group, UsageError, argument, option

from bellpull.cli.access import given, invoke
from bellpull.cli.options import JsonGroup
from bellpull.cli.output import local_time, show, table


def _commands(kind: str, bots: Callable[[], Any], remove: Callable[[Any], Any], id_type: type) -> Group:
    """`list` and `unpair` for one service. `bots` and `remove` call their operations."""
    commands = JsonGroup(kind, help=f"Pair, list and unpair your {kind.title()} chats.")

    @commands.command("list")
    def list_chats() -> None:
        """List the paired chats, and whether each bot is receiving."""
        show(bots(), lambda result: _listing(kind, result))

    @commands.command()
    @argument("chat_id", type=id_type, required=False)
    @option("--all", "everything", is_flag=True, help="Unpair every chat, and cancel any unused link or code.")
    def unpair(chat_id: int | str | None, everything: bool) -> None:
        """Stop treating a chat as yours."""
        if everything == (chat_id is not None):
            raise UsageError(f"Give either a CHAT_ID, from `bellpull {kind} list`, or --all.")
        show(remove(chat_id), lambda result: _listing(kind, result))

    return commands


def _commands_with_code(kind: str) -> Group:
    commands = _commands(
        kind,
        lambda: invoke("list_chats", {"type": kind}),
        lambda chat: invoke("unpair_chat", given(type=kind, chat_id=chat)),
        str,
    )

    @commands.command()
    @argument("channel", required=False)
    def pair(channel: str | None) -> None:
        """Print a message that makes you the owner when you send it to the bot.

        CHANNEL is needed only if there are several bots.
        """
        show(invoke("pair_chat", given(type=kind, channel=channel)), _offer)

    return commands


def _offer(offer: Any) -> list[str]:
    return [
        offer["message"],
        f"Send that to the bot in a direct message: {offer['url']}",
        f"It works once, until {local_time(offer['expires_at'])}.",
    ]


slack, discord = _commands_with_code("slack"), _commands_with_code("discord")
telegram = _commands(
    "telegram",
    lambda: invoke("list_telegram_chats"),
    lambda chat: invoke("unpair_telegram", given(chat_id=chat)),
    int,
)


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


def _listing(kind: str, result: Any) -> Iterator[str]:
    for bot in result["bots"]:
        problem = f" ({bot['problem']})" if bot["problem"] else ""
        yield f"{bot['channel']}: {'receiving' if bot['receiving'] else 'only sending'}{problem}"
        rows = [
            (str(chat["chat_id"]), chat["name"] or "", local_time(at) if (at := chat["paired_at"]) else "configured")
            for chat in bot["chats"]
        ]
        yield from (f"  {line}" for line in table(rows) or ["No chat is paired."])
        if bot["link_expires_at"]:
            yield f"  A {'link' if kind == 'telegram' else 'code'} is live until {local_time(bot['link_expires_at'])}."
    if not result["bots"]:
        yield f"No {kind.title()} channel is configured. `bellpull init --channel {kind}` adds one."
