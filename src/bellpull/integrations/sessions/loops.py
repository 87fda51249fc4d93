"""The loop that gives up on sessions whose machine has stopped reporting."""

from collections.abc import Callable
from datetime import datetime, timedelta

from sqlalchemy import func, select

from bellpull.core.db.database import Database
from bellpull.core.loops import Loop
from bellpull.integrations.sessions import store
from bellpull.integrations.sessions.tables import IS_LIVE, sessions

# The hint that a session was reported.
SESSIONS = "sessions"
LOST_AFTER = timedelta(minutes=5)
# Reports cannot arrive while the server is stopped or asleep, so they get this long to resume.
GRACE = timedelta(minutes=1)


class LostSessions(Loop):
    name = "lost sessions"
    follows = SESSIONS

    def __init__(self, database: Database, awake_for: Callable[[datetime], timedelta]) -> None:
        self._database = database
        self._awake_for = awake_for

    def step(self, now: datetime) -> datetime | None:
        with self._database.read() as tx:
            oldest: datetime | None = tx.execute(select(func.min(sessions.c.seen_at)).where(IS_LIVE)).scalar()
        if oldest is None or oldest + LOST_AFTER > now:
            return oldest and oldest + LOST_AFTER
        if (awake := self._awake_for(now)) < GRACE:
            return now + GRACE - awake
        with self._database.write() as tx:
            for session in store.where(tx, IS_LIVE, sessions.c.seen_at <= now - LOST_AFTER):
                store.change(tx, store.close(tx, session, now, "its session is out of reach"), lost=True)
        return now
