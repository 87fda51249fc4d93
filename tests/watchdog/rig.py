"""A real watchdog over a real home, on a virtual clock, with servers that are only their status files and locks."""

from datetime import UTC, datetime, timedelta

from filelock import FileLock

from bellpull.core import status_files
from bellpull.core.clock import VirtualClock
from bellpull.core.config.sections import WatchdogConfig
from bellpull.core.home import Home
from bellpull.watchdog.loop import Watchdog
from bellpull.watchdog.state_files import StateFiles
from tests.support.world import ScriptedChannel

DOWN, STILL_DOWN, RECOVERED = "bellpull is down", "bellpull is still down", "bellpull has recovered"


class Server:
    def __init__(self, rig, name):
        self.rig, self.name, self.beats, self.every = rig, name, 0, rig.config.every_seconds
        self.lock = FileLock(rig.home.processes / f"{name}.lock")
        self.lock.acquire()
        self.frozen = False
        self.stamp("advancing")

    def stamp(self, state, cause=""):
        stamp = status_files.ServerStatus(
            beats=self.beats, state=state, at=self.rig.clock.now(), every_seconds=self.every, cause=cause
        )
        status_files.write_status(status_files.server_path(self.rig.home.path, self.name), stamp)

    def beat(self):
        if not self.frozen:
            self.beats += 1
            self.stamp("advancing")

    def freeze(self):
        self.frozen = True

    def stall(self):
        self.frozen = True
        self.stamp("stalled", "scheduler: KeyError")

    def kill(self):
        self.frozen = True
        self.lock.release()

    def stop(self):
        self.stamp("stopped")
        self.kill()


class Rig:
    """Begins at 15:00 UTC."""

    def __init__(self, folder, *channels, clock=None, **config):
        self.home = Home(folder)
        self.home.create()
        self.clock = clock or VirtualClock(datetime(2027, 1, 13, 15, tzinfo=UTC))
        self.config = WatchdogConfig(**config)
        self.channels = channels or (ScriptedChannel(),)
        self.phone = self.channels[0]
        self.servers = []
        self.restart()

    def restart(self):
        files = StateFiles(self.home)
        self.watchdog = Watchdog(files, self.config, lambda: self.channels, self.clock, lambda _, work: work())
        self.watchdog.check(0)

    def serve(self):
        self.servers.append(Server(self, f"server{len(self.servers)}"))
        return self.servers[-1]

    def jump(self, **length):
        self.clock.set(self.clock.now() + timedelta(**length))

    def wait(self, **length):
        every = self.config.every_seconds
        for _ in range(round(timedelta(**length).total_seconds() / every)):
            self.jump(seconds=every)
            for server in self.servers:
                server.beat()
            self.watchdog.check(every)

    def write_destinations(self, **destinations):
        status_files.write_status(
            status_files.destinations_path(self.home.path), status_files.Destinations(**destinations)
        )

    def titles(self, channel=None):
        return [arrival.message.title for arrival in (channel or self.phone).arrivals]

    @property
    def trouble(self):
        return status_files.read_watchdog(self.home.path).trouble
