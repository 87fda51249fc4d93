"""The base class of the tables in `config.toml`, and the tables that need no validation of their own."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, HttpUrl, Secret, SecretStr

from bellpull.core.home import DEFAULT_PORT


class ConfigSection(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)


class HindsightConfig(ConfigSection):
    """A Hindsight server that gets a copy of every memory, the journal's included."""

    url: HttpUrl = Field(repr=False, description="The server's address.")
    bank: str = Field("bellpull", min_length=1, description="The memory bank.")
    api_key: SecretStr | None = Field(None, description="If the server asks for one.")


class ServerConfig(ConfigSection):
    host: str = Field("127.0.0.1", min_length=1, description="The address to listen on.")
    port: int = Field(DEFAULT_PORT, ge=0, le=65535, description="The port to listen on; 0 picks a free one.")
    public_url: HttpUrl | None = Field(None, description="The address by which others reach this server.")
    database: SecretStr | None = Field(None, description="A PostgreSQL or SQLite URL.")


class VoiceConfig(ConfigSection):
    folder: Path = Field(Path("voices"), description="Where the voices are kept. A relative path starts at the home.")
    timeout_seconds: float = Field(
        60, gt=0, le=3600, description="How long speaking may take, for each 1,000 characters."
    )


class WatchdogConfig(ConfigSection):
    stale_seconds: float = Field(
        180, ge=5, le=86_400, description="How long the loops may stand still before the owner is told."
    )
    ping_url: Secret[HttpUrl] | None = Field(None, description="Fetched for as long as the loops advance.")

    @property
    def every_seconds(self) -> float:
        """How often a server writes its status file and the watchdog reads it."""
        return self.stale_seconds / 12
