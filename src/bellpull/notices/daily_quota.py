"""Counts a channel's messages where its service allows only so many a day, to keep some for what matters most."""

from datetime import UTC, datetime, timedelta
from typing import Any

from pydantic import BaseModel, ConfigDict

from bellpull.core.db.database import Tx
from bellpull.core.db.stored_state import StoredState
from bellpull.core.interfaces.channel import Channel
from bellpull.notices.active_channels import ActiveChannels

# The shares of the quota at which edits stop, and at which normal and low notices do.
EDITS_SHARE, NEWS_SHARE = 1 / 2, 4 / 5


class QuotaUse(BaseModel):
    model_config = ConfigDict(frozen=True)

    resets_at: datetime
    quota: int
    used: int


class DailyQuotas(StoredState):
    stored_as = "daily quotas"

    by_channel: dict[str, QuotaUse] = {}  # noqa: RUF012 - pydantic copies it

    def stopped_until(self, channel: str | None, share: float, now: datetime) -> datetime | None:
        """When the count starts again, if this share of the channel's quota is used."""
        use = self.by_channel.get(channel or "")
        return use.resets_at if use and use.resets_at == _next_reset(now) and use.used >= share * use.quota else None


def _next_reset(now: datetime) -> datetime:
    return now.astimezone(UTC).replace(hour=0, minute=0, second=0, microsecond=0) + timedelta(days=1)


def count(tx: Tx, channel: Channel[Any], now: datetime, messages: int = 1) -> None:
    """Count a message, file, edit or answer that has or may have arrived."""
    if channel.daily_quota is None:
        return
    quotas, resets_at = DailyQuotas.load(tx), _next_reset(now)
    before = quotas.by_channel.get(channel.name)
    used = before.used if before and before.resets_at == resets_at else 0
    use = QuotaUse(resets_at=resets_at, quota=channel.daily_quota, used=used + messages)
    quotas.change(tx, by_channel=quotas.by_channel | {channel.name: use})


def follow_channels(tx: Tx, active: ActiveChannels) -> bool:
    """Bring the stored state up to date with the channels that are on. Returns whether it changed."""
    quotas = DailyQuotas.load(tx)
    if not quotas.by_channel:
        return False
    channels = active.by_name
    current = {
        name: use.model_copy(update={"quota": channels[name].daily_quota}) if name in channels else use
        for name, use in quotas.by_channel.items()
        if name not in channels or channels[name].daily_quota
    }
    if changed := current != quotas.by_channel:
        quotas.change(tx, by_channel=current)
    return changed
