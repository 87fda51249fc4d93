"""One Socket Mode connection, through slack_sdk."""

import asyncio
import json
import logging

from aiohttp import WSMessage
from slack_sdk.socket_mode.aiohttp import SocketModeClient
from slack_sdk.web.async_client import AsyncWebClient

from bellpull.channels.chat.socket_thread import SocketThread, proxy_for

# The library would log whole payloads, and the socket's address, which is a credential.
_SILENT = logging.Logger("slack", logging.CRITICAL + 1)


class _Client(SocketModeClient):
    """It needs no token, since it is given its address and never asks for another."""

    def __init__(self, url: str) -> None:
        super().__init__("", logger=_SILENT, web_client=AsyncWebClient(logger=_SILENT))
        self.wss_uri, self.proxy = url, proxy_for(url)
        self.ended = asyncio.Event()

    async def connect_to_new_endpoint(self, force: bool = False) -> None:
        """The library calls this when the socket is closed, stale or due for renewal. It would not back off."""
        self.ended.set()


async def listen(url: str, socket: SocketThread) -> None:
    client = _Client(url)

    async def on_message(message: WSMessage) -> None:
        envelope = json.loads(message.data)
        if envelope.get("type") == "hello":
            socket.mark_open()
        elif "envelope_id" in envelope and not socket.deliver(envelope):
            await client.send_socket_mode_response({"envelope_id": envelope["envelope_id"]})

    client.on_message_listeners.append(on_message)
    socket.write = client.send_message
    try:
        await client.connect()  # type: ignore[no-untyped-call]
        await client.ended.wait()
    finally:
        await client.close()  # type: ignore[no-untyped-call]
