"""`bellpull token`."""

from typing import Any

from click import argument, group, option

from bellpull.cli.access import invoke_on_tokens
from bellpull.cli.options import JsonGroup
from bellpull.cli.output import local_time, sentence, show, table


@group(cls=JsonGroup)
def token() -> None:
    """Make, list and revoke tokens, whether or not the server runs."""


@token.command()
@argument("name")
@option(
    "--role",
    type=str.lower,
    default="worker",
    metavar="ROLE",
    help="member, worker (the default), routine, assistant or owner.",
)
def create(name: str, role: str) -> None:
    """Print a new token, alone on standard output.

    It cannot be shown again. NAME becomes the source of what it sends.
    """
    show(invoke_on_tokens("create_token", {"name": name, "role": role}), lambda made: [made["token"]])


@token.command("list")
def list_tokens() -> None:
    """List the tokens' names and roles."""
    show(invoke_on_tokens("list_tokens", {}), _token_table)


def _token_table(result: Any) -> list[str]:
    rows = [(each["name"], each["role"], local_time(each["created_at"])) for each in result["tokens"]]
    return table(rows) or ["No tokens. `bellpull token create NAME` makes one."]


@token.command()
@argument("name")
def revoke(name: str) -> None:
    """Revoke a token at once."""
    show(invoke_on_tokens("revoke_token", {"name": name}), lambda _: [f"Revoked {name}."])


@token.command()
@argument("name")
def allow(name: str) -> None:
    """Reset the storage limit of a token that has reached it."""
    show(invoke_on_tokens("reset_storage", {"source": name}), sentence)
