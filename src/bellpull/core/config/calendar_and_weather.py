"""`[calendar]` and `[weather]`."""

import json
import re
from contextlib import suppress
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, HttpUrl, SecretStr, field_validator
from pydantic_settings import NoDecode

from bellpull.core.config.sections import ConfigSection


def _feed_address(secret: SecretStr) -> SecretStr:
    """An http(s) or file URL, or a path."""
    address = re.sub(r"(?i)^webcals?:(//)?", "https://", secret.get_secret_value().strip().strip("<>\"'"))
    if not address or "\x00" in address:
        raise ValueError("give an address or a file's path")
    if "://" not in address or address.startswith("file://"):
        return SecretStr(address)
    with suppress(ValueError):
        url = urlsplit(address)
        if url.scheme in ("http", "https") and url.hostname and url.port != 0:
            return SecretStr(url.geturl())
    raise ValueError("give an https:// or webcal:// address, with any / ? or # in its password percent-encoded")


class CalendarConfig(ConfigSection):
    urls: Annotated[tuple[Annotated[SecretStr, AfterValidator(_feed_address)], ...], NoDecode] = Field(
        (), description="ICS feeds: addresses or files."
    )

    @field_validator("urls", mode="before")
    @classmethod
    def _as_list(cls, value: object) -> object:
        """A variable holds one address, several in a row, or a JSON list."""
        if not isinstance(value, str):
            return value
        text = value.strip()
        return json.loads(text) if text.startswith("[") else re.split(r"(?i)[\s,]+(?=(?:https?|webcals?)://)", text)


class WeatherConfig(ConfigSection):
    api_url: HttpUrl = Field(HttpUrl("https://api.open-meteo.com"), description="Open-Meteo's forecasts.")
    geocoding_url: HttpUrl = Field(HttpUrl("https://geocoding-api.open-meteo.com"), description="Its place names.")
