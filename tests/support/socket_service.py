"""What the Slack and Discord stand-ins share: a loopback server with a WebSocket, and the messages that it shows."""

import asyncio
import itertools
import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from aiohttp import WSMsgType, web

from bellpull.core.interfaces.interactive_channel import PairingStatus

# When a `World` begins.
START = datetime(2027, 1, 13, 15, tzinfo=UTC)


def paired(channel, user):
    """The channel, as the bot would set it up once the user has paired."""
    channel.pairing_status = lambda _now: PairingStatus(user, receiving=True, owners=(user,))
    return channel


@dataclass
class ShownMessage:
    """A message of the bot's. `text` is what a person would read, and `sent` is the last request's body."""

    id: str
    user: str
    text: str = ""
    buttons: dict = field(default_factory=dict)
    silent: bool = False
    sent: dict = field(default_factory=dict)
    # The name and the content.
    file: tuple | None = None

    @property
    def labels(self):
        return list(self.buttons)


class SocketService:
    """A subclass has `answer(request)` for HTTP, and `on_open` and `on_frame` for the socket.

    A request that the real service would refuse fails an assert. That is answered with 400, and fails the test.
    """

    def __init__(self):
        self.shown, self.faults, self.sockets = [], [], []
        self.connections = 0
        # While set, every HTTP request gets this status, body and headers.
        self.refusal = None
        self.start = START
        self._ticks, self._pongs = itertools.count(1), {}

    def tick(self):
        """A time that is later than every earlier one."""
        return self.start + timedelta(milliseconds=next(self._ticks))

    def run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(30)

    def push(self, payload):
        """Returns whether a bot is connected, once its library has read the payload."""
        return self.run(self._push(payload))

    def drop(self, code=1001):
        for socket in list(self.sockets):
            self.run(socket.close(code=code))

    @contextmanager
    def outage(self):
        self.refusal = (502, None, {})
        self.drop()
        yield
        self.refusal = None

    async def _push(self, payload):
        if not (sockets := [each for each in self.sockets if not each.closed]):
            return False
        mark = str(next(self._ticks)).encode()
        self._pongs[mark] = read = asyncio.Event()
        await sockets[-1].send_json(payload)
        await sockets[-1].ping(mark)
        await read.wait()
        return True

    async def _handle(self, request):
        try:
            if self.refusal:
                status, body, headers = self.refusal
                return web.Response(status=status, text=body and json.dumps(body), headers=headers)
            return await (self._serve_socket if request.path.startswith("/socket") else self.answer)(request)
        except (AssertionError, LookupError) as fault:
            self.faults.append(fault)
            return web.Response(status=400)

    async def _serve_socket(self, request):
        socket = web.WebSocketResponse(autoping=False, timeout=1)
        await socket.prepare(request)
        self.connections += 1
        self.sockets.append(socket)
        try:
            await self.on_open(socket, request)
            async for frame in socket:
                if frame.type is WSMsgType.PING:
                    await socket.pong(frame.data)
                elif frame.type is WSMsgType.PONG:
                    self._pongs.pop(bytes(frame.data)).set()
                elif frame.type is WSMsgType.TEXT:
                    await self.on_frame(socket, frame.json())
        except ConnectionError:  # Tests kill the bot.
            pass
        finally:
            self.sockets.remove(socket)
            for read in self._pongs.values():
                read.set()
        return socket

    @contextmanager
    def serving(self):
        async def start():
            runner = web.ServerRunner(web.Server(self._handle, access_log=None), shutdown_timeout=0.1)
            await runner.setup()
            await web.TCPSite(runner, "127.0.0.1", 0).start()
            return runner

        self._loop = asyncio.new_event_loop()
        thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        thread.start()
        runner = self.run(start())
        self.address = f"127.0.0.1:{runner.addresses[0][1]}"
        try:
            yield self
        finally:
            self.drop()
            self.run(runner.cleanup())
            self._loop.call_soon_threadsafe(self._loop.stop)
            thread.join()
            self._loop.close()
        for fault in self.faults:
            raise fault
