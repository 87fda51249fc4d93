"""One connection to Discord's gateway, through discord.py."""

import json
import logging
from typing import Any

import discord
import yarl
from discord.gateway import DiscordWebSocket
from discord.http import Route

from bellpull.channels.chat.calls import CallFailed, gone
from bellpull.channels.chat.socket_thread import DROPPED, SocketThread, proxy_for

INVALID_SESSION = 9
TOKEN_REFUSED = 4004

# The library would log whole payloads, and with them the tokens of taps.
logging.getLogger("discord").setLevel(logging.CRITICAL + 1)


class _Client(discord.Client):
    def __init__(self, socket: SocketThread, proxy: str | None) -> None:
        intents = discord.Intents(dm_messages=True)
        super().__init__(intents=intents, proxy=proxy, max_messages=None, enable_debug_events=True)
        self._socket = socket

    def dispatch(self, event: str, /, *args: Any, **kwargs: Any) -> None:
        """The library calls this for each event, in order."""
        if event == "socket_raw_receive":
            payload = json.loads(args[0])
            if payload.get("t") in ("READY", "RESUMED"):
                self._socket.mark_open()
            elif payload.get("op") == INVALID_SESSION:
                # The library would start a new session, and what was written in between would not be read.
                raise CallFailed(DROPPED)
            else:
                self._socket.deliver(payload)
        elif event == "disconnect" and not self._socket.is_stable:
            # The library resumes or identifies again with no back-off, so only a long connection may do that.
            raise CallFailed(gone("the bot token was refused") if self._close_code() == TOKEN_REFUSED else DROPPED)
        elif event == "disconnect":
            self._socket.mark_open()

    def _close_code(self) -> int | None:
        return self.ws.socket.close_code if self.ws else None


async def listen(api_url: str, gateway_url: str, token: str, socket: SocketThread) -> None:
    # The library has these two addresses only as globals.
    Route.BASE, DiscordWebSocket.DEFAULT_GATEWAY = api_url, yarl.URL(gateway_url)
    async with _Client(socket, proxy_for(gateway_url)) as client:
        await client.start(token, reconnect=False)
