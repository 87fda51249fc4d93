"""`bellpull watchdog`."""

import signal
import threading

from click import command

from bellpull.cli.output import remark
from bellpull.core.home import Home
from bellpull.core.logs import set_up_logging


@command()
def watchdog() -> None:
    """Alert you when the server stops or freezes.

    Run it beside `serve`, in the same home. It needs neither the server nor the database.
    """
    from bellpull.core.config.loading import load_config
    from bellpull.watchdog.channels import ALL_LOCAL, ConfiguredChannels
    from bellpull.watchdog.loop import watch

    set_up_logging()
    stopped = threading.Event()
    for stop in (signal.SIGINT, signal.SIGTERM):
        # From a thread, because the handler may interrupt a wait that holds the event's own lock.
        signal.signal(stop, lambda *_: threading.Thread(target=stopped.set).start())
    home = Home.find()
    config = load_config(home)
    channels = ConfiguredChannels(home, config)
    if channels.all_local:
        remark(ALL_LOCAL)
    watch(home, config.watchdog, channels.open, stopped)
