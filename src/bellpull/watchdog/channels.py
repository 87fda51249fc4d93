"""The channels that an alert may use."""

import os
from typing import Any

from bellpull.channels.registry import build_channels
from bellpull.core import failures
from bellpull.core.config.loading import Config, load_config
from bellpull.core.errors import Invalid
from bellpull.core.home import Home
from bellpull.core.interfaces.channel import Channel

ALL_LOCAL = "No channel reaches beyond this machine, so neither will an alert. `bellpull init` adds one."


class ConfiguredChannels:
    def __init__(self, home: Home, config: Config) -> None:
        """Raises `Invalid` for a bad channel."""
        self._home, self._entries = home, config.channels
        channels = build_channels(self._entries, os.environ)
        self.all_local = all(channel.local for channel in channels)
        for channel in channels:
            channel.close()

    def open(self) -> list[Channel[Any]]:
        """As they are configured now, or as they last were: a damaged or missing file may be why the server is down."""
        try:
            entries = load_config(self._home).channels or self._entries
            channels = build_channels(entries, os.environ)
        except Invalid:
            failures.record("watchdog")
            return build_channels(self._entries, os.environ)
        self._entries = entries
        return channels
