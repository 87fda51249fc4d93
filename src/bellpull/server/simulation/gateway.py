"""A whole gateway on a virtual clock, which can be stopped and started."""

from typing import Any

from sqlalchemy import URL

from bellpull.core.callers import Caller
from bellpull.core.clock import VirtualClock
from bellpull.core.db.database import Database
from bellpull.core.db.migrations import migrate
from bellpull.core.errors import Unavailable
from bellpull.core.stepping import Stepper
from bellpull.notices.active_channels import Channels
from bellpull.server.app import Gateway
from bellpull.server.environment import Environment


class SimulatedGateway(Stepper):
    def __init__(
        self, url: str | URL, clock: VirtualClock, channels: Channels, environment: Environment | None = None
    ) -> None:
        self._environment = environment
        super().__init__(clock)
        self._url = url
        self._channels = channels
        self._gateway: Gateway | None = None

    @property
    def gateway(self) -> Gateway:
        if self._gateway is None:
            raise Unavailable("bellpull is not running.", "Start it first.")
        return self._gateway

    def start(self) -> None:
        """Build a new gateway on the existing database."""
        self.stop()
        database = Database(self._url, durable=False)
        migrate(database)
        self._gateway = Gateway(database, self.clock, self._channels, self._environment)
        self.drive(self._gateway.loops, database)

    def stop(self) -> None:
        """Stop as a crash would: only the database survives."""
        if self._gateway is not None:
            self._gateway.database.close()
        self._gateway = None
        self._due.clear()

    def call(self, caller: Caller, name: str, arguments: Any) -> dict[str, Any]:
        return self.gateway.catalogue.call(caller, name, arguments)
