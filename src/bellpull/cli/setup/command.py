"""`bellpull init`: the time zone, the language, the location and a channel."""

import os
import sys
from typing import Any

from click import option

from bellpull.cli.access import given, invoke_at_home
from bellpull.cli.channels import describe_tests
from bellpull.cli.options import json_command
from bellpull.cli.output import show
from bellpull.cli.setup.prompts import prompt, until_valid
from bellpull.cli.setup.steps import START, steps_for
from bellpull.core.errors import Invalid
from bellpull.core.home import Home
from bellpull.core.text.times import read_zone

_LANGUAGES = {"de": "German", "es": "Spanish", "fr": "French"}


@json_command()
@option("--timezone", help="Such as Europe/Berlin.")
@option("--language", help="Read times in this language too: de, es or fr.")
@option("--location", help="A place's name, or 'latitude, longitude'.")
@option("--channel", help="ntfy, telegram, matrix, slack, discord, webhook, apprise, desktop, terminal or none.")
@option(
    "--url", help="The URL of the ntfy server or topic, webhook, Apprise service, homeserver or chat service's API."
)
@option("--accept-database", is_flag=True, help="Use the database as it is, though it is empty or another one.")
def init(
    timezone: str | None,
    language: str | None,
    location: str | None,
    channel: str | None,
    url: str | None,
    accept_database: bool,
) -> None:
    """Set your time zone, your location and a channel.

    It ends by sending a test. Run it again to add another channel. With --channel it asks only what that channel
    still needs, and your time zone if that is UTC. Telegram's token and chat id may come from TELEGRAM_BOT_TOKEN and
    TELEGRAM_CHAT_ID. With no chat id, only the token is tested, and you pair a chat afterwards.
    """
    home = Home.find()
    home.create()
    if accept_database:
        said = _accept_database(home)
        if not (timezone or language or location or channel or url):
            show({"ok": True}, lambda _: [said])
            return
    current = invoke_at_home("notification_settings", {})
    # UTC is usually a server's zone and not its owner's, and quiet hours in it would fall in their day.
    if channel is None or (current["timezone"] in ("UTC", "Etc/UTC") and sys.stdin.isatty()):
        timezone = timezone or until_valid(lambda: _zone(prompt("Your time zone", current["timezone"])))
    if channel is None and not (language or current["language"]) and sys.stdin.isatty():
        language = _offer_language()
    if channel is None:
        location = location or prompt("Location (optional)", current["location"] or "") or None
    current = invoke_at_home(
        "notification_settings", given(timezone=timezone and _zone(timezone), language=language, location=location)
    )
    result, closing = until_valid(lambda: _set_up_channel(home, channel, url), again=channel is None)
    lines = [f"Time zone: {current['timezone']}", f"Configuration: {home.config}", *closing]
    show(result | {"timezone": current["timezone"], "config": str(home.config)}, lambda _: lines)


def _accept_database(home: Home) -> str:
    from bellpull.core.config.loading import load_config
    from bellpull.server import storage

    holds_data = storage.accept_database(home, storage.database_url(home, load_config(home)))
    # Opening it records it as this home's database.
    invoke_at_home("notification_settings", {})
    if holds_data:
        return "This home uses the database as it is. `bellpull serve` carries on."
    return "This home starts afresh. Set your time zone with `bellpull init`, and connect your agents again."


def _set_up_channel(home: Home, kind: str | None, url: str | None) -> tuple[Any, list[str]]:
    """The result of its test, and the lines to end with."""
    from bellpull.channels.registry import CHANNEL_TYPES
    from bellpull.cli.setup.config_file import add_channel, require_sent
    from bellpull.core.config.loading import load_config

    guided = kind is None
    # A new channel may take the messages, so someone who has one must ask for another.
    usual = "none" if guided and load_config(home).channels else "ntfy"
    kind = (kind or prompt(f"Channel ({', '.join(CHANNEL_TYPES)} or none)", usual)).lower()
    if kind == "none":
        require_sent(result := invoke_at_home("test_channels", {}))
        return result, [*describe_tests(result), START]
    steps = steps_for(kind, url, guided=guided)
    result = add_channel(home, steps)
    older = ", ".join(result.get("ahead_of", ()))
    order = [f"Messages go to the new channel first, and to {older} when it is broken."] if older else []
    return result, [*order, *steps.closing_lines(result)]


def _offer_language() -> str | None:
    """The machine's language, if times can be read in it and the owner wants that."""
    code = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")[:2]
    if code not in _LANGUAGES:
        return None
    answer = prompt(f"Read times in {_LANGUAGES[code]} too, with the day before the month? (yes or no)", "yes")
    return None if answer.lower().startswith("n") else code


def _zone(text: str) -> str:
    try:
        return read_zone(text)
    except ValueError as error:
        raise Invalid(str(error).removesuffix(".") + ("" if str(error).endswith("?") else "."), "Try again.") from None
