"""What routing knows of the channels, so that a notice can pass over one that should not take it now."""

from collections.abc import Callable

from bellpull.core.db.database import Tx
from bellpull.core.db.stored_state import StoredState
from bellpull.notices.active_channels import ActiveChannels


class ChannelOrder(StoredState):
    """Empty unless a channel that is on has a daily quota or always rings."""

    stored_as = "channel order"

    delivering: tuple[str, ...] = ()
    previewing: frozenset[str] = frozenset()
    broken: frozenset[str] = frozenset()
    always_ringing: frozenset[str] = frozenset()

    def in_turn(self, wanted: str | None) -> tuple[str, ...]:
        """The channels that would be tried for a notice that a rule sends to `wanted`."""
        is_on = wanted in self.delivering or wanted in self.previewing
        return (wanted, *self.delivering) if wanted and is_on else self.delivering

    def first_that(self, fits: Callable[[str], bool], wanted: str | None) -> str | None:
        """The first channel that fits and is not broken."""
        return next((name for name in self.in_turn(wanted) if fits(name) and name not in self.broken), None)


def follow(tx: Tx, active: ActiveChannels) -> bool:
    """Bring the stored state up to date with the channels. Returns whether it changed."""
    stored, current = ChannelOrder.load(tx), ChannelOrder()
    if any(channel.daily_quota or channel.always_rings for channel in active.by_name.values()):
        failures = {name: active.failure(name) for name in active.names}
        current = ChannelOrder(
            delivering=active.delivering,
            previewing=active.previewing,
            broken=frozenset(name for name, failure in failures.items() if failure and failure.broken(active.now)),
            always_ringing=frozenset(name for name, channel in active.by_name.items() if channel.always_rings),
        )
    if changed := dict(current) != dict(stored):
        stored.change(tx, **dict(current))
    return changed
