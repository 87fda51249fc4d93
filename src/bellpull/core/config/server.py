"""`[server]`."""

from pydantic import Field, HttpUrl, SecretStr

from bellpull.core.config.sections import ConfigSection
from bellpull.core.home import DEFAULT_PORT


class ServerConfig(ConfigSection):
    host: str = Field("127.0.0.1", min_length=1, description="The address to listen on.")
    port: int = Field(DEFAULT_PORT, ge=0, le=65535, description="The port to listen on; 0 picks a free one.")
    public_url: HttpUrl | None = Field(None, description="The address by which others reach this server.")
    database: SecretStr | None = Field(None, description="A PostgreSQL or SQLite URL.")
