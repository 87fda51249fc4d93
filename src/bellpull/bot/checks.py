"""The health check that bots can receive messages, and have a chat to send to."""

from collections.abc import Sequence

from bellpull.bot.bots import Bot
from bellpull.core.checks import FAILED_POLLS, Check, CheckContext
from bellpull.core.db.database import Tx
from bellpull.notices.active_channels import Channels


def check_bots(kind: str, all_bots: Sequence[Bot], channels: Channels, tx: Tx, context: CheckContext) -> Check:
    """Check the bots of one service."""
    now, pair = context.now, f"`bellpull {kind} pair`"
    bots = [(bot, bot.state(tx)) for bot in all_bots if bot.kind == kind]
    receiving = [(bot, state) for bot, state in bots if bot.should_receive(state, now)]
    problems = []
    for bot, state in receiving:
        if state.other_reader(now):
            problems.append(
                f"Another program reads the updates of {bot.name}, so buttons and replies do not work. "
                f"Give bellpull a bot of its own, or stop that program and run {pair}."
            )
        elif (failure := state.trouble) and (failure.broken(failure.failed_at) or failure.failures >= FAILED_POLLS):
            problems.append(
                f"The updates of {bot.name} cannot be read{context.detail(failure.cause)}, so buttons and replies "
                "wait. Check its credentials and the network."
            )
    unpaired = [bot for bot, state in bots if not (state.pairings or state.live_code(now))]
    without_chat = {channel.name for bot in unpaired for channel in bot.channels if not channel.chat}
    active = channels.active(tx, now)
    # Once a message has failed there, the check of the channels says so.
    if all(name in without_chat and not active.failure(name) for name in active.delivering):
        problem = f"No {kind.title()} chat is paired, so no message or alert can reach you. Run {pair}."
        return Check(summary="no chat is paired", problems=[*problems, problem])
    if not bots:
        return Check(summary="none is configured")
    if not receiving:
        return Check(summary="; ".join(filter(None, ["it only sends", bots[0][0].channel.send_only_advice])))
    return Check(summary=f"{len(receiving) - len(problems)} of {len(receiving)} listening", problems=problems)
