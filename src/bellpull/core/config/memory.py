"""`[hindsight]`."""

from pydantic import Field, HttpUrl, SecretStr

from bellpull.core.config.sections import ConfigSection


class HindsightConfig(ConfigSection):
    """A Hindsight server that gets a copy of every memory, the journal's included."""

    url: HttpUrl = Field(repr=False, description="The server's address.")
    bank: str = Field("bellpull", min_length=1, description="The memory bank.")
    api_key: SecretStr | None = Field(None, description="If the server asks for one.")
