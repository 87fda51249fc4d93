"""What earlier releases kept only in a sentence's words is read into columns."""

from contextlib import closing
from datetime import UTC, datetime

import pytest
from sqlalchemy import insert, select, update

from bellpull.core.db.database import Database
from bellpull.core.db.migrations import migrate
from bellpull.decisions import wording
from bellpull.decisions.models import DecisionState
from bellpull.decisions.tables import transitions
from bellpull.notices.tables import notices
from bellpull.scheduling.triggers.tables import revisions
from tests.server.backup.conftest import RELEASES, load_release

NOON = datetime(2027, 1, 13, 12, tzinfo=UTC)


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_facts_are_read_from_stored_sentences(kind, request, tmp_path):
    url = f"sqlite:///{tmp_path / 'old.db'}" if kind == "sqlite" else request.getfixturevalue("postgres").new_database()
    load_release(RELEASES[0], url)
    lines = [wording.ACTION_WAITING.followed_by("It links elsewhere."), wording.EDITED, wording.REPLACED]
    with closing(Database(url, durable=False)) as database:
        with database.write() as tx:
            for seq, line in enumerate(lines, 1000):
                row = {
                    "seq": seq,
                    "decision_seq": 1,
                    "at": NOON,
                    "state": DecisionState.OPEN,
                    "sentence": line.for_agents,
                }
                tx.execute(insert(transitions), row)
            tx.execute(update(revisions).where(revisions.c.trigger_seq == 1).values(sentence="Snoozed to noon by ci."))
            report = {
                "source": "bellpull",
                "kind": "unanswered",
                "text": "No response to `Hi` (`acme/widgets#1`): late",
            }
            tx.execute(update(notices).where(notices.c.seq == 1).values(report))
        migrate(database)
        with database.read() as tx:
            added = select(transitions.c.owner_sentence).where(transitions.c.seq >= 1000).order_by(transitions.c.seq)
            reworded = tx.execute(added).scalars().all()
            snoozed = set(tx.execute(select(revisions.c.trigger_seq).where(revisions.c.is_snooze)).scalars())
            thread = tx.execute(select(notices.c.task).where(notices.c.seq == 1)).scalar()
    assert reworded == [line.for_owner for line in lines]
    assert snoozed == {1}
    assert thread == "acme/widgets#1"
