"""A decision's session, and the state `edited` for each `confirm` that was approved with a change."""

from alembic import op
from sqlalchemy import JSON, Column, Text, column, select, table, update

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.add_column("decisions", Column("session", Text))
    decisions = table(
        "decisions", *map(column, ("seq", "kind", "state", "drafted")), column("payload", JSON), column("result", JSON)
    )
    transitions = table("transitions", column("decision_seq"), column("state"))
    edited = decisions.c.kind == "confirm", decisions.c.state == "approved", decisions.c.drafted.is_not(None)
    connection = op.get_bind()
    for seq, payload in connection.execute(select(decisions.c.seq, decisions.c.payload).where(*edited)).all():
        this = update(decisions).where(decisions.c.seq == seq)
        connection.execute(this.values(state="edited", result={"payload": payload}))
        approval = transitions.c.decision_seq == seq, transitions.c.state == "approved"
        connection.execute(update(transitions).where(*approval).values(state="edited"))
