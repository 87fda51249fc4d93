"""A whole gateway in this process, behind its real HTTP routes. It opens no socket but the database's."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import unquote

from starlette.types import Message as Event

from bellpull.channels.recording import RecordingChannel
from bellpull.channels.registry import build_channels
from bellpull.core.callers import Caller, Role
from bellpull.core.clock import VirtualClock
from bellpull.core.interfaces.channel import Message
from bellpull.core.json_input import UNSTORABLE
from bellpull.integrations.webhooks.receiver import InboundReceiver
from bellpull.notices.active_channels import Channels
from bellpull.server.api.calls import Calls
from bellpull.server.api.routes import build_app
from bellpull.server.simulation.gateway import SimulatedGateway
from bellpull.server.web.site import Site

from .target import require

_NOWHERE = "http://127.0.0.1:9"
# These only lay messages out, and are never asked to send one.
_SERVICES: list[dict[str, Any]] = [
    {"type": "telegram", "token": "123456:" + "a" * 35, "chat_id": 1, "api_url": _NOWHERE},
    {"type": "ntfy", "url": f"{_NOWHERE}/{'t' * 30}"},
    {"type": "slack", "bot_token": "xoxb-1-unused", "app_token": "xapp-1-A1-unused", "api_url": _NOWHERE},
    {"type": "discord", "token": "MTIzNDU2Nzg5MDEyMzQ1Njc4.not.used", "api_url": _NOWHERE},
    {"type": "matrix", "homeserver": _NOWHERE, "token": "u" * 60, "owner": "@owner:localhost"},
]


class _Phone(RecordingChannel):
    """Keeps messages as they are, since the outbox would hide a fault in laying them out."""

    def __init__(self) -> None:
        super().__init__("phone")
        self.messages: list[Message] = []

    def parts(self, message: Message) -> Sequence[Message]:
        self.messages.append(message)
        return [replace(message, attachments=())]


class FuzzedGateway:
    def __init__(self, database_url: str) -> None:
        self._phone, self._services = _Phone(), build_channels(_SERVICES, {})
        self._clock = clock = VirtualClock(datetime(2027, 1, 13, 15, tzinfo=UTC))
        self._stage = SimulatedGateway(database_url, clock, Channels([self._phone], RecordingChannel("local")))
        self._stage.start()
        self.call("notification_settings", timezone="UTC", quiet_hours=None, max_per_hour=None)
        gateway = self._stage.gateway
        catalogue, database, credentials = gateway.catalogue, gateway.database, gateway.credentials
        self._app = build_app(
            Calls(catalogue, database, lambda: False),
            credentials,
            gateway.environment.config.server,
            lambda: True,
            Site(catalogue, database, clock),
            InboundReceiver(catalogue, credentials, database, clock),
        )
        self._runner = asyncio.Runner()
        self.sent = 0

    def call(self, operation: str, **arguments: Any) -> dict[str, Any]:
        return self._stage.call(Caller(Role.OWNER, "owner", "fuzzer"), operation, arguments)

    def request(self, method: str, address: str, headers: Mapping[str, bytes], body: bytes) -> tuple[int, bytes]:
        """The reply's status and body. An exception that a server would answer with 500 is raised."""
        path, _, query = address.partition("?")
        pairs = [(name.lower().encode(), value) for name, value in {"host": b"localhost", **headers}.items()]
        scope = {"type": "http", "method": method, "scheme": "http", "path": unquote(path), "headers": pairs}
        incoming: list[Event] = [{"type": "http.request", "body": body}]
        outgoing: list[Event] = []

        async def receive() -> Event:
            return incoming.pop() if incoming else await asyncio.Future()

        async def send(event: Event) -> None:
            outgoing.append(event)

        self._runner.run(self._app(scope | {"query_string": query.encode()}, receive, send))
        return outgoing[0]["status"], b"".join(event.get("body", b"") for event in outgoing)

    def deliver(self, minutes: int = 5) -> None:
        """Let some minutes pass, and have the real channels take turns to lay out what is due."""
        self._stage.advance(self._clock.now() + timedelta(minutes=minutes))
        messages, self._phone.messages = self._phone.messages, []
        for message in messages:
            self.sent += 1
            require(not UNSTORABLE.search(f"{message.title}{message.headline}{message.text}"), "it can be sent")
            require(self._services[self.sent % len(self._services)].parts(message), "it has a part to send")

    def close(self) -> None:
        self._runner.close()
        self._stage.stop()
        for service in self._services:
            service.close()
