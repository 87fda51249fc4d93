"""Verbs for tokens and channels, and `call` for any operation."""

import json
from collections.abc import Iterator
from typing import Any

from click import argument, command, group, option

from bellpull.cli.access import given, invoke, invoke_at_home, invoke_either, is_remote, read_input
from bellpull.cli.output import REFUSED, json_option, local_time, reporting, show, table
from bellpull.core.json_input import read_object


@group()
def token() -> None:
    """Make, list and revoke tokens, whether or not the server runs."""


@group()
def channels() -> None:
    """Show and test the ways of reaching the owner."""


def _manage(operation: str, **arguments: Any) -> Any:
    return (invoke if is_remote() else invoke_at_home)(operation, arguments)


@token.command()
@argument("name")
@option(
    "--role",
    type=str.lower,
    default="worker",
    metavar="ROLE",
    help="member, worker (the default), routine, assistant or owner.",
)
@json_option
def create(name: str, role: str, as_json: bool) -> None:
    """Print a new token, alone on standard output.

    It cannot be shown again. NAME becomes the source of what it sends.
    """
    with reporting(as_json):
        show(_manage("create_token", name=name, role=role), as_json, lambda made: [made["token"]])


@token.command("list")
@json_option
def list_tokens(as_json: bool) -> None:
    """List the tokens' names and roles."""
    with reporting(as_json):
        show(_manage("list_tokens"), as_json, _token_table)


def _token_table(result: Any) -> list[str]:
    rows = [(each["name"], each["role"], local_time(each["created_at"])) for each in result["tokens"]]
    return table(rows) or ["No tokens. `bellpull token create NAME` makes one."]


@token.command()
@argument("name")
@json_option
def revoke(name: str, as_json: bool) -> None:
    """End a token at once."""
    with reporting(as_json):
        show(_manage("revoke_token", name=name), as_json, lambda _: [f"Revoked {name}."])


@token.command()
@argument("name")
@json_option
def allow(name: str, as_json: bool) -> None:
    """Let a token that has used up its storage go on."""
    with reporting(as_json):
        show(_manage("reset_storage", source=name), as_json, lambda result: [result["sentence"]])


@channels.command("list")
@json_option
def list_channels(as_json: bool) -> None:
    """List the channels in order of preference, with any trouble."""
    with reporting(as_json):
        show(
            invoke("list_channels"), as_json, lambda result: table([_channel_row(each) for each in result["channels"]])
        )


def _channel_row(channel: Any) -> tuple[str, str, str]:
    since = channel["failing_since"]
    trouble = f"failing since {local_time(since)}: {channel['problem']}" if since else ""
    return channel["name"], "on" if channel["on"] else "off", trouble


@channels.command()
@argument("name", required=False)
@json_option
def test(name: str | None, as_json: bool) -> None:
    """Send a test message now, past every hold.

    It goes through NAME, or through every channel that is on, and the command fails unless each takes it.
    """
    with reporting(as_json):
        result = invoke_either("test_channels", given(name=name))
    show(result, as_json, probe_lines)
    if not result["ok"]:
        raise SystemExit(REFUSED)


def probe_lines(result: Any) -> Iterator[str]:
    for probe in result["channels"]:
        yield f"{probe['name']}: " + ("sent" if probe["ok"] else f"failed: {probe['problem']}")


@command()
@argument("operation")
@argument("arguments", default="{}")
@option("--json", "as_json", is_flag=True, help="Print one line, and a refusal as JSON too.")
def call(operation: str, arguments: str, as_json: bool) -> None:
    """Call any operation, and print its result as JSON.

    ARGUMENTS is a JSON object, or - for standard input.
    """
    with reporting(as_json):
        result = invoke(operation, read_object(read_input() if arguments == "-" else arguments, "The argument"))
    show(result, as_json, lambda _: [json.dumps(result, indent=2, ensure_ascii=False)])
