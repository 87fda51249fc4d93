"""Switches channels on and off. Only the owner may switch off the last one that reaches them when away."""

from collections.abc import Mapping

from bellpull.core.errors import Forbidden
from bellpull.core.operations import Call
from bellpull.notices.active_channels import ActiveChannels, Channels, ChannelState


def switch_channels(call: Call, channels: Channels, on_by_name: Mapping[str, bool]) -> None:
    before = channels.active(call.tx, call.now)
    off = before.state.off
    for typed, on in on_by_name.items():
        named = {channels.named(typed).name}
        off = off - named if on else off | named
    ChannelState.load(call.tx).change(call.tx, off=off)
    if call.caller.is_owner:
        return
    after = channels.active(call.tx, call.now)
    remaining = _remote(channels, after)
    lost = [name for name in _remote(channels, before) if name not in remaining]
    # A channel behind a local one is not used, but it is still the only way to reach the owner.
    lost += [name for name in before.names if name in off and not channels.named(name).local]
    if lost and not any(_works(channels, after, name) for name in remaining):
        raise Forbidden(
            f"Only the owner can take `{lost[0]}` out of use, since no other working channel reaches them when away.",
            "Ask the owner to. To hold notices for a while, give `snooze`.",
        )


def _remote(channels: Channels, active: ActiveChannels) -> list[str]:
    """The channels in use that reach beyond this machine. A local one in first place takes every message."""
    local = {channel.name for channel in channels.all if channel.local}
    return [] if active.names[0] in local else [name for name in active.names if name not in local]


def _works(channels: Channels, active: ActiveChannels, name: str) -> bool:
    return channels.named(name).has_destination(active.now) and name not in active.state.troubles
