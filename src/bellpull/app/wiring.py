"""One gateway: every operation and every loop, over one database and one clock."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

from bellpull.agent.asking import Asker
from bellpull.agent.configured import configured_agents
from bellpull.agent.runner import TurnRunner, in_thread
from bellpull.app import storage
from bellpull.app.actions import configured_actions
from bellpull.app.features import (
    briefs,
    chat,
    decisions,
    health,
    intake,
    keeper,
    notices,
    page,
    reflections,
    reminders,
    sources,
    triggers,
    voice,
)
from bellpull.app.features.listing import CLASSES
from bellpull.app.parts import Outside, Parts
from bellpull.app.revoked_list import RevokedList
from bellpull.app.used_ids import UsedIds
from bellpull.app.withholding import WITHHOLDING, marking_notices, screen
from bellpull.base.clock import Clock, SystemClock
from bellpull.base.config import Config
from bellpull.base.errors import Unavailable
from bellpull.base.home import Home
from bellpull.channels.registry import build_channels, default_channel
from bellpull.core import audit
from bellpull.core.audit import AuditOperations
from bellpull.core.catalogue import Catalogue
from bellpull.core.database import Database
from bellpull.core.leases import Leases
from bellpull.core.loops import Loop
from bellpull.core.migrations import migrate
from bellpull.core.operations import declared
from bellpull.core.stories import StoryOperations
from bellpull.core.tokens import Credentials, TokenOperations
from bellpull.decisions.revoking import Revocations
from bellpull.notices import ledger
from bellpull.notices.holds import Holds
from bellpull.notices.lineup import Channels
from bellpull.notices.seasons import note_presence
from bellpull.notices.sender import Sender
from bellpull.settings.retention import Retention
from bellpull.surfaces.telegram import chatting
from bellpull.surfaces.telegram import tables as telegram_tables
from bellpull.surfaces.telegram.bots import Bot, bots_of
from bellpull.surfaces.telegram.pairing import PairingOperations
from bellpull.triggers.revoking import pause_source
from bellpull.triggers.scheduler import Scheduler
from bellpull.turns.credentials import TurnCredentials

LONG_POLL_SECONDS = 25

OPERATIONS = tuple(op for feature in CLASSES for op in declared(feature))


class Gateway:
    def __init__(self, database: Database, clock: Clock, channels: Channels, outside: Outside | None = None) -> None:
        self.database = database
        self.clock = clock
        self.channels = channels
        self.leases = Leases(database)
        self.scheduler = Scheduler(database)
        parts = self.parts = Parts(database, clock, channels, outside or Outside(), self.leases, self.scheduler)
        self.bots = bots_of(channels.configured, database, parts.outside.agents)
        parts.replies.register(chatting.KIND, partial(chatting.reply, self.bots))
        found = sources.wire(parts)
        for module in (reminders, briefs):
            module.wire(parts, found)
        for module in (notices, voice, decisions, triggers, reflections, chat, keeper, page):
            module.wire(parts)
        decisions.wire_follow_ups(parts)
        intake.wire(parts)  # Its turns are their own follow-ups.
        health.wire(parts, found, self.bots, lambda: self.loops)
        revocations = Revocations(database, partial(pause_source, self.scheduler))
        parts.loops.append(revocations)
        parts.features += [
            StoryOperations(parts.tellers),
            PairingOperations(self.bots),
            TokenOperations(revocations.step),
            AuditOperations(),
        ]
        of_turns = TurnCredentials(parts.purposes, parts.outside.agents)
        features = sorted(parts.features, key=lambda feature: CLASSES.index(type(feature)))
        self.credentials = Credentials(database, of_turns.identify)
        self.catalogue = Catalogue(
            database, clock, features, note_presence, of_turns, ledger.raise_alarm, screen=screen
        )
        self.asker = Asker(database, clock, parts.outside.agents, self.catalogue, of_turns, WITHHOLDING)
        # What makes notices comes before what sends them, which is the order in which a simulation steps.
        self.loops: list[Loop] = [
            self.scheduler,
            *parts.loops,
            TurnRunner(database, self.leases, parts.purposes, self.asker, parts.outside.spawn, marking_notices),
            Holds(channels, database),
            *(Sender(channel, channels, database, self.leases) for channel in channels.all),
            *(loop for bot in self.bots for loop in self._loops_of(bot)),
            self.leases,
            Retention(database, [*parts.sweeps, audit.sweep, telegram_tables.sweep]),
        ]
        self.scheduler.install(clock.now())

    def _loops_of(self, bot: Bot) -> list[Loop]:
        # Imported here so that a server with no bot does not pay for them.
        from bellpull.surfaces.telegram.courier import Courier
        from bellpull.surfaces.telegram.poller import Poller

        courier = Courier(bot, self.database, self.leases)
        if bot.send_only:
            return [courier]
        return [courier, Poller(bot, self.catalogue, self.database, self.leases, self.parts.outside.poll_seconds)]


@contextmanager
def open_gateway(home: Home, config: Config) -> Iterator[Gateway]:
    """The installation in this home, with its database up to date and its loops not yet running."""
    with ExitStack() as stack:
        channels = Channels(build_channels(config.channels, os.environ), default_channel())
        for channel in channels.all:
            stack.callback(channel.close)
        clock = SystemClock()
        actions = stack.enter_context(configured_actions(config, clock, home))
        agents = configured_agents(config.agent, home.path)
        home.create()
        url = storage.database_url(home, config)
        database = stack.enter_context(storage.own_database(home, url))
        migrate(database)
        outside = Outside(config, home.path, actions, agents, LONG_POLL_SECONDS, in_thread)
        home_records = [RevokedList(home, database), UsedIds(home, database)]
        gateway = Gateway(database, clock, channels, outside)
        gateway.loops.extend(home_records)
        with database.read() as tx:
            storage.remember(home, url, storage.founded(tx))
        yield gateway
        # A command runs no loops, and a server may have stopped between two steps.
        with suppress(Unavailable):
            for record in home_records:
                record.step(clock.now())
