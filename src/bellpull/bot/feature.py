"""Builds the bots, which answer on two-way channels."""

from collections.abc import Sequence
from functools import partial

from bellpull.agent.turns.kinds import Replies
from bellpull.bot import agent_chat, tables
from bellpull.bot.bots import Bot
from bellpull.bot.checks import check_bots
from bellpull.core.db.database import Database
from bellpull.core.db.leases import Leases
from bellpull.core.feature import Feature
from bellpull.core.loops import Loop
from bellpull.core.operations.catalogue import Catalogue
from bellpull.notices.active_channels import Channels


def build(
    *,
    database: Database,
    channels: Channels,
    leases: Leases,
    catalogue: Catalogue,
    replies: Replies,
    bots: Sequence[Bot],
    poll_seconds: int,
) -> Feature:
    loops: list[Loop] = []
    for bot in bots:
        # Imported here so that a server with no bot does not load them.
        from bellpull.bot.loops.receiver import BotReceiver
        from bellpull.bot.loops.sender import ReplySender

        replies.register(bot.kind, partial(agent_chat.reply, bots))
        loops.append(ReplySender(bot, database, leases))
        if not bot.send_only:
            loops.append(BotReceiver(bot, catalogue, database, leases, poll_seconds))
    # Monitors may rely on the `telegram` check, which is reported even with no such bot.
    kinds = ["telegram", *(bot.kind for bot in bots)]
    return Feature(
        loops=loops,
        cleanups=[tables.delete_old],
        checks={kind: partial(check_bots, kind, bots, channels) for kind in kinds},
    )
