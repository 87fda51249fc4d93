"""Builds replying, acknowledging and the list of sources."""

from bellpull.core.db.database import Database
from bellpull.core.feature import Feature
from bellpull.inbox.loops import ReplyWatch
from bellpull.inbox.operations.acknowledging import AcknowledgeOperations
from bellpull.inbox.operations.replies import ReplyOperations
from bellpull.inbox.operations.sources import SourceOperations
from bellpull.notices import replies, unread
from bellpull.scheduling.triggers.scheduler import Scheduler


def build(*, database: Database, scheduler: Scheduler, has_agent: bool) -> Feature:
    return Feature(
        operations=[
            ReplyOperations(database, has_agent=has_agent),
            AcknowledgeOperations(scheduler),
            SourceOperations(scheduler),
        ],
        loops=[ReplyWatch(database)],
        cleanups=[replies.delete_old, unread.delete_old],
    )
