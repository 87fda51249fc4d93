"""Creates, checks and revokes tokens. Only their hashes are stored."""

import hashlib
import re
import secrets
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator
from sqlalchemy import bindparam, delete, func, insert, select

from bellpull.core.callers import BELLPULL, LOCAL_OWNER, LOCAL_WORKER, Caller, Role
from bellpull.core.db.database import Database, Tx
from bellpull.core.db.stored_state import StoredState
from bellpull.core.db.tables import tokens
from bellpull.core.errors import Conflict, NotFound, Unauthorized, Unavailable
from bellpull.core.operations import AfterCommit, Call, operation
from bellpull.core.operations.fields import Arguments, Created, Creating, Label, Result
from bellpull.core.zone import owner_zone

_BY_DIGEST = select(tokens.c.role, tokens.c.name).where(tokens.c.digest == bindparam("digest"))


def new_token() -> str:
    return f"bp_{secrets.token_urlsafe(32)}"


def digest_of(token: str) -> str:
    # A token has 256 random bits, so a slow or salted hash would add nothing.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


class Credentials:
    """Turns a token into a caller."""

    def __init__(self, database: Database, of_turn: Callable[[Tx, str, str], Caller | None]) -> None:
        """`of_turn` finds a running turn's caller by its token's digest and the surface."""
        self._of_turn = of_turn
        self._database = database
        self._temporary: dict[str, tuple[Role, str]] = {}

    def issue_temporary(self, role: Role, source: str) -> str:
        """A token that is never stored, and so ends with this process."""
        token = new_token()
        self._temporary[digest_of(token)] = role, source
        return token

    def identify(self, token: str | None, surface: str) -> Caller:
        hint = "Send `Authorization: Bearer TOKEN`. The owner makes one with `bellpull token create NAME`."
        if not token:
            raise Unauthorized("No token came with the call.", hint)
        digest = digest_of(token)
        if digest in self._temporary:
            return Caller(*self._temporary[digest], surface)
        with self._database.read() as tx:
            row = tx.execute(_BY_DIGEST, {"digest": digest}).first()
            caller = Caller(Role(row.role), row.name, surface) if row else self._of_turn(tx, digest, surface)
        if caller is None:
            raise Unauthorized("The token is unknown, or was revoked, or ended with its turn.", hint)
        return caller


def _source_name(name: str) -> str:
    if not re.fullmatch(r"[^\W_][\w .-]{0,63}", name):
        raise ValueError("a name has up to 64 letters, digits, spaces and . _ -, and starts with a letter or digit")
    if name.lower() in (BELLPULL, LOCAL_OWNER, LOCAL_WORKER):
        raise ValueError("bellpull uses that name itself")
    return name


class CreateTokenArguments(Creating):
    name: Annotated[Label, AfterValidator(_source_name)]
    """Becomes the `source` of all that the token sends."""
    role: Role = Role.WORKER
    """What the token may do."""


class NewToken(Created):
    role: Role
    token: str | None
    """Shown this once. It is not stored, so a repeated call gets `null`."""


class TokenName(Arguments):
    name: Label
    """The token's name."""


class TokenView(Result):
    name: str
    role: Role
    created_at: datetime


class TokenList(Result):
    tokens: list[TokenView]


class RevokedTokens(StoredState):
    stored_as = "revoked tokens"
    # The names of revoked tokens whose decisions, notices and triggers have not been dealt with yet.
    pending: tuple[str, ...] = ()


class TokenOperations:
    def __init__(self, end_revoked: Callable[[datetime], object] = lambda now: None) -> None:
        """`end_revoked` deals with what is in `RevokedTokens`, in a transaction of its own."""
        self._end_revoked = end_revoked

    def _recall(self, call: Call, name: str) -> NewToken:
        role = call.tx.execute(select(tokens.c.role).where(tokens.c.name == name)).scalar()
        if role is None:
            raise Conflict(f"The token {name!r} that this key created was revoked.", "Use a new key.")
        return NewToken(id=name, role=role, token=None)

    @operation(Role.OWNER, recall=_recall)
    def create_token(self, call: Call, args: CreateTokenArguments) -> NewToken:
        """Make a token for an agent."""
        taken = select(tokens.c.name).where(func.lower(tokens.c.name) == func.lower(args.name))
        if name := call.tx.execute(taken).scalar():
            raise Conflict(f"There is already a token named {name!r}.", "Revoke it first, or choose another name.")
        token = new_token()
        row = {"name": args.name, "role": args.role.value, "digest": digest_of(token), "created_at": call.now}
        call.tx.execute(insert(tokens), row)
        return NewToken(id=args.name, role=args.role, token=token)

    @operation(Role.OWNER, read_only=True)
    def list_tokens(self, call: Call, args: Arguments) -> TokenList:
        """List the tokens by name. The tokens themselves cannot be shown again."""
        zone = owner_zone(call.tx)
        rows = call.tx.execute(select(tokens).order_by(tokens.c.name))
        return TokenList(
            tokens=[TokenView(name=row.name, role=row.role, created_at=row.created_at.astimezone(zone)) for row in rows]
        )

    @operation(Role.OWNER)
    def revoke_token(self, call: Call, args: TokenName) -> AfterCommit[TokenList]:
        """End a token at once, and list those that remain.

        Its open decisions lapse, and its unsent notices wait for the next digest. Its reminders, jobs and rules are
        paused, and a notice says which.
        """
        named = func.lower(tokens.c.name) == func.lower(args.name)
        name = call.tx.execute(delete(tokens).where(named).returning(tokens.c.name)).scalar()
        if name is None:
            raise NotFound(f"There is no token named {args.name!r}.", "`bellpull token list` shows the names.")
        revoked = RevokedTokens.load(call.tx)
        revoked.change(call.tx, pending=(*revoked.pending, name))
        remaining = self.list_tokens(call, Arguments())

        def finish() -> TokenList:
            # This can rewrite many megabytes, which must not keep the token alive on a full disk.
            with suppress(Unavailable):
                self._end_revoked(call.now)
            return remaining

        return AfterCommit(finish)
