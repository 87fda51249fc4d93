"""A real desktop of the test's own: dunst on a virtual screen, with a private D-Bus session."""

import asyncio
import os
import subprocess
from contextlib import ExitStack, contextmanager

from tests.support.programs import require, wait_for

# No service folders, so the bus starts nothing by itself.
BUS_CONFIG = """<busconfig>
  <type>session</type>
  <listen>unix:tmpdir=/tmp</listen>
  <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
</busconfig>"""

# dunst's history leaves out the urgency but keeps the time-out, so each urgency gets its own.
URGENCIES = {1001: "low", 1002: "normal", 1003: "critical"}
DUNST_CONFIG = '[global]\nmarkup = full\nformat = "%s|%b"\nhistory_length = 0\nstack_duplicates = false\n' + "".join(
    f"[urgency_{urgency}]\ntimeout = {seconds}\n" for seconds, urgency in URGENCIES.items()
)


class Desktop:
    """Set DBUS_SESSION_BUS_ADDRESS to `address` to use it. `dunst` is the process that shows the toasts."""

    def __init__(self, address, display, dunst):
        self.display = display
        self.address = address
        self.dunst = dunst

    def toasts(self):
        """Every toast so far, oldest first: `summary`, `body`, `urgency`, and the markup that is drawn, `message`."""
        self.call("NotificationCloseAll")
        (history,) = self.call("NotificationListHistory")
        toasts = [{key: variant.value for key, variant in toast.items()} for toast in history]
        toasts.sort(key=lambda toast: toast["id"])
        return [{**toast, "urgency": URGENCIES[toast["timeout"] // 1_000_000]} for toast in toasts]

    def call(self, member):
        """The result of one of dunst's own methods, or None if dunst is not there."""
        from dbus_fast import Message, MessageType
        from dbus_fast.aio import MessageBus

        async def exchange():
            bus = await MessageBus(self.address).connect()
            target = ("org.freedesktop.Notifications", "/org/freedesktop/Notifications", "org.dunstproject.cmd0")
            reply = await bus.call(Message(*target, member))
            bus.disconnect()
            await bus.wait_for_disconnect()
            return reply.body if reply.message_type == MessageType.METHOD_RETURN else None

        return asyncio.run(exchange())


@contextmanager
def _started(command, log, **options):
    with (
        log.open("ab") as errors,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True, **options) as process,
    ):
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def desktop_session(tmp_path):
    xvfb, bus, dunst = require("Xvfb"), require("dbus-daemon"), require("dunst")
    log, bus_config, dunst_config = tmp_path / "desktop.log", tmp_path / "bus.xml", tmp_path / "dunstrc"
    bus_config.write_text(BUS_CONFIG)
    dunst_config.write_text(DUNST_CONFIG)
    with ExitStack() as stack:
        # Each prints where it can be found once it is ready.
        screen = stack.enter_context(_started([xvfb, "-displayfd", "1", "-nolisten", "tcp"], log))
        daemon = stack.enter_context(_started([bus, f"--config-file={bus_config}", "--print-address"], log))
        display, address = screen.stdout.readline().strip(), daemon.stdout.readline().strip()
        assert display, log.read_text()
        assert address, log.read_text()
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(tmp_path),
            "DISPLAY": f":{display}",
            "DBUS_SESSION_BUS_ADDRESS": address,
        }
        desktop = Desktop(
            address, f":{display}", stack.enter_context(_started([dunst, "-conf", dunst_config], log, env=environment))
        )
        wait_for(lambda: desktop.call("Ping") is not None, what="dunst")
        yield desktop
