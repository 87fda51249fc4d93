"""Builds notices and seasons, and their delivery."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from functools import partial

from bellpull.core.clock import Clock
from bellpull.core.db.database import Database
from bellpull.core.db.leases import Leases
from bellpull.core.feature import Feature
from bellpull.notices import ledger, pause_history
from bellpull.notices.active_channels import Channels
from bellpull.notices.checks import check_channels, check_outbox
from bellpull.notices.loops.escalation import Escalator
from bellpull.notices.loops.holds import HoldReleaser
from bellpull.notices.loops.seasons import SeasonWatch
from bellpull.notices.loops.sender import ChannelSender
from bellpull.notices.operations.channels import ChannelOperations
from bellpull.notices.operations.files import FileOperations
from bellpull.notices.operations.notify import NotifyOperations
from bellpull.notices.operations.reading import ReadingOperations, notice_story
from bellpull.notices.operations.seasons import SeasonOperations
from bellpull.notices.operations.timeline import TimelineOperations
from bellpull.notices.seasons import SeasonFollower


def build(
    *, database: Database, clock: Clock, channels: Channels, season_followers: Sequence[SeasonFollower]
) -> Feature:
    return Feature(
        operations=[
            NotifyOperations(channels),
            ReadingOperations(),
            TimelineOperations(),
            FileOperations(),
            SeasonOperations(season_followers),
            ChannelOperations(channels, database, clock),
        ],
        loops=[SeasonWatch(database, season_followers)],
        cleanups=[ledger.delete_old, pause_history.delete_old],
        explainers=[notice_story],
    )


def build_delivery(
    *, database: Database, channels: Channels, leases: Leases, awake_for: Callable[[datetime], timedelta]
) -> Feature:
    """Separate from `build`, since these loops must step after every loop that creates notices."""
    senders = [ChannelSender(channel, channels, database, leases) for channel in channels.all]
    return Feature(
        loops=[HoldReleaser(channels, database), *senders, Escalator(channels, database)],
        checks={"outbox": partial(check_outbox, awake_for), "channels": partial(check_channels, channels)},
    )
