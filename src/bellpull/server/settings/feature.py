"""Builds the settings, and their replay."""

from bellpull.core.db.database import Database
from bellpull.core.feature import Feature
from bellpull.notices.active_channels import Channels
from bellpull.scheduling.triggers.scheduler import Scheduler
from bellpull.server.settings.operations import SettingsOperations
from bellpull.server.settings.preview import SettingsPreviewOperations
from bellpull.server.settings.replay import ReplayOperations


def build(*, database: Database, channels: Channels, scheduler: Scheduler) -> Feature:
    return Feature(
        operations=[SettingsOperations(channels, scheduler), SettingsPreviewOperations(), ReplayOperations(database)]
    )
