"""Runs the server process: HTTP and the background loops, until a signal stops them."""

import asyncio
import errno
import gc
import itertools
import logging
import signal
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress

import uvicorn

from bellpull.agent.backends.configured import check_agents
from bellpull.core.callers import LOCAL_OWNER, LOCAL_WORKER, Caller, Role
from bellpull.core.config.loading import Config
from bellpull.core.config.sections import ServerConfig
from bellpull.core.db.database import Database
from bellpull.core.errors import Conflict, Invalid, Unavailable
from bellpull.core.home import Home, LocalAccess, local_url
from bellpull.core.logs import set_up_logging
from bellpull.core.loops import TICK_SECONDS, LoopRunner
from bellpull.integrations.webhooks.receiver import InboundReceiver
from bellpull.server import heap, storage
from bellpull.server.api.calls import Calls
from bellpull.server.api.routes import build_app
from bellpull.server.app import Gateway, open_gateway
from bellpull.server.spool_intake import SpoolIntake
from bellpull.server.status_file import DestinationCopy, StatusWriter
from bellpull.server.web import sessions
from bellpull.server.web.site import Site

log = logging.getLogger(__name__)

_TICKS_BETWEEN_RELEASES = 60
_STOP_SIGNALS = signal.SIGINT, signal.SIGTERM


class _LowIdleServer(uvicorn.Server):
    async def main_loop(self) -> None:
        # Uvicorn looks for a stop signal ten times a second, which is most of an idle server's work.
        ticks = itertools.count(1)
        while not await self.on_tick(0):
            if next(ticks) % _TICKS_BETWEEN_RELEASES == 0:
                heap.release_free_memory()
            await asyncio.sleep(TICK_SECONDS)


def serve(home: Home, config: Config) -> None:
    heap.share_one_heap()
    set_up_logging()
    check_agents(config.agent, home.path)
    for stop in _STOP_SIGNALS:
        signal.signal(stop, lambda *_: sys.exit(0))  # Until it serves, there is no work to finish.
    with _open_when_unlocked(home, config) as (listener, gateway):
        loops = [*gateway.loops, DestinationCopy(home, gateway.database, gateway.bots, config.watchdog)]
        loops.append(SpoolIntake(home, gateway.catalogue, gateway.database))
        runner = LoopRunner(loops, gateway.database, gateway.clock)
        status_writer = StatusWriter(home, gateway.leases.holder, runner, loops, gateway.clock, config.watchdog)
        calls = Calls(gateway.catalogue, gateway.database, stopping=lambda: server.should_exit)
        site = Site(gateway.catalogue, gateway.database, gateway.clock)
        inbound = InboundReceiver(gateway.catalogue, gateway.credentials, gateway.database, gateway.clock)
        app = build_app(calls, gateway.credentials, config.server, runner.advancing, site, inbound)
        options = uvicorn.Config(
            app, log_config=None, access_log=False, server_header=False, ws="none", timeout_graceful_shutdown=20
        )
        server: uvicorn.Server = _LowIdleServer(options)
        # Uvicorn raises the signal again once it has stopped, which would end the process before the loops.
        for stop in _STOP_SIGNALS:
            signal.signal(stop, server.handle_exit)
        _announce(home, gateway, local_url(*listener.getsockname()[:2]))
        gc.freeze()  # Imported modules never die, so the collector need not scan them during a burst of calls.
        runner.start()
        try:
            with status_writer.reporting():
                server.run([listener])
        finally:
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # A second Ctrl-C need not wait for a slow channel.
            runner.stop()


@contextmanager
def _open_when_unlocked(home: Home, config: Config) -> Iterator[tuple[socket.socket, Gateway]]:
    """Open the port and the gateway, however long another process holds the database's write lock."""
    has_waited = False
    while True:
        with ExitStack() as stack:
            try:
                # The port comes first: a second server started by mistake must not touch the first one's home.
                listener = stack.enter_context(_listen(config.server))
                gateway = stack.enter_context(open_gateway(home, config))
                stack.enter_context(gateway.leases.running_in(home.processes))
            except Unavailable as error:
                if error.reason != "locked":
                    raise
            else:
                yield listener, gateway
                return
        if not has_waited:
            log.warning("Another process holds the database's write lock. bellpull starts as soon as that is free.")
        has_waited = True
        # The port is closed meanwhile, so that callers spool their notices or try another server at once.
        _wait_for_write_lock(home, config)


def _wait_for_write_lock(home: Home, config: Config) -> None:
    """Only a try to write takes the lock from a frozen process, whose migration may keep readers out too."""
    with closing(Database(storage.database_url(home, config), folder=home.path)) as database:
        while True:
            time.sleep(TICK_SECONDS)  # SQLite refuses at once while a new file is being set up.
            try:
                with database.write():
                    return
            except Unavailable as error:
                if error.reason != "locked":
                    raise


def _listen(config: ServerConfig) -> socket.socket:
    family = socket.AF_INET6 if ":" in config.host else socket.AF_INET
    try:
        listener = socket.create_server((config.host, config.port), family=family, backlog=512)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise Conflict(
                f"Port {config.port} on {config.host} is already in use.",
                "bellpull may be running already. Otherwise choose another with --port or `server.port`.",
            ) from None
        cause = str(error.strerror).partition(" (while")[0]
        raise Invalid(
            f"Cannot listen on {config.host} port {config.port}: {cause}.", "Check `server.host` and `server.port`."
        ) from None
    # Connections inherit this. Without it each reply on a kept-alive connection stalls for 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _announce(home: Home, gateway: Gateway, url: str) -> None:
    """Write this server's address and local tokens to the home, and tell the user that it has started."""
    gateway.executor.url = url
    issue = gateway.credentials.issue_temporary
    access = LocalAccess(url, issue(Role.OWNER, LOCAL_OWNER), issue(Role.WORKER, LOCAL_WORKER))
    home.write_access(gateway.leases.holder, access)
    log.info("bellpull is listening on %s (MCP at /mcp); its home is %s", url, home.path)
    if names := ", ".join(channel.name for channel in gateway.channels.configured):
        log.info("Channels: %s", names)
    else:
        log.info("No channel is configured, so messages show here and on the desktop. `bellpull init` adds one.")
    # Only to a person: a log may be read by others.
    if sys.stdout.isatty() and not sessions.anyone_signed_in(gateway.database, gateway.clock.now()):
        with suppress(Unavailable):  # Another process has taken the write lock just now.
            path = gateway.catalogue.call(Caller(Role.OWNER, LOCAL_OWNER, "cli"), "sign_in_link", {})["path"]
            print(f"\nOpen your page (the link works once, for 10 minutes):\n\n    {url}{path}\n", flush=True)
            return
    log.info("`bellpull open` opens your page.")
