"""Builds the bots, which answer on two-way channels."""

from collections.abc import Sequence
from functools import partial

from bellpull.agent.turns.kinds import Replies
from bellpull.bot import agent_chat, tables
from bellpull.bot.bots import Bot
from bellpull.bot.checks import check_telegram
from bellpull.bot.pairing import PairingOperations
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
    replies.register(agent_chat.KIND, partial(agent_chat.reply, bots))
    loops: list[Loop] = []
    for bot in bots:
        # Imported here so that a server with no bot does not pay for them.
        from bellpull.bot.loops.receiver import BotPoller
        from bellpull.bot.loops.sender import ReplySender

        loops.append(ReplySender(bot, database, leases))
        if not bot.send_only:
            loops.append(BotPoller(bot, catalogue, database, leases, poll_seconds))
    return Feature(
        operations=[PairingOperations(bots)],
        loops=loops,
        cleanups=[tables.sweep],
        checks={"telegram": partial(check_telegram, bots, channels)},
    )
