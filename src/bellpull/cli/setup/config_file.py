"""Adds a channel to `config.toml`. What the file already says is kept as written."""

import os
from contextlib import closing
from typing import Any

import tomlkit

from bellpull.channels.registry import build_channels
from bellpull.cli.channels import describe_tests
from bellpull.cli.setup.steps import ChannelSteps
from bellpull.core.config.loading import parse_config, read_config_text
from bellpull.core.errors import Invalid
from bellpull.core.home import Home, write_private
from bellpull.core.interfaces.channel import Channel
from bellpull.core.interfaces.interactive_channel import InteractiveChannel


def add_channel(home: Home, steps: ChannelSteps) -> Any:
    """Keep the channel only if its test arrives: a mistyped one would be tried before the corrected one."""
    if os.environ.get("BELLPULL_CHANNELS"):
        raise Invalid("BELLPULL_CHANNELS overrides the file's channels.", "Add the channel there, or unset it.")
    text, channel, displaced = _with_channel(home, {"type": steps.kind, **steps.ask()})
    path = home.config.resolve()
    before = path.read_bytes() if path.exists() else None
    if text is not None:
        write_private(path, text)
    result = {"ok": False}
    try:
        with closing(channel):
            result = steps.test(channel)
    finally:
        if text is not None and not result["ok"]:
            path.unlink() if before is None else path.write_bytes(before)
    require_sent(result)
    return result | ({"ahead_of": displaced} if displaced else {})


def require_sent(result: Any) -> None:
    if not result["ok"]:
        raise Invalid("; ".join(describe_tests(result)) + ".", "No channel was added. Check it and try again.")


def _with_channel(home: Home, entry: dict[str, Any]) -> tuple[str | None, Channel[Any], list[str]]:
    """The file's new text if it changes, the channel, and the names of those that it was put ahead of.

    Only the first channel that works is used, so one on which the owner can answer goes first.
    """
    text = read_config_text(home)
    entries = parse_config(text, home).channels
    position = next((index for index, each in enumerate(entries) if entry.items() <= each.items()), None)
    if position is not None:
        return None, build_channels(entries, os.environ)[position], []
    *older, channel = build_channels([*entries, entry], os.environ)
    document = tomlkit.parse(text)
    tables = document.setdefault("channels", tomlkit.aot())
    if not (older and isinstance(channel, InteractiveChannel) and not channel.send_only):
        tables.append(entry)
        return document.as_string(), channel, []
    # Unnamed channels of one type are numbered in order, and the older ones must keep their names.
    tables.insert(0, entry if channel.name == entry["type"] else entry | {"name": channel.name})
    return document.as_string(), channel, [each.name for each in older]
