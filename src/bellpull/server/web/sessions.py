"""Signing in: a single-use link is exchanged for a session. Both are stored only as hashes."""

import secrets
from datetime import datetime, timedelta

from sqlalchemy import delete, insert, select

from bellpull.core.callers import Role
from bellpull.core.clock import SKEW
from bellpull.core.clock_jumps import has_passed, recent_jump, without_jump
from bellpull.core.db.database import Database, Tx
from bellpull.core.operations import Call, operation
from bellpull.core.operations.fields import Arguments, Result
from bellpull.core.operations.tokens import digest_of
from bellpull.core.zone import owner_zone
from bellpull.server.web.tables import sign_ins

LINK_LIFETIME = timedelta(minutes=10)
SESSION_LIFETIME = timedelta(days=30)


def _issue(tx: Tx, now: datetime, *, is_link: bool, suffix: str = "") -> str:
    expired = sign_ins.c.created_at <= without_jump(now, recent_jump(tx, now)) - SESSION_LIFETIME
    tx.execute(delete(sign_ins).where(expired))
    secret = secrets.token_urlsafe(32) + suffix
    tx.execute(insert(sign_ins), {"digest": digest_of(secret), "is_link": is_link, "created_at": now})
    return secret


def is_live(tx: Tx, secret: str, now: datetime, *, is_link: bool) -> bool:
    this = sign_ins.c.digest == digest_of(secret), sign_ins.c.is_link == is_link
    made = tx.execute(select(sign_ins.c.created_at).where(*this)).scalar()
    if made is None or now < made - SKEW:
        return False
    # A link can be seen by others, so unlike a session it gets no extra time after the clock jumps.
    return now < made + LINK_LIFETIME if is_link else not has_passed(made + SESSION_LIFETIME, now, recent_jump(tx, now))


def redeem(tx: Tx, code: str, now: datetime, browser_key: str = "") -> str | None:
    """Spend a link's code, and return the new session's secret. With a `browser_key`, each use needs that key."""
    if not is_live(tx, code, now, is_link=True):
        return None
    end(tx, code)
    return _issue(tx, now, is_link=False, suffix=f".{digest_of(browser_key)}" if browser_key else "")


def accepts_key(session: str, browser_key: str) -> bool:
    """Check a session's browser key. A cookie goes to every port of its host; the key is stored for this port only."""
    _, _, wanted = session.partition(".")
    return not wanted or secrets.compare_digest(wanted, digest_of(browser_key))


def end(tx: Tx, secret: str) -> None:
    tx.execute(delete(sign_ins).where(sign_ins.c.digest == digest_of(secret)))


def anyone_signed_in(database: Database, now: datetime) -> bool:
    live = select(sign_ins.c.digest).where(~sign_ins.c.is_link, sign_ins.c.created_at > now - SESSION_LIFETIME)
    with database.read() as tx:
        return tx.execute(live.limit(1)).first() is not None


def csrf_token(session: str) -> str:
    return digest_of(f"csrf {session}")


class SignInLink(Result):
    path: str
    """Follows the server's address. Whoever opens it first, within 10 minutes, is signed in as the owner."""
    url: str | None
    """The whole link, if `server.public_url` is set."""
    expires_at: datetime


class SignedOut(Result):
    sentence: str


class SessionOperations:
    def __init__(self, public_url: str | None) -> None:
        self._public_url = public_url

    @operation(Role.OWNER)
    def sign_in_link(self, call: Call, args: Arguments) -> SignInLink:
        """Make a single-use link that signs a browser in to the owner's page."""
        path = f"/sign-in?code={_issue(call.tx, call.now, is_link=True)}"
        return SignInLink(
            path=path,
            url=self._public_url and self._public_url.rstrip("/") + path,
            expires_at=(call.now + LINK_LIFETIME).astimezone(owner_zone(call.tx)),
        )

    @operation(Role.OWNER)
    def sign_out_everywhere(self, call: Call, args: Arguments) -> SignedOut:
        """End every browser's session, and cancel every unused sign-in link."""
        call.tx.execute(delete(sign_ins))
        return SignedOut(sentence="Every browser is signed out.")
