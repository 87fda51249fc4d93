"""Chat, and the record of turns."""

from bellpull.agent.chat import Chat, MemberChat, answer_by_notice
from bellpull.agent.operations import AgentOperations, turn_story
from bellpull.agent.proactive import ProactiveOperations
from bellpull.app.parts import Parts
from bellpull.turns import conversations, queue
from bellpull.turns.purposes import Audience

FEATURES = (ProactiveOperations, AgentOperations)


def wire(parts: Parts) -> None:
    parts.features += [ProactiveOperations(), AgentOperations(parts.outside.agents)]
    has_shell = not parts.outside.agents.is_plain(Audience.OWNERS)
    parts.serve(Chat(parts.database, parts.replies, has_shell=has_shell), MemberChat(parts.database, parts.replies))
    parts.replies.register(conversations.PAGE, answer_by_notice)
    parts.sweeps.append(queue.sweep)
    parts.tellers.append(turn_story)
