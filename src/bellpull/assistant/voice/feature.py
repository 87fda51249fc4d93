"""Builds voice notes."""

from pathlib import Path

from bellpull.agent.turns.loops import Spawn
from bellpull.assistant.voice.engine import SpeechEngine
from bellpull.assistant.voice.loops import Speaker
from bellpull.assistant.voice.operations import VoiceOperations
from bellpull.core.clock import Clock
from bellpull.core.config.sections import VoiceConfig
from bellpull.core.db.database import Database
from bellpull.core.db.leases import Leases
from bellpull.core.feature import Feature
from bellpull.notices.active_channels import Channels


def build(
    *,
    database: Database,
    clock: Clock,
    channels: Channels,
    leases: Leases,
    config: VoiceConfig | None,
    folder: Path,
    spawn: Spawn,
) -> Feature:
    engine = SpeechEngine(config, folder, channels)
    return Feature(
        operations=[VoiceOperations(engine, channels)], loops=[Speaker(engine, database, clock, leases, spawn)]
    )
