"""Chat, and the record of turns."""

from sqlalchemy import select

from bellpull.agent.chat import Chat, MemberChat, answer_by_notice
from bellpull.agent.operations import AgentOperations, turn_story
from bellpull.agent.proactive import ProactiveOperations
from bellpull.app.parts import Parts
from bellpull.app.withholding import WITHHOLDING
from bellpull.core.database import Tx
from bellpull.triggers.tables import triggers
from bellpull.turns import conversations, queue
from bellpull.turns.model import Turn
from bellpull.turns.purposes import Audience

FEATURES = (ProactiveOperations, AgentOperations)


def wire(parts: Parts) -> None:
    parts.features += [ProactiveOperations(), AgentOperations(parts.outside.agents)]
    has_shell = not parts.outside.agents.is_plain(Audience.OWNERS)
    shared = parts.database, parts.replies, WITHHOLDING, _stored_otherwise
    parts.serve(Chat(*shared, has_shell=has_shell), MemberChat(*shared))
    parts.replies.register(conversations.PAGE, answer_by_notice)
    parts.sweeps.append(queue.sweep)
    parts.tellers.append(turn_story)


def _stored_otherwise(tx: Tx, turn: Turn) -> bool:
    """Whether an agent set something meanwhile with a token of its own, as a runtime behind a chat endpoint does."""
    newest = select(triggers.c.by_agent, triggers.c.source, triggers.c.created_at).order_by(triggers.c.seq.desc())
    row = tx.execute(newest.limit(1)).first()
    return bool(row and turn.asked_at and row.by_agent and "@" not in row.source and row.created_at >= turn.asked_at)
