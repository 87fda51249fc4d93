"""Checks that each bot can receive messages."""

from collections.abc import Sequence

from bellpull.bot.bots import Bot
from bellpull.core.checks import FAILED_POLLS, Check, CheckContext
from bellpull.core.db.database import Tx
from bellpull.notices.active_channels import Channels


def check_telegram(bots: Sequence[Bot], channels: Channels, tx: Tx, look: CheckContext) -> Check:
    listening = [(bot, state) for bot in bots if bot.listens(state := bot.state(tx), look.now)]
    problems = []
    for bot, state in listening:
        if state.rivalry and state.rivalry.waiting(look.now):
            problems.append(
                f"Another program reads the updates of {bot.name}, so buttons and replies do not work. "
                "Give bellpull a bot of its own, or stop that program and run `bellpull telegram pair`."
            )
        elif (trouble := state.trouble) and (trouble.gone or trouble.failures >= FAILED_POLLS):
            problems.append(
                f"The updates of {bot.name} cannot be read{look.detail(trouble.detail)}, so buttons and replies wait. "
                "Check the bot's token and the network."
            )
    idle = "it only sends" if bots else "none is configured"
    heard = f"{len(listening) - len(problems)} of {len(listening)} listening"
    lineup, unpaired = channels.lineup(tx, look.now), _unpaired(bots, tx, look)
    # Once a message has failed there, the check of the channels says so.
    if all(name in unpaired and not lineup.trouble(name) for name in lineup.delivering):
        problem = "No Telegram chat is paired, so no message or alert can reach you. Run `bellpull telegram pair`."
        return Check(summary="no chat is paired", problems=[*problems, problem])
    return Check(summary=heard if listening else idle, problems=problems)


def _unpaired(bots: Sequence[Bot], tx: Tx, look: CheckContext) -> set[str]:
    """The channels that have no chat to send to, and are not being given one."""
    idle = (
        bot for bot in bots if not ((state := bot.state(tx)).pairings or (state.code and state.code.live(look.now)))
    )
    return {channel.name for bot in idle for channel in bot.channels if not channel.chat_id}
