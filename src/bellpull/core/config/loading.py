"""Loads `config.toml` from the home. Environment variables override it."""

import tomllib
from typing import Any

from pydantic import Field, ValidationError, field_validator
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict, SettingsError

from bellpull.core.config.agent import AgentConfig
from bellpull.core.config.calendar_and_weather import CalendarConfig, WeatherConfig
from bellpull.core.config.github import ActionConfig, GitHubConfig
from bellpull.core.config.sections import HindsightConfig, ServerConfig, VoiceConfig, WatchdogConfig
from bellpull.core.errors import Invalid
from bellpull.core.home import Home
from bellpull.core.validation import describe


class Config(BaseSettings):
    model_config = SettingsConfigDict(
        extra="forbid", env_prefix="BELLPULL_", env_nested_delimiter="__", env_ignore_empty=True
    )

    server: ServerConfig = ServerConfig()
    # Each channel's module knows its own keys, so the registry checks these.
    channels: list[dict[str, Any]] = Field(default_factory=list, repr=False)
    github: GitHubConfig | None = None
    # By kind of action; the catalogue of kinds checks the names.
    actions: dict[str, ActionConfig] = Field(default_factory=dict)
    agent: AgentConfig | None = None
    calendar: CalendarConfig = CalendarConfig()
    # None where the network may not be touched, as in a simulation.
    weather: WeatherConfig | None = WeatherConfig()
    voice: VoiceConfig | None = VoiceConfig()
    hindsight: HindsightConfig | None = None
    watchdog: WatchdogConfig = WatchdogConfig()

    @classmethod
    def offline(cls, **tables: Any) -> "Config":
        """Only these tables: nothing from a file or the environment, and no service that is on by default."""
        unreachable: dict[str, Any] = {"weather": None, "voice": None}
        return cls.model_construct(**unreachable | tables)

    @field_validator("channels", mode="before")
    @classmethod
    def _is_a_list(cls, value: object) -> object:
        if isinstance(value, dict):
            raise ValueError("each channel starts with [[channels]], in double brackets")
        return value

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings


def read_config_text(home: Home) -> str:
    try:
        return home.config.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError:
        raise Invalid(f"{home.config} is not UTF-8 text.", "Save it again as UTF-8.") from None
    except OSError as error:
        raise Invalid(f"Cannot read {home.config}: {error.strerror}.", "Check the file's permissions.") from None


def load_config(home: Home) -> Config:
    return parse_config(read_config_text(home), home)


def parse_config(text: str, home: Home) -> Config:
    hint = f"Correct {home.config}, or the BELLPULL_ variable that overrides it."
    try:
        keys = _normalise_keys(tomllib.loads(text), hint)
        # The library would take such a key as an option of its own.
        if private := [key for key in keys if key.startswith("_")]:
            raise Invalid(f"Unknown key `{private[0]}`.", hint)
        return Config(**keys)
    except tomllib.TOMLDecodeError as error:
        raise Invalid(
            f"{home.config} is not valid TOML: {error}.",
            "Look there for a missing or curly quote, or a character pasted by mistake.",
        ) from None
    except ValidationError as error:
        raise Invalid(describe(error, Config, noun="key"), hint) from None
    except SettingsError:
        raise Invalid("A BELLPULL_ variable for a list or a table must hold JSON.", hint) from None


def _normalise_keys(value: Any, hint: str) -> Any:
    """The same document with each key in lower case and with `_` for `-`, which is how all keys are spelled."""
    if isinstance(value, list):
        return [_normalise_keys(each, hint) for each in value]
    if not isinstance(value, dict):
        return value
    table = {}
    for typed, inner in value.items():
        key = typed.strip().lower().replace("-", "_")
        if key in table:
            raise Invalid(f"The key `{key[:60]}` is given in two spellings.", hint)
        table[key] = _normalise_keys(inner, hint)
    return table
