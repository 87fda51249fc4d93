"""`bellpull channels`."""

from collections.abc import Iterator
from typing import Any

from click import argument, group

from bellpull.cli.access import given, invoke, invoke_either
from bellpull.cli.options import JsonGroup
from bellpull.cli.output import REFUSED, local_time, show, table


@group(cls=JsonGroup)
def channels() -> None:
    """Show and test the channels that reach you."""


@channels.command("list")
def list_channels() -> None:
    """List the channels in order of preference, and any that are failing."""
    show(invoke("list_channels"), lambda result: table([_channel_row(each) for each in result["channels"]]))


def _channel_row(channel: Any) -> tuple[str, str, str]:
    since = channel["failing_since"]
    failing = f"failing since {local_time(since)}: {channel['problem']}" if since else ""
    return channel["name"], "on" if channel["on"] else "off", failing


@channels.command()
@argument("name", required=False)
def test(name: str | None) -> None:
    """Send a test message now, even in quiet hours or a snooze.

    It goes through NAME, or through every channel that is on, and the command fails unless each one accepts it.
    """
    result = invoke_either("test_channels", given(name=name))
    show(result, describe_tests)
    if not result["ok"]:
        raise SystemExit(REFUSED)


def describe_tests(result: Any) -> Iterator[str]:
    for probe in result["channels"]:
        yield f"{probe['name']}: " + ("sent" if probe["ok"] else f"failed: {probe['problem']}")
