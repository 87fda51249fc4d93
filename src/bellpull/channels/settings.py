"""What the settings of every channel have in common."""

from abc import abstractmethod
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, field_validator

from bellpull.core.interfaces.channel import Channel
from bellpull.core.text.names import read_name


class ChannelSettings(BaseModel):
    """One `[[channels]]` table, without its `type`. A validator's message must not quote the value."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    name: str | None = Field(
        default=None,
        max_length=40,
        description="What receipts and alarms call the channel. Agents see it. The default is the type.",
    )

    @field_validator("name", mode="before")
    @classmethod
    def _plain_name(cls, name: object) -> object:
        return read_name(name) if isinstance(name, str) else name

    @abstractmethod
    def build(self, name: str) -> Channel[Any]:
        """Make the channel, without using the network."""
