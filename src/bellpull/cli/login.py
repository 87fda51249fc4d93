"""`bellpull login` and `bellpull logout`."""

import os

import click
from click import argument, command

from bellpull.cli.access import own_token, require_terminal, require_yes
from bellpull.cli.output import aside, remark
from bellpull.cli.stored_login import Login, full_url, login_path
from bellpull.client.connection import Connection
from bellpull.core.errors import Forbidden, Invalid, Unauthorized
from bellpull.core.home import Home

_MAKE_ONE = "Make one where the server runs, with `bellpull token create NAME --role owner`."


@command()
@argument("url")
def login(url: str) -> None:
    """Use a server on another machine as its owner.

    It asks for an owner token, or takes BELLPULL_TOKEN, and keeps it in the home, where only your account can read
    it. Commands then go to that server. Hooks and `bellpull mcp` never use it.
    """
    require_terminal("Logging in")
    with aside():
        token = own_token() or click.prompt("Owner token", hide_input=True, value_proc=str.strip)
    if not token:
        raise Invalid("No token was given.", _MAKE_ONE)
    new = Login(full_url(url), token)
    _require_owner(new)
    require_yes(f"Commands from this account will act as the owner of {new.url}. Go ahead?")
    new.write(Home.find())
    print(f"Logged in to {new.url}.")
    if own_token():
        remark("Unset BELLPULL_TOKEN, and take it out of your shell's files: agents inherit it, and it comes first.")
    elif not new.is_for(os.environ.get("BELLPULL_URL", "").strip() or new.url):
        remark("Unset BELLPULL_URL: it names another server, and it comes first.")


def _require_owner(new: Login) -> None:
    try:
        Connection(new.url, new.token).call("list_tokens")
    except (Forbidden, Unauthorized) as error:
        which = "That is not an owner token." if own_token() == "" else "BELLPULL_TOKEN is not an owner token."
        raise type(error)(f"{which} {error.message}", _MAKE_ONE) from None


@command()
def logout() -> None:
    """Forget the token that `login` stored."""
    path = login_path(Home.find())
    try:
        path.unlink()
    except FileNotFoundError:
        print("You are not logged in.")
    except OSError as error:
        raise Invalid(f"Cannot delete {path}: {error.strerror}.", "You are still logged in.") from None
    else:
        print("Logged out. The token works until you run `bellpull token revoke NAME` where the server runs.")
