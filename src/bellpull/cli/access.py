"""How commands call operations: through the server, or for a few, directly on the home's database."""

import json
import os
import sys
from base64 import b64decode
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from bellpull.cli.output import aside, decode, quoted, remark
from bellpull.cli.stored_login import Login
from bellpull.cli.wording import in_command_terms
from bellpull.client.connection import ANSWER_SECONDS, Connection, NotRunning
from bellpull.client.notifying import send_kept
from bellpull.core import limits
from bellpull.core.errors import Forbidden, Invalid, Unauthorized
from bellpull.core.home import Home
from bellpull.core.json_input import require_small
from bellpull.core.text.display import excerpt, printable

# Operations that decide, or grant the power to decide: each one's name in a refusal, and the question asked first.
_NEEDS_A_YES = {
    "decide": ("Deciding", "Go ahead?"),
    "dismiss_decisions": ("Deciding", "Reject them all?"),
    "create_token": ("Creating an owner token", "It can do everything that you can. Go ahead?"),
    "pair_telegram": ("Pairing a chat", "Whoever opens the link can do everything that you can. Make one?"),
    "pair_chat": ("Pairing a chat", "Whoever uses the code can do everything that you can. Make one?"),
    "sign_in_link": ("Signing in to the page", "Whoever opens the link can do everything that you can. Make one?"),
}


class _OwnerConnection(Connection):
    local_owner = True


def connection(*, owner: bool = True, timeout: float = ANSWER_SECONDS) -> Connection:
    """Uses BELLPULL_TOKEN, or else the stored login, or else the local credential of the owner or of a worker."""
    if login := active_login():
        return Connection(login.url, login.token, timeout=timeout)
    return (_OwnerConnection if owner else Connection)(timeout=timeout)


def active_login() -> Login | None:
    """The stored login, unless the environment names a token or another server."""
    login = None if own_token() else Login.read(Home.find())
    chosen = os.environ.get("BELLPULL_URL", "").strip()
    return login if login and (not chosen or login.is_for(chosen)) else None


def invoke(operation: str, arguments: dict[str, Any] | None = None) -> Any:
    """Call the running server."""
    _confirm(operation, arguments or {})
    server = connection()
    try:
        send_kept(server)
        with in_command_terms():
            return server.call(operation, arguments)
    except Unauthorized as error:
        if login := active_login():
            hint = f"Run `bellpull login {login.url}` with a new token, or `bellpull logout`."
            raise Unauthorized(error.message, hint) from None
        raise


def invoke_all(operation: str, field: str) -> dict[str, Any]:
    """Every page of a list that has a cursor."""
    page = invoke(operation, {"limit": 1000})
    rows = page[field]
    while page["cursor"]:
        page = invoke(operation, {"limit": 1000, "after": page["cursor"]})
        rows += page[field]
    return {field: rows}


def list_decisions(state: str) -> list[Any]:
    """All the decisions in a state, newest first."""
    found: list[Any] = []
    while page := invoke("get_decisions", given(state=state, before=found[-1]["id"] if found else None))["decisions"]:
        found += page
    return found


def invoke_at_home(operation: str, arguments: dict[str, Any]) -> Any:
    """Run an operation in this process, whether or not the server runs.

    Only reading never creates a home. Where there is none, it reads an empty one in a temporary folder.
    """
    from bellpull.core.callers import LOCAL_OWNER, Caller, Role
    from bellpull.core.config.loading import load_config
    from bellpull.server.app import open_gateway
    from bellpull.server.operations import OPERATIONS

    _confirm(operation, arguments)
    home, token = Home.find(), own_token()
    with aside(), ExitStack() as stack:
        config = load_config(home)
        if not _is_set_up(home) and any(op.name == operation and op.only_reads(arguments) for op in OPERATIONS):
            home = Home(Path(stack.enter_context(TemporaryDirectory())))
        gateway = stack.enter_context(open_gateway(home, config))
        caller = gateway.credentials.identify(token, "cli") if token else Caller(Role.OWNER, LOCAL_OWNER, "cli")
        with in_command_terms():
            return gateway.catalogue.call(caller, operation, arguments)


