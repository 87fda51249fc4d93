"""Builds the channels from the configuration's `[[channels]]` tables."""

from collections import Counter
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from pkgutil import resolve_name
from typing import Any

from pydantic import ValidationError

from bellpull.channels.settings import ChannelSettings
from bellpull.channels.terminal import LocalChannel
from bellpull.core.errors import Invalid
from bellpull.core.interfaces.channel import Channel
from bellpull.core.text.names import folded
from bellpull.core.validation import describe

# Named, not imported, so that a server loads only the libraries of the channels that it has.
SETTINGS_BY_TYPE = {
    "telegram": "bellpull.channels.telegram.channel:TelegramSettings",
    "ntfy": "bellpull.channels.ntfy.settings:NtfySettings",
    "matrix": "bellpull.channels.matrix.channel:MatrixSettings",
    "slack": "bellpull.channels.slack.channel:SlackSettings",
    "discord": "bellpull.channels.discord.channel:DiscordSettings",
    "webhook": "bellpull.channels.webhook:WebhookSettings",
    "apprise": "bellpull.channels.apprise:AppriseSettings",
    "desktop": "bellpull.channels.desktop:DesktopSettings",
    "terminal": "bellpull.channels.terminal:TerminalSettings",
}
CHANNEL_TYPES = tuple(SETTINGS_BY_TYPE)
DEFAULT_NAME = "local"

# Spaces around any other value come from pasting it.
_UNTRIMMED = ("name", "password")
TELEGRAM_VARIABLES = {"token": "TELEGRAM_BOT_TOKEN", "chat_id": "TELEGRAM_CHAT_ID"}


def build_channels(entries: Sequence[Mapping[str, Any]], environ: Mapping[str, str]) -> list[Channel[Any]]:
    """The configured channels, in order of preference. Raises `Invalid` for a bad entry. Uses no network."""
    telegram = {key: environ[variable] for key, variable in TELEGRAM_VARIABLES.items() if environ.get(variable)}
    if not entries and len(telegram) == len(TELEGRAM_VARIABLES):
        entries = [{"type": "telegram"}]
    named: dict[str, ChannelSettings] = {}
    unnamed: Counter[str] = Counter()
    for number, entry in enumerate(entries, start=1):
        kind = _read_type(entry, number)
        label = f"Channel {number} ({kind})"
        settings = _read_settings(kind, entry, telegram if kind == "telegram" else {}, label)
        name = settings.name
        if name is None:
            unnamed[kind] += 1
            name = kind if unnamed[kind] == 1 else f"{kind}-{unnamed[kind]}"
        if name == DEFAULT_NAME or name in named:
            fault = "is kept for the default channel" if name == DEFAULT_NAME else "is taken by an earlier channel"
            raise Invalid(f"{label}: `name`: `{name}` {fault}.", "Give it another `name`.")
        named[name] = settings
    return [settings.build(name) for name, settings in named.items()]


def default_channel() -> Channel[Any]:
    """The channel for an installation that has configured none."""
    return LocalChannel(DEFAULT_NAME)


def _read_type(entry: Mapping[str, Any], number: int) -> str:
    kind = entry.get("type")
    if isinstance(kind, str) and folded(kind) in SETTINGS_BY_TYPE:
        return folded(kind)
    hint = f"The types are {', '.join(CHANNEL_TYPES)}."
    if kind is None:
        raise Invalid(f"Channel {number}: The key `type` is required.", hint)
    # The value is not quoted: it may be a URL pasted into the wrong key.
    near = get_close_matches(str(kind).lower(), CHANNEL_TYPES, n=1)
    raise Invalid(f"Channel {number}: Unknown `type`" + (f"; did you mean `{near[0]}`?" if near else "."), hint)


def _read_settings(kind: str, entry: Mapping[str, Any], defaults: Mapping[str, str], label: str) -> ChannelSettings:
    model: type[ChannelSettings] = resolve_name(SETTINGS_BY_TYPE[kind])
    values = {
        key: value.strip() if isinstance(value, str) and key not in _UNTRIMMED else value
        for key, value in {**defaults, **entry}.items()
        if key != "type"
    }
    try:
        return model.model_validate(values)
    except ValidationError as error:
        faults = describe(error, model, noun="key")
    hint = f"Its `[[channels]]` table takes {', '.join(model.model_fields)}."
    if kind == "telegram":
        hint += f" {' and '.join(TELEGRAM_VARIABLES.values())} fill in what it leaves out."
    raise Invalid(f"{label}: {faults}", hint)
