"""`[watchdog]`."""

from pydantic import Field, HttpUrl, Secret

from bellpull.core.config.sections import ConfigSection


class WatchdogConfig(ConfigSection):
    stale_seconds: float = Field(
        180, ge=5, le=86_400, description="How long the loops may stand still before the owner is told."
    )
    ping_url: Secret[HttpUrl] | None = Field(None, description="Fetched for as long as the loops advance.")

    @property
    def every_seconds(self) -> float:
        """How often a server writes its status file and the watchdog reads it."""
        return self.stale_seconds / 12
