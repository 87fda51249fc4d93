"""Columns for three facts that earlier releases kept only in the words of a sentence."""

import re

from alembic import op
from sqlalchemy import Boolean, Column, Text, column, false, func, select, table, update

revision = "0026"
down_revision = "0025"

_FOR_OWNER = {
    "Waiting for the owner's answer.": "Waiting for your answer.",
    "Waiting for the owner.": "Waiting for you.",
    "Approved by the owner.": "Approved by you.",
    "Allowed by the owner for the rest of this session.": "Allowed by you for the rest of this session.",
    "Edited and approved by the owner.": "Edited and approved by you.",
    # After the shorter one, with which it begins.
    "Edited and approved by the owner. Only their": "Edited and approved by you. Only your",
    "Rejected by the owner.": "Rejected by you.",
    "The owner asked for another try.": "You asked for another try.",
    "Given up by the owner.": "Given up by you.",
}


def upgrade() -> None:
    connection = op.get_bind()

    op.add_column("revisions", Column("is_snooze", Boolean, nullable=False, server_default=false()))
    revisions = table("revisions", column("sentence", Text), column("is_snooze", Boolean))
    connection.execute(update(revisions).where(revisions.c.sentence.startswith("Snoozed to")).values(is_snooze=True))

    op.add_column("transitions", Column("owner_sentence", Text))
    transitions = table("transitions", column("sentence", Text), column("owner_sentence", Text))
    for stored, reworded in _FOR_OWNER.items():
        matching = update(transitions).where(transitions.c.sentence.startswith(stored))
        connection.execute(matching.values(owner_sentence=func.replace(transitions.c.sentence, stored, reworded)))

    notices = table("notices", *map(column, ("seq", "source", "kind", "text", "task")))
    reports = select(notices.c.seq, notices.c.text).where(
        notices.c.source == "bellpull", notices.c.kind == "unanswered"
    )
    for seq, text in connection.execute(reports).all():
        if thread := re.match(r"No response to `[^`]*` \(`([^`]*)`\)", text):
            connection.execute(update(notices).where(notices.c.seq == seq).values(task=thread[1]))
