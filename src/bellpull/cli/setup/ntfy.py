"""The steps of `init` for ntfy: it makes a topic that nobody can guess, and shows it as a QR code."""

import io
import secrets
import sys
from typing import Any
from urllib.parse import urlsplit

import click
import segno

from bellpull.channels.ntfy.address import PUBLIC_HOST
from bellpull.channels.ntfy.channel import TAPS_REFUSED, NtfyChannel
from bellpull.cli.access import given
from bellpull.cli.channels import describe_tests
from bellpull.cli.setup.prompts import prompt
from bellpull.cli.setup.steps import START, ChannelSteps
from bellpull.core.clock import SystemClock
from bellpull.core.config.loading import load_config
from bellpull.core.errors import Invalid
from bellpull.core.home import Home
from bellpull.core.interfaces.channel import Channel

_PUBLIC_SERVER = f"https://{PUBLIC_HOST}"
_OWN_PREFIX = "bellpull-"


class NtfySteps(ChannelSteps):
    def ask(self) -> dict[str, Any]:
        """Others may know a topic that the owner brings, so only one that is made here takes answers unasked."""
        url = self.url or prompt("ntfy server, or a topic's URL", _PUBLIC_SERVER)
        url = (url if "://" in url else f"https://{url}").rstrip("/")
        try:
            parts = urlsplit(url)
        except ValueError:
            raise Invalid("That is not a URL.", f"Write it like {_PUBLIC_SERVER}.") from None
        if not parts.path and (earlier := _made_earlier(url)):
            return earlier
        entry: dict[str, Any] = {"url": url}
        if not parts.path:
            entry = {"url": parts._replace(path=f"/{_OWN_PREFIX}{secrets.token_hex(12)}").geturl(), "receive": True}
        if self.guided and sys.stdin.isatty() and parts.hostname != PUBLIC_HOST:
            entry |= given(token=prompt("Access token, if the server needs one", "", secret=True) or None)
        return entry

    def test(self, channel: Channel[Any]) -> Any:
        result = super().test(channel)
        if not (result["ok"] and isinstance(channel, NtfyChannel)):
            return result
        address = channel.address
        url = address.public_url(address.topic)
        _show_qr_code(url)
        refused = not channel.send_only and channel.probe(SystemClock().now()).reason == TAPS_REFUSED
        blocked = address.answers if refused else None
        return result | {"topic_url": url, "receives": not channel.send_only, "blocked_topic": blocked}

    def closing_lines(self, result: Any) -> list[str]:
        lines = [
            *describe_tests(result),
            f"Scan the code with your phone, or subscribe in the ntfy app to {result['topic_url']}",
        ]
        if not result["receives"]:
            advice = "With `receive = true` in its table, whoever can read the topic can answer there."
            return [*lines, f"This channel only sends. {advice}", START]
        lines.append("Keep that address to yourself: whoever can read the topic can answer as you.")
        if topic := result["blocked_topic"]:
            lines.append(f"Taps carry no login, so run this on the server: ntfy access everyone {topic} write-only")
        return [*lines, f'{START} Then try: bellpull ask "Does this work?"']


def _made_earlier(server: str) -> dict[str, Any] | None:
    """A second topic would take the messages away from the one that the phone has."""
    entries = (dict(each) for each in load_config(Home.find()).channels if each.get("type") == "ntfy")
    ours = (each for each in entries if str(each.get("url")).startswith(f"{server}/{_OWN_PREFIX}"))
    return next((each for each in ours if each.get("receive")), None)


def _show_qr_code(url: str) -> None:
    drawing = io.StringIO()
    segno.make_qr(url).terminal(drawing, border=2, compact=True)
    click.echo(err=True)
    # The blocks are the light squares, so the colours are fixed, whatever the terminal's own.
    for line in drawing.getvalue().splitlines():
        click.secho(line, fg="bright_white", bg="black", err=True)