def _is_set_up(home: Home) -> bool:
    return any(home.path.glob("*"))


def invoke_on_tokens(operation: str, arguments: dict[str, Any]) -> Any:
    """Manage tokens: on the server if that is elsewhere, and otherwise at home, so that none needs to run."""
    return (invoke if is_remote() else invoke_at_home)(operation, arguments)


def invoke_either(operation: str, arguments: dict[str, Any]) -> Any:
    """Call the server, or run the operation in this process if this home's server is not running."""
    try:
        return invoke(operation, arguments)
    except NotRunning:
        if is_remote():
            raise
        source = "your saved settings" if _is_set_up(Home.find()) else "the default settings"
        remark(f"bellpull is not running, so this uses {source}.")
        return invoke_at_home(operation, arguments)


def server_url() -> str:
    """The address that `invoke` tries first."""
    return (connection().url or Home.find().read_access()[0].url).rstrip("/")


def is_remote() -> bool:
    """Whether the command was pointed at a server with a token for it, so that this home may be the wrong one."""
    return bool(own_token() and os.environ.get("BELLPULL_URL")) or active_login() is not None


def given(**arguments: Any) -> dict[str, Any]:
    """The arguments that are not None."""
    return {name: value for name, value in arguments.items() if value is not None}


def read_input() -> str:
    data = sys.stdin.buffer.read(limits.REQUEST_BYTES + 1)
    require_small(len(data))
    return decode(data, "Standard input")


def text_or_input(words: tuple[str, ...], example: str) -> str:
    """The words, or standard input if there are none or just a dash."""
    if not words and sys.stdin.isatty():
        raise Invalid("There is no text to send.", f"Give it as in: {example}")
    return " ".join(words) if words and words != ("-",) else read_input().replace("\r\n", "\n").rstrip()


def own_token() -> str:
    return os.environ.get("BELLPULL_TOKEN", "").strip()


def require_terminal(action: str) -> None:
    if not sys.stdin.isatty():
        raise Forbidden(f"{action} needs a terminal and a yes.", "Run this yourself, in a terminal.")


def require_yes(question: str) -> None:
    with aside():
        agreed = click.confirm(printable(question))
    if not agreed:
        raise Forbidden("Nothing was changed.", "Answer y to go ahead.")


def attached(card: str, *, with_diffs: bool) -> Iterator[str]:
    """The names of a card's files, and if wanted its diffs, which are what would be changed."""
    from bellpull.core.interfaces.attachment import DIFF  # Late, since every command imports this module.
    from bellpull.core.text.visible import marked

    for number, file in enumerate(invoke("list_attachments", {"id": card})["attachments"], start=1):
        yield f"Attached: {excerpt(file['name'], 100)} (`bellpull files {card} {number}`)"
        if with_diffs and file["media_type"] == DIFF:
            content = b64decode(invoke("read_attachment", {"id": file["id"]})["content"])
            yield marked(content.decode(errors="replace"), "    │ ")


def _confirm(operation: str, arguments: dict[str, Any]) -> None:
    """An agent with a shell has the same credentials as the owner there. It must not approve its own request."""
    if operation not in _NEEDS_A_YES or (operation == "create_token" and arguments.get("role") != "owner"):
        return
    action, question = _NEEDS_A_YES[operation]
    require_terminal(action)
    if operation == "decide":
        story = invoke("explain", given(id=arguments.get("id")))
        remark("\n".join([*quoted(story), *attached(story["id"], with_diffs=True)]))
        details = given(**arguments | {"id": None})
        labels = {"choice": "answer", "payload": "your edit"}
        lines = [
            f"  {labels.get(name, name)}: {json.dumps(each, ensure_ascii=False)}" for name, each in details.items()
        ]
        question = "\n".join([f"For {arguments.get('id')}:", *lines, question])
    elif operation == "dismiss_decisions":
        source = " ".join(str(arguments.get("source")).split())
        cards = [each for each in list_decisions("open") if each["source"].lower() == source.lower()]
        lines = [f"  {each['id']}  {excerpt(each['summary'], 100)}" for each in reversed(cards)]
        question = "\n".join([f"Open cards from {source}: {len(cards)}", *lines, question])
    require_yes(question)
