"""`bellpull init`: the time zone, the location and a first channel."""

import os
import secrets
import sys
from collections.abc import Callable
from contextlib import ExitStack, closing
from typing import Any, TypeVar

import click
from click import option

from bellpull.cli.access import given, invoke_at_home
from bellpull.cli.channels import describe_tests
from bellpull.cli.options import json_command
from bellpull.cli.output import REFUSED, aside, remark, show
from bellpull.core.clock import SystemClock
from bellpull.core.errors import Invalid
from bellpull.core.home import Home, write_private
from bellpull.core.interfaces.channel import NOT_PAIRED
from bellpull.core.interfaces.interactive_channel import InteractiveChannel
from bellpull.core.text.times import read_zone

T = TypeVar("T")

_QUESTIONS = {
    "ntfy": {"url": "Topic URL (whoever knows it can read along)"},
    "telegram": {"token": "Bot token, from @BotFather", "chat_id": "Your chat id (leave it empty to pair by link)"},
    "webhook": {"url": "Webhook URL"},
    "apprise": {"url": "Apprise URL"},
}


@json_command()
@option("--timezone", help="Such as Europe/Berlin.")
@option("--location", help="A place's name, or 'latitude, longitude'.")
@option("--channel", help="ntfy, telegram, webhook, apprise, desktop, terminal or none.")
@option("--url", help="The ntfy topic's, the webhook's or Apprise's URL; or your own Telegram Bot API server's.")
@option("--accept-database", is_flag=True, help="Use the database as it is, though it is empty or another one.")
def init(
    timezone: str | None,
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
        if not (timezone or location or channel or url):
            show({"ok": True}, lambda _: [said])
            return
    current = invoke_at_home("notification_settings", {})
    # UTC is usually a server's zone and not its owner's, and quiet hours in it would fall in their day.
    if channel is None or (current["timezone"] in ("UTC", "Etc/UTC") and sys.stdin.isatty()):
        timezone = timezone or _until_valid(lambda: _zone(_prompt("Your time zone", current["timezone"])))
    if channel is None:
        location = location or _prompt("Location (optional)", current["location"] or "") or None
    current = invoke_at_home("notification_settings", given(timezone=timezone and _zone(timezone), location=location))
    result = _until_valid(lambda: _add_channel(home, _channel_entry(channel, url)), again=channel is None)
    unpaired = result.get("unpaired")
    lines = [
        f"Time zone: {current['timezone']}",
        f"Configuration: {home.config}",
        *([f"{unpaired}: the token works, and no chat is paired yet"] if unpaired else describe_tests(result)),
        "Start, or restart, `bellpull serve`." + (" Then run `bellpull telegram pair`." if unpaired else ""),
    ]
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


def _add_channel(home: Home, entry: dict[str, Any] | None) -> Any:
    """Keep the channel only if its test arrives: a mistyped one would be tried before the corrected one."""
    text, name = _with_channel(home, entry)
    path = home.config.resolve()
    before = path.read_bytes() if path.exists() else None
    if text is not None:
        write_private(path, text)
    result = {"ok": False}
    try:
        result = invoke_at_home("test_channels", given(name=name))
        if name and result["channels"][0]["reason"] == NOT_PAIRED:
            result = _test_token(home, name)
    finally:
        if text is not None and not result["ok"]:
            path.unlink() if before is None else path.write_bytes(before)
    if not result["ok"]:
        raise Invalid("; ".join(describe_tests(result)) + ".", "No channel was added. Check it and try again.")
    return result


def _test_token(home: Home, name: str) -> dict[str, Any]:
    """With no chat to send a test to, ask Telegram who the bot is. That reads none of its updates."""
    from bellpull.channels.registry import build_channels
    from bellpull.core.config.loading import load_config

    with ExitStack() as stack:
        built = [stack.enter_context(closing(each)) for each in build_channels(load_config(home).channels, os.environ)]
        (bot,) = (each for each in built if isinstance(each, InteractiveChannel) and each.name == name)
        if bot.send_only:
            raise Invalid(f"`{name}` has no `chat_id`, and `receive = false` rules out pairing.", "Change one of them.")
        response = bot.probe(SystemClock().now())
    probe = {"name": name, "ok": response.ok, "problem": response.detail or None}
    return {"ok": response.ok, "channels": [probe], "unpaired": name}


def _prompt(question: str, default: str | None = None, *, secret: bool = False) -> str:
    try:
        hidden = secret and sys.stdin.isatty()
        with aside():
            return str(click.prompt(question, default, show_default=bool(default), hide_input=hidden)).strip()
    except click.Abort:
        remark("\nNo channel was added. To set up without questions, give --timezone, --channel and --url.")
        raise SystemExit(REFUSED) from None


def _until_valid(attempt: Callable[[], T], *, again: bool = True) -> T:
    while True:
        try:
            return attempt()
        except Invalid as error:
            if not (again and sys.stdin.isatty()):
                raise
            remark(str(error))


def _zone(text: str) -> str:
    try:
        return read_zone(text)
    except ValueError as error:
        raise Invalid(str(error).removesuffix(".") + ("" if str(error).endswith("?") else "."), "Try again.") from None


def _channel_entry(kind: str | None, url: str | None) -> dict[str, Any] | None:
    from bellpull.channels.registry import CHANNEL_TYPES, TELEGRAM_VARIABLES

    guided = kind is None
    kind = (kind or _prompt(f"Channel ({', '.join(CHANNEL_TYPES)} or none)", "ntfy")).lower()
    if kind == "none":
        return None
    entry = given(type=kind, **{"api_url" if kind == "telegram" else "url": url})
    for key, question in _QUESTIONS.get(kind, {}).items():
        suggestion = f"https://ntfy.sh/bellpull-{secrets.token_hex(12)}" if kind == "ntfy" else None
        value = entry.get(key) or os.environ.get(TELEGRAM_VARIABLES.get(key, ""))
        if key == "chat_id":
            value = value or (guided and _prompt(question, ""))
        else:
            value = value or _prompt(question, suggestion, secret=key == "token")
        entry |= {key: value} if value else {}
    return entry


def _with_channel(home: Home, entry: dict[str, Any] | None) -> tuple[str | None, str | None]:
    """The file's new text, if it changes, and the channel's name. What the file already says is kept as written."""
    import tomlkit

    from bellpull.channels.registry import build_channels
    from bellpull.core.config.loading import parse_config, read_config_text

    if entry is None:
        return None, None
    if os.environ.get("BELLPULL_CHANNELS"):
        raise Invalid("BELLPULL_CHANNELS overrides the file's channels.", "Add the channel there, or unset it.")
    text = read_config_text(home)
    entries = parse_config(text, home).channels
    position = next((index for index, each in enumerate(entries) if entry.items() <= each.items()), None)
    if position is None:
        document = tomlkit.parse(text)
        document.setdefault("channels", tomlkit.aot()).append(entry)
        text = document.as_string()
        entries = parse_config(text, home).channels
    channels = build_channels(entries, os.environ)
    for channel in channels:
        channel.close()
    return (text, channels[-1].name) if position is None else (None, channels[position].name)
