"""Builds the sessions of coding agents."""

from collections.abc import Callable
from datetime import datetime, timedelta

from bellpull.core.db.database import Database
from bellpull.core.feature import Feature
from bellpull.decisions.confirm import Confirm
from bellpull.decisions.kinds import ActionKinds
from bellpull.decisions.operations.asking import AskingOperations
from bellpull.integrations.sessions import store
from bellpull.integrations.sessions.checks import check_sessions
from bellpull.integrations.sessions.loops import LostSessions
from bellpull.integrations.sessions.operations import ReportingOperations, SessionListOperations
from bellpull.integrations.sessions.permissions import PermissionOperations
from bellpull.notices import presence
from bellpull.notices.active_channels import Channels


def build(*, database: Database, channels: Channels, awake_for: Callable[[datetime], timedelta]) -> Feature:
    confirming = AskingOperations(ActionKinds([Confirm()]), channels)
    return Feature(
        operations=[ReportingOperations(channels), SessionListOperations(), PermissionOperations(confirming)],
        loops=[LostSessions(database, awake_for)],
        cleanups=[store.delete_old, presence.delete_old],
        checks={"sessions": check_sessions},
    )
