"""Builds the gateway: every feature, over one database and one clock.

A new feature gets a line in `Gateway._build_features`, and its operation classes go in `server/operations.py`.
A new kind of action goes in `server/actions.py`.
"""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

from bellpull.agent.backends.configured import configured_agents
from bellpull.agent.chat import feature as chat
from bellpull.agent.turns import feature as turns
from bellpull.agent.turns.credentials import TurnCredentials
from bellpull.agent.turns.executor import TurnExecutor
from bellpull.agent.turns.kinds import Replies, TurnKinds
from bellpull.agent.turns.loops import in_thread
from bellpull.assistant.away import feature as away
from bellpull.assistant.books import feature as books
from bellpull.assistant.briefs import feature as briefs
from bellpull.assistant.journal import feature as journal
from bellpull.assistant.memory import feature as memory
from bellpull.assistant.voice import feature as voice
from bellpull.bot import feature as bot
from bellpull.bot.bots import bots_of
from bellpull.channels.registry import build_channels, default_channel
from bellpull.core.clock import Clock, SystemClock
from bellpull.core.clock_jumps import Corrector
from bellpull.core.config.loading import Config
from bellpull.core.db.database import Database
from bellpull.core.db.leases import Leases
from bellpull.core.db.migrations import migrate
from bellpull.core.db.retention import Retention
from bellpull.core.errors import Unavailable
from bellpull.core.feature import Feature
from bellpull.core.home import Home
from bellpull.core.interfaces.calendar_and_weather import Sources
from bellpull.core.loops import Loop
from bellpull.core.operations import audit
from bellpull.core.operations.audit import AuditOperations
from bellpull.core.operations.catalogue import Catalogue
from bellpull.core.operations.explain import ExplainOperations
from bellpull.core.operations.tokens import Credentials
from bellpull.decisions import feature as decisions
from bellpull.inbox import feature as inbox
from bellpull.integrations.calendar import feature as calendar
from bellpull.integrations.github import feature as github
from bellpull.integrations.sessions import feature as sessions
from bellpull.integrations.weather import feature as weather
from bellpull.integrations.weather.open_meteo import OpenMeteo
from bellpull.notices import feature as notices
from bellpull.notices import ledger
from bellpull.notices.active_channels import Channels
from bellpull.notices.seasons import SeasonFollower, note_owner_activity
from bellpull.scheduling.jobs import feature as jobs
from bellpull.scheduling.monitors import feature as monitors
from bellpull.scheduling.reminders import feature as reminders
from bellpull.scheduling.triggers import feature as triggers
from bellpull.scheduling.triggers.revoking import pause_source
from bellpull.scheduling.triggers.scheduler import Scheduler
from bellpull.server import storage
from bellpull.server.actions import configured_actions
from bellpull.server.backup.revoked_list import RevokedList
from bellpull.server.backup.used_ids import UsedIds
from bellpull.server.environment import Environment
from bellpull.server.health import feature as health
from bellpull.server.operations import CLASSES
from bellpull.server.pairing import PairingOperations
from bellpull.server.settings import feature as settings
from bellpull.server.telegram import TelegramOperations
from bellpull.server.web import feature as web
from bellpull.server.withholding import WITHHOLDING, delete_unneeded_marks, marking_notices, screen

LONG_POLL_SECONDS = 25


