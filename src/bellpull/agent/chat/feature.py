"""Builds chat, and the operations that list turns."""

from bellpull.agent.backends.interface import Agents
from bellpull.agent.chat import conversations
from bellpull.agent.chat.operations import AgentOperations, ProactiveOperations, turn_story
from bellpull.agent.chat.turns import ChatTurn, MemberChatTurn, answer_by_notice
from bellpull.agent.turns.kinds import Audience, Replies, TurnKinds
from bellpull.agent.turns.second_hand import Withholding
from bellpull.core.db.database import Database
from bellpull.core.feature import Feature


def build(
    *,
    database: Database,
    turn_kinds: TurnKinds,
    replies: Replies,
    agents: Agents,
    withholding: Withholding,
) -> Feature:
    shared = database, replies, withholding
    turn_kinds.register(ChatTurn(*shared, has_shell=not agents.is_plain(Audience.OWNERS)), MemberChatTurn(*shared))
    replies.register(conversations.PAGE, answer_by_notice)
    return Feature(operations=[ProactiveOperations(), AgentOperations(agents)], explainers=[turn_story])
