"""`[hindsight]`."""

from pydantic import BaseModel, ConfigDict, Field, HttpUrl, SecretStr


class HindsightConfig(BaseModel):
    """A Hindsight server that gets a copy of every memory, the journal's included."""

    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)

    url: HttpUrl = Field(repr=False, description="The server's address.")
    bank: str = Field("bellpull", min_length=1, description="The memory bank.")
    api_key: SecretStr | None = Field(None, description="If the server asks for one.")
