"""Builds the journal."""

from bellpull.agent.backends.interface import Agents
from bellpull.agent.turns.kinds import Replies, TurnKinds
from bellpull.assistant.journal.notes import JournalNoteTurn
from bellpull.assistant.journal.nudge import NudgeKind
from bellpull.assistant.journal.operations import JournalOperations, RestOperations
from bellpull.core.db.database import Database
from bellpull.core.feature import Feature
from bellpull.scheduling.triggers.scheduler import Scheduler


def build(
    *, database: Database, scheduler: Scheduler, turn_kinds: TurnKinds, replies: Replies, agents: Agents
) -> Feature:
    scheduler.register(NudgeKind())
    turn_kinds.register(JournalNoteTurn(database, replies))
    has_agent = agents.serving(JournalNoteTurn.audience) is not None
    return Feature(operations=[JournalOperations(has_agent=has_agent), RestOperations()])
