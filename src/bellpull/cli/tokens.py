"""`bellpull token`."""

from typing import Any
from urllib.parse import urlsplit

from click import argument, group, option

from bellpull.cli.access import invoke_on_tokens, is_remote, server_url
from bellpull.cli.options import JsonGroup
from bellpull.cli.output import local_time, remark, sentence, show, table
from bellpull.core.home import Home, local_url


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
    help="sender, member, worker (the default), routine, assistant or owner.",
)
def create(name: str, role: str) -> None:
    """Print a new token, alone on standard output.

    It cannot be shown again. NAME becomes the source of what it sends. A sender's addresses go to standard error.
    """
    made = invoke_on_tokens("create_token", {"name": name, "role": role})
    show(made, lambda _: [made["token"]])
    if made["role"] == "sender":
        remark("\n".join(["", "Give each program the address for what it speaks:", *_addresses(made["token"])]))


def _addresses(token: str) -> list[str]:
    url = urlsplit(_server_address())
    base, place = url.geturl(), url.netloc + url.path
    with_password = f"{url.scheme}://sender:{token}@{place}"
    secure = "s" if url.scheme == "https" else ""
    rows = [
        ("  ntfy", f"{with_password}/in/ntfy/TOPIC"),
        ("  Gotify", f"{base}/in/gotify/message?token={token}"),
        ("  Slack webhook", f"{base}/in/slack/{token}"),
        ("  Alertmanager, Grafana", f"{with_password}/in/alertmanager"),
        ("  Apprise", f"json{secure}://sender:{token}@{place}/in/apprise"),
        ("  healthchecks ping", f"{base}/in/ping/{token}/NAME"),
    ]
    return table(rows)


def _server_address() -> str:
    """The public address, or else where the server listens or will listen."""
    from bellpull.core.config.loading import load_config

    if is_remote():
        return server_url()
    home = Home.find()
    config = load_config(home).server
    if config.public_url:
        return str(config.public_url).rstrip("/")
    return server_url() if home.read_access() else local_url(config.host, config.port)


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