class Gateway:
    """Holds the operations (`catalogue`) and the background `loops`. Whoever builds it also runs the loops."""

    def __init__(
        self, database: Database, clock: Clock, channels: Channels, environment: Environment | None = None
    ) -> None:
        self.database = database
        self.clock = clock
        self.channels = channels
        self.environment = environment = environment or Environment()
        self.leases = Leases(database)
        # The registries that features add their kinds to.
        self.scheduler = Scheduler(database)
        self.turn_kinds = TurnKinds()
        self.replies = Replies()

        self.bots = bots_of(channels.configured, database, environment.agents)
        turn_credentials = TurnCredentials(self.turn_kinds, environment.agents)
        self.credentials = Credentials(database, turn_credentials.identify)
        self.catalogue = Catalogue(
            database, clock, note_owner_activity, turn_credentials, ledger.raise_alarm, screen=screen
        )
        self.executor = TurnExecutor(database, clock, environment.agents, self.catalogue, turn_credentials, WITHHOLDING)

        features = self._build_features()
        home = environment.folder if environment.folder.parts else None  # A simulation has no home.
        vitals = health.build(
            database=database, scheduler=self.scheduler, features=features, loops=lambda: self.loops, home=home
        )
        self._install([*features, vitals])

    def _install(self, features: list[Feature]) -> None:
        """Register the features' operations, collect their loops, and create the built-in triggers."""
        explainers = [explainer for feature in features for explainer in feature.explainers]
        operations = [each for feature in features for each in feature.operations]
        operations += [ExplainOperations(explainers), AuditOperations()]
        operations += [PairingOperations(self.bots), TelegramOperations(self.bots)]
        self.catalogue.register(sorted(operations, key=lambda each: CLASSES.index(type(each))))
        cleanups = [cleanup for feature in features for cleanup in feature.cleanups]
        self.loops: list[Loop] = [loop for feature in features for loop in feature.loops]
        cleanups += [delete_unneeded_marks, audit.delete_old]
        sweeps = [sweep for feature in features for sweep in feature.sweeps]
        self.loops += [self.leases, Retention(self.database, cleanups, sweeps)]
        self.scheduler.install(self.clock.now())

    def _build_features(self) -> list[Feature]:
        """The order matters: a simulation steps the loops in it, so what makes notices precedes what sends them."""
        database, clock, channels, leases = self.database, self.clock, self.channels, self.leases
        scheduler, turn_kinds, replies = self.scheduler, self.turn_kinds, self.replies
        config, folder, spawn = self.environment.config, self.environment.folder, self.environment.spawn
        agents, actions = self.environment.agents, self.environment.actions
        has_agent = agents.owners is not None
        # Features add to these two lists, to be told when a season starts or ends, and when the clock is corrected.
        followers: list[SeasonFollower] = []
        correctors: list[Corrector] = []
        addresses = calendar.configured_addresses(config)
        sources = Sources(
            calendar.open_calendar(addresses, folder, database), OpenMeteo(config.weather) if config.weather else None
        )

        features = [
            # Outside sources, and whatever comes due.
            calendar.build(calendar=sources.calendar, addresses=addresses),
            weather.build(weather=sources.weather),
            triggers.build(database=database, channels=channels, scheduler=scheduler, correctors=correctors),
            reminders.build(
                database=database,
                channels=channels,
                scheduler=scheduler,
                turn_kinds=turn_kinds,
                weather=sources.weather,
                has_agent=has_agent,
            ),
            jobs.build(
                database=database,
                scheduler=scheduler,
                turn_kinds=turn_kinds,
                season_followers=followers,
                has_agent=has_agent,
            ),
            monitors.build(scheduler=scheduler),
            briefs.build(
                database=database,
                scheduler=scheduler,
                turn_kinds=turn_kinds,
                season_followers=followers,
                agents=agents,
                sources=sources,
            ),
            # Notices and decisions.
            notices.build(database=database, clock=clock, channels=channels, season_followers=followers),
            settings.build(database=database, channels=channels, scheduler=scheduler),
            voice.build(
                database=database,
                clock=clock,
                channels=channels,
                leases=leases,
                config=config.voice,
                folder=folder,
                spawn=spawn,
            ),
            decisions.build(
                database=database,
                clock=clock,
                channels=channels,
                actions=actions,
                season_followers=followers,
                correctors=correctors,
            ),
            sessions.build(database=database, channels=channels, awake_for=scheduler.awake_for),
            inbox.build(database=database, scheduler=scheduler, has_agent=has_agent),
            # The personal assistant, and the page.
            memory.build(database=database, leases=leases, config=config.hindsight, spawn=spawn),
            journal.build(
                database=database, scheduler=scheduler, turn_kinds=turn_kinds, replies=replies, agents=agents
            ),
            books.build(database=database),
            chat.build(
                database=database,
                turn_kinds=turn_kinds,
                replies=replies,
                agents=agents,
                withholding=WITHHOLDING,
            ),
            away.build(database=database, turn_kinds=turn_kinds, season_followers=followers, has_agent=has_agent),
            web.build(config=config.server),
        ]
        # GitHub intake registers its turn kind after this, since it handles its own follow-ups.
        decisions.register_follow_ups(turn_kinds=turn_kinds, replies=replies, agents=agents)
        return [
            *features,
            github.build(
                database=database,
                clock=clock,
                leases=leases,
                turn_kinds=turn_kinds,
                agents=agents,
                config=config.github,
                actions=actions,
            ),
            decisions.build_tokens(database=database, pause_triggers=partial(pause_source, scheduler)),
            # Last come the loops that run the agent and send what the others have queued.
            turns.build(
                database=database,
                leases=leases,
                agents=agents,
                turn_kinds=turn_kinds,
                executor=self.executor,
                spawn=spawn,
                concluding=marking_notices,
            ),
            notices.build_delivery(database=database, channels=channels, leases=leases, awake_for=scheduler.awake_for),
            bot.build(
                database=database,
                channels=channels,
                leases=leases,
                catalogue=self.catalogue,
                replies=replies,
                bots=self.bots,
                poll_seconds=self.environment.poll_seconds,
            ),
        ]


@contextmanager
def open_gateway(home: Home, config: Config) -> Iterator[Gateway]:
    """Open the installation in this home and migrate its database. The loops are not started."""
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
        environment = Environment(config, home.path, actions, agents, LONG_POLL_SECONDS, in_thread)
        home_records = [RevokedList(home, database), UsedIds(home, database)]
        gateway = Gateway(database, clock, channels, environment)
        gateway.loops.extend(home_records)
        with database.read() as tx:
            storage.remember(home, url, storage.founded(tx))
        yield gateway
        # A command runs no loops, and a server may have stopped between two steps.
        with suppress(Unavailable):
            for record in home_records:
                record.step(clock.now())
