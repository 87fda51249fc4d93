"""Cards that were stored before the cap looked at answers."""

from contextlib import closing

from sqlalchemy import select, text

from bellpull.core.db.database import Database
from bellpull.core.db.migrations import migrate
from bellpull.notices.tables import notices

DECISION = text(
    """INSERT INTO decisions (seq, kind, state, source, role, created_at, expires_at, ages, summary, marker, options,
        payload, context, remarks, risk, automatic, carded, failures, choice, decided_at, ended_at)
    VALUES (:seq, 'question', :state, 's', 'worker', 1, 9, true, 'Go on?', 'm', '[]', '{}', '{}', '[]', 'low', false,
        true, 0, :choice, :decided_at, :ended_at)"""
)
NOTICE = text(
    """INSERT INTO notices (created_at, source, asked_class, notice_class, kind, text, fingerprint, shape,
        passes_season, gathered, status, subject)
    VALUES (1, 's', :rank, :rank, :kind, 'Go on?', 'f', 'whole', false, false, 'sent', :subject)"""
)


def test_the_upgrade_finds_which_cards_are_open_and_which_were_answered(blank_url):
    with closing(Database(blank_url, durable=False)) as database:
        migrate(database, "0012")
        with database.write() as tx:
            tx.execute(DECISION, {"seq": 1, "state": "open", "choice": None, "decided_at": None, "ended_at": None})
            tx.execute(DECISION, {"seq": 2, "state": "answered", "choice": "yes", "decided_at": 5, "ended_at": 5})
            tx.execute(DECISION, {"seq": 3, "state": "expired", "choice": None, "decided_at": None, "ended_at": 9})
            # The fourth decision is no longer kept.
            for subject in ("d1", "d2", "d3", "d4"):
                tx.execute(NOTICE, {"rank": 30, "kind": "decision", "subject": subject})
            tx.execute(NOTICE, {"rank": 10, "kind": "alarm", "subject": "channel phone"})
        migrate(database)
        with database.read() as tx:
            rows = tx.execute(select(notices).order_by(notices.c.seq)).all()
    assert [row.answered for row in rows] == [False, True, False, False, False]
    assert [row.settled_at and row.settled_at.microsecond for row in rows] == [None, 5, 9, 1, None]
